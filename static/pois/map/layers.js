// The map that both pages start from: stops, POIs above them, and their legend.

import { createMap } from "../../kit/leaflet/basemap.js";
import { byId, fill, h } from "../../kit/dom.js";
import { activitiesInUse, activityColour, colourOf, STOP, swatch } from "../categories.js";
import { constants, on } from "../../kit/project.js";
import { Sketch } from "./sketch.js";

const MOST_IN_LEGEND = 8;

/** `query()` filters the POIs. The layers are drawn once the page gives the map a view. */
export function poiMap({ query = () => ({}), stopAlpha = 0.55 } = {}) {
  const map = createMap(byId("map"), { center: null });
  map.zoomControl.setPosition("bottomright");
  const stops = new Sketch({
    path: "sites/sketch/",
    colour: () => STOP,
    radius: 3,
    alpha: stopAlpha,
    zIndex: 6,
  });
  const pois = new Sketch({
    path: "pois/sketch/",
    query,
    colour: colourOf,
    radius: 4.5,
    zIndex: 5,
  });
  map.addLayer(stops).addLayer(pois);
  new ResizeObserver(() => map.invalidateSize()).observe(byId("map"));
  on("entries", () => pois.update());
  on("categories", () => {
    pois.repaint();
    showLegend();
  });
  on("results", () => stops.update());
  return { map, pois };
}

function showLegend() {
  const activities = activitiesInUse();
  const entries = activities.slice(0, MOST_IN_LEGEND).map((each) => [activityColour(each), each]);
  if (constants.tracked) entries.unshift([STOP, "stops"]);
  const others = activities.length - MOST_IN_LEGEND;
  byId("legend").hidden = !entries.length;
  fill(
    byId("legend"),
    entries.map(([colour, text]) => h("span", null, swatch(colour), text)),
    others > 0 && h("span.muted", null, `and ${others} more`),
  );
}
