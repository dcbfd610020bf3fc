// Addresses of charts and tables for print, for the chosen subjects and times.

import { h } from "../../kit/dom.js";
import { url } from "../../kit/project.js";
import { state } from "../state.js";

/** The choice, as the REST API takes it. */
export function narrowing() {
  const [since, until] = [state.start, state.end].map((at) => at && new Date(at).toISOString());
  return { subject: state.subjects, since, until };
}

export const printUrl = (output, what, query) =>
  url(`runs/${state.project.run.id}/outputs/${output}/${what}/`, { ...narrowing(), ...query });

/** `colours` are pairs of a label and its colour, so that the file matches the page. */
export function chartLinks(title, output, { colours = [], ...query }) {
  const colour = colours.map((pair) => pair.join(""));
  const link = (format) =>
    h(
      "a",
      {
        href: printUrl(output, "chart", { ...query, colour, format: format.toLowerCase() }),
        download: "",
        ariaLabel: `${title}, as ${format}`,
      },
      format,
    );
  return h("span.chart-links", null, ["SVG", "PDF"].map(link));
}
