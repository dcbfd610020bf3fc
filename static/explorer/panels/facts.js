// The pieces that details are made of.

import { facts } from "../../kit/parts.js";
import { button, h } from "../dom.js";
import { choose } from "../selection.js";
import { isFiltered } from "../server.js";
import { state } from "../state.js";
import { destinationName, spell } from "../words.js";

export const WHOLE_RUN = "Figures cover the whole run, not only the chosen subjects and times.";
export const wholeRunNote = () => isFiltered() && h("p.hint", null, WHOLE_RUN);

export function link(destination) {
  return button(".link", destinationName(destination), () =>
    choose(`destinations:${destination}`, { reveal: true }),
  );
}

/** A row's values by its output's columns, but for those that are `said` elsewhere. */
export function listed(name, row, said = [], first = []) {
  const columns = state.project.run.outputs[name].columns.filter(
    (column) => ![...said, "subject"].includes(column.name) && row[column.name] != null,
  );
  const value = (type, cell) => (type === "destination" ? link(cell) : spell(type, cell));
  return facts([
    ...first,
    ...columns.map(({ name: column, title, type }) => [title, value(type, row[column])]),
  ]);
}
