// A file's open questions, with a preview of where and when each answer would put its fixes.

import { api } from "./api.js";
import { createMap } from "../kit/leaflet/basemap.js";
import { showError } from "./forms.js";

const form = document.getElementById("answers");
const outcome = document.getElementById("outcome");
const roleMenus = [...document.querySelectorAll("select[data-column]")];
const map = createMap(document.querySelector(".preview-map"));
const dots = L.featureGroup().addTo(map);
const utc = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeStyle: "short", timeZone: "UTC" });
const TYPING_MS = 400;
let previewing, typing;

function answers() {
  const given = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
  if (!roleMenus.length) return given;
  // Every role is answered, most of them with "no column", so that none is guessed at.
  const columns = Object.fromEntries([...roleMenus[0].options].slice(1).map(({ value }) => [value, ""]));
  for (const menu of roleMenus) if (menu.value) columns[menu.value] = menu.dataset.column;
  return { ...given, columns };
}

async function preview() {
  previewing?.abort();
  const { signal } = (previewing = new AbortController());
  const seen = await api(form.dataset.preview, { method: "POST", body: answers(), signal }).catch(
    (error) => ({ problem: Object.values(error.fields ?? {})[0] ?? error.message, points: [] }),
  );
  if (signal.aborted) return;
  outcome.className = seen.problem ? "notice warning" : "";
  outcome.textContent =
    seen.problem ?? `From ${utc.format(new Date(seen.first))} to ${utc.format(new Date(seen.last))} (UTC)`;
  dots.clearLayers();
  // A recording may have no positions to show.
  map.getContainer().hidden = !seen.points.length;
  map.invalidateSize();
  const style = { radius: 3, stroke: false, fillColor: "#0b5c6b", fillOpacity: 0.8, interactive: false };
  for (const [lon, lat] of seen.points) L.circleMarker([lat, lon], style).addTo(dots);
  if (seen.points.length) map.fitBounds(dots.getBounds().pad(0.3), { maxZoom: 9, animate: false });
}

form.addEventListener("input", ({ target }) => {
  // Typing an answer unticks the offered ones, and ticking one clears what was typed.
  for (const other of form.querySelectorAll(`input[name="${target.name}"]`)) {
    if (other === target) continue;
    if (other.type === "radio") other.checked = false;
    else other.value = "";
  }
  clearTimeout(typing);
  typing = setTimeout(preview, target.type === "radio" ? 0 : TYPING_MS);
});

for (const menu of roleMenus) {
  menu.addEventListener("change", () => {
    for (const other of roleMenus) if (other !== menu && other.value === menu.value) other.value = "";
    preview();
  });
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    await api(form.dataset.answers, { method: "POST", body: answers() });
    location.assign(form.dataset.workspace);
  } catch (error) {
    showError(form, error);
  }
});

// Where the file suggests no zone, the reader's own is the likeliest.
const zone = form.querySelector("input[list=zones]");
if (zone && !form.querySelector("[name=timezone]:checked"))
  zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;

preview();
