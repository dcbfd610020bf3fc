// How the values in an output's columns are spread, for the chosen subjects and times.

import { byId, fill, h } from "../../kit/dom.js";
import { CHOICE, get } from "../server.js";
import { set, state, watch } from "../state.js";
import { number, sentence, spell } from "../../kit/words.js";
import { bars, ranking } from "../../kit/charts/bars.js";
import { chartLinks } from "../paper/links.js";
import { activityCharts } from "./budgets.js";
import { tableName } from "./dock.js";
import { mountRoles, roleCharts } from "./roles.js";
import { splitCharts } from "./split.js";

export function mountCharts() {
  mountRoles();
  watch([...CHOICE, "table", "tab", "colour", "stage", "plotted"], async (signal) => {
    set({ brushed: null });
    if (state.tab !== "charts") return;
    const charts = await chartsOf(tableName(), signal);
    // A chart that is put back loses the keyboard's focus.
    if (charts[0]?.isConnected) return;
    fill(
      byId("charts-tab"),
      charts.length
        ? charts
        : h("p.nothing", null, "Nothing to chart for these subjects and times."),
    );
  });
}

async function chartsOf(name, signal) {
  if (!name) return [];
  const step = state.project.run.steps.find(({ gives }) => gives.includes(name));
  if (step?.analysis === "activities") return activityCharts(await get("budgets/", {}, signal));
  const query = { plotted: state.plotted };
  const { split, roles, charts } = await get(`tables/${name}/charts/`, query, signal);
  if (split) return splitCharts(split);
  return roles ? roleCharts(roles) : charts.map((each) => chart(name, each));
}

function chart(output, { name: column, title, type, bounds, counts }) {
  const tools = chartLinks(title, output, { column });
  if (type === "kinds") {
    const entry = (amount, at) => ({
      name: sentence(bounds[at]),
      amount: number(amount),
      share: amount / counts[0],
    });
    return h("div.chart.scroll", { tabIndex: 0 }, ranking(title, counts.map(entry), tools));
  }
  const words = (value) =>
    type === "clock" ? `${String(value).padStart(2, "0")}:00` : spell(type, value);
  const entries = counts.map((amount, at) => ({
    label: words(bounds[at]),
    words: `From ${words(bounds[at])}`,
    amount,
  }));
  return bars(type === "clock" ? `${title}, by time of day` : title, entries, { tools });
}
