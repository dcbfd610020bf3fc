// A subject's car trips by their fingerprints, corrections in bulk, and how well those are met.

import { scatterChart } from "../../kit/charts/scatter.js";
import { table } from "../../kit/parts.js";
import { roleColour, ROLES } from "../../kit/travel.js";
import { UNKNOWN } from "../activities.js";
import { span } from "../../kit/clock.js";
import { button, byId, fill, h, swatch } from "../../kit/dom.js";
import { choose } from "../selection.js";
import { toRows } from "../server.js";
import { constants, set, state, watch } from "../state.js";
import { count, number, sentence, spell, subjectName } from "../../kit/words.js";
import { labelRows } from "./labelling.js";

const MOST_AT_ONCE = 10_000;
const CAPTION = 46; // and the tab's padding
const GROUPS = Object.fromEntries(
  [...Object.keys(ROLES), UNKNOWN].map((role) => [role, roleColour(role)]),
);
const UNITLESS = { format: () => "" };

let plot, root, summary;
const [bulk, scores] = [h("div"), h("div")];
const pickOf = ({ _key }) => `roles:${_key}`;
const highlight = () => plot?.highlight((trip) => pickOf(trip) === state.pick);

export function mountRoles() {
  watch(["picked"], () => {
    highlight();
    if (state.picked?.name === "roles") set({ plotted: state.picked.row.subject });
  });
  watch(["brushed"], () => summary && showBulk());
}

export function roleCharts(given) {
  if (!given.subjects.length) return [];
  summary = { ...given, trips: toRows(given.trips) };
  if (!plot) build();
  const point = (trip) => ({
    ...trip,
    x: trip.style_x,
    y: trip.style_y,
    group: trip.role,
    words: span(trip.start, trip.end),
  });
  plot.draw({ points: summary.trips.map(point), groups: GROUPS });
  highlight();
  showBulk();
  fill(scores, againstCorrections(toRows(given.scores)), fingerprint(toRows(given.fingerprints)));
  return [root];
}

function build() {
  const holder = h("div");
  plot = scatterChart(holder, {
    title: "Style of each trip",
    height: Math.max(byId("charts-tab").offsetHeight - CAPTION, 120),
    x: UNITLESS,
    y: UNITLESS,
    empty: "A fingerprint needs dense GPS or phone sensors.",
    onPick: (trip) => choose(pickOf(trip), { reveal: true }),
    onBrush: (trips) => set({ brushed: new Set(trips.map(({ _key }) => _key)) }),
  });
  root = h("div.roles", null, holder, bulk, scores);
}

function showBulk() {
  const { subjects, subject, trips } = summary;
  const whose = h(
    "select",
    { onchange: () => set({ plotted: whose.value }), dataset: { key: "plotted" } },
    subjects.map((id) => new Option(subjectName(id), id, false, id === subject)),
  );
  const inferred = (role) => trips.filter((trip) => trip.role === role && trip.source !== "label");
  const sets = [
    ["selected in the plot", trips.filter(({ _key }) => state.brushed?.has(_key))],
    ...[UNKNOWN, "passenger", "driver"].map((role) => [`inferred as ${role}`, inferred(role)]),
    [state.start == null ? "in all" : "in the chosen time", trips],
  ].filter(([, some]) => some.length);
  const which = h(
    "select",
    { dataset: { key: "which" } },
    sets.map(([words, some]) => new Option(`${count(some.length, "trip")} ${words}`)),
  );
  const mark = (role) =>
    labelRows("role", sets[which.selectedIndex][1].slice(0, MOST_AT_ONCE), role);
  const choice = (role) =>
    button("", [swatch(roleColour(role)), `As ${role}`], () => mark(role), {
      dataset: { key: role },
    });
  fill(
    bulk,
    h("label", null, "Trips of", whose),
    constants.canEdit && [
      h("label", null, "Label", which),
      h("div.row", null, Object.keys(ROLES).map(choice)),
    ],
    h(
      "p.hint",
      null,
      "Trips that are driven alike lie close together. Drag across some to see them on the map.",
    ),
  );
}

/** The method in use comes last. */
function againstCorrections(rows) {
  const methods = [...Map.groupBy(rows, ({ method }) => method)];
  const roles = Object.keys(ROLES).filter((role) => rows.some(({ label }) => label === role));
  const of = (some, role) => some.find(({ label }) => label === role);
  const pair = ({ precision, recall }) =>
    `${spell("share", precision)} · ${spell("share", recall)}`;
  const row = ([method, own], at) =>
    h(
      at === methods.length - 1 ? "tr.learned" : "tr",
      null,
      h("th", { scope: "row" }, sentence(method)),
      roles.map((role) => h("td.number", null, pair(of(own, role)))),
    );
  const headings = roles.map((role) => `${sentence(role)} (${number(of(rows, role).examples)})#`);
  return h(
    "div.scorecard",
    null,
    h("h3", null, "Precision · recall, against labels"),
    rows.length > 0 && table(["Method", ...headings], methods.map(row)),
    h(
      "p.hint",
      null,
      rows.length
        ? "Over the whole project. Each trip is judged without its own label, and no vote is a miss."
        : "Confirm or correct some trips to see them.",
    ),
  );
}

function fingerprint(rows) {
  const used = rows.find(({ in_use }) => in_use);
  return h("p.hint", null, used?.note && `${used.note} `, constants.styleLimit);
}
