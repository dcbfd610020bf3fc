// The detector of events: its scores beside the rules', and training it on people's marks.

import { button, byId, fill, h } from "../kit/dom.js";
import { count, percent } from "../kit/words.js";
import { table } from "../kit/parts.js";
import { constants, loader, output } from "../kit/project.js";
import { marksOf } from "./marking.js";
import { TITLES } from "./names.js";

export function detectorCard({ train }) {
  const trainer = button("", "Train on the marks", train, { hidden: !constants.canEdit });
  const bar = h("progress", { hidden: true, ariaLabel: "Finding events" });
  let run;

  const countMarks = loader(async (signal) => {
    const kinds = Object.groupBy(await marksOf({}, signal), ({ event }) => event);
    const counts = Object.entries(TITLES)
      .filter(([kind]) => kinds[kind])
      .map(([kind, title]) => `${title.toLowerCase()} ${kinds[kind].length}`);
    const total = count(Object.values(kinds).flat().length, "mark");
    byId("marks").textContent = counts.length
      ? `${total} so far: ${counts.join(", ")}.`
      : "Nobody has marked an event yet. Mark them on a drive's charts, and a false alarm as Nothing.";
    trainer.disabled = !counts.length;
  });

  const load = loader(async (signal) => {
    const [[card], scores] = await Promise.all(
      ["event_model", "event_scorecard"].map((name) => output(run, name, {}, signal)),
    );
    const model = run.models.event_weights;
    byId("verdict").textContent = card?.note ?? "";
    fill(byId("scorecard"), scores.length > 0 && scorecard(scores));
    fill(
      byId("training"),
      trainer,
      bar,
      card?.in_use && model && h("a.button", { href: model }, "Download the model"),
    );
  });

  return {
    countMarks,
    /** The run's own progress bar is a screen away. */
    showProgress(job) {
      Object.assign(bar, { hidden: !job, value: job?.progress ?? 0 });
      trainer.hidden = Boolean(job) || !constants.canEdit;
    },
    show(latest) {
      run = latest;
      load();
      countMarks();
    },
  };
}

/** A row for each kind of event. The rules have the first column, as the baseline. */
function scorecard(scores) {
  const methods = [...new Set(scores.map(({ method }) => method))];
  const line = (rows) => {
    const best = rows.reduce((one, other) => (other.f1 > one.f1 ? other : one));
    const cell = (row) =>
      h(
        row === best && rows.length > 1 ? "td.number.best" : "td.number",
        null,
        row?.f1.toFixed(2) ?? "–",
        row && h("small", null, `${percent(row.recall)} · ${percent(row.precision)}`),
      );
    const { label, examples } = best;
    return h(
      "tr",
      null,
      h("th", { scope: "row" }, TITLES[label], h("small", null, count(examples, "mark"))),
      methods.map((method) => cell(rows.find((row) => row.method === method))),
    );
  };
  const lines = Object.values(Object.groupBy(scores, ({ label }) => label)).map(line);
  return [
    table(["Event", ...methods.map((method) => `${method}#`)], lines),
    h(
      "p.hint",
      null,
      "F1, above the share of marks found and the share of alarms that were right.",
    ),
  ];
}
