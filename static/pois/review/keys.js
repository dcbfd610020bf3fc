// The keys of the review queue, and the buttons that stand for them.

import "../../app/forms.js";

import { button, byId, fill, h } from "../../kit/dom.js";
import { isTyping, undo } from "../changes.js";
import { constants } from "../../kit/project.js";
import { queue } from "./queue.js";

const STORED = `lachesis keys ${constants.api}`;
let labels = JSON.parse(localStorage.getItem(STORED)) ?? constants.keys;

const back = () => queue.goTo(queue.at - 1);
const skip = () => queue.goTo(queue.at + 1);
const actions = { b: back, arrowleft: back, s: skip, arrowright: skip };
byId("back").addEventListener("click", back);
byId("skip").addEventListener("click", skip);

function setLabels(chosen) {
  labels = chosen;
  const key = (category, index) =>
    category &&
    button("", [h("kbd", null, index + 1), h("span", null, category)], () => queue.label(category));
  fill(byId("labels"), labels.map(key).filter(Boolean));
}

function keep(chosen) {
  localStorage.setItem(STORED, JSON.stringify(chosen));
  setLabels(chosen);
}

function enableLabelling() {
  const [other, dialog] = [byId("other"), byId("keys")];
  const { category } = other.elements;
  const inputs = [...dialog.querySelectorAll("input")];
  setLabels(labels);
  Object.assign(actions, { u: undo, o: () => category.focus() });
  for (const index of inputs.keys())
    actions[index + 1] = () => labels[index] && queue.label(labels[index]);

  category.addEventListener("keydown", ({ key }) => key === "Escape" && category.blur());
  other.addEventListener("submit", (event) => {
    event.preventDefault();
    const typed = category.value.trim();
    const free = inputs.findIndex((_, index) => !labels[index]);
    if (!typed) return;
    if (free >= 0 && !labels.includes(typed)) keep(Object.assign([...labels], { [free]: typed }));
    queue.label(typed);
    other.reset();
    document.activeElement.blur();
  });
  byId("choose-keys").addEventListener("click", () => {
    for (const [index, input] of inputs.entries()) input.value = labels[index] ?? "";
    dialog.showModal();
  });
  dialog.addEventListener("submit", (event) => {
    event.preventDefault();
    keep(inputs.map((input) => input.value.trim()));
    dialog.close();
  });
}

if (constants.canEdit) enableLabelling();

document.addEventListener("keydown", (event) => {
  const action = actions[event.key.toLowerCase()];
  const isPanning = event.key.startsWith("Arrow") && event.target === byId("map");
  const isModified = event.ctrlKey || event.metaKey || event.altKey;
  if (!action || isModified || isPanning || isTyping(event) || byId("keys").open) return;
  event.preventDefault();
  // A key held down may skim through sites, but must not label them unseen.
  if (!event.repeat || action === skip || action === back) action();
});
