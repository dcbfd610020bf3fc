// The top bar's tools: the time zone, and the link to this view.

import { byId } from "../../kit/dom.js";
import { flash, report } from "../../kit/notices.js";
import { edit } from "../project.js";
import { link, state, watch } from "../state.js";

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
    const was = { timezone: state.project.stated_timezone };
    edit("PATCH", "", { timezone: zoneForm.timezone.value, was }).then(
      () => zoneForm.hidePopover(),
      report,
    );
  });

  watch(["project"], () => {
    byId("zone").textContent = state.project.timezone.replaceAll("_", " ");
    if (zoneForm) zoneForm.timezone.value = state.project.timezone;
  });
}
