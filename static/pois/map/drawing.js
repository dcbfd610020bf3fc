// Drawing a new point, line or area, a click at a time.

import { byId } from "../../kit/dom.js";
import { isTyping } from "../changes.js";
import { near } from "./geojson.js";

const LEAST = { Point: 1, LineString: 2, Polygon: 3 };
const HINTS = {
  Point: "Click where the point is.",
  LineString: "Click along the line. Click its last point again to finish.",
  Polygon: "Click round the area. Click its first point to finish.",
};
const SAME_PIXELS = 12;
export const STYLE = { color: "#17242b", weight: 2.5, fillOpacity: 0.12, interactive: false };

/** Resolves to a GeoJSON geometry, or to null if the user or the signal gave it up. */
export function draw(map, type, signal) {
  const { promise, resolve } = Promise.withResolvers();
  const listening = new AbortController();
  const corners = [];
  const outline = (type === "Polygon" ? L.polygon : L.polyline)([], { ...STYLE, dashArray: "6 6" });
  const dots = L.layerGroup();
  const shown = L.layerGroup([outline, dots]).addTo(map);
  const [words, finishButton, cancelButton] = byId("hint").children;

  function show() {
    outline.setLatLngs(corners);
    dots.clearLayers();
    for (const corner of corners)
      L.circleMarker(corner, { ...STYLE, radius: 5, fillColor: "#fff", fillOpacity: 1 }).addTo(
        dots,
      );
    finishButton.hidden = corners.length < LEAST[type];
  }

  function add({ latlng }) {
    const pixel = (at) => map.latLngToContainerPoint(at);
    const isAt = (corner) => corner && pixel(corner).distanceTo(pixel(latlng)) < SAME_PIXELS;
    if (isAt(corners.at(-1)) || (type === "Polygon" && isAt(corners[0]))) return finish();
    corners.push(latlng);
    if (type === "Point") finish();
    else show();
  }

  function finish() {
    if (corners.length < LEAST[type]) return;
    const line = corners.map(({ lng, lat }) => [lng, lat]);
    const coordinates = { Point: line[0], LineString: line, Polygon: [[...line, line[0]]] }[type];
    end(near(0, { type, coordinates }));
  }

  function end(geometry) {
    listening.abort();
    map.off(handlers).removeLayer(shown).getContainer().classList.remove("drawing");
    // Not yet, or the double click that finished a line would also zoom.
    setTimeout(() => map.doubleClickZoom.enable(), 400);
    byId("hint").hidden = true;
    resolve(geometry);
  }

  function onKey(event) {
    const isUndo = event.key === "z" && (event.ctrlKey || event.metaKey) && corners.length;
    if (isTyping(event)) return;
    if (event.key === "Escape") end(null);
    else if (event.key === "Enter" && corners.length) finish();
    // With no pointer, the arrow keys move the map under its middle.
    else if (event.key === " " && event.target === map.getContainer())
      add({ latlng: map.getCenter() });
    else if (event.key === "Backspace" || isUndo) show(corners.pop());
    else return;
    event.preventDefault();
  }

  const handlers = {
    click: add,
    mousemove: ({ latlng }) => outline.setLatLngs([...corners, latlng]),
  };
  const until = { signal: listening.signal };
  map.on(handlers).getContainer().classList.add("drawing");
  map.getContainer().focus();
  map.doubleClickZoom.disable();
  document.addEventListener("keydown", onKey, { ...until, capture: true });
  finishButton.addEventListener("click", finish, until);
  cancelButton.addEventListener("click", () => end(null), until);
  signal.addEventListener("abort", () => end(null), until);
  words.textContent = HINTS[type];
  byId("hint").hidden = false;
  show();
  return promise;
}
