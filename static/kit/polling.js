import { duration } from "./words.js";

/** Calls `look` now, and again so long after each answer while the page is in sight. */
export function poll(look, pauseMs, onFailure) {
  let timer;
  async function again() {
    clearTimeout(timer);
    await look().catch(onFailure);
    clearTimeout(timer);
    if (!document.hidden) timer = setTimeout(again, pauseMs);
  }
  document.addEventListener("visibilitychange", () => document.hidden || again());
  again();
  return again;
}

export function ago(time) {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  return seconds < 5 ? "just now" : `${duration(seconds)} ago`;
}
