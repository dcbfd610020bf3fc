// The project that a page is about: its REST endpoints, and news of what has changed in it.

import { api } from "../app/api.js";
import { report } from "../explorer/notices.js";
import { constants, state } from "../explorer/state.js";

export { constants };

// The workspace's clock and words read the zone from here.
state.project = { timezone: constants.timezone };

export function url(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return constants.api + path + (given.length ? `?${new URLSearchParams(given)}` : "");
}

export const get = (path, query, signal) => api(url(path, query), { signal });
export const post = (path, body) => api(url(path), { method: "POST", body });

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
