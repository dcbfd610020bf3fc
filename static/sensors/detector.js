// The detector of events: its scores beside the rules', and training it on people's marks.

import { button, byId, fill, h } from "../explorer/dom.js";
import { count } from "../explorer/words.js";
import { percent, table } from "../kit/parts.js";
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

/** For each kind of event, the rules come first, as the baseline. */
function scorecard(scores) {
  const lines = Object.values(Object.groupBy(scores, ({ label }) => label)).flatMap((rows) => {
    const best = rows.reduce((one, other) => (other.f1 > one.f1 ? other : one));
    return rows.map((row, at) =>
      h(
        row === best && rows.length > 1 ? "tr.best" : "tr",
        null,
        at === 0 &&
          h(
            "th",
            { scope: "rowgroup", rowSpan: rows.length },
            `${TITLES[row.label]} (${row.examples})`,
          ),
        h("td", null, row.method),
        [percent(row.recall), percent(row.precision), row.f1.toFixed(2)].map((text) =>
          h("td.number", null, text),
        ),
      ),
    );
  });
  return table(["Event (marks)", "Detector", "Found#", "Alarms right#", "F1#"], lines);
}
