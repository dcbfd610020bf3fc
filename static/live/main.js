// Follows live subjects on the map.

import { button, byId, fill, h, swatch } from "../kit/dom.js";
import { addControl } from "../kit/leaflet/basemap.js";
import { report } from "../kit/notices.js";
import { count, number, speed } from "../kit/words.js";
import { pageMap } from "../kit/map.js";
import { ACCENT, ALERT, GREY } from "../kit/palette.js";
import { empty, facts, when } from "../kit/parts.js";
import { address, constants, get, loader, send, setAddress } from "../kit/project.js";
import { manageKeys } from "./keys.js";
import { ago, poll } from "../kit/polling.js";

const PAUSE_MS = 2000;
const FRESH_MS = 10 * 60e3;
// Messages commit out of order, so each look reaches back a little. Now and then it takes in all.
const OVERLAP_MS = 5000;
const LOOKS_PER_RELOAD = 15;
const ALL = 100_000;
const [MOST_LISTED, MOST_LABELLED, TAIL_FIXES] = [200, 40, 12];

const map = pageMap(byId("map"), { label: "Map of live subjects" });
const [trail, everyone] = [map.layer(), map.layer()];
const following = byId("following").firstChild;
let feeds = new Map();
let alerts = new Map();
let chosen = address("feed");
let [looks, heardUntil] = [0, 0];

// By the fix and not by its arrival, or a backlog would pass for the present.
const isFresh = (feed) => Date.now() - Date.parse(feed.time) < FRESH_MS;
const colourOf = (feed) => (alerts.has(feed.subject) ? ALERT : isFresh(feed) ? ACCENT : GREY);

async function look() {
  const whole = looks++ % LOOKS_PER_RELOAD === 0 || !heardUntil;
  const since = whole ? null : new Date(heardUntil - OVERLAP_MS).toISOString();
  const [found, open] = await Promise.all([
    get("feeds/", { heard_since: since, limit: ALL }),
    get("alerts/", { state: "open", live: true, latest: true, limit: whole ? ALL : MOST_LISTED }),
  ]);
  const earlier = feeds;
  feeds = new Map(whole ? [] : earlier);
  for (const feed of found.results) {
    const { time, tail = [] } = earlier.get(feed.id) ?? {};
    feed.tail = time === feed.time ? tail : [...tail, [feed.lon, feed.lat]].slice(-TAIL_FIXES);
    feeds.set(feed.id, feed);
    heardUntil = Math.max(heardUntil, Date.parse(feed.heard));
  }
  const older = open.count > open.results.length ? alerts : [];
  alerts = new Map([...older, ...open.results.map((alert) => [alert.subject, alert])]);
  const [was, now] = [earlier.get(chosen), feeds.get(chosen)];
  if (was?.time !== now?.time || was?.subject !== now?.subject) loadTrail();
  const fresh = [...feeds.values()].filter(isFresh).length;
  const summary = `${number(fresh)} of ${count(feeds.size, "device")} seen in the last 10 min`;
  status(fresh ? "current" : "idle", feeds.size ? summary : "Waiting for the first fix");
  draw();
}

const status = (tone, text) => fill(byId("status"), h(`span.light.${tone}`), text);

const loadTrail = loader(async (signal) => {
  const way = feeds.has(chosen) && (await get(`feeds/${chosen}/trail/`, {}, signal));
  trail.draw({ lines: way ? [{ lon: way.lon, lat: way.lat, width: 4 }] : [] });
});

function choose(id) {
  chosen = id === chosen ? null : id;
  following.checked = true;
  setAddress({ feed: chosen });
  trail.draw({});
  loadTrail();
  draw({ afresh: true });
}

function draw(options) {
  drawList();
  drawChosen(feeds.get(chosen));
  const placed = [...feeds.values()].filter((feed) => feed.time);
  const isFew = placed.length <= MOST_LABELLED;
  const tail = (feed) => ({ path: feed.tail, colour: colourOf(feed), width: 2, opacity: 0.45 });
  everyone.draw({
    lines: isFew ? placed.map(tail) : [],
    points: placed.map((feed) => ({
      ...feed,
      colour: colourOf(feed),
      opacity: feeds.has(chosen) && feed.id !== chosen ? 0.45 : 1,
      radius: feed.id === chosen ? 9 : isFew ? 6 : 4,
      label: (isFew || feed.id === chosen) && feed.name,
      words: feed.name,
      onclick: () => choose(feed.id),
    })),
  });
  keepInView(placed, options);
}

