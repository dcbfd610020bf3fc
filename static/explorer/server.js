// Requests for what the page shows. Unless told otherwise, they are about the current choice.

import { api } from "../app/api.js";
import { queryString } from "../kit/project.js";
import { constants, state } from "./state.js";

export { queryString, send, toRows } from "../kit/project.js";

/** The keys of the state on which every answer depends. */
export const CHOICE = ["project", "subjects", "start", "end", "caughtUp"];

/** Changes whenever the same address may give another answer. */
export const version = () => [state.project.revision, state.project.latest, state.caughtUp].join();

export const isFiltered = () => state.subjects.length > 0 || state.start != null;

export function dataUrl(path, query) {
  const { subjects: subject, start, end, project } = state;
  return `${constants.data}${path}?${queryString({ run: project?.run?.id, subject, start, end, ...query })}`;
}

let catchUp;

/** `reload` is called when the server no longer has something that the page still shows. */
export function whenBehind(reload) {
  let reloading;
  catchUp = () => (reloading ??= reload().finally(() => (reloading = null)));
}

export function get(path, query, signal) {
  return api(dataUrl(path, query), { signal }).catch(async (error) => {
    // If the project has changed, the signal aborts meanwhile, and the error is never shown.
    if (error.status === 404 && signal) await catchUp();
    throw error;
  });
}
