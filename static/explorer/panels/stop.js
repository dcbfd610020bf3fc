// A stop's details: what happened there, and why that is thought.

import { ranking } from "../../kit/charts/bars.js";
import { activityColour, workingsOf } from "../activities.js";
import { span } from "../../kit/clock.js";
import { button, h } from "../../kit/dom.js";
import { choose } from "../selection.js";
import { toRows } from "../server.js";
import { constants, set } from "../state.js";
import { count, distance, duration, percent, sentence } from "../../kit/words.js";
import { link, listed, verdictOf } from "./facts.js";
import { asLabelled, labelling } from "./labelling.js";

const MOST_LISTED = 6;
const SOURCES = { pois: "From POIs", model: "From the model", person: "From a person" };

export function describeStop(picked) {
  const { row, related } = picked;
  const [[stay], [visit]] = [toRows(related.stays), toRows(related.visits)];
  const workings = workingsOf(picked);
  const length = duration(row.duration_s);
  const isPart = picked.name === "activities" && workings?.parts.length > 1;
  return {
    title: isPart ? `${length} of a longer stop` : `${stay ? "Stop" : "Brief visit"} of ${length}`,
    subtitle: span(row.start, row.end),
    body: [workings && activity(workings), stay && measures(stay, visit)],
  };
}

function measures(stay, visit) {
  const assumed =
    stay.assumed_s > 0
      ? ` No fix came for ${duration(stay.assumed_s)} of it, and the next was in the same place.`
      : "";
  return [
    h(
      "p",
      null,
      `${count(stay.fixes, "fix", "fixes")} kept within ${distance(stay.radius_m)} of this spot.${assumed}`,
    ),
    listed(
      "stays",
      stay,
      ["start", "end", "duration_s", "fixes", "radius_m"],
      visit && [["Destination", link(visit.destination)]],
    ),
  ];
}

function activity({ part: computed, parts, scores, evidence }) {
  const part = asLabelled(computed);
  const counted = scores.reduce((sum, { pois }) => sum + pois, 0);
  const ranked = ({ activity: name, share, pois }) => ({
    name: sentence(name),
    amount: `${count(pois, "POI")} · ${percent(share)}`,
    colour: activityColour(name),
    share,
  });
  const poi = ({ name, category, activity: its, distance_m, share }) => ({
    name: name ? `${name} (${category})` : sentence(category),
    amount: `${distance(distance_m)} · ${percent(share)}`,
    colour: activityColour(its),
    share,
  });
  return [
    verdict(part),
    constants.canEdit && labelling(part, scores),
    parts.length > 1 && ranking("Parts of this stop", partsOf(parts, computed)),
    ranking("Activities, ranked by POIs", scores.slice(0, MOST_LISTED).map(ranked)),
    ranking(
      counted > MOST_LISTED ? `Main POIs, of ${counted} that counted` : "POIs that counted",
      evidence.slice(0, MOST_LISTED).map(poi),
    ),
  ];
}

function verdict({ activity: name, share, source, reason, alternatives, reach_m }) {
  const closer = () => set({ reveal: true, closer: Symbol() });
  return verdictOf(
    {
      value: name,
      colour: activityColour(name),
      share,
      source: SOURCES[source],
      isSure: source === "person",
    },
    h("p", null, reason, alternatives && ` Also close: ${alternatives}.`),
    button(".link", `Zoom to its reach of ${distance(reach_m)}`, closer, {
      dataset: { key: "reach" },
    }),
  );
}

function partsOf(parts, current) {
  const total = parts.reduce((sum, { duration_s }) => sum + duration_s, 0);
  return parts.map(({ _key, activity: name, duration_s }) => ({
    name: sentence(name),
    amount: duration(duration_s),
    colour: activityColour(name),
    share: duration_s / total,
    isCurrent: _key === current._key,
    onclick: () => choose(`activities:${_key}`),
  }));
}
