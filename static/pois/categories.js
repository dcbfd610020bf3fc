// The project's categories, and the colour that each takes from its activity.

import { byId, fill, h } from "../kit/dom.js";
import { announce, get, loader, on } from "../kit/project.js";

// From Paul Tol's palettes, which suit colour-blind readers. Orange is kept for stops.
const PALETTE = [
  "#0077bb",
  "#117733",
  "#882255",
  "#332288",
  "#999933",
  "#aa4499",
  "#009988",
  "#cc6677",
];
const USUAL = {
  drinking: 0,
  feeding: 1,
  denning: 2,
  resting: 3,
  "by a road": 4,
  nesting: 5,
  wallowing: 6,
  "near people": 7,
};
const IGNORED = "#9aa7ad";
export const STOP = "#d55e00";

/** By name: `{ category, activity, pois, origin }`. */
export const categories = new Map();
const colours = new Map();

export const activityColour = (activity) => colours.get(activity) ?? IGNORED;
export const colourOf = (category) => activityColour(categories.get(category)?.activity);
export const swatch = (colour) => h("span.swatch", { style: { background: colour } });
export const inUse = () => [...categories.values()].filter(({ pois }) => pois);
export const activitiesInUse = () => [...new Set(inUse().map(({ activity }) => activity))];

/** An activity keeps its colour while the page is open. New ones take the colour used least. */
function assignColours() {
  const fresh = activitiesInUse().filter((each) => each !== "ignore" && !colours.has(each));
  const uses = (colour) => [...colours.values()].filter((each) => each === colour).length;
  const isUsual = (activity) => Object.hasOwn(USUAL, activity);
  for (const each of fresh.filter(isUsual)) colours.set(each, PALETTE[USUAL[each]]);
  for (const each of fresh.filter((activity) => !isUsual(activity)))
    colours.set(each, PALETTE.toReversed().toSorted((a, b) => uses(a) - uses(b))[0]);
}

export const loadCategories = loader(async (signal) => {
  const { results } = await get("categories/", { limit: 100_000 }, signal);
  categories.clear();
  for (const row of results) categories.set(row.category, row);
  assignColours();
  fill(
    byId("known-categories"),
    results.slice(0, 500).map(({ category }) => new Option(category)),
  );
  announce("categories");
});

on("entries", loadCategories);
