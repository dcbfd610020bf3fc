// The pieces that details are made of.

import { button, h } from "../dom.js";
import { choose } from "../selection.js";
import { state } from "../state.js";
import { destinationName, spell } from "../words.js";

export function facts(pairs) {
  return h(
    "dl.facts",
    null,
    pairs.map(([title, value]) => [h("dt", null, title), h("dd", null, value)]),
  );
}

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

/** A titled list of `{ name, amount, share, onclick }`, each with a bar for its share. */
export function section(title, entries) {
  const entry = ({ name, amount, share, isCurrent, onclick }) =>
    button(".entry", [h("span.name", null, name), h("span.amount", null, amount)], onclick, {
      ariaCurrent: isCurrent || null,
      style: { "--share": `${share * 100}%` },
    });
  return entries.length > 0 && h("section.entries", null, h("h3", null, title), entries.map(entry));
}
