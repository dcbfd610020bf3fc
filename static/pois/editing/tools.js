// What a click on the map does: choose a POI, or draw one with the tool in hand.

import { report } from "../../kit/notices.js";
import { isTyping } from "../changes.js";
import { draw } from "../map/drawing.js";
import { get } from "../../kit/project.js";
import { closeEditor, editNew, editPoi, isDraft } from "./editor.js";
import { boxOf, filter, map, pois } from "./view.js";

const REACH_PIXELS = 9;
const KEYS = { p: "Point", l: "LineString", a: "Polygon" };
const tools = new Map(
  [...document.querySelectorAll("[data-draws]")].map((each) => [each.dataset.draws, each]),
);
let drawing = null;

export async function startDrawing(type) {
  const tool = tools.get(type);
  const wasInHand = tool.ariaPressed === "true";
  drawing?.abort();
  if (wasInHand) return;
  closeEditor();
  const own = (drawing = new AbortController());
  tool.ariaPressed = true;
  const geometry = await draw(map, type, own.signal);
  tool.ariaPressed = false;
  if (drawing === own) drawing = null;
  if (geometry) editNew(geometry);
}

async function choose({ containerPoint }) {
  const corner = (by) => map.containerPointToLatLng(containerPoint.add([by, by]));
  const bbox = boxOf(L.latLngBounds(corner(-REACH_PIXELS), corner(REACH_PIXELS)));
  const { results } = await get("pois/", { ...filter(), bbox, nearest: true, limit: 1 });
  if (results.length) editPoi(results[0]);
  else closeEditor();
}

map.on("click", (event) => drawing || isDraft() || choose(event).catch(report));
map.on("mousemove", ({ originalEvent }) => {
  if (!originalEvent.buttons)
    map.getContainer().classList.toggle("pointing", pois.covers(originalEvent));
});
for (const [type, tool] of tools) tool.addEventListener("click", () => startDrawing(type));
document.addEventListener("keydown", (event) => {
  const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || isTyping(event));
  if (isPlain && tools.has(KEYS[event.key]) && !document.querySelector("dialog[open]"))
    startDrawing(KEYS[event.key]);
});
