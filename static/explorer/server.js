// Requests for what the page shows. Unless told otherwise, they are about the current choice.

import { api } from "../app/api.js";
import { constants, state } from "./state.js";

/** The keys of the state on which every answer depends. */
export const CHOICE = ["project", "subjects", "start", "end"];

export const isFiltered = () => state.subjects.length > 0 || state.start != null;

export function queryString(values) {
  const pairs = Object.entries(values).flatMap(([name, value]) =>
    [value ?? []].flat().map((each) => [name, each]),
  );
  return new URLSearchParams(pairs).toString();
}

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

export function send(method, path, body) {
  return api(constants.api + path, { method, body });
}

/** Tables come as an object of columns. */
export function toRows(columns) {
  const names = Object.keys(columns ?? {});
  return (columns?.[names[0]] ?? []).map((_, at) =>
    Object.fromEntries(names.map((name) => [name, columns[name][at]])),
  );
}
