// Small pieces that several pages show.

import { dateTime } from "./clock.js";
import { h, icon, iconButton, swatch } from "./dom.js";
import { number } from "./words.js";

const MOST_KEYS = 10;

export const empty = (symbol, title, text, ...actions) =>
  h("div.empty", null, icon(symbol), h("h2", null, title), h("p", null, text), actions);

export const field = (label, control, help) =>
  h("label.field", null, h("span", null, label), control, help && h("small", null, help));

export const when = (time) => dateTime(Date.parse(time));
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

export function facts(pairs) {
  return h(
    "dl.facts",
    null,
    pairs.map(([title, value]) => [h("dt", null, title), h("dd", null, value)]),
  );
}

/** Of either `{ ramp, ends }` or `{ swatches }`. */
export function legendOf({ ramp, ends, swatches }) {
  return h("div.legend", null, ramp ? gradient(ramp, ends) : keys(swatches));
}

/** Each is `[name, colour]`. A long list keeps its last, which is for what has no label. */
function keys(swatches) {
  const key = ([name, colour]) => h("span.key", null, swatch(colour), name);
  const others = swatches.length - MOST_KEYS;
  if (others <= 0) return swatches.map(key);
  const kept = [...swatches.slice(0, MOST_KEYS - 1), swatches.at(-1)];
  return [kept.map(key), h("span.muted", null, `and ${number(others)} more`)];
}

function gradient(stops, ends) {
  return [
    h("div.ramp", { style: { "--stops": stops.join() } }),
    h(
      "div.ends",
      null,
      ends.map((end) => h("span", null, end)),
    ),
  ];
}
