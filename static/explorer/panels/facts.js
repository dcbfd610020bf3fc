// The pieces that details are made of.

import { button, h, swatch } from "../dom.js";
import { choose } from "../selection.js";
import { isFiltered } from "../server.js";
import { state } from "../state.js";
import { destinationName, spell } from "../words.js";

export const WHOLE_RUN = "Figures cover the whole run, not only the chosen subjects and times.";
export const wholeRunNote = () => isFiltered() && h("p.hint", null, WHOLE_RUN);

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

/** A titled list of `{ name, amount, share, onclick }`, with bars for shares, and any `colour`. */
export function section(title, entries) {
  const entry = ({ name, amount, share, colour, isCurrent, onclick }) => {
    const look = { ariaCurrent: isCurrent || null, style: { "--share": `${share * 100}%` } };
    const words = [
      colour && swatch(colour),
      h("span.name", { title: name }, name),
      h("span.amount", null, amount),
    ];
    return onclick ? button(".entry", words, onclick, look) : h("div.entry", look, words);
  };
  return entries.length > 0 && h("section.entries", null, h("h3", null, title), entries.map(entry));
}
