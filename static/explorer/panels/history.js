// Past runs: showing one, comparing it with another, and its methods paragraph.

import { api } from "../../app/api.js";
import { dateTime } from "../../kit/clock.js";
import { button, byId, fill, h } from "../../kit/dom.js";
import { dismiss, notice } from "../../kit/notices.js";
import { CHOICE, get } from "../server.js";
import { constants, set, state, watch } from "../state.js";
import { spell } from "../../kit/words.js";
import { copy } from "./tools.js";

const MOST_RUNS = 50;

export function mountHistory() {
  watch(["project", "tab", "versus", "jobs"], async (signal) => {
    if (state.tab !== "runs") return;
    const { results } = await api(`${constants.api}runs/?limit=${MOST_RUNS}`, { signal });
    fill(
      byId("run-list"),
      results.length ? results.map(entry) : h("p.nothing", null, "Nothing has been run yet."),
    );
  });

  watch([...CHOICE, "tab", "versus"], async (signal) => {
    const {
      project: { run },
      versus,
      tab,
    } = state;
    if (tab !== "runs") return;
    if (!run) return fill(byId("run-report"));
    if (versus)
      return fill(byId("run-report"), comparison(await get("comparison/", { versus }, signal)));
    fill(byId("run-report"), await methodsOf(run, signal));
  });

  watch(["project", "versus"], () => {
    const {
      project: { run, latest, comparable },
      versus,
    } = state;
    if (versus && (versus === run?.id || !comparable.includes(versus)))
      return set({ versus: null });
    dismiss("pinned");
    if (versus)
      notice("pinned", {
        text: "Comparing two runs",
        detail: "Hollow dots are stops of the other run.",
        actions: [button("", "Stop comparing", () => set({ versus: null }))],
      });
    else if (run && run.id !== latest)
      notice("pinned", {
        text: `Showing the run of ${dateTime(run.created)}`,
        actions: [button("", "Show the latest", () => set({ run: null }))],
      });
  });
}

export async function methodsOf(run, signal) {
  const { paragraph } = await api(`${constants.api}runs/${run.id}/methods/`, { signal });
  const copier = button(".link", "Copy", async () => {
    await copy(paragraph, "Methods copied");
    copier.textContent = "Copied";
  });
  const heading = h("div.row", null, h("h3.spacer", null, "Methods, to cite"), copier);
  return [heading, h("p.methods", null, paragraph)];
}

function entry({ id, title, created, author, state: outcome, expired, error }) {
  const { run, latest } = state.project;
  const action = (words, patch) =>
    button(".link", words, () => set(patch), { dataset: { key: `${words} ${id}` } });
  let actions = [
    action("Show", { run: id === latest ? null : id }),
    action("Compare", { versus: id }),
  ];
  if (id === run?.id) actions = h("span.badge.success", null, "shown");
  else if (id === state.versus) actions = h("span.badge", null, "compared");
  else if (expired)
    actions = h("span.badge", { title: "Fixes that it used were withdrawn." }, "results removed");
  else if (outcome !== "done")
    actions = h(`span.badge.${outcome}`, { title: error ?? "" }, outcome);
  const when = [dateTime(Date.parse(created)), author].filter(Boolean).join(" · ");
  return h(
    "div.run",
    null,
    h("div.name", null, h("strong", null, title), h("div.muted", null, when)),
    actions,
  );
}

function comparison({ settings, figures }) {
  const row = ({ title, type, values }) =>
    h(
      values[0] === values[1] ? "tr.muted" : "tr",
      null,
      h("th", { scope: "row" }, title),
      values.map((value) => h("td.number", null, spell(type, value))),
    );
  const titles = h(
    "tr",
    null,
    h("th", null, settings.length ? "What differs" : "The settings are the same"),
    ["Shown", "Compared"].map((title) => h("th.number", null, title)),
  );
  return h(
    "table.comparison",
    { ariaLabel: "Comparison" },
    h("thead", null, titles),
    h("tbody.settings", null, settings.map(row)),
    h("tbody", null, figures.map(row)),
  );
}
