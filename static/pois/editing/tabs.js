// The side panel's tabs. The open one is kept in the address.

import { byId } from "../../kit/dom.js";
import { announce } from "../../kit/project.js";

const tabs = [...document.querySelectorAll("[role=tab]")];
const nameOf = (tab) => tab.getAttribute("aria-controls");

export const isOpen = (name) => !byId(name).hidden;

export function openTab(name) {
  for (const tab of tabs) {
    const isChosen = nameOf(tab) === name;
    Object.assign(tab, { ariaSelected: isChosen, tabIndex: isChosen ? 0 : -1 });
    byId(nameOf(tab)).hidden = !isChosen;
  }
  history.replaceState(null, "", name === "list" ? location.pathname : `?tab=${name}`);
  announce("tab");
}

for (const [index, tab] of tabs.entries()) {
  tab.addEventListener("click", () => openTab(nameOf(tab)));
  tab.addEventListener("keydown", ({ key }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const next = step && tabs.at((index + step) % tabs.length);
    next?.focus();
    next?.click();
  });
}

const asked = new URLSearchParams(location.search).get("tab");
openTab(tabs.map(nameOf).includes(asked) ? asked : "list");
