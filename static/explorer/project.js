// Loads the project, follows its jobs, and keeps its results up to date.

import { api, follow } from "../app/api.js";
import { loadCategories } from "../pois/categories.js";
import { button, h } from "../kit/dom.js";
import { dismiss, notice, report } from "../kit/notices.js";
import { get, send, toRows } from "./server.js";
import { busy, constants, set, state } from "./state.js";
import { doing } from "../kit/words.js";

const followed = new Map();
const training = new Set();
let loads = 0;
let loaded;
let refreshedAt;
let takenUp;

/** Call it after any change. It redraws only if something differs. */
export function reload() {
  return busy(load().catch((error) => report(error, reload)));
}

async function load() {
  const turn = ++loads;
  const [overview, jobs] = await Promise.all([
    get("", { run: state.run, subject: null }),
    api(`${constants.api}jobs/?state=queued&state=running&state=needs_input`),
  ]);
  // They give activities their colours.
  if (overview.pois && overview.revision !== state.project?.revision) await loadCategories();
  if (turn !== loads) return;
  const text = JSON.stringify(overview);
  if (text !== loaded) adopt(overview);
  loaded = text;
  for (const job of jobs.results) {
    if (job.state === "needs_input") askFor(job);
    else attend(job);
  }
  keepCurrent(overview);
}

function adopt(overview) {
  const rows = toRows(overview.subjects);
  const subjects = new Map(rows.map((subject, index) => [subject.id, { ...subject, index }]));
  const chosen = state.subjects.filter((id) => subjects.has(id));
  set({
    project: {
      ...overview,
      subjects,
      places: placesOf(overview.run),
      fixes: rows.reduce((sum, subject) => sum + subject.fixes, 0),
    },
    subjects: chosen,
    run: overview.run?.id === state.run ? state.run : null,
  });
}

function placesOf(run) {
  return new Map(run?.ranked.map((id, at) => [id, { name: run.names[id], rank: at + 1 }]));
}

function keepCurrent({ current, overtaken, stalled, subjects, revision }) {
  dismiss("stale");
  // Training goes on beside other work, and may take minutes.
  const isWaiting = [...followed.keys()].some((id) => !training.has(id)) || state.sending;
  if (!subjects.id.length || isWaiting) return;
  if (current && overtaken && constants.canEdit && !stalled && takenUp !== overtaken) {
    takenUp = overtaken;
    return refresh();
  }
  if (current) return;
  const update = constants.canEdit && button("", stalled ? "Try again" : "Update", refresh);
  if (stalled?.state === "failed") {
    notice("stale", {
      text: "The results could not be updated",
      detail: stalled.error,
      tone: "error",
      actions: [update],
      closable: true,
    });
  } else if (constants.canEdit && !stalled && refreshedAt !== revision) {
    refreshedAt = revision;
    refresh();
  } else {
    const detail = constants.canEdit ? null : "They update when an editor opens this page.";
    notice("stale", {
      text: "Results are out of date",
      detail,
      tone: "warning",
      actions: [update],
      closable: true,
    });
  }
}

function refresh() {
  dismiss("stale");
  return busy(send("POST", "runs/refresh/").then(attend, report));
}

/** Shows a job's progress until it ends, and resolves to how it ended. */
export function attend(job) {
  if (!followed.has(job.id)) followed.set(job.id, busy(see(job)));
  return followed.get(job.id);
}

async function see(job) {
  const updating = state.project?.run ? "Updating results" : "Finding stops, places and trips";
  const text =
    job.kind === "upload"
      ? `Reading ${job.title}`
      : job.title.replace(/^Update results$/, updating);
  const cancel = () => api(`${job.url}cancel/`, { method: "POST" }).catch(report);
  const actions = [constants.canEdit && button(".quiet", "Cancel", cancel)];
  const show = (now) => {
    if (now.lane === "training") training.add(job.id);
    notice(job.id, { text, progress: now.progress, actions, detail: doing(now) });
  };
  show(job);
  set({ jobs: followed.size + 1 });
  // Someone may delete the job meanwhile.
  const ended = await follow(job.url, show).catch(() => ({ ...job, state: "cancelled" }));
  dismiss(job.id);
  if (ended.state === "failed" && !ended.automatic) {
    const what = job.kind === "upload" ? `${job.title} could not be read` : "The analysis failed";
    notice(`failed ${job.id}`, { text: what, detail: ended.error, tone: "error", closable: true });
  }
  followed.delete(job.id);
  await reload();
  set({ jobs: followed.size });
  return ended;
}

export const questionsPage = ({ kind, id }) =>
  ({
    poiimport: `${constants.poiPage}?tab=import`,
    checkimport: constants.fieldPage,
    labelimport: constants.labelPage,
  })[kind] ?? `${constants.uploads}${id}/`;

function askFor(job) {
  const answer = constants.canEdit && h("a.button.primary", { href: questionsPage(job) }, "Answer");
  notice(job.id, {
    text: `${job.title} needs an answer`,
    detail: job.note,
    tone: "warning",
    actions: [answer],
    closable: true,
  });
}

/** Makes a change through the REST API, and brings the results up to date with it. */
export async function edit(method, path, body) {
  const answer = await busy(send(method, path, body));
  set({ run: null });
  reload();
  return answer;
}
