// Every method's error on the same later fixes.

import { byId, fill, h } from "../kit/dom.js";
import { count, distance, duration, percent } from "../kit/words.js";
import { table, when } from "../kit/parts.js";

export const ratio = (value) => value?.toFixed(2) ?? "–";

export function showScorecard({ scorecard, note, method, horizon_s, test_from }) {
  const line = (row) =>
    h(
      row.in_use ? "tr.in-use" : "tr",
      null,
      h(
        "th",
        { scope: "row" },
        row.method,
        row.in_use && h("span.visually-hidden", null, ", in use"),
      ),
      [distance(row.mean_error_m), distance(row.median_error_m), ratio(row.relative_error)].map(
        (text) => h("td.number", null, text),
      ),
    );
  const headings = ["Predictor", "Mean error#", "Median#", "÷ staying put#"];
  const used = scorecard.find((row) => row.in_use);
  byId("verdict").textContent = note;
  byId("verdict").classList.toggle("warning", !method.includes("LSTM"));
  fill(byId("scorecard"), used && table(headings, scorecard.map(line)));
  byId("tested-on").textContent = used
    ? `${count(used.predictions, "prediction")}, ${duration(horizon_s)} ahead` +
      `${test_from ? `; the test starts on ${when(test_from)}` : ""}. The region that should hold ` +
      `90% of real positions held ${percent(used.coverage)}.`
    : "";
}
