// A map in a page, with the product's backgrounds, on which layers of simple marks are drawn.

import { fill, h } from "./dom.js";
import { addControl, createMap } from "./leaflet/basemap.js";
import { turnTowards } from "./leaflet/turns.js";
import { ACCENT } from "./palette.js";
import { legendOf } from "./parts.js";

const FIT = { padding: [24, 24], maxZoom: 17, animate: false };

export function pageMap(element, { label = "Map" } = {}) {
  Object.assign(element, { role: "application", ariaLabel: `${label}. Arrow keys pan it.` });
  const leaflet = createMap(element);
  // One canvas for all, since only the uppermost would hear the pointer.
  const renderer = L.canvas({ tolerance: 4, padding: 0.3 });
  const key = h("div.map-legend", { hidden: true });
  const groups = [];
  let [middle, unfitted] = [0, null];
  addControl(leaflet, key, "topright");
  new ResizeObserver(() => {
    leaflet.invalidateSize();
    if (unfitted) fit(...unfitted);
  }).observe(element);

  function layer() {
    const group = L.featureGroup().addTo(leaflet);
    const above = groups.push(group);
    function draw({ lines = [], circles = [], points = [] }) {
      group.clearLayers();
      // Everything goes on the repeat of the world that holds the first mark.
      if (groups.every((each) => !each.getLayers().length))
        middle = pathOf(lines[0] ?? circles[0] ?? points[0] ?? { lon: middle })[0]?.[0] ?? middle;
      for (const [marks, shape] of [
        [circles, circle],
        [lines, line],
        [points, point],
      ])
        for (const mark of marks) {
          const path = unwrapped(pathOf(mark), middle);
          const options = { renderer, interactive: Boolean(mark.words || mark.onclick) };
          if (path.length) group.addLayer(explained(shape(path, mark, options), mark));
        }
      for (const each of groups.slice(above)) each.bringToFront();
    }
    return { draw, group };
  }

  /** Takes in the given layers, or all. A map that is out of sight does so once it is shown. */
  function fit(...layers) {
    unfitted = element.offsetWidth ? null : layers;
    const bounds = L.latLngBounds([]);
    for (const group of layers.length ? layers.map((each) => each.group) : groups)
      bounds.extend(group.getBounds());
    if (bounds.isValid() && !unfitted) leaflet.invalidateSize().fitBounds(bounds, FIT);
  }

  function legend(spec) {
    key.hidden = !spec;
    fill(key, spec && legendOf(spec));
  }

  return { leaflet, layer, fit, legend };
}

function pathOf({ path, lon, lat }) {
  const all = path ?? (lon?.length >= 0 ? Array.from(lon, (x, at) => [x, lat[at]]) : [[lon, lat]]);
  return all.filter(([x, y]) => x != null && y !== null);
}

/** As Leaflet's positions, each the short way from the one before. */
function unwrapped(path, from) {
  return path.map(([lon, lat]) => [lat, (from = lon + turnTowards(from, lon))]);
}

function line(path, { colour = ACCENT, width = 3, opacity = 0.9, dash }, options) {
  const dashArray = dash ? `${width} ${2.5 * width}` : null;
  return L.polyline(path, { ...options, color: colour, weight: width, opacity, dashArray });
}

function circle([centre], { radius_m, colour = ACCENT, opacity = 0.12 }, options) {
  const look = { color: colour, weight: 1, opacity: 0.6, fillOpacity: opacity };
  return L.circle(centre, { ...options, ...look, radius: radius_m });
}

function point([centre], { radius = 5, colour = ACCENT, opacity = 1, hollow }, options) {
  const [color, fillColor] = hollow ? [colour, "#fff"] : ["#fff", colour];
  const look = { color, fillColor, weight: hollow ? 2 : 1, opacity, fillOpacity: opacity };
  return L.circleMarker(centre, { ...options, ...look, radius });
}

// Leaflet reads a string as HTML, so words go to it inside an element.
function explained(shape, { label, words, onclick, radius = 5 }) {
  if (label) {
    const look = { direction: "right", offset: [radius - 2, 0], className: "map-label" };
    shape.bindTooltip(h("span", null, label), { ...look, permanent: true, opacity: 1 });
  } else if (words) shape.bindTooltip(() => h("span", null, words), { sticky: true });
  return onclick ? shape.on("click", onclick) : shape;
}
