// Small pieces that several panels show.

import { dateTime } from "../explorer/clock.js";
import { h, icon, iconButton } from "../explorer/dom.js";
import { number } from "../explorer/words.js";

export const empty = (symbol, title, text, ...actions) =>
  h("div.empty", null, icon(symbol), h("h2", null, title), h("p", null, text), actions);

export const field = (label, control, help) =>
  h("label.field", null, h("span", null, label), control, help && h("small", null, help));

const NOUNS = { Point: "point", LineString: "line", Polygon: "area" };
export const nounOf = (geometryType) => NOUNS[geometryType.replace("Multi", "")] ?? "shape";

export const when = (time) => dateTime(Date.parse(time));
export const percent = (share) => (share == null ? "–" : `${Math.round(share * 100)}%`);
export const bar = (share, colour) =>
  h(
    "span.meter",
    null,
    h("span", { style: { width: `${share * 100}%`, background: colour ?? "" } }),
  );

/** `headings` that end in "#" head a column of numbers. */
export function table(headings, rows) {
  const heading = (text) =>
    text ? h(text.endsWith("#") ? "th.number" : "th", null, text.replace("#", "")) : h("td");
  return h(
    "table",
    null,
    h("thead", null, h("tr", null, headings.map(heading))),
    h("tbody", null, rows),
  );
}

/** An input with suggestions from the datalist of that id. */
export function suggesting(list, properties) {
  const input = h("input", { autocomplete: "off", ...properties });
  input.setAttribute("list", list);
  return input;
}

export function pager(offset, size, total, turnTo) {
  if (total <= size) return null;
  const last = Math.min(offset + size, total);
  return h(
    "p.pager",
    null,
    iconButton("left", "Previous page", () => turnTo(offset - size), { disabled: !offset }),
    `${number(offset + 1)}–${number(last)} of ${number(total)}`,
    iconButton("right", "Next page", () => turnTo(last), { disabled: last >= total }),
  );
}
