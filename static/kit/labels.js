// Storing what a person says of some rows, with a way to take it back.

import { button } from "./dom.js";
import { dismiss, flash, notice, report } from "./notices.js";
import { post } from "./project.js";
import { busy } from "./state.js";

const UNDO_MS = 20_000;
let fading;

/** A Date holds no microseconds, so an interval spans whole milliseconds. */
export const wholeInterval = ({ start, end }) => ({
  start: new Date(Math.floor(start)),
  end: new Date(Math.ceil(end)),
});

/** Rows have a `subject`, a `start` and an `end`. `onChange` is told whether it was an undo. */
export async function saveLabels(kind, rows, value, { onChange } = {}) {
  const labels = rows.map((row) => ({ subject: row.subject, kind, value, ...wholeInterval(row) }));
  const { change, count } = await post("labels/bulk/", { labels });
  const how = count > 1 ? `${count} ` : "";
  offerUndo(`Labelled ${how}as ${value.replaceAll("_", " ")}`, change, () => onChange?.(true));
  onChange?.(false);
}

export function offerUndo(text, change, onUndo) {
  async function undo() {
    dismiss("label");
    await post(`changes/${change}/undo/`);
    onUndo();
    flash("Label undone");
  }
  const actions = [button("", "Undo", () => busy(undo()).catch(report))];
  notice("label", { text, actions, closable: true });
  clearTimeout(fading);
  fading = setTimeout(() => dismiss("label"), UNDO_MS);
}
