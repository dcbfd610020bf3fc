// A layer of canvas tiles, each drawn from the server's sketch of what lies on it.

import { report } from "../../kit/notices.js";
import { get } from "../../kit/project.js";
import { turnTowards } from "../../kit/leaflet/turns.js";
import { rings, simple } from "./geojson.js";

const SIZE = 512;
const MARGIN = 8; // so that a dot on the edge is whole
const CROWD = 1500;
const [SPECK, LEAST_OUTLINED] = [1.5, 4]; // radii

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

  repaint() {
    for (const canvas of this.canvases ?? []) if (canvas.sketch) paint(canvas, this.options);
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
      canvas.sketch = await get(this.options.path, query, signal);
    } catch (error) {
      if (!signal.aborted) report(error, () => this._map && this.load(canvas));
      return;
    }
    canvas.middle = box.getCenter().lng;
    canvas.radius = null;
    this.paintLevel(z);
  },

  /** Dots shrink in a crowd, on all tiles at once so that no seam shows. */
  paintLevel(zoom) {
    const level = [...this.canvases].filter(({ coords, sketch }) => sketch && coords.z === zoom);
    const isCrowded = level.some(({ sketch }) => Object.values(sketch.dots).flat().length > CROWD);
    const radius = isCrowded ? SPECK : this.options.radius;
    for (const canvas of level.filter((each) => each.radius !== radius))
      paint(Object.assign(canvas, { radius }), this.options);
  },
});

const contextOf = (canvas) => canvas.getContext("2d", { willReadFrequently: true });

function paint(canvas, { colour, alpha = 1 }) {
  const { sketch, coords, middle, radius } = canvas;
  const [{ specks, shapes }, dots, { x, y, z }] = [sketch, { ...sketch.dots }, coords];
  const context = contextOf(canvas);
  const project = ([lon, lat], turn) => {
    const point = L.CRS.EPSG3857.latLngToPoint({ lat, lng: lon + turn }, z);
    return [point.x - x * SIZE, point.y - y * SIZE];
  };
  const turnOf = ([lon]) => turnTowards(middle, lon);
  context.reset();
  context.scale(canvas.width / SIZE, canvas.width / SIZE);
  context.lineJoin = context.lineCap = "round";

  for (const [group, geometries] of Object.entries(shapes)) {
    context.strokeStyle = context.fillStyle = colour(group);
    for (const { type, coordinates } of geometries.flatMap(simple)) {
      if (type.endsWith("Point"))
        dots[group] = rings(coordinates)
          .flat()
          .concat(dots[group] ?? []);
      else drawShape(context, type, rings(coordinates), project, turnOf);
    }
  }

  const place = (point) => project(point, turnOf(point));
  Object.assign(context, { strokeStyle: "#fff", lineWidth: 1.2, globalAlpha: alpha });
  drawDots(context, specks, SPECK, colour, place);
  drawDots(context, dots, radius, colour, place);
}

function drawDots(context, groups, radius, colour, place) {
  for (const [group, points] of Object.entries(groups)) {
    context.fillStyle = colour(group);
    for (const point of points) {
      const [x, y] = place(point);
      // Squares are several times quicker to draw, and at this size look the same.
      if (radius === SPECK) context.fillRect(x - SPECK, y - SPECK, 2 * SPECK, 2 * SPECK);
      else {
        context.beginPath();
        context.arc(x, y, radius, 0, 2 * Math.PI);
        context.fill();
        if (radius > LEAST_OUTLINED) context.stroke();
      }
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
  Object.assign(context, { globalAlpha: isArea ? 0.6 : 0.85, lineWidth: isArea ? 1 : 1.6 });
  context.stroke();
}
