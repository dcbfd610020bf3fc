// Keeps a map of a few places readable.

const NEARBY_M = 50_000;
const FIT = { padding: [90, 50], maxZoom: 15, animate: false };
const [LABEL_WIDTH_PX, LABEL_HEIGHT_PX] = [110, 18];

const positions = (places) =>
  places.flatMap(({ lon, lat }) => (lon == null ? [] : L.latLng(lat, lon)));

/** Takes in the first place and those near it. One far journey would leave the rest a dot. */
export function frame({ leaflet }, places) {
  const all = positions(places);
  const nearby = all.filter(
    (each) => each.distanceTo(all[0]) < NEARBY_M && Math.abs(each.lng - all[0].lng) < 180,
  );
  if (all.length) leaflet.invalidateSize().fitBounds(nearby, FIT);
}

/** Turns the `words` of the first few points into labels, unless one would cover another. */
export function labelled({ leaflet }, points, most) {
  const taken = [];
  return points.map((point, rank) => {
    if (rank >= most || point.lon == null) return point;
    const at = leaflet.project([point.lat, point.lon]);
    const covers = ({ x, y }) =>
      Math.abs(x - at.x) < LABEL_WIDTH_PX && Math.abs(y - at.y) < LABEL_HEIGHT_PX;
    if (taken.some(covers)) return point;
    taken.push(at);
    return { ...point, label: point.words };
  });
}