let hasFitted = false;

function keepInView(placed, { afresh = !hasFitted } = {}) {
  const feed = placed.find((each) => each.id === chosen);
  following.nextSibling.textContent = feed ? `Follow ${feed.name}` : "Keep all in view";
  if (!following.checked || !placed.length) return;
  hasFitted = true;
  const { leaflet } = map;
  if (feed) {
    const marks = everyone.group.getLayers();
    const position = marks.at(placed.indexOf(feed) - placed.length).getLatLng();
    leaflet.setView(position, afresh ? Math.max(leaflet.getZoom(), 14) : leaflet.getZoom());
  } else if (afresh || !leaflet.getBounds().contains(everyone.group.getBounds())) {
    leaflet.fitBounds(everyone.group.getBounds(), { padding: [60, 40], maxZoom: 15, animate: false });
  }
}

function drawList() {
  byId("search").hidden = feeds.size <= 12;
  if (!feeds.size) {
    const text = "Phones with OwnTracks, Traccar or OsmAnd can send here, and so can your programs.";
    return fill(byId("feeds"), empty("point", "No live fixes yet", text));
  }
  const sought = byId("search").value.trim().toLowerCase();
  const matching = [...feeds.values()]
    .filter((feed) => `${feed.name} ${feed.device}`.toLowerCase().includes(sought))
    .sort((a, b) => alerts.has(b.subject) - alerts.has(a.subject) || byName(a.name, b.name));
  const list = byId("feeds").querySelector("ul") ?? h("ul");
  fill(list, matching.slice(0, MOST_LISTED).map(item));
  if (matching.length > MOST_LISTED)
    list.append(h("li.hint", null, `and ${number(matching.length - MOST_LISTED)} more`));
  if (!list.isConnected) fill(byId("feeds"), list);
}

const byName = new Intl.Collator("en", { numeric: true }).compare;

function item(feed) {
  const content = [
    swatch(colourOf(feed)),
    h("span.name", null, feed.name, feed.device !== feed.name && h("span.muted", null, ` · ${feed.device}`)),
    alerts.has(feed.subject) && h("span.badge.error", null, "Alert"),
    h("span.amount", null, feed.time ? ago(feed.time) : "no fix yet"),
  ];
  const state = { ariaPressed: feed.id === chosen, dataset: { key: feed.id } };
  return h("li", null, button(".item", content, () => choose(feed.id), state));
}

function drawChosen(feed) {
  byId("chosen").hidden = !feed;
  if (!feed) return;
  const alert = alerts.get(feed.subject);
  const erase = () =>
    confirm(`Erase every live fix that ${feed.device} has sent? This cannot be undone.`) &&
    send("DELETE", `feeds/${feed.id}/`).then(() => location.replace(location.pathname), report);
  const link = (kind, href, text) => h(`a${kind}`, { href, dataset: { key: href } }, text);
  fill(
    byId("chosen"),
    h("h2", null, feed.name),
    alert && link(".notice.error", `${constants.alerts}?alert=${alert.id}`, alert.reason),
    facts([
      ["Device", feed.device],
      ["Latest fix", feed.time ? when(feed.time) : "–"],
      ["Received", ago(feed.heard)],
      ["Speed", feed.speed_mps == null ? "–" : speed(feed.speed_mps)],
    ]),
    h(
      "p.row",
      null,
      feed.subject && link(".button", `${constants.workspace}?subjects=${feed.subject}`, "Whole track"),
      h("span.spacer"),
      constants.canEdit && button(".quiet.danger", "Erase its fixes", erase, { dataset: { key: "erase" } }),
    ),
  );
}

addControl(map.leaflet, byId("following"), "topright");
map.leaflet.on("dragstart keydown", () => (following.checked = false));
// Zooming in on some of them would otherwise be undone at the next look.
byId("map").addEventListener("wheel", () => chosen || (following.checked = false), { passive: true });
following.onchange = () => draw({ afresh: true });
byId("search").oninput = drawList;
poll(look, PAUSE_MS, (error) => status("failed", `${error.message} Trying again…`));
manageKeys();
