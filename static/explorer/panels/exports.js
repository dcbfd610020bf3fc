// Downloads of the fixes and of any output, in each format that fits.

import { span } from "../../kit/clock.js";
import { byId, fill } from "../../kit/dom.js";
import { narrowing } from "../paper/links.js";
import { queryString } from "../server.js";
import { constants, state, watch } from "../state.js";
import { count } from "../../kit/words.js";
import { outputOptions, tableName } from "./dock.js";
import { copy } from "./tools.js";

const FIXES = { title: "Fixes, with flags and stops", formats: constants.fixFormats };

export function mountExports() {
  const [what, format, sensitive] = ["what", "format", "sensitive"].map((name) =>
    byId(`export-${name}`),
  );
  const menu = byId("exports");
  const outputs = () => state.project.run?.outputs ?? {};

  function update() {
    const {
      project: { run, current },
      subjects: subject,
      start,
      end,
    } = state;
    const { formats } = outputs()[what.value] ?? FIXES;
    fill(
      format,
      formats.map(
        (name) => new Option(constants.formats[name], name, false, name === format.value),
      ),
    );
    const isHiding = sensitive.value !== "keep";
    const query = {
      ...narrowing(),
      format: format.value,
      run: what.value ? null : run?.id,
      sensitive: isHiding ? sensitive.value : null,
    };
    const path = what.value ? `runs/${run.id}/outputs/${what.value}/` : "fixes/";
    byId("download").href = `${constants.api}${path}?${queryString(query)}`;
    const isTooSoon = (byId("download").hidden = isHiding && !current);
    const whose = subject.length ? count(subject.length, "ticked subject") : "all subjects";
    byId("export-note").textContent = isTooSoon
      ? "Homes and dens can be hidden once the results are up to date."
      : `For ${whose}, ${start == null ? "over all time" : span(start, end)}. Times are in UTC.`;
  }

  byId("copy-ogc").onclick = ({ target }) =>
    copy(location.origin + target.dataset.path, "Address copied");
  menu.onchange = update;
  menu.onbeforetoggle = ({ newState }) => {
    if (newState !== "open") return;
    fill(what, new Option(FIXES.title, ""), outputOptions(tableName()));
    update();
  };
  watch(["project"], () => {
    byId("export").disabled = !state.project.subjects.size;
    menu.togglePopover(false);
  });
}
