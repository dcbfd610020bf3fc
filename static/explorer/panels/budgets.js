// Charts of activities: budgets, each subject's sequence, and how well the model does.

import { shareStrip } from "../../kit/charts/bars.js";
import { legendOf } from "../../kit/parts.js";
import { activityColour } from "../activities.js";
import { span } from "../../kit/clock.js";
import { h } from "../../kit/dom.js";
import { chartLinks } from "../paper/links.js";
import { chooseMoment } from "../selection.js";
import { toRows } from "../server.js";
import { state } from "../state.js";
import { count, duration, number, sentence, subjectName } from "../../kit/words.js";

const SEASONS = ["spring", "summer", "autumn", "winter"];
const MOST_LABELS = 3;
const LEARNED = "learned";
const METHODS = { [LEARNED]: "Learned model", "inverse square": "POIs alone" };

export function activityCharts(summary) {
  const steps = Map.groupBy(toRows(summary.steps), ({ subject }) => subject);
  if (!steps.size) return [];
  const subjects = [...state.project.subjects.keys()].filter((id) => steps.has(id));
  const present = state.project.run.activities.filter((each) =>
    summary.by_light.activity.includes(each),
  );
  const whose =
    summary.subjects > steps.size ? ` (${steps.size} of ${number(summary.subjects)})` : "";
  const columns = [
    budget(`Time at stops, by subject${whose}`, summary, "subject", subjects, subjectName),
    [
      budget("By season", summary, "season", SEASONS, sentence),
      budget("By day or night", summary, "light", ["day", "night"], sentence),
    ],
    figure(
      "Sequence of activities",
      subjects.map((id) => sequence(id, steps.get(id))),
    ),
    scorecard(toRows(summary.model)[0], toRows(summary.scorecard)),
  ];
  return [
    h(
      "div.budgets",
      null,
      legendOf({ swatches: present.map((each) => [each, activityColour(each)]) }),
      columns.map((column) => column && h("div.column", null, column)),
    ),
  ];
}

export function figure(title, rows, tools) {
  return h("figure", null, h("figcaption", null, title, tools), h("div.strips", null, rows));
}

export function line(name, strip, amount) {
  strip.ariaLabel = `${name}: ${strip.ariaLabel}`;
  return [h("span.name", { title: name }, name), strip, h("span.amount", null, amount)];
}

function budget(title, summary, by, groups, nameOf) {
  const table = summary[`by_${by}`];
  const order = state.project.run.activities;
  const rows = toRows(table).sort((a, b) => order.indexOf(a.activity) - order.indexOf(b.activity));
  const grouped = Map.groupBy(rows, ({ group }) => group);
  const bar = (group) => {
    const total = grouped.get(group).reduce((sum, { duration_s }) => sum + duration_s, 0);
    const pieces = grouped.get(group).map(({ activity, duration_s }) => ({
      name: activity,
      share: duration_s / total,
      colour: activityColour(activity),
      words: duration(duration_s),
    }));
    return line(nameOf(group), shareStrip(pieces), duration(total));
  };
  const links = chartLinks(title, "activities", {
    column: "activity",
    by,
    weight: "duration_s",
    colours: order.map((each) => [each, activityColour(each)]),
    ...(by === "subject" && { subject: groups }),
  });
  return figure(title, groups.filter((group) => grouped.has(group)).map(bar), links);
}

/** A block for each step, as long as its stops. The timeline shows when they were. */
function sequence(subject, steps) {
  const block = ({ activity, start, end, stops, duration_s }) =>
    h("i", {
      title: `${sentence(activity)} · ${count(stops, "stop")} · ${span(start, end)}`,
      style: { "--colour": activityColour(activity), "flex-grow": duration_s + 1 },
      onclick: () => chooseMoment(subject, start, start + 1),
    });
  const [{ steps: all }] = steps;
  const ariaLabel = steps.map(({ activity }) => activity).join(", then ");
  return line(
    subjectName(subject),
    h("div.strip.steps", { role: "img", ariaLabel }, steps.map(block)),
    all > steps.length ? `first ${steps.length} of ${number(all)}` : count(all, "step"),
  );
}

export function scorecard({ in_use, note }, scores, title = "Held-out F1") {
  if (!scores.length) return null;
  const methods = [...Map.groupBy(scores, ({ method }) => method)];
  const labels = methods[0][1].map(({ label }) => label);
  const shown = labels.length <= MOST_LABELS ? labels : [];
  const cell = (f1) => h("td.number", null, f1.toFixed(2));
  const row = ([method, rows]) =>
    h(
      method === LEARNED ? "tr.learned" : "tr",
      null,
      h("th", { scope: "row" }, METHODS[method] ?? sentence(method)),
      shown.map((label) => cell(rows.find((each) => each.label === label).f1)),
      cell(rows.reduce((sum, { f1 }) => sum + f1, 0) / rows.length),
    );
  const headings = [...shown, "mean"].map((label) =>
    h("th.number", { scope: "col" }, sentence(label)),
  );
  return h(
    "figure.scorecard",
    null,
    h(
      "figcaption",
      null,
      `${title} `,
      h(`span.badge.${in_use ? "success" : "warning"}`, null, in_use ? "In use" : "Not in use"),
    ),
    h(
      "table",
      null,
      h("thead", null, h("tr", null, h("th", { scope: "col" }, "Method"), headings)),
      h("tbody", null, methods.map(row)),
    ),
    h("p.hint", null, note),
  );
}
