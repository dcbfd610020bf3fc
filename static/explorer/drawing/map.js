// Ties the map to the state: where it looks, what it draws, and what a click picks.

import { domain } from "../colours.js";
import { byId, fill, h, iconButton } from "../dom.js";
import { isOn, LAYERING } from "../layers.js";
import { MapView } from "../leaflet/view.js";
import { choose } from "../selection.js";
import { CHOICE, dataUrl, get } from "../server.js";
import { set, state, watch } from "../state.js";
import { contains, overlaps } from "./frames.js";
import { mountOverlay } from "./overlay.js";
import { mountScene } from "./scene.js";

export function mountMap() {
  const view = new MapView(byId("map"), state.basemap);
  const find = mountScene(view);
  mountOverlay(view);
  mountCamera(view);
  mountPointer(view, find);
  view.on("basemap", ({ name }) => set({ basemap: name }));

  watch([...CHOICE, ...LAYERING, "colour", "extent", "frame"], () => {
    if (!state.frame || !isOn(":density")) return view.showDensity(null);
    const { revision, latest } = state.project;
    // The version is there only to make Leaflet ask again.
    return view.showDensity(
      dataUrl("tiles/{z}/{x}/{y}.png", {
        run: null,
        version: `${revision}.${latest}`,
        ...domain(),
      }),
    );
  });
}

function mountCamera(view) {
  let isAimed = false;
  let subjects;
  const covered = () =>
    byId("panel").hidden ? 0 : Math.min(byId("panel").offsetWidth, byId("map").offsetWidth / 2);

  function noteMove() {
    if (!isAimed) return;
    const [{ frame }, seen] = [state, view.frame(0)];
    const suffices =
      frame?.pixel === seen.pixel &&
      contains(frame, seen) &&
      Math.abs(frame.west - seen.west) < frame.width;
    set({ map: view.position, frame: suffices ? frame : view.frame() });
  }
  view.on("moveend", noteMove);

  function fit(box, options) {
    isAimed = true;
    view.fit(box, { covered: covered(), ...options });
    noteMove();
  }
  view.addControl(
    iconButton("fit", "Fit all that is chosen", () => state.extent && fit(state.extent.whole), {
      className: "map-button square",
    }),
  );

  watch(CHOICE, async (signal) => {
    if (!state.project.subjects.size) {
      isAimed = false;
      return set({
        extent: null,
        map: null,
        frame: null,
        scene: { frame: view.frame(), layers: [] },
      });
    }
    if (!isAimed && (isAimed = view.moveTo(state.map))) noteMove();
    const { extent, labels } = await get("extent/", {}, signal);
    const areOthers = subjects !== undefined && subjects !== String(state.subjects) && !state.form;
    subjects = String(state.subjects);
    set({ extent, labels });
    if (
      extent &&
      (!isAimed ||
        areOthers ||
        (state.frame && state.hasLooked && !overlaps(view.frame(0), extent.whole)))
    )
      fit(extent.core);
    set({ hasLooked: true });
  });

  watch(["picked"], () => {
    const row = state.picked?.row;
    if (!state.reveal || !row?._placed) return;
    set({ reveal: false });
    const box = { west: row._x, north: row._y, width: row._width, height: row._height };
    const seen = view.frame(0);
    const isSpeck =
      Math.max(box.width, box.height) < 30 * seen.pixel &&
      (box.width + box.height > 0 || view.zoom < 10);
    if (isSpeck || !contains({ ...seen, width: seen.width - covered() * seen.pixel }, box)) {
      fit(box, { maxZoom: box.width + box.height ? 17 : Math.max(view.zoom, 13) });
    }
  });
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
      tip.style.translate = `${Math.min(x + 14, byId("map").offsetWidth - tip.offsetWidth)}px ${Math.max(y - 14 - tip.offsetHeight, 0)}px`;
    });
  });
}
