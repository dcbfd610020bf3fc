// What a figure takes from tiles: its background, the density of fixes, and POIs.

import { backgroundOf, OUTLINES } from "../../kit/leaflet/basemap.js";
import { paintOutlines } from "../../kit/leaflet/outlines.js";
import { domain } from "../colours.js";
import { dataUrl } from "../server.js";
import { state } from "../state.js";

const WORLD = 2 ** 32;
const PATIENCE_MS = 10_000;

/** Paints the tiles of one level over a frame, and gives their images, with null for any failure. */
async function paintTiles(context, frame, level, template, signal) {
  const [size, across] = [WORLD / 2 ** level, 2 ** level];
  const indices = (from, length) => {
    const first = Math.floor(from / size);
    return Array.from({ length: Math.ceil((from + length) / size) - first }, (_, at) => first + at);
  };
  const tiles = indices(frame.west, frame.width).flatMap((x) =>
    indices(frame.north, frame.height).map((y) => ({ x, y })),
  );
  const load = ({ x, y }) => {
    const parts = { z: level, x: ((x % across) + across) % across, y, s: "a", r: "" };
    // Without `crossOrigin`, the canvas could not be saved.
    const image = Object.assign(new Image(), { crossOrigin: "", referrerPolicy: "origin" });
    image.src = L.Util.template(template, { ...parts, "-y": across - 1 - y });
    return new Promise((resolve) => {
      Object.assign(image, { onload: () => resolve(image), onerror: () => resolve(null) });
      signal.addEventListener("abort", () => resolve(null));
    });
  };
  const images = await Promise.all(tiles.map(load));
  tiles.forEach(({ x, y }, at) => {
    const box = [x * size - frame.west, y * size - frame.north, size, size];
    if (images[at]) context.drawImage(images[at], ...box.map((units) => units / frame.pixel));
  });
  return images;
}

/** Gives the `credits` that are due, and whether the background `isMissing` anywhere. */
export async function paintBackground(context, frame, zoom) {
  const box = [frame.west, frame.north, frame.width, frame.height];
  const hasOutlines = await paintOutlines(
    context,
    OUTLINES,
    zoom,
    ...box.map((each) => each / frame.pixel),
  );
  const { name, url, credit, max_zoom } = backgroundOf(state.basemap) ?? {};
  let images = [];
  if (url) {
    context.filter = getComputedStyle(document.querySelector(`.basemap-${name}`)).filter;
    const [level, signal] = [Math.min(zoom, max_zoom), AbortSignal.timeout(PATIENCE_MS)];
    images = await paintTiles(context, frame, level, url, signal);
    context.filter = "none";
  }
  const isMissing = images.includes(null);
  const credits = [
    images.some(Boolean) && inPrint(credit),
    hasOutlines && (isMissing || !url) && "Outlines: Natural Earth",
  ];
  return { credits, isMissing };
}

/** Paper has no links, so their addresses are written out. */
function inPrint(html) {
  const { body } = new DOMParser().parseFromString(html, "text/html");
  const addresses = [...body.querySelectorAll("a")].map(({ href }) =>
    href.replace(/^https:\/\/(www\.)?|\/$/g, ""),
  );
  return body.textContent + (addresses.length ? ` (${addresses.join(", ")})` : "");
}

/** Gives the width of a cell, in the plane's units. */
export async function paintDensity(context, frame, zoom, signal) {
  const level = zoom - 1; // as on the screen, where its tiles are twice the usual size
  const template = dataUrl("tiles/{z}/{x}/{y}.png", domain());
  context.imageSmoothingEnabled = false;
  const images = await paintTiles(context, frame, level, template, signal);
  context.imageSmoothingEnabled = true;
  if (images.includes(null))
    throw Object.assign(new Error("The density of fixes could not be fetched."), { status: 0 });
  return WORLD / 2 ** level / images[0].width;
}

/** `seen` is the frame of the whole map on the screen, whose tiles are copied. */
export function paintPois(context, frame, seen, element) {
  const map = element.getBoundingClientRect();
  const left = map.left + (frame.west - seen.west) / frame.pixel;
  const top = map.top + (frame.north - seen.north) / frame.pixel;
  context.globalAlpha = 0.5;
  for (const tile of element.querySelectorAll(".poi-layer canvas")) {
    const box = tile.getBoundingClientRect();
    context.drawImage(tile, box.left - left, box.top - top, box.width, box.height);
  }
  context.globalAlpha = 1;
}
