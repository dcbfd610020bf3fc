// What the page shows. The panels never call each other: each sets this, and watches it.

import { report } from "../kit/notices.js";
import { busy, constants, state } from "../kit/state.js";

export { busy, constants, state };

const number = (text) => (Number.isFinite(+text) ? +text : null);
const time = (text) => (Number.isInteger(+text) && Math.abs(text) < 1e14 ? +text : null);
const id = (text) => (/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(text) ? text : null);
const list = (text) => text.split("_").filter(id);
const oneOf =
  (...choices) =>
  (text) =>
    choices.includes(text) ? text : choices[0];

// The view, which is kept in the address: each key's starting value, and how it is read.
const VIEW = {
  subjects: [[], list], // none means everyone
  start: [null, time], // times are milliseconds since 1970
  end: [null, time],
  at: [null, time], // the playhead
  pick: [null, String], // "output:key"
  run: [null, id], // none means the latest
  versus: [null, id],
  layers: [null, String], // those that the user switched, as "trips.-stays"
  stage: ["both", oneOf("both", "before", "after")],
  colour: [null, oneOf("subject", "activity", "mode", "role", "time", "speed", "stopped", "label")],
  scale: [null, number],
  tab: ["timeline", oneOf("timeline", "table", "charts", "runs", "none")],
  table: [null, String],
  sort: [null, String],
  form: [null, String],
  map: [null, String], // "zoom_lat_lon"
  basemap: [null, String],
};

const address = new URLSearchParams(location.search);
for (const [key, [initial, read]] of Object.entries(VIEW))
  state[key] = address.get(key) ? read(address.get(key)) : initial;

const watchers = [];
const changed = new Set();
let saving;

export function set(patch) {
  for (const [key, value] of Object.entries(patch)) {
    if (state[key] === value) continue;
    state[key] = value;
    if (!changed.size) busy(Promise.resolve().then(notify));
    changed.add(key);
  }
}

/** Calls `react` whenever one of the keys has changed. Its signal aborts when it is called again. */
export function watch(keys, react) {
  let controller;
  function run() {
    controller?.abort();
    const { signal } = (controller = new AbortController());
    busy((async () => react(signal))().catch((error) => signal.aborted || report(error, run)));
  }
  watchers.push({ keys, run });
}

export function link() {
  const pairs = Object.entries(VIEW)
    .map(([key, [initial]]) => [key, [state[key]].flat().join("_"), String(initial ?? "")])
    .filter(([, value, initial]) => value && value !== initial);
  const url = new URL(location.pathname, location.origin);
  url.search = new URLSearchParams(pairs.map(([key, value]) => [key, value]));
  return url.href;
}

function notify() {
  const keys = new Set(changed);
  changed.clear();
  // Browsers refuse more than a few changes of address a second.
  saving ??= setTimeout(() => {
    saving = null;
    history.replaceState(null, "", link());
  }, 300);
  if (!state.project.subjects) return;
  for (const watcher of watchers) if (watcher.keys.some((key) => keys.has(key))) watcher.run();
}
