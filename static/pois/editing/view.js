// What the page is looking at: the map, and the filter that the map and the list share.

import { byId, fill } from "../../kit/dom.js";
import { number } from "../../kit/words.js";
import { inUse } from "../categories.js";
import { poiMap } from "../map/layers.js";
import { announce, get, loader, on } from "../../kit/project.js";

const TYPING_MS = 200;
const WORLD_ZOOM = 2;
const form = byId("filter");
const { search, category, inView } = form.elements;
let typing;

const words = () => ({ search: search.value.trim(), category: category.value });
export const { map, pois } = poiMap({ query: words });

export function filter() {
  const bounds = inView.checked && map.getBounds();
  return { ...words(), bbox: bounds ? boxOf(bounds) : "" };
}

/** The server takes longitudes near the usual range, however often the map has gone round. */
export const boxOf = (bounds) => map.wrapLatLngBounds(bounds).toBBoxString();

export function clearFilter() {
  form.reset();
  filtered();
}

function fit(box) {
  if (!box) return;
  const [west, south, east, north] = box;
  const bounds = L.latLngBounds([south, west], [north, east]);
  map.fitBounds(bounds, { padding: [50, 50], maxZoom: 15, animate: false });
}

/** A map that opened on the whole world goes to the first stops or POIs, unless someone zoomed. */
export const leaveTheWorld = loader(async (signal) => {
  if (map.getZoom() === WORLD_ZOOM) fit((await get("pois/extent/", {}, signal)).bbox);
});

function filtered() {
  pois.update();
  announce("filter");
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => {
  clearTimeout(typing);
  typing = setTimeout(filtered, target === search ? TYPING_MS : 0);
});
map.on("moveend", () => inView.checked && announce("filter"));

on("categories", () => {
  const chosen = category.value;
  const options = inUse().map(
    (row) => new Option(`${row.category} (${number(row.pois)})`, row.category),
  );
  fill(category, new Option("All categories", ""), options);
  category.value = chosen;
  if (category.value === chosen) return;
  category.value = "";
  filtered();
});
on("results", leaveTheWorld);

const opening = JSON.parse(byId("opening-box").textContent);
if (opening) fit(opening);
else map.setView([20, 0], WORLD_ZOOM);
