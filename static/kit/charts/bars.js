// Bar charts, made of elements so that they can be read out, and clicked.

import { button, h, swatch } from "../dom.js";
import { compact, number, percent } from "../words.js";

const MOST_LABELS = 4;
const HEADROOM = 4;
const LEAST_WRITTEN = 0.17; // of a strip's length

/** Entries are `{ label, amount }`, with `words` if the label says too little. */
export function bars(title, entries, { format, labels = MOST_LABELS, tools } = {}) {
  const tallest = Math.max(...entries.map(({ amount }) => amount), 0) || 1;
  // One wild value must not flatten the bars round the current one.
  const most = Math.min(
    tallest,
    HEADROOM * entries.find((each) => each.isCurrent)?.amount || tallest,
  );
  const every = Math.ceil(entries.length / labels);
  const bar = ({ label, words = label, amount, isCurrent, onclick }, at) =>
    h(
      onclick ? "button.bar-of-chart" : "div.bar-of-chart",
      {
        ...(onclick ? { type: "button", onclick, dataset: { key: label } } : { role: "img" }),
        title: `${words}: ${(format ?? number)(amount)}`,
        ariaLabel: `${words}: ${(format ?? number)(amount)}`,
        ariaCurrent: isCurrent || null,
        style: { "--share": `${(100 * amount) / most}%` },
      },
      at % every === 0 && h("span", null, label),
    );
  return h(
    "figure.chart",
    null,
    h("figcaption", null, title, tools),
    h(
      "div.bars",
      { dataset: { most: (format ?? compact)(most) + (most < tallest ? "+" : "") } },
      entries.map(bar),
    ),
  );
}

/** A titled list of `{ name, amount, share, onclick }`, with bars for shares, and any `colour`. */
export function ranking(title, entries, tools) {
  const entry = ({ name, amount, share, colour, isCurrent, onclick }, at) => {
    const look = { ariaCurrent: isCurrent || null, style: { "--share": `${share * 100}%` } };
    const words = [
      colour && swatch(colour),
      h("span.name", { title: name }, name),
      h("span.amount", null, amount),
    ];
    return onclick
      ? button(".entry", words, onclick, { ...look, dataset: { key: `${title} ${at}` } })
      : h("div.entry", look, words);
  };
  return (
    entries.length > 0 &&
    h("section.entries", null, title ? h("h3", null, title, tools) : null, entries.map(entry))
  );
}

/** One bar, divided into `{ name, share, colour }`, with any more `words`. */
export function shareStrip(pieces) {
  const drawn = pieces.map(({ name, share, colour, words }) =>
    h(
      "i",
      {
        title: `${name} ${percent(share)}${words ? ` (${words})` : ""}`,
        style: { "--colour": colour, width: `${100 * share}%` },
      },
      share >= LEAST_WRITTEN && h("b", null, percent(share)),
    ),
  );
  const ariaLabel = drawn.map(({ title }) => title).join(", ");
  return h("div.strip", { role: "img", ariaLabel }, drawn);
}
