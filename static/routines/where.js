// Where the subject is likely to be, at any time of the week.

import { byId, fill, h } from "../kit/dom.js";
import { count, duration, percent } from "../kit/words.js";
import { ranking } from "../kit/charts/bars.js";
import { pageMap } from "../kit/map.js";
import { legendOf } from "../kit/parts.js";
import { address, setAddress } from "../kit/project.js";
import { frame, labelled } from "./framing.js";
import { weekGrid } from "./grid.js";
import { nats, scoreTable } from "./scores.js";
import { exportLinks, exportOf } from "./view.js";

const [LISTED, LABELLED, LARGEST_PX] = [6, 3, 26];
const LIKELY = 0.08;
const TUESDAY_AFTERNOON_H = 39;
const METHODS = {
  routine: "This routine",
  "plain counts": "Plain counts for each slot of the week",
  "most visited": "Always the most visited place",
};

export function wherePanel() {
  const map = pageMap(byId("where-map"), { label: "Likely places" });
  const [ground, dots] = [map.layer(), map.layer()];
  const slider = byId("where-slider");
  map.leaflet.on("zoomend", () => slider.oninput?.());
  const panTo = ({ lon, lat }) => map.leaflet.panTo([lat, lon]);

  function draw(view, rows, scores) {
    const { calendar, places } = view;
    const bySlot = Map.groupBy(rows, (row) => row.slot_of_week);
    const likeliest = [...bySlot.values()].map(([{ slot_of_week, destination, probability }]) => ({
      slot_of_week,
      destination,
      opacity: 0.2 + 0.8 * probability.toFixed(1),
    }));
    const lost = likeliest.filter(({ destination }) => destination == null);
    byId("where-roams").hidden = lost.length <= likeliest.length / 2;
    const grid = weekGrid(view, likeliest, { onPick: choose });
    fill(
      byId("where-grid"),
      grid.element,
      legendOf({ swatches: places.swatches(likeliest.map((each) => each.destination)) }),
      h("p.hint", null, "The likeliest place, paler where it is less sure. ", clockOf(view.card)),
    );

    function turnTo(slot) {
      const here = (bySlot.get(slot) ?? []).map(({ destination, probability }) => ({
        ...places.of(destination),
        share: probability,
        amount: percent(probability),
        onclick: destination != null && (() => panTo(places.of(destination))),
      }));
      Object.assign(slider, { value: slot, ariaValueText: calendar.long(slot) });
      byId("where-when").textContent = calendar.long(slot);
      grid.point(slot);
      fill(byId("where-places"), ranking("", here.slice(0, LISTED)));
      const dot = ({ name, amount, share, ...place }) => ({
        ...place,
        radius: 3 + LARGEST_PX * Math.sqrt(share),
        opacity: 0.8,
        words: `${name} · ${amount}`,
      });
      dots.draw({ points: labelled(map, here.map(dot), LABELLED) });
    }
    function choose(slot) {
      turnTo(slot);
      setAddress({ hour: (slot * calendar.slotSeconds) / 3600 });
    }

    slider.max = calendar.perWeek - 1;
    slider.oninput = () => turnTo(+slider.value);
    slider.onchange = () => choose(+slider.value);
    const hour = +(address("hour") ?? TUESDAY_AFTERNOON_H) || 0;
    slider.value = Math.floor((hour * 3600) / calendar.slotSeconds + 1e-6);
    const likely = new Set(
      rows.filter((row) => row.probability >= LIKELY).map((row) => row.destination),
    );
    const points = places.all.filter((place) => likely.has(place.destination));
    ground.draw({ points: points.map((place) => ({ ...place, radius: 3 })) });
    frame(map, points.length ? points : places.all);
    turnTo(+slider.value);
    fill(byId("where-scores"), scorecard(view, scores));
  }

  return {
    async load(view) {
      const [rows, scores] = await Promise.all([view.ask("where"), view.table("routine_scores")]);
      return () => draw(view, rows, scores);
    },
  };
}

const clockOf = ({ clock, timezone }) =>
  clock === "local" ? `Times are local, mainly ${timezone}.` : `Times are in ${timezone}.`;

function scorecard(view, scores) {
  const { observed_s, weeks, places, subject } = view.card;
  const learned =
    `${subject ? "This routine" : "The group’s routine"} rests on ${duration(observed_s)} of ` +
    `stops in ${count(weeks, "week")}, and knows ${count(places, "place")}.`;
  const tested = scores.length
    ? ` To test it, it was fitted to the first 70% and asked about the last ${count(scores[0].slots, "slot")}.`
    : " That is too little to test it on later data.";
  const row = (each) => [METHODS[each.method], percent(each.accuracy), nats(each.log_likelihood)];
  return [
    h(
      "div.row",
      null,
      h("h2", null, "How well does it foresee?"),
      h("span.spacer"),
      exportLinks(
        ["Probabilities", "routines/where/", { ...view.whose, format: "csv" }],
        exportOf(view, "transitions", "Transitions"),
      ),
    ),
    h("p.muted", null, learned + tested),
    scores.length > 0 && scoreTable(["Method", "Right place", "Log-likelihood"], scores.map(row)),
  ];
}
