// How likely other subjects, or other spans of time, are under the routine.

import { DAY, fromWall } from "../kit/clock.js";
import { byId } from "../kit/dom.js";
import { loader } from "../kit/project.js";
import { subjectPicker } from "../kit/subjects.js";
import { rowTable } from "../kit/table.js";
import { nats, natsColumn } from "./scores.js";

function setWaiting(isWaiting) {
  byId("compare-table").hidden = isWaiting;
  byId("compare-waiting").hidden = !isWaiting;
}

export function comparePanel() {
  let view;
  const [since, until] = [byId("compare-since"), byId("compare-until")];
  const table = rowTable(byId("compare-table"), {
    label: "Likelihoods",
    empty: "They made no stops in this time.",
    columns: [
      { name: "subject", title: "Subject" },
      { name: "observed_s", title: "Observed", type: "duration" },
      { name: "known_share", title: "At the routine’s places", type: "share" },
      natsColumn("log_likelihood", "Non-Markovian"),
      natsColumn("markovian_log_likelihood", "Markovian"),
    ],
  });
  const midnight = (input, days) =>
    input.valueAsDate && new Date(fromWall(input.valueAsNumber + days * DAY)).toISOString();
  const score = loader(async (signal) => {
    const other = (await others).value.map(({ id }) => id);
    const span = { since: midnight(since, 0), until: midnight(until, 1) };
    table.draw(await view.ask("likelihood", { other, ...span }, signal));
    setWaiting(false);
  });
  const others = subjectPicker(byId("compare-who"), {
    label: "Score",
    key: "other",
    multiple: true,
    everyone: "All subjects",
    onChange: score,
  });
  since.onchange = until.onchange = score;

  function draw() {
    const { subject, log_likelihood, markovian_log_likelihood } = view.card;
    const whose = subject ? `${view.subject.name}’s` : "the group’s";
    byId("compare-title").textContent = `How likely are they under ${whose} routine?`;
    byId("compare-own").textContent =
      "Mean log-likelihood per observed slot: nearer 0 is likelier. " +
      (log_likelihood == null
        ? ""
        : `Its own weeks score ${nats(log_likelihood)} (Markovian ${nats(markovian_log_likelihood)}) ` +
          "when they are left out, and better below, since it has seen them.");
    setWaiting(true);
    score();
  }

  return {
    load: async (shown) => () => draw((view = shown)),
  };
}
