// Messages over the map: progress, news and errors. Each has a name, under which it is replaced.

import { button, byId, fill, h, iconButton } from "./dom.js";

const shown = new Map();

/** `actions` are buttons or links. A `progress` from 0 to 1 draws a bar. */
export function notice(name, { text, detail, tone = "info", progress, actions = [], closable }) {
  if (!shown.has(name))
    shown.set(
      name,
      byId("notices").appendChild(h("div", { role: tone === "error" ? "alert" : "status" })),
    );
  const element = shown.get(name);
  const words = [h("strong", null, text), detail && h("span.muted", null, detail)];
  if (progress != null) words.push(h("progress", { value: progress, ariaLabel: text }));
  // The buttons stay put while progress is reported, or a click could fall between two of them.
  if (progress != null && element.actions === actions) return fill(element.firstChild, words);
  element.actions = actions;
  element.className = `toast ${tone}`;
  fill(
    element,
    h("div.words", null, words),
    actions,
    closable && iconButton("close", "Dismiss", () => dismiss(name)),
  );
}

export function dismiss(name) {
  shown.get(name)?.remove();
  shown.delete(name);
}

export function flash(text) {
  notice(text, { text });
  setTimeout(() => dismiss(text), 2500);
}

const retries = new Set();

/** Shows what went wrong. Everything that failed meanwhile is tried again by one button. */
export function report(error, retry) {
  // An error with no status is no answer from the server, but a fault in this page.
  if (error.status === undefined) console.error(error);
  if (retry) retries.add(retry);
  const again = () => {
    dismiss("error");
    const waiting = [...retries];
    retries.clear();
    for (const each of waiting) each();
  };
  const action =
    error.status === 401
      ? button("", "Sign in", () => location.reload())
      : retries.size > 0 && button("", "Try again", again);
  const text = error.status === 401 ? "You have been signed out." : error.message;
  notice("error", { text, tone: "error", actions: [action], closable: true });
}
