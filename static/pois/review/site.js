// One site: where it is, how it is used, who shares it, and who was there together.

import { date, span } from "../../kit/clock.js";
import { byId, fill, h } from "../../kit/dom.js";
import { count, duration, number, percent } from "../../kit/words.js";
import { STOP } from "../categories.js";
import { turnTowards } from "../../kit/leaflet/turns.js";
import { poiMap } from "../map/layers.js";
import { bar, table } from "../../kit/parts.js";
import { constants } from "../../kit/project.js";

const STOPS_LISTED = 5;
const LEAST_VIEW_M = 1200;
const { map } = poiMap({ stopAlpha: 0.45 });
const marks = L.layerGroup().addTo(map);
let shown;

export function showSite(site) {
  const isNew = site !== shown || !byId("site").querySelector("dl");
  shown = site;
  fill(byId("site"), heading(site), figures(site), users(site), meetings(site), longest(site));
  if (!isNew) return;
  byId("site").scrollTop = 0;
  drawSite(site);
}

function drawSite({ lon, lat, radius_m, stops }) {
  const radius = Math.max(radius_m, 30);
  map.invalidateSize();
  map.fitBounds(L.latLng(lat, lon).toBounds(Math.max(6 * radius, LEAST_VIEW_M)), {
    animate: false,
  });
  marks.clearLayers();
  L.circle([lat, lon], {
    radius,
    color: "#17242b",
    weight: 1.5,
    dashArray: "5 5",
    fillOpacity: 0.04,
    interactive: false,
  }).addTo(marks);
  for (const stop of stops) {
    const size = 4 + 7 * Math.sqrt(seconds(stop) / (seconds(stops[0]) || 1));
    const near = stop.lon + turnTowards(lon, stop.lon);
    L.circleMarker([stop.lat, near], {
      radius: size,
      color: "#fff",
      weight: 1.5,
      fillColor: STOP,
      fillOpacity: 0.85,
    })
      .bindTooltip(() => h("span", null, `${stop.name}: ${times(stop)}`))
      .addTo(marks);
  }
}

const seconds = ({ start, end }) => (Date.parse(end) - Date.parse(start)) / 1000;
const times = ({ start, end }) => span(Date.parse(start), Date.parse(end));
const part = (title, ...content) => h("div.part", null, h("h3", null, title), content);

function heading({ name, rank, lat, lon, category, activity }) {
  return h(
    "header",
    null,
    h(
      "div.row",
      null,
      h("h2", { ariaLive: "polite" }, name),
      category && h("span.badge.done", null, category),
      activity && h("span.badge", null, `found: ${activity}`),
    ),
    h("p.muted", null, `No. ${number(rank)} by use · ${lat.toFixed(5)}, ${lon.toFixed(5)}`),
  );
}

function figures({ total_s, visits, visitors, first_visit, last_visit }) {
  const figure = (title, value) => h("div", null, h("dt", null, title), h("dd", null, value));
  const [first, last] = [first_visit, last_visit].map((time) => date(Date.parse(time)));
  const subjects = constants.subject === "animal" ? "Animals" : "Subjects";
  return h(
    "div.part",
    null,
    h(
      "dl.figures",
      null,
      figure("Time here", duration(total_s)),
      figure("Stops", number(visits)),
      figure(subjects, number(visitors)),
    ),
    h("p.muted", null, first === last ? `On ${first}` : `From ${first} to ${last}`),
  );
}

function users({ users: rows, visitors }) {
  const row = ({ name, total_s, visits, share, rank }) =>
    h(
      "tr",
      null,
      h("th", { scope: "row" }, name, bar(total_s / rows[0].total_s, STOP)),
      h("td.number", null, duration(total_s)),
      h("td.number", null, number(visits)),
      h("td.number", { title: `${percent(share)} of its time at stops` }, `No. ${number(rank)}`),
    );
  return part(
    visitors > 1 ? "Who shares it" : "Who uses it",
    table(["Name", "Time#", "Stops#", "Own rank#"], rows.map(row)),
    visitors > rows.length && h("p.muted", null, `and ${number(visitors - rows.length)} more`),
  );
}

function meetings({ met, visitors }) {
  if (visitors < 2) return null;
  const row = ({ names, times: amount, total_s, last }) =>
    h(
      "li",
      null,
      h("strong", null, names.join(" and ")),
      h(
        "span.muted",
        null,
        `${duration(total_s)} in ${count(amount, "meeting")}, last on ${date(Date.parse(last))}`,
      ),
    );
  return part(
    "Here together",
    met.length
      ? h("ul", null, met.map(row))
      : h("p.muted", null, "None of them was here at the same time as another."),
  );
}

function longest({ stops }) {
  const row = (stop) =>
    h(
      "li",
      null,
      h("div.row", null, h("strong.spacer", null, stop.name), duration(seconds(stop))),
      h("span.muted", null, times(stop)),
    );
  const title = stops.length > STOPS_LISTED ? "Longest stops" : "Stops";
  return part(title, h("ul", null, stops.slice(0, STOPS_LISTED).map(row)));
}
