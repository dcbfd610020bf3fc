// The project that a page is about: its REST endpoints, and news of what has changed in it.

import { api } from "../app/api.js";
import { report } from "./notices.js";
import { constants } from "./state.js";

export { constants };

/** A list repeats its name, and what is null or empty is left out. */
export function queryString(values) {
  const pairs = Object.entries(values).flatMap(([name, value]) =>
    [value ?? []].flat().flatMap((each) => (each === "" ? [] : [[name, each]])),
  );
  return new URLSearchParams(pairs).toString();
}

export function url(path, query = {}) {
  return [constants.api + path, queryString(query)].filter(Boolean).join("?");
}

export const get = (path, query, signal) => api(url(path, query), { signal });
export const send = (method, path, body) => api(url(path), { method, body });
export const post = (path, body) => send("POST", path, body);

/** Tables come as an object of columns. */
export function toRows(columns) {
  const names = Object.keys(columns ?? {});
  return (columns?.[names[0]] ?? []).map((_, at) =>
    Object.fromEntries(names.map((name) => [name, columns[name][at]])),
  );
}

function readOutput(run, name, { start, end, ...query } = {}, signal) {
  const range = { start: start && Math.floor(start), end: end && Math.ceil(end) };
  const asked = queryString({ run: run.id, ...range, ...query });
  return api(`${constants.data}tables/${name}/rows/?${asked}`, { signal });
}

/** An output of a run, for any `subject`, `start` and `end`, as an object of columns. */
export const columnsOf = async (...request) => (await readOutput(...request)).rows;

/** The same as rows, whose `total` counts those beyond the `limit` too. */
export async function output(...request) {
  const { rows, total } = await readOutput(...request);
  return Object.assign(toRows(rows), { total });
}

export const address = (key) => new URLSearchParams(location.search).get(key);

/** Keeps the view in the address, so that it can be shared. Null removes a key. */
export function setAddress(values) {
  const kept = Object.fromEntries(new URLSearchParams(location.search));
  const search = queryString({ ...kept, ...values });
  history.replaceState(null, "", location.pathname + (search && `?${search}`) + location.hash);
}

const news = new EventTarget();

/** `entries`: POIs, categories or checks changed. `results`: a run ended. Pages add their own. */
export const announce = (name, detail) => news.dispatchEvent(new CustomEvent(name, { detail }));

export function on(names, react) {
  for (const name of names.split(" ")) news.addEventListener(name, ({ detail }) => react(detail));
}

/** Wraps a function of an abort signal. Each call abandons the last, and a failure offers a retry. */
export function loader(load) {
  let controller;
  return function run() {
    controller?.abort();
    const { signal } = (controller = new AbortController());
    return load(signal).catch((error) => signal.aborted || report(error, run));
  };
}
