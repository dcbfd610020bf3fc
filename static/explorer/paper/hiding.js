// Keeps homes and dens out of a figure, in the same circles as downloads use.

import { circle } from "../../kit/pen.js";
import { toCanvas, toUnits } from "../drawing/frames.js";
import { get, toRows } from "../server.js";

/** Gives what will `aim` a frame, `hide` a layer's data, and `erase` what has been drawn. */
export async function zonesOf(radius_m, signal) {
  const { centres } = await get("zones/", { radius_m }, signal);
  const zones = toRows(centres).map((each) => ({ ...each, radius: toUnits(radius_m, each.lat) }));
  const band = zones.reduce((most, { radius }) => Math.max(most, radius), 1);
  const bands = Map.groupBy(zones, ({ y }) => Math.floor(y / band));
  const zoneAt = (x, y) =>
    [-1, 0, 1]
      .flatMap((step) => bands.get(Math.floor(y / band) + step) ?? [])
      .find((zone) => Math.hypot((x - zone.x) | 0, y - zone.y) <= zone.radius);

  /** Lines that were only cut off at a circle would still point at the place inside. */
  function centred(line) {
    const inside = line.x.map((x, at) => zoneAt(x, line.y[at]));
    const moved = (axis) => line[axis].map((value, at) => inside[at]?.[axis] ?? value);
    return { ...line, x: moved("x"), y: moved("y") };
  }

  function outside(marks) {
    const kept = marks.x.map((x, at) => !zoneAt(x, marks.y[at]));
    return mapValues(marks, (column) => column.filter((_, at) => kept[at]));
  }

  return {
    /** A map that was sent to a home has it at a known pixel, however much is blanked. */
    aim(frame) {
      const [x, y] = [frame.west + frame.width / 2, frame.north + frame.height / 2];
      const away = (zone) => Math.hypot((zone.x - x) | 0, zone.y - y) / zone.radius;
      const [near] = zones.filter((zone) => away(zone) < 2).sort((a, b) => away(a) - away(b));
      if (!near) return frame;
      const pixels = (units) => Math.round(units / frame.pixel) * frame.pixel;
      const [east, south] = [(near.x - x) | 0, near.y - y].map(pixels);
      return { ...frame, west: frame.west + east, north: frame.north + south };
    },
    hide({ kind, data }) {
      if (kind === "tracks") return mapValues(data, centred);
      if (data.vertices) return { ...data, vertices: centred(data.vertices) };
      return { ...data, marks: outside(data.marks) };
    },
    /** `margin` is in pixels. */
    erase(context, frame, margin = 0) {
      const place = toCanvas(frame);
      context.globalCompositeOperation = "destination-out";
      for (const { x, y, radius } of zones)
        circle(context, ...place(x, y), radius / frame.pixel + margin, { fill: "#000" });
      context.globalCompositeOperation = "source-over";
    },
  };
}

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
