// The tabs under the map, and the sidebar's drawer on a narrow screen.

import { movesOutput, stopsOutput } from "../colours.js";
import { byId, fill, h } from "../../kit/dom.js";
import { set, state, watch } from "../state.js";

/** The output that the table and the charts show. */
export function tableName() {
  const outputs = state.project.run?.outputs ?? {};
  return [state.table, movesOutput(), stopsOutput(), ...Object.keys(outputs)].find((name) =>
    Object.hasOwn(outputs, name),
  );
}

/** Options for the run's outputs, by the analysis that gave them. Empty workings are left out. */
export function outputOptions(chosen) {
  const { steps = [], outputs = {} } = state.project.run ?? {};
  return steps.map(({ question, gives }) => {
    const options = gives
      .filter((name) => outputs[name])
      .filter((name, at) => at === 0 || outputs[name].rows !== 0 || name === chosen)
      .map((name) => new Option(outputs[name].title, name, false, name === chosen));
    return options.length > 0 && h("optgroup", { label: question }, options);
  });
}

export function mountDock() {
  const tabs = [...document.querySelectorAll("[role=tab]")];
  let lastOpen = "timeline";
  tabs.forEach((tab, at) => {
    tab.onclick = () => set({ tab: tab.dataset.tab });
    tab.onkeydown = ({ key }) => {
      const next = tabs.at((at + { ArrowLeft: -1, ArrowRight: 1 }[key]) % tabs.length);
      if (!key.match(/^Arrow(Left|Right)$/)) return;
      next.focus();
      next.click();
    };
  });
  byId("fold").onclick = () => set({ tab: state.tab === "none" ? lastOpen : "none" });
  byId("menu").onclick = () => set({ menu: !state.menu });
  byId("output").onchange = ({ target }) => set({ table: target.value, sort: null });

  watch(["project", "tab", "table", "colour", "stage"], () => {
    if (state.tab !== "none") lastOpen = state.tab;
    for (const tab of tabs) {
      Object.assign(tab, {
        ariaSelected: tab.dataset.tab === state.tab,
        tabIndex: tab.dataset.tab === lastOpen ? 0 : -1,
      });
      byId(`${tab.dataset.tab}-tab`).hidden = tab.dataset.tab !== state.tab;
    }
    byId("dock").style.setProperty("--lanes", state.project.subjects.size);
    byId("dock").dataset.tab = state.tab;
    byId("fold").ariaExpanded = state.tab !== "none";
    const outputs = Object.entries(state.project.run?.outputs ?? {});
    byId("output").hidden = !outputs.length || !["table", "charts"].includes(state.tab);
    fill(byId("output"), outputOptions(tableName()));
  });
  watch(["menu"], () => (byId("menu").ariaExpanded = Boolean(state.menu)));
}
