// What every page knows: the server's constants, and what its clock, words and colours go by.

export const constants = JSON.parse(document.getElementById("constants").textContent);

/** `project` gains its `subjects` once they are loaded. The other `subjects` are the chosen ids. */
export const state = { project: { timezone: constants.timezone }, subjects: [] };

let working = 0;

/** The body has `data-busy` while any promise given here is pending. */
export function busy(promise) {
  const count = (step) => document.body.toggleAttribute("data-busy", (working += step) > 0);
  count(1);
  return promise.finally(() => count(-1));
}
