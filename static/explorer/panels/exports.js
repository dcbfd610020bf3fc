// Downloads of the fixes and of any output, in each format that fits.

import { byId, fill } from "../dom.js";
import { queryString } from "../server.js";
import { constants, state, watch } from "../state.js";
import { count } from "../words.js";
import { outputOptions, tableName } from "./dock.js";

const FIXES = { title: "Fixes, with flags and stops", formats: constants.fixFormats };

export function mountExports() {
  const [menu, what, format] = ["exports", "export-what", "export-format"].map(byId);
  const outputs = () => state.project.run?.outputs ?? {};

  function update() {
    const {
      project: { run },
      subjects: subject,
    } = state;
    const { formats } = outputs()[what.value] ?? FIXES;
    fill(
      format,
      formats.map(
        (name) => new Option(constants.formats[name], name, false, name === format.value),
      ),
    );
    const query = { subject, format: format.value, run: what.value ? null : run?.id };
    const path = what.value ? `runs/${run.id}/outputs/${what.value}/` : "fixes/";
    byId("download").href = `${constants.api}${path}?${queryString(query)}`;
    const whose = subject.length ? count(subject.length, "ticked subject") : "all subjects";
    byId("export-note").textContent = `For ${whose}, over all time. Times are in UTC.`;
  }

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
