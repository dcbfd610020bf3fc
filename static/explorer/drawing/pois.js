// The project's POIs, pale and underneath, so that stops of the same colour stand out from them.

import { colourOf } from "../../pois/categories.js";
import { Sketch } from "../../pois/map/sketch.js";
import { isOn, LAYERING } from "../layers.js";
import { state, watch } from "../state.js";

export const POI_RADIUS = 5;

export function mountPois(view) {
  const layer = new Sketch({
    path: "pois/sketch/",
    colour: colourOf,
    radius: POI_RADIUS,
    alpha: 0.85,
    opacity: 0.5,
    zIndex: 6,
    className: "poi-layer",
  });
  let drawn;
  watch(LAYERING, () => {
    if (!state.surveyed) return;
    if (drawn !== state.project.revision) layer.update();
    drawn = state.project.revision;
    view.toggle(layer, isOn(":pois"));
  });
}
