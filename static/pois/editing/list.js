// The POIs that pass the filter, a page at a time.

import { button, byId, fill, h, icon } from "../../kit/dom.js";
import { report } from "../../kit/notices.js";
import { colourOf, swatch } from "../categories.js";
import { empty, pager } from "../../kit/parts.js";
import { constants, get, loader, on } from "../../kit/project.js";
import { choice } from "./choice.js";
import { editedId, editPoi } from "./editor.js";
import { openTab } from "./tabs.js";
import { startDrawing } from "./tools.js";
import { clearFilter, filter } from "./view.js";

const PAGE = 100;
let [page, offset] = [null, 0];

const load = loader(async (signal) => {
  page = await get("pois/", { ...filter(), geometry: false, limit: PAGE, offset }, signal);
  if (offset && !page.results.length) return turnTo(0);
  choice.among(page.count, page.results);
});

function turnTo(first) {
  offset = first;
  byId("rows").scrollTop = 0;
  load();
}

function show() {
  if (page)
    fill(
      byId("rows"),
      page.count
        ? [h("ul.pois", null, page.results.map(row)), pager(offset, PAGE, page.count, turnTo)]
        : nothing(),
    );
}

function row(poi) {
  const limits = [poi.season, poi.hours, (poi.valid_from || poi.valid_until) && "limited days"];
  const open = () =>
    get(`pois/${poi.id}/`).then((whole) => editPoi(whole, { reveal: true }), report);
  const words = [
    h(poi.name ? "span.name" : "span.name.muted", null, poi.name || "Unnamed"),
    h(
      "span.about",
      null,
      swatch(colourOf(poi.category)),
      [poi.category, ...limits].filter(Boolean).join(" · "),
    ),
  ];
  const tick = h("input", {
    type: "checkbox",
    checked: choice.has(poi.id),
    ariaLabel: `Select ${poi.name || poi.category}`,
    dataset: { key: `tick ${poi.id}` },
    onclick: ({ shiftKey }) => choice.toggle(poi.id, shiftKey),
  });
  return h(
    "li",
    { ariaCurrent: poi.id === editedId() || null },
    constants.canEdit && h("label", null, tick),
    button("", words, open, { dataset: { key: poi.id } }),
  );
}

function nothing() {
  if (Object.values(filter()).some(Boolean))
    return empty(
      "point",
      "Nothing matches",
      "No POI passes this filter.",
      button("", "Show all", clearFilter),
    );
  const why = "Waterholes, dens, rivers or shops near a stop tell what it was for.";
  const actions = h(
    "p.row",
    null,
    button(".primary", "Import a layer", () => openTab("import")),
    button("", [icon("point"), "Add a point"], () => startDrawing("Point")),
  );
  return empty("area", "No POIs yet", why, constants.canEdit && actions);
}

on("filter", () => {
  choice.clear();
  turnTo(0);
});
on("entries", load);
on("choice editor categories", show);
load();
