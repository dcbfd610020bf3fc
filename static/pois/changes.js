// Sends this page's changes one after another, and undoes and redoes them.

import { button, byId } from "../kit/dom.js";
import { dismiss, notice, report } from "../kit/notices.js";
import { announce, post } from "../kit/project.js";

const TOAST_MS = 6000;
const [done, undone] = [[], []];
let [last, pending, fading] = [Promise.resolve(), 0];

/**
 * `send` resolves to an answer with a `change`, and perhaps a `summary` to show.
 * `onUndo` and `onRedo` are for a page that has to follow.
 */
export function change(send, { onUndo, onRedo } = {}) {
  return inTurn(async () => {
    const answer = await send();
    if (answer.change) {
      done.push({ id: answer.change, onUndo, onRedo });
      undone.length = 0;
    }
    settle(answer, answer.change && button("", "Undo", undo));
    return answer;
  });
}

export const undo = () => reverse(done, undone, "onUndo");
export const redo = () => reverse(undone, done, "onRedo");

/** Undoes any step of the history, by anyone. */
export const undoStep = (id) => change(() => post(`changes/${id}/undo/`)).catch(report);

export const isTyping = ({ target }) =>
  target.matches("textarea, select, input:not([type=checkbox], [type=radio], [type=file])");

function reverse(from, to, hook) {
  return inTurn(async () => {
    const step = from.at(-1);
    if (!step) return;
    const answer = await post(`changes/${step.id}/undo/`).catch((error) => {
      if (error.status === 409) from.pop(); // It never will work, and is in the way of the rest.
      throw error;
    });
    to.push({ ...from.pop(), id: answer.change });
    step[hook]?.();
    settle(answer);
  }).catch(report);
}

function inTurn(work) {
  pending += 1;
  const result = last.then(work);
  last = result
    .catch(() => {})
    .then(() => {
      pending -= 1;
      if (byId("undo")) byId("undo").disabled = !done.length;
      if (byId("redo")) byId("redo").disabled = !undone.length;
    });
  return result;
}

function settle({ change: id, summary }, action) {
  if (id) announce("entries");
  clearTimeout(fading);
  if (!summary) return dismiss("change");
  notice("change", { text: summary, actions: [action] });
  fading = setTimeout(() => dismiss("change"), TOAST_MS);
}

byId("undo")?.addEventListener("click", undo);
byId("redo")?.addEventListener("click", redo);
addEventListener("beforeunload", (event) => pending && event.preventDefault());
document.addEventListener("keydown", (event) => {
  const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
  if (!["z", "y"].includes(key) || isTyping(event) || event.defaultPrevented) return;
  event.preventDefault();
  if (key === "y" || event.shiftKey) redo();
  else undo();
});
