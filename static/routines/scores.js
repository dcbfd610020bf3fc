// Held-out scores beside their baselines.

import { h } from "../kit/dom.js";
import { table } from "../kit/parts.js";

export const nats = (value) =>
  value == null ? "–" : value.toFixed(2).replace(/^-(0\.00)?/, (_, zero) => zero ?? "−");

/** Each row is a title and then its figures. */
export const scoreTable = (headings, rows) =>
  h(
    "div.scroll",
    { tabIndex: 0 },
    table(
      headings.map((heading, at) => (at ? `${heading}#` : heading)),
      rows.map(([title, ...figures]) =>
        h(
          "tr",
          null,
          h("td", null, title),
          figures.map((figure) => h("td.number", null, figure)),
        ),
      ),
    ),
  );

export const natsColumn = (name, title) => ({
  name,
  title,
  type: "number",
  cell: (row) => nats(row[name]),
});
