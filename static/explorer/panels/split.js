// The split by mode of the chosen legs.

import { ranking, shareStrip } from "../../kit/charts/bars.js";
import { modeColour } from "../../kit/travel.js";
import { h } from "../../kit/dom.js";
import { chartLinks } from "../paper/links.js";
import { toRows } from "../server.js";
import { state } from "../state.js";
import { occurring } from "../travel.js";
import { distance, duration, number, percent, sentence, subjectName } from "../../kit/words.js";
import { figure, line, scorecard } from "./budgets.js";

const MEASURES = [
  ["duration_s", "Time", duration],
  ["distance_m", "Distance", distance],
];

export function splitCharts({ overall, by_subject, subjects, models }) {
  const order = occurring("mode");
  const inOrder = (table) =>
    toRows(table).sort((a, b) => order.indexOf(a.mode) - order.indexOf(b.mode));
  const [modes, grouped] = [
    inOrder(overall),
    Map.groupBy(inOrder(by_subject), (row) => row.subject),
  ];
  if (!modes.length) return [];
  const charted = [...state.project.subjects.keys()].filter((id) => grouped.has(id));
  const whose = subjects > charted.length ? ` (${charted.length} of ${number(subjects)})` : "";
  const measures = MEASURES.filter(([column]) => totalOf(modes, column) > 0);

  const colours = order.map((mode) => [mode, modeColour(mode)]);
  const links = (title, query) => chartLinks(title, "legs", { column: "mode", colours, ...query });
  const all = ([column, title, words]) =>
    ranking(
      `${title} by mode`,
      piecesOf(modes, column, words).map((piece) => ({
        ...piece,
        amount: `${piece.words} · ${percent(piece.share)}`,
      })),
      links(`${title} by mode`, { weight: column }),
    );
  const each = ([column, title, words]) =>
    figure(
      `${title}, by subject${whose}`,
      charted.map((id) =>
        line(
          subjectName(id),
          shareStrip(piecesOf(grouped.get(id), column, words)),
          words(totalOf(grouped.get(id), column)),
        ),
      ),
      links(`${title}, by subject`, { weight: column, by: "subject", subject: charted }),
    );
  const columns = [
    ...measures.map(all),
    ...(charted.length > 1 ? [measures.map(each)] : []),
    learning(models),
  ];
  return [
    h(
      "div.budgets",
      null,
      columns.map((column) => h("div.column", null, column)),
    ),
  ];
}

/** How each learned model scores or, if there is none, what one would take. */
function learning(models) {
  const cards = Object.entries(models).map(([source, tables]) =>
    scorecard(toRows(tables.model)[0], toRows(tables.scorecard), `Held-out F1, from ${source}`),
  );
  return cards.some(Boolean) ? cards : h("p.hint", null, models.GPS.model.note);
}

const totalOf = (rows, column) => rows.reduce((sum, row) => sum + row[column], 0);

function piecesOf(rows, column, words) {
  return rows.map(({ mode, [column]: amount }) => ({
    name: sentence(mode),
    colour: modeColour(mode),
    share: amount / totalOf(rows, column) || 0,
    words: words(amount),
  }));
}
