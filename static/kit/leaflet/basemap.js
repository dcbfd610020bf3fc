// The map itself: background layers, their switch and a scale bar.

import { outlines } from "./outlines.js";

const MAX_ZOOM = 20;
const settings = JSON.parse(document.getElementById("basemaps").textContent);

export const OUTLINES = settings.outlines;

/** The background that a map shows when given this choice, or nothing for the outlines alone. */
export function backgroundOf(chosen) {
  const name =
    Object.hasOwn(settings.layers, chosen) || chosen === "outlines" ? chosen : settings.opening;
  return settings.layers[name] && { name, ...settings.layers[name] };
}

/**
 * With a null `center` it draws nothing until it is given a view.
 * It fires `basemap`, with a `name`, when the user chooses another background.
 */
export function createMap(element, { basemap, center = [20, 0] } = {}) {
  const map = L.map(element, { center, zoom: 2, minZoom: 1, maxZoom: MAX_ZOOM });
  map.attributionControl.setPrefix(false);
  L.control.scale({ imperial: false }).addTo(map);
  // Always underneath, so that they show wherever a tile fails to come.
  outlines(OUTLINES, MAX_ZOOM).addTo(map);
  if (Object.keys(settings.layers).length) addSwitch(map, basemap);
  return map;
}

function addSwitch(map, chosen) {
  const select = Object.assign(document.createElement("select"), {
    ariaLabel: "Background map",
    className: "basemap-switch",
  });
  for (const [name, { title }] of Object.entries(settings.layers))
    select.add(new Option(title, name));
  select.add(new Option("Outlines only", "outlines"));
  select.value = backgroundOf(chosen)?.name ?? "outlines";

  let shown;
  function show() {
    shown?.remove();
    const layer = settings.layers[select.value];
    shown = layer && tiles(select.value, layer).addTo(map);
  }
  show();
  select.addEventListener("change", () => {
    show();
    map.fire("basemap", { name: select.value });
  });
  addControl(map, select, "bottomleft");
}

function tiles(name, { url, credit, max_zoom }) {
  return L.tileLayer(url, {
    attribution: credit,
    className: `basemap-${name}`,
    maxNativeZoom: max_zoom,
    maxZoom: MAX_ZOOM,
    // OpenStreetMap refuses requests with no Referer. This one does not name the project.
    referrerPolicy: "origin",
  });
}

export function addControl(map, element, position) {
  L.DomEvent.disableClickPropagation(element);
  Object.assign(L.control({ position }), { onAdd: () => element }).addTo(map);
}
