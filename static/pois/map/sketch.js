// A layer of canvas tiles, each drawn from the server's sketch of what lies on it.

import { report } from "../../explorer/notices.js";
import { get } from "../project.js";

const SIZE = 512;
const MARGIN = 8; // so that a dot on the edge is whole
const CROWD = 1500;
const SPECK = 1.8;

/** Options: the `path` to ask, `query()`, `colour(group)`, and a dot's `radius` and `alpha`. */
export const Sketch = L.GridLayer.extend({
  options: {
    tileSize: SIZE,
    maxZoom: 24,
    updateWhenZooming: false,
    keepBuffer: 1,
    query: () => ({}),
  },

  onAdd(map) {
    this.canvases = new Set();
    this.on("tileunload", ({ tile }) => {
      tile.request.abort();
      this.canvases.delete(tile);
    });
    L.GridLayer.prototype.onAdd.call(this, map);
  },

  createTile(coords, done) {
    const canvas = document.createElement("canvas");
    canvas.width = canvas.height = SIZE * Math.min(devicePixelRatio, 2);
    canvas.coords = coords;
    this.canvases.add(canvas);
    this.load(canvas).then(() => done(null, canvas));
    return canvas;
  },

  /** Draws the tiles again where they are. Leaflet's own `redraw` would blank them first. */
  update() {
    for (const canvas of this.canvases ?? []) this.load(canvas);
  },

  /** Whether anything is drawn under the pointer. */
  covers({ clientX, clientY }) {
    return [...this.canvases].some((canvas) => {
      const { left, top, width } = canvas.getBoundingClientRect();
      const [x, y] = [clientX - left, clientY - top].map((at) => (at / width) * canvas.width);
      if (!(Math.min(x, y) >= 0 && Math.max(x, y) < canvas.width)) return false;
      return contextOf(canvas)
        .getImageData(x - 3, y - 3, 7, 7)
        .data.some(Boolean);
    });
  },

  async load(canvas) {
    canvas.request?.abort();
    const { signal } = (canvas.request = new AbortController());
    const { x, y, z } = canvas.coords;
    const corner = (edge) => this._map.unproject([x * SIZE + edge, y * SIZE + edge], z);
    const box = L.latLngBounds(corner(-MARGIN), corner(SIZE + MARGIN));
    const query = { ...this.options.query(), bbox: box.toBBoxString() };
    try {
      paint(canvas, await get(this.options.path, query, signal), box.getCenter().lng, this.options);
    } catch (error) {
      if (!signal.aborted) report(error, () => this.load(canvas));
    }
  },
});

const contextOf = (canvas) => canvas.getContext("2d", { willReadFrequently: true });

function paint(canvas, { dots, specks, shapes }, middle, { colour, radius, alpha = 1 }) {
  const { x, y, z } = canvas.coords;
  const context = contextOf(canvas);
  const project = ([lon, lat], turn) => {
    const point = L.CRS.EPSG3857.latLngToPoint({ lat, lng: lon + turn }, z);
    return [point.x - x * SIZE, point.y - y * SIZE];
  };
  const turnOf = ([lon]) => 360 * Math.round((middle - lon) / 360);
  context.reset();
  context.scale(canvas.width / SIZE, canvas.width / SIZE);
  context.lineJoin = context.lineCap = "round";

  for (const [group, geometries] of Object.entries(shapes)) {
    context.strokeStyle = context.fillStyle = colour(group);
    for (const { type, coordinates } of geometries.flatMap(simple)) {
      if (type.endsWith("Point")) (dots[group] ??= []).push(...rings(coordinates).flat());
      else drawShape(context, type, rings(coordinates), project, turnOf);
    }
  }

  const isCrowded = Object.values(dots).flat().length > CROWD;
  const place = (point) => project(point, turnOf(point));
  Object.assign(context, { strokeStyle: "#fff", lineWidth: 1.2, globalAlpha: alpha });
  drawDots(context, specks, SPECK, colour, place);
  drawDots(context, dots, isCrowded ? SPECK : radius, colour, place);
}

function drawDots(context, groups, radius, colour, place) {
  for (const [group, points] of Object.entries(groups)) {
    context.fillStyle = colour(group);
    for (const point of points) {
      context.beginPath();
      context.arc(...place(point), radius, 0, 2 * Math.PI);
      context.fill();
      if (radius > 2 * SPECK) context.stroke();
    }
  }
}

function drawShape(context, type, lines, project, turnOf) {
  const isArea = type.endsWith("Polygon");
  context.beginPath();
  for (const line of lines)
    for (const point of line)
      context[point === line[0] ? "moveTo" : "lineTo"](...project(point, turnOf(line[0])));
  context.globalAlpha = 0.2;
  if (isArea) context.fill("evenodd");
  Object.assign(context, { globalAlpha: 0.85, lineWidth: isArea ? 1.2 : 1.6 });
  context.stroke();
}

export const simple = (geometry) => geometry.geometries?.flatMap(simple) ?? [geometry];

/** Coordinates of any depth, as lists of positions. */
export function rings(coordinates) {
  if (typeof coordinates[0] === "number") return [[coordinates]];
  return typeof coordinates[0]?.[0] === "number" ? [coordinates] : coordinates.flatMap(rings);
}
