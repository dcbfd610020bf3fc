// How the values in an output's columns are spread, for the chosen subjects and times.

import { byId, fill, h } from "../dom.js";
import { CHOICE, get } from "../server.js";
import { state, watch } from "../state.js";
import { spell } from "../words.js";
import { bars } from "../../kit/charts/bars.js";
import { activityCharts } from "./budgets.js";
import { tableName } from "./dock.js";

export function mountCharts() {
  watch([...CHOICE, "table", "tab", "colour", "stage"], async (signal) => {
    if (state.tab !== "charts") return;
    const charts = await chartsOf(tableName(), signal);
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
  return (await get(`tables/${name}/charts/`, {}, signal)).charts.map(chart);
}

function chart({ title, type, bounds, counts }) {
  const words = (value) =>
    type === "clock" ? `${String(value).padStart(2, "0")}:00` : spell(type, value);
  const entries = counts.map((amount, at) => ({
    label: words(bounds[at]),
    words: `From ${words(bounds[at])}`,
    amount,
  }));
  return bars(type === "clock" ? `${title}, by time of day` : title, entries);
}
