// Keeps stops' activities up to date with what is entered, and says how that stands.

import { follow } from "../app/api.js";
import { button, byId, fill, h } from "../kit/dom.js";
import { announce, constants, on, post } from "../kit/project.js";

// A run waits for a pause in the editing, since each change would put it out of date again.
const PAUSE_MS = 1200;
let [waiting, running, stale] = [null, null, !constants.current];

const say = (tone, ...words) => fill(byId("freshness"), h(`span.light.${tone}`), words);

/** Resolves to the run that has today's data, or to nothing if there can be none. */
export async function refresh() {
  if (!constants.canEdit || !constants.tracked) return null;
  clearTimeout(waiting);
  running ??= catchUp().finally(() => (running = null));
  return running;
}

/** Makes sure that the latest results have sites, keeping their other analyses and settings. */
export async function findSites() {
  const run = await refresh();
  if (!run || run.outputs.sites) return;
  await ended(post("runs/", { analysis: "sites", also: run.targets, params: run.params }));
}

async function catchUp() {
  let run;
  do {
    stale = false;
    run = await ended(post("runs/refresh/"));
  } while (run && stale);
  return run;
}

async function ended(starting) {
  say("working", "Updating activities…");
  const run = await starting
    .then((started) => follow(started.url))
    .catch((error) => ({ error: error.message }));
  if (run.state !== "done") {
    const reason = run.error ?? "The update was cancelled.";
    say("failed", `Not up to date. ${reason}`, button(".quiet", "Try again", refresh));
    return null;
  }
  if (!stale) say("current", "Activities are up to date");
  announce("results", run);
  return run;
}

on("entries", () => {
  if (!constants.tracked) return;
  stale = true;
  say("working", "Updating activities…");
  clearTimeout(waiting);
  waiting = setTimeout(refresh, PAUSE_MS);
});

if (!constants.tracked) say("idle", "No tracks yet");
else if (!stale) say("current", "Activities are up to date");
else if (constants.canEdit) refresh();
else say("idle", "Activities are behind the latest changes");
