// How the learned model scores on subjects left out, beside simpler methods, or why there is none.

import { byId, fill, h } from "../../kit/dom.js";
import { count, percent, sentence } from "../../kit/words.js";
import { bar, empty, table } from "../../kit/parts.js";
import { constants, get, loader, on } from "../../kit/project.js";

const LEARNED = "learned";
const TITLES = { [LEARNED]: "Learned model", "inverse square": "POIs alone (inverse square)" };

const load = loader(async (signal) => {
  const { in_use, note, scores } = await get("checks/model/", {}, signal);
  if (!scores.length) return fill(byId("scorecard"), empty("model", "No model yet", note));
  const byLabel = [...Map.groupBy(scores, ({ label }) => label).values()];
  fill(
    byId("scorecard"),
    h(
      "p",
      null,
      h(in_use ? "span.badge.done" : "span.badge.warning", null, in_use ? "In use" : "Not in use"),
      " ",
      note,
    ),
    // The rare activities, such as kills, are the ones that people go out to find.
    byLabel.sort((a, b) => a[0].examples - b[0].examples).map(labelScores),
    h(
      "p.muted",
      null,
      "Precision is how often a method was right when it gave that label. Recall is how many of the real ones it found. ",
      `The model never saw the checks of the ${constants.subject} or the time that it was scored on.`,
    ),
  );
});

function labelScores(rows) {
  const row = ({ method, precision, recall, f1 }) =>
    h(
      method === LEARNED ? "tr.learned" : "tr",
      null,
      h("th", { scope: "row" }, TITLES[method] ?? sentence(method)),
      h("td.number", null, percent(precision)),
      h("td.number", null, percent(recall)),
      h("td", null, h("span.keyed", null, f1.toFixed(2), bar(f1))),
    );
  const [{ label, examples }] = rows;
  return h(
    "div.scores",
    null,
    h(
      "h3",
      null,
      sentence(label),
      h("span.muted", null, ` · ${count(examples, "checked episode")}`),
    ),
    table(["Method", "Precision#", "Recall#", "F1"], rows.map(row)),
  );
}

on("results", load);
load();
