// What every page knows: the server's constants, and what its clock, words and colours go by.

export const constants = JSON.parse(document.getElementById("constants").textContent);

/** `project` gains its `subjects` once they are loaded. The other `subjects` are the chosen ids. */
export const state = { project: { timezone: constants.timezone }, subjects: [] };
