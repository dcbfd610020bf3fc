// The top bar's tools: the time zone, the link to this view, and exports.

import { byId, fill, h } from "../dom.js";
import { flash, report } from "../notices.js";
import { edit } from "../project.js";
import { queryString } from "../server.js";
import { constants, link, state, watch } from "../state.js";

export async function copy(text, done) {
  try {
    await navigator.clipboard.writeText(text);
    flash(done);
  } catch {
    // Pages that are served over plain HTTP to another machine have no clipboard.
    prompt("Copy this:", text);
  }
}

export function mountTools() {
  const zoneForm = byId("zone-form");
  byId("share").onclick = () => copy(link(), "Link copied. It opens for members of this project.");
  zoneForm?.addEventListener("submit", (event) => {
    event.preventDefault();
    edit("PATCH", "", { timezone: zoneForm.timezone.value }).then(
      () => zoneForm.hidePopover(),
      report,
    );
  });

  watch(["project"], () => {
    byId("zone").textContent = state.project.timezone.replaceAll("_", " ");
    if (zoneForm) zoneForm.timezone.value = state.project.timezone;
    byId("export").disabled = !state.project.subjects.size;
  });

  watch(["project", "subjects"], () => {
    const {
      project: { run },
      subjects: subject,
    } = state;
    const results = Object.entries(run?.outputs ?? {}).map(([name, { title, formats }]) =>
      downloads(title, formats, `runs/${run.id}/outputs/${name}/`, { subject }),
    );
    fill(
      byId("exports"),
      h(
        "p.hint",
        null,
        `For ${subject.length ? `the ${subject.length === 1 ? "ticked subject" : `${subject.length} ticked subjects`}` : "all subjects"}, over all time. Times are in UTC.`,
      ),
      downloads("Fixes, with flags and stops", constants.fixFormats, "fixes/", {
        subject,
        run: run?.id,
      }),
      results,
    );
  });
}

function downloads(title, formats, path, query) {
  const anchor = (format) =>
    h(
      "a",
      {
        href: `${constants.api}${path}?${queryString({ ...query, format })}`,
        download: "",
        ariaLabel: `${title} as ${constants.formats[format]}`,
      },
      constants.formats[format],
    );
  return h("div.download", null, h("strong", null, title), h("div.row", null, formats.map(anchor)));
}
