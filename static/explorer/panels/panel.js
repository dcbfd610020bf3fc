// The panel over the right of the map, which holds either details or an analysis's form.

import { byId, fill, h, iconButton } from "../../kit/dom.js";
import { set } from "../state.js";

export function closePanel() {
  if (byId("panel").contains(document.activeElement)) byId("map").focus();
  set({ pick: null, form: null, merging: null });
}

/** Shows one of the panel's two parts, or hides it if there is no `title`. */
export function showPart(id, { title, subtitle, body } = {}) {
  const part = byId(id);
  part.hidden = !title;
  const heading = h(
    "div",
    null,
    h("h2", { tabIndex: -1 }, title),
    subtitle && h("p.muted", null, subtitle),
  );
  fill(part, title && [h("header", null, heading, iconButton("close", "Close", closePanel)), body]);
  byId("panel").hidden = byId("details").hidden && byId("analysis").hidden;
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !document.querySelector(":popover-open, dialog[open]"))
    closePanel();
});
