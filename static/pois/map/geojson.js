// GeoJSON geometries, on a map that repeats to the east and west.

import { turnTowards } from "../../kit/leaflet/turns.js";

export const simple = (geometry) => geometry.geometries?.flatMap(simple) ?? [geometry];

/** Coordinates of any depth, as lists of positions. */
export function rings(coordinates) {
  if (typeof coordinates[0] === "number") return [[coordinates]];
  return typeof coordinates[0]?.[0] === "number" ? [coordinates] : coordinates.flatMap(rings);
}

/** A copy on the repeat of the world that is nearest to a longitude. */
export function near(target, geometry) {
  const copy = JSON.parse(JSON.stringify(geometry)); // unlike a clone, with no position shared
  const lines = simple(copy).flatMap(({ coordinates }) => rings(coordinates));
  const turn = turnTowards(target, lines[0][0][0]);
  for (const point of lines.flat()) point[0] += turn;
  return copy;
}

const NOUNS = { Point: "point", LineString: "line", Polygon: "area" };
export const nounOf = (geometryType) => NOUNS[geometryType.replace("Multi", "")] ?? "shape";
