// Where the subject goes next, when it leaves, and by which way.

import { date, span, timeOfDay } from "../kit/clock.js";
import { byId, fill, h } from "../kit/dom.js";
import { count, duration, percent, sentence } from "../kit/words.js";
import { ranking } from "../kit/charts/bars.js";
import { pageMap } from "../kit/map.js";
import { INK } from "../kit/palette.js";
import { labelled } from "./framing.js";
import { scoreTable } from "./scores.js";
import { exportLinks, exportOf, Missing } from "./view.js";

const TABLES = ["outlooks", "predictions", "likely_paths", "next_place_scores"];
const moment = (time) => `${date(time, { weekday: true })}, ${timeOfDay(time)}`;

export function nextPanel() {
  const map = pageMap(byId("next-map"), { label: "Likely paths" });
  const layer = map.layer();

  function draw(view, [outlook], predictions, paths, scores) {
    const { places } = view;
    const [first] = predictions;
    const origin = places.of(first.origin);
    const ranked = predictions.map(({ destination, probability }) => ({
      ...places.of(destination),
      share: probability,
      amount: percent(probability),
    }));
    byId("next-title").textContent = `Where to from ${origin.name}`;
    const lines = paths.toReversed().map((path) => line(places.of(path.destination), path));
    const points = [
      { ...origin, radius: 8, colour: INK, hollow: true, words: origin.name },
      ...ranked.map((place) => ({
        ...place,
        radius: 5 + 12 * Math.sqrt(place.share),
        words: `${place.name} · ${place.amount}`,
      })),
    ];
    layer.draw({ lines, points });
    map.fit();
    layer.draw({ lines, points: labelled(map, points, points.length) });
    const share = ranked.reduce((rest, place) => rest - place.share, 1);
    const links = exportLinks(
      exportOf(view, "predictions"),
      exportOf(view, "likely_paths", "Paths", "geojson"),
    );
    fill(
      byId("next-places"),
      h("div.row", null, h("h2", null, leaving(first)), h("span.spacer"), links),
      h(
        "p.muted",
        null,
        !first.has_left && `Likely window: ${span(first.leaves_from, first.leaves_until)}. `,
        `Last seen ${moment(first.time)}.`,
      ),
      ranking("", [...ranked, { name: "Anywhere else", share, amount: percent(share) }]),
    );
    fill(byId("next-scores"), scorecard(outlook, scores));
  }

  return {
    async load(view) {
      const tables = await Promise.all(TABLES.map((name) => view.table(name)));
      const [[outlook], predictions] = tables;
      if (!predictions.length)
        throw new Missing(
          "Too little history",
          outlook?.note ?? "It had no stops at the last run.",
        );
      return () => draw(view, ...tables);
    },
  };
}

const leaving = ({ has_left, leaves_at }) =>
  `${has_left ? "Left" : "Leaves about"} ${moment(leaves_at)}`;

const line = ({ name, colour }, { geometry, probability, duration_s, recorded }) => ({
  path: geometry,
  colour,
  width: 1.5 + 7 * Math.sqrt(probability),
  opacity: 0.75,
  dash: !recorded,
  words: `To ${name}: ${percent(probability)}, ${recorded ? duration(duration_s) : "no way recorded"}`,
});

function scorecard({ leaving_error_s, plain_leaving_error_s }, scores) {
  const row = ({ method, in_use, top_1, top_5, top_1_on_leaving }) => [
    [
      sentence(method),
      " ",
      in_use && method !== "combined" && h("span.badge.success", null, "in use"),
    ],
    percent(top_1),
    percent(top_5),
    percent(top_1_on_leaving),
  ];
  return [
    h("h2", null, "How well does it foresee?"),
    h(
      "p.muted",
      null,
      `Scored on the latest ${count(scores[0].moves, "move")}, each foreseen on arrival at the place ` +
        "before. The last column waits until the subject sets off, and so knows the time. " +
        "Combined follows whichever methods had done best until then.",
    ),
    scoreTable(["Method", "First guess", "First five", "On leaving"], scores.map(row)),
    h(
      "p.muted",
      null,
      `The time of leaving is typically ${duration(leaving_error_s)} out, `,
      leaving_error_s === plain_leaving_error_s
        ? "the same as each place’s usual stay gives."
        : `against ${duration(plain_leaving_error_s)} from each place’s usual stay.`,
    ),
  ];
}
