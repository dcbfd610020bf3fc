// One POI's form, and its shape on the map. A change of shape is saved as soon as it is made.

import { api } from "../../app/api.js";
import { showError } from "../../app/forms.js";
import { byId } from "../../kit/dom.js";
import { report } from "../../kit/notices.js";
import { categories } from "../categories.js";
import { change, isTyping } from "../changes.js";
import { Shape } from "../map/shape.js";
import { when } from "../../kit/parts.js";
import { nounOf } from "../map/geojson.js";
import { announce, constants, get, loader, on, post, url } from "../../kit/project.js";
import { map } from "./view.js";

const form = byId("editor");
const inputs = [...form.querySelectorAll("input")];
// `poi` is as the server last gave it. A draft has no `id`.
let [poi, shape, lastCategory] = [null, null, ""];

export const isDraft = () => poi !== null && !poi.id;
export const editedId = () => poi?.id;

export function editNew(geometry) {
  editPoi({ geometry });
  form.elements.category.value = lastCategory;
  form.elements.category.select();
  form.elements.category.focus();
  explainCategory();
}

export function editPoi(chosen, { reveal } = {}) {
  poi = null;
  showError(form, null);
  show(chosen);
  if (!reveal) return;
  const room = { paddingTopLeft: [60, 80], paddingBottomRight: [coveredPixels() + 60, 60] };
  map.fitBounds(shape.bounds(), { ...room, maxZoom: Math.max(map.getZoom(), 13) });
}

export function closeEditor() {
  shape?.remove();
  if (form.contains(document.activeElement)) map.getContainer().focus();
  [poi, shape, form.hidden] = [null, null, true];
  announce("editor");
}

const coveredPixels = () =>
  Math.max(
    form.offsetLeft > 0 ? map.getContainer().getBoundingClientRect().right - form.offsetLeft : 0,
    0,
  );

/** What has been typed and not saved stays, so a newer version of the POI never wipes it. */
function show(newer) {
  const unsaved = poi ? typed(poi) : {};
  const isSameShape = poi && JSON.stringify(poi.geometry) === JSON.stringify(newer.geometry);
  poi = poi ? Object.assign(poi, newer) : { ...newer };
  for (const input of inputs) if (!(input.name in unsaved)) input.value = poi[input.name] ?? "";
  const noun = nounOf(poi.geometry.type);
  byId("editor-title").textContent = poi.id ? poi.name || `Unnamed ${noun}` : `New ${noun}`;
  byId("record").textContent = poi.id
    ? `Last changed by ${poi.author ?? "a former member"}, ${when(poi.changed)}`
    : "";
  if (byId("delete")) byId("delete").textContent = poi.id ? "Delete" : "Discard";
  form.hidden = false;
  explainCategory();
  if (!isSameShape && !shape?.isDragging) showShape();
  announce("editor");
}

function showShape() {
  shape?.remove();
  const onHint = (text) => (byId("reshape-hint").textContent = text);
  shape = new Shape(map, poi.geometry, constants.canEdit ? { onEdit: reshape, onHint } : {});
}

function typed(saved) {
  const changed = inputs.filter((input) => input.value !== (saved[input.name] ?? ""));
  return Object.fromEntries(changed.map(({ name, value }) => [name, value || null]));
}

function explainCategory() {
  const known = categories.get(form.elements.category.value.trim());
  const effect =
    known?.activity === "ignore" ? "Left out of activities" : `Counts as ${known?.activity}`;
  byId("counts-as").textContent = known ? effect : "Such as waterhole, den or school";
}

function reshape(geometry) {
  if (poi.id) save({ geometry });
  else poi.geometry = geometry;
}

/** Resolves to whether it was saved. */
async function save(values) {
  const target = poi;
  // The version is read when its turn comes, after any earlier save of this POI.
  const send = async () => {
    const body = { ...values, version: target.version };
    const saved = await (target.id
      ? api(url(`pois/${target.id}/`), { method: "PATCH", body })
      : post("pois/", { ...values, geometry: target.geometry }));
    const isChanged = saved.version !== target.version;
    if (poi === target) show(saved);
    else Object.assign(target, saved);
    return isChanged ? saved : {};
  };
  showError(form, null);
  try {
    await change(send);
    return true;
  } catch (error) {
    if (poi !== target) return void report(error);
    if (error.status === 409) error.message += " Their version is shown now, with what you typed.";
    showError(form, error);
    if (error.status === 409) await reload();
    if (values.geometry && poi) showShape();
    return false;
  }
}

const reload = loader(async (signal) => {
  const target = poi;
  if (!target?.id) return;
  // A list, since a POI that an undo took away is no error.
  const { results } = await get("pois/", { id: target.id }, signal);
  if (poi !== target) return;
  if (results.length) show(results[0]);
  else closeEditor();
});

function remove() {
  const { id } = poi;
  closeEditor();
  if (id) change(() => post("pois/delete/", { ids: [id] })).catch(report);
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const target = poi;
  lastCategory = form.elements.category.value;
  if ((await save(typed(poi))) && poi === target) closeEditor();
});
form.elements.category.addEventListener("input", explainCategory);
byId("close-editor").addEventListener("click", closeEditor);
byId("delete")?.addEventListener("click", remove);
document.addEventListener("keydown", (event) => {
  if (!poi || event.defaultPrevented || document.querySelector("dialog[open]")) return;
  if (event.key === "Escape") closeEditor();
  else if (event.key === "Delete" && constants.canEdit && !isTyping(event)) remove();
});
// Not under unsaved typing, which would then overwrite someone else's edit with no warning.
on("entries", () => poi?.id && !Object.keys(typed(poi)).length && reload());
