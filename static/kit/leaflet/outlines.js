// Countries, lakes and rivers from Natural Earth: the background that needs no internet.

const TILE = 512;
// Closer in, the outlines are off by more than they tell, and would put a harbour town at sea.
const LAST_ZOOM = 10;
const GRID = 128;
const [LAND, WATER, BORDER, GRID_LINE] = ["#f6f5f1", "#d9e6ec", "#c3c7c6", "#ebeae4"];

let world;

export function outlines(url, maxZoom) {
  const layer = L.gridLayer({ tileSize: TILE, maxZoom, zIndex: 0, attribution: "Natural Earth" });
  layer.createTile = ({ x, y, z }, done) => {
    const canvas = Object.assign(document.createElement("canvas"), { width: TILE, height: TILE });
    const context = canvas.getContext("2d");
    paintOutlines(context, url, z, x * TILE, y * TILE, TILE, TILE)
      .then((areDrawn) => areDrawn || paintGrid(context))
      .finally(() => done(null, canvas));
    return canvas;
  };
  return layer;
}

/** Paints a box of the world, in pixels at that zoom. Says whether it got more than bare land. */
export async function paintOutlines(context, url, zoom, left, top, width, height) {
  const size = 256 * 2 ** zoom;
  Object.assign(context, { fillStyle: LAND }).fillRect(0, 0, width, height);
  if (zoom > LAST_ZOOM) return false;
  const wrapped = left - size * Math.floor(left / size);
  paint(context, await (world ??= load(url)), { left: wrapped, top, width, height }, size);
  return true;
}

function paintGrid(context) {
  context.fillStyle = GRID_LINE;
  for (let at = 0; at < TILE; at += GRID) {
    context.fillRect(at, 0, 1, TILE);
    context.fillRect(0, at, TILE, 1);
  }
}

function paint(context, { countries, lakes, rivers }, { left, top, width, height }, size) {
  const turns = Array.from({ length: Math.ceil(width / size) + 3 }, (_, at) => at - 1);
  function trace(lines) {
    context.beginPath();
    for (const { points, west, east, north, south } of lines) {
      if (south * size < top || north * size > top + height) continue;
      for (const turn of turns) {
        if ((east + turn) * size < left || (west + turn) * size > left + width) continue;
        points.forEach(([x, y], at) =>
          context[at ? "lineTo" : "moveTo"]((x + turn) * size - left, y * size - top),
        );
      }
    }
  }
  Object.assign(context, { fillStyle: WATER, lineJoin: "round" }).fillRect(0, 0, width, height);
  trace(countries);
  Object.assign(context, { fillStyle: LAND, strokeStyle: BORDER }).fill();
  context.stroke();
  trace(lakes);
  Object.assign(context, { fillStyle: WATER, strokeStyle: WATER }).fill();
  trace(rivers);
  context.stroke();
}

/** Decodes TopoJSON into lines on a world that is one unit wide. */
async function load(url) {
  const { transform, arcs, objects } = await (await fetch(url)).json();
  const decoded = arcs.map((arc) => {
    let [column, row] = [0, 0];
    return arc.map(([east, north]) => {
      const lon = (column += east) * transform.scale[0] + transform.translate[0];
      const lat = (row += north) * transform.scale[1] + transform.translate[1];
      const { x, y } = L.CRS.EPSG3857.latLngToPoint({ lat, lng: lon }, -8);
      return [x, y];
    });
  });
  const lines = (ids) =>
    typeof ids[0] !== "number"
      ? ids.flatMap(lines)
      : [line(ids.flatMap((id) => (id < 0 ? decoded[~id].toReversed() : decoded[id])))];
  return Object.fromEntries(
    Object.entries(objects).map(([name, { geometries }]) => [
      name,
      geometries.flatMap(({ arcs }) => lines(arcs)),
    ]),
  );
}

function line(wrapped) {
  let last = wrapped[0][0];
  const points = wrapped.map(([x, y]) => [(last = x + Math.round(last - x)), y]);
  // Antarctica's coast goes round the world, and closes by way of the pole.
  if (Math.abs(last - points[0][0]) > 0.9) points.push([last, 1], [points[0][0], 1]);
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
  return {
    points,
    west: Math.min(...xs),
    east: Math.max(...xs),
    north: Math.min(...ys),
    south: Math.max(...ys),
  };
}
