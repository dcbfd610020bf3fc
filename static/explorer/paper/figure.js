// The map as it is shown, drawn again at print resolution, with its key underneath.

import { span } from "../../kit/clock.js";
import { byId, h } from "../../kit/dom.js";
import { MUTED } from "../../kit/palette.js";
import { count, distance } from "../../kit/words.js";
import { frameQuery, toUnits } from "../drawing/frames.js";
import { POI_RADIUS } from "../drawing/pois.js";
import { paintLayers, requests } from "../drawing/scene.js";
import { toLatLng } from "../drawing/view.js";
import { isOn } from "../layers.js";
import { get } from "../server.js";
import { state } from "../state.js";
import { zonesOf } from "./hiding.js";
import { keyOf, layOut, paintScale } from "./key.js";
import { paintBackground, paintDensity, paintPois } from "./tiles.js";

const PAGE_MM = 180;
const PAGE_DOTS = 4_000; // at least, which is over 560 dpi
const TYPE_MM = 2.5; // 7 points
const FONT = "12px Helvetica, Arial, sans-serif";
// Farther out, Mercator's scale differs visibly from the top of the map to its bottom.
const EVEN_ZOOM = 7;

/** A narrower figure is the middle of the map, at the same size on paper. */
function cropped(seen, width_mm) {
  const pixels = (units) => Math.round(units / seen.pixel) * seen.pixel;
  const width = pixels((seen.width * width_mm) / PAGE_MM);
  const height = Math.min(seen.height, pixels(width * 1.2));
  const west = seen.west + pixels((seen.width - width) / 2);
  return { ...seen, west, north: seen.north + pixels((seen.height - height) / 2), width, height };
}

function sheet(width, height, ratio) {
  const canvas = h("canvas", {
    width: Math.round(width * ratio),
    height: Math.round(height * ratio),
  });
  const context = canvas.getContext("2d");
  context.scale(ratio, ratio);
  return Object.assign(context, { font: FONT });
}

async function layersIn(frame, zones, isNamed, signal) {
  const fetched = async ({ layer, path, query }) => {
    const data = await get(path, { ...query, printing: true }, signal);
    const left = data.marks && layer.kind !== "destinations" && data.in_view - data.marks.x.length;
    for (const telling of isNamed ? [] : ["name", "role"])
      if (layer.kind === "destinations") delete data.marks[telling];
    return { ...layer, left, data: zones ? zones.hide({ ...layer, data }) : data };
  };
  const layers = await Promise.all(requests(frameQuery(frame)).map(fetched));
  // Empty ones would stand in the legend.
  return layers.filter(({ data }) => data.marks?.x.length !== 0);
}

const degrees = (value, [below, above]) =>
  `${Math.abs(value).toFixed(1)}°${value < 0 ? below : above}`;

function notesOn(middle, hidden_m, credits) {
  const { project, subjects, start, end, whole } = state;
  const shown = subjects.length ? subjects : [...project.subjects.keys()];
  const notes = [
    shown.some((id) => project.subjects.get(id).simulated) && "Simulated data",
    `${count(shown.length, "subject")}, ${span(start ?? whole[0], end ?? whole[1])}`,
    hidden_m && `${distance(hidden_m)} around homes and other sensitive places is left out`,
    `Web Mercator, near ${degrees(middle.lat, "SN")} ${degrees(middle.lng, "WE")}`,
    ...credits,
  ];
  return `${notes.filter(Boolean).join(". ")}.`;
}

/** Resolves to the `canvas`, and whether its background `isMissing` anywhere. */
export async function drawFigure(view, { width_mm, hidden_m, isNamed }, signal) {
  const [seen, { zoom }] = [view.frame(0), view];
  const zones = hidden_m ? await zonesOf(hidden_m, signal) : null;
  const frame = zones?.aim(cropped(seen, width_mm)) ?? cropped(seen, width_mm);
  const [width, height] = [frame.width / frame.pixel, frame.height / frame.pixel];
  // Whole, so that all cells of the density are the same size.
  const ratio = Math.ceil(PAGE_DOTS / (seen.width / seen.pixel));
  const [ground, data] = [sheet(width, height, ratio), sheet(width, height, ratio)];
  const [layers, cell, { credits, isMissing }] = await Promise.all([
    layersIn(frame, zones, isNamed, signal),
    isOn(":density") && paintDensity(data, frame, zoom, signal),
    paintBackground(ground, frame, zoom),
  ]);
  signal.throwIfAborted();
  if (isOn(":pois")) {
    const pois = sheet(width, height, ratio);
    paintPois(pois, frame, seen, byId("map"));
    // From afar a den's dot is wider than its circle, and the rim would give its middle.
    zones?.erase(pois, frame, POI_RADIUS + 2);
    data.drawImage(pois.canvas, 0, 0, width, height);
  }
  const { lines = [], points = [] } = Object.groupBy(layers, ({ kind, data: { vertices } }) =>
    kind === "tracks" || vertices ? "lines" : "points",
  );
  paintLayers(data, frame, lines);
  zones?.erase(data, frame);
  paintLayers(data, frame, points);

  const middle = toLatLng(frame.west + frame.width / 2, frame.north + frame.height / 2).wrap();
  const metre = toUnits(1, middle.lat);
  const unit = (width / width_mm) * (TYPE_MM / 12);
  const notes = notesOn(middle, hidden_m, credits);
  const parts = keyOf({ layers, cell_m: cell / metre, hasPois: isOn(":pois"), isNamed, notes });
  const key = layOut(ground, parts, width / unit);

  const page = sheet(width, height + key.height * unit, ratio);
  Object.assign(page, { fillStyle: "#fff" }).fillRect(0, 0, width, page.canvas.height);
  for (const { canvas } of [ground, data]) page.drawImage(canvas, 0, 0, width, height);
  Object.assign(page, { strokeStyle: MUTED }).strokeRect(0.5, 0.5, width - 1, height - 1);
  page.transform(unit, 0, 0, unit, 0, height);
  const where = zoom < EVEN_ZOOM ? ` at ${degrees(middle.lat, "SN")}` : "";
  paintScale(page, (unit * frame.pixel) / metre, where);
  key.paint(page);
  return { canvas: page.canvas, isMissing };
}
