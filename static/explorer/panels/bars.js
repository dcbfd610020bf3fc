// A small bar chart, made of elements so that it can be read out, and clicked.

import { h } from "../dom.js";
import { compact, number } from "../words.js";

const MOST_LABELS = 4;
const HEADROOM = 4;

/** Entries are `{ label, amount }`, with `words` if the label says too little. */
export function bars(title, entries) {
  const tallest = Math.max(...entries.map(({ amount }) => amount), 1);
  // One wild value must not flatten the bars round the current one.
  const most = Math.min(
    tallest,
    HEADROOM * entries.find((each) => each.isCurrent)?.amount || tallest,
  );
  const every = Math.ceil(entries.length / MOST_LABELS);
  const bar = ({ label, words = label, amount, isCurrent, onclick }, at) =>
    h(
      onclick ? "button.bar-of-chart" : "div.bar-of-chart",
      {
        ...(onclick ? { type: "button", onclick, dataset: { key: label } } : { role: "img" }),
        title: `${words}: ${number(amount)}`,
        ariaLabel: `${words}: ${number(amount)}`,
        ariaCurrent: isCurrent || null,
        style: { "--share": `${(100 * amount) / most}%` },
      },
      at % every === 0 && h("span", null, label),
    );
  return h(
    "figure.chart",
    null,
    h("figcaption", null, title),
    h(
      "div.bars",
      { dataset: { most: compact(most) + (most < tallest ? "+" : "") } },
      entries.map(bar),
    ),
  );
}
