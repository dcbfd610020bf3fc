// From the plane to a canvas. Differences in x overflow at 32 bits, so they go the short way round.

const WORLD = 2 ** 32;

/** A frame as the server takes it. */
export function frameQuery({ west, north, width, height, pixel }) {
  const narrowed = Math.min(width, WORLD);
  return { west: (west + (width - narrowed) / 2) >>> 0, north, width: narrowed, height, pixel };
}

/** A length on the ground, in the plane's units at that latitude. */
export const toUnits = (metres, lat) =>
  (metres * WORLD) / (40_030_000 * Math.cos((lat * Math.PI) / 180));

export function toCanvas({ west, north, width, pixel }) {
  const middle = west + width / 2;
  return (x, y) => [(((x - middle) | 0) + width / 2) / pixel, (y - north) / pixel];
}

/** Pixels for columns of `x`, `y` and `joined`. A line runs on across the date line. */
export function toPolyline(frame, { x, y, joined }) {
  const place = toCanvas(frame);
  const [left, top] = [new Float64Array(x.length), new Float64Array(x.length)];
  for (let at = 0; at < x.length; at++) {
    left[at] = joined[at]
      ? left[at - 1] + ((x[at] - x[at - 1]) | 0) / frame.pixel
      : place(x[at], 0)[0];
    top[at] = (y[at] - frame.north) / frame.pixel;
  }
  return { left, top, joined };
}

export function contains(outer, inner) {
  const [east, south] = [(inner.west - outer.west) >>> 0, inner.north - outer.north];
  return (
    (outer.width >= WORLD || east + inner.width <= outer.width) &&
    south >= 0 &&
    south + inner.height <= outer.height
  );
}

export function overlaps(one, other) {
  const across =
    (other.west - one.west) >>> 0 <= one.width || (one.west - other.west) >>> 0 <= other.width;
  return across && other.north <= one.north + one.height && one.north <= other.north + other.height;
}
