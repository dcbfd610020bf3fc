// Ties the map to the state: what it draws, and what a click picks.

import { domain } from "../colours.js";
import { byId, fill, h } from "../../kit/dom.js";
import { isOn, LAYERING } from "../layers.js";
import { MapView } from "./view.js";
import { choose } from "../selection.js";
import { dataUrl, version } from "../server.js";
import { set, state, watch } from "../state.js";
import { mountCamera } from "./camera.js";
import { mountOverlay } from "./overlay.js";
import { mountPois } from "./pois.js";
import { mountScene } from "./scene.js";

/** Gives the view. */
export function mountMap() {
  const view = new MapView(byId("map"), state.basemap);
  mountCamera(view);
  mountPointer(view, mountScene(view));
  mountPois(view);
  mountOverlay(view);
  view.on("basemap", ({ name }) => set({ basemap: name }));

  watch(LAYERING, () => {
    if (!state.surveyed) return null;
    // The version is there only to make Leaflet ask again.
    const query = { run: null, version: version(), ...domain() };
    return view.showDensity(isOn(":density") ? dataUrl("tiles/{z}/{x}/{y}.png", query) : null);
  });
  return view;
}

function mountPointer(view, find) {
  const tip = byId("tip");
  let waiting;
  const hide = () => {
    cancelAnimationFrame(waiting);
    tip.hidden = true;
  };
  view.onPointer("click", (point) => choose(find(point)?.pick ?? null));
  view.on("mouseout movestart", hide);
  view.onPointer("mousemove", (point, { x, y }) => {
    cancelAnimationFrame(waiting);
    if (document.body.classList.contains("leaflet-dragging")) return;
    waiting = requestAnimationFrame(() => {
      const found = find(point);
      tip.hidden = !found;
      byId("map").classList.toggle("pointing", Boolean(found));
      if (!found) return;
      fill(tip, h("strong", null, found.words[0]), found.words[1]);
      const left = Math.min(x + 14, byId("map").offsetWidth - tip.offsetWidth);
      tip.style.translate = `${left}px ${Math.max(y - 14 - tip.offsetHeight, 0)}px`;
    });
  });
}
