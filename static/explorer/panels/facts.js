// The pieces that details are made of.

import { facts } from "../../kit/parts.js";
import { UNKNOWN } from "../activities.js";
import { button, h, swatch } from "../../kit/dom.js";
import { choose } from "../selection.js";
import { isFiltered } from "../server.js";
import { state } from "../state.js";
import { destinationName, percent, sentence, spell } from "../../kit/words.js";

export const WHOLE_RUN = "Figures cover the whole run, not only the chosen subjects and times.";
export const hasTimes = ({ columns }) =>
  columns.some(({ name }) => ["start", "time"].includes(name));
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

/** A label, how sure it is, where it came from, and more below. `isSure` is for a person's. */
export function verdictOf({ value, colour, share, source, isSure }, ...more) {
  return h(
    "div.verdict",
    { style: { "--colour": colour } },
    h(
      "div.row",
      null,
      swatch(colour),
      h("strong", null, sentence(value)),
      !isSure &&
        value !== UNKNOWN &&
        share != null &&
        h("span.muted", { title: "Confidence" }, percent(share)),
      h("span.spacer"),
      source && h(`span.badge${isSure ? ".success" : ""}`, null, source),
    ),
    more,
  );
}
