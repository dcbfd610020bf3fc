// The analyses on offer, and the form that runs one.

import { createSettings } from "../../kit/controls.js";
import { button, byId, fill, h } from "../../kit/dom.js";
import { report } from "../../kit/notices.js";
import { isOn, switchLayer } from "../layers.js";
import { attend } from "../project.js";
import { queryString, send } from "../server.js";
import { busy, constants, set, state, watch } from "../state.js";
import { showPart } from "./panel.js";
import { createPreview, mountPreview } from "./preview.js";

const stepOf = (name) => state.project.run?.steps.find((step) => step.analysis === name);

export function mountAnalyses() {
  let opened = null;
  mountPreview();

  watch(["project", "form"], () => {
    fill(byId("analysis-list"), state.project.analyses.map(entry));
    const analysis = state.project.analyses.find(({ name }) => name === state.form);
    // A reload must not wipe what is being typed.
    if (opened === (analysis?.name ?? null)) return;
    opened = analysis?.name ?? null;
    set({ trial: null });
    showPart("analysis", analysis && { title: analysis.question, body: form(analysis) });
    if (byId("analysis-list").contains(document.activeElement))
      byId("analysis").querySelector("h2")?.focus();
  });
}

function entry({ name, question, needs, latest }) {
  const status = needs ? `needs ${needs.what}` : stepOf(name) ? "in use" : latest && "run before";
  const words = [
    h("span.name", null, question),
    h("span.amount", null, status ? `${name} · ${status}` : name),
  ];
  return button(
    ".analysis",
    words,
    () => set({ form: state.form === name ? null : name, merging: null, menu: false }),
    { ariaExpanded: state.form === name, dataset: { key: name } },
  );
}

/** The steps of the run on show that can run beside an analysis: quick ones that give other tables. */
function companions(analysis) {
  return (state.project.run?.steps ?? []).filter(
    (step) => step.kept && !step.gives.some((table) => analysis.gives.includes(table)),
  );
}

/** Other steps only serve these, and must go when these are switched off. */
const isAskedFor = (name) =>
  state.project.run.targets.includes(name) ||
  state.project.analyses.some((each) => each.name === name);

/** What was asked of those steps. Their defaults go on following the project. */
function carriedParams(analysis) {
  const asked = state.project.run?.params;
  const pairs = companions(analysis).flatMap(({ analysis: step, params }) =>
    Object.entries(params)
      .filter(([name]) => name in asked || `${step}.${name}` in asked)
      .map(([name, value]) => [`${step}.${name}`, value]),
  );
  return Object.fromEntries(pairs);
}

/** Brings an analysis's first output into sight: on the map if it is drawn, or else as a table. */
function showResult({ gives }) {
  const outputs = state.project.run?.outputs ?? {};
  const name = gives.find((each) => outputs[each]);
  if (!name) return;
  const layer = { legs: "trips", roles: "trips", drive_profiles: "events" }[name] ?? name;
  const colour = { activities: "activity", legs: "mode", roles: "role" }[name];
  if (colour) set({ colour });
  if (!outputs[layer]?.drawn) set({ tab: "table" });
  else if (name !== "activities" && !isOn(layer)) switchLayer(layer, true);
  set({ table: layer === "events" ? layer : name, sort: null });
}

function lacking({ what, why, links }) {
  const pages = Object.entries(links).map(([words, href]) => h("a", { href }, words));
  return h(
    "div.notice.warning.needs",
    null,
    h("p", null, h("strong", null, `This needs ${what}. `), why),
    constants.canEdit && h("div.row", null, pages),
  );
}

function switchOff(name) {
  set({ form: null, run: null });
  busy(send("POST", "runs/refresh/", { without: [name] })).then(attend, report);
}

/** Ways to an analysis's own page, its models and its last results, and to have done with it. */
function elsewhere({ name, page, latest, gives }) {
  const { id, models = [], optional = [] } = state.project.run ?? {};
  const show = () => {
    set({ form: null });
    showResult({ gives });
  };
  const download = (model) =>
    h(
      "a",
      { href: `${constants.api}runs/${id}/models/${model}/`, download: "" },
      `Download ${model.replaceAll("_", " ")}`,
    );
  const subject = state.subjects.length === 1 ? state.subjects[0] : null;
  const href = [page?.url, queryString({ subject })].filter(Boolean).join("?");
  const links = [
    page && h("a", { href }, `Open the ${page.title} page`),
    stepOf(name) && button(".link", "Show its results", show),
    latest &&
      !stepOf(name) &&
      button(".link", "Show its last results", () => set({ run: latest, form: null })),
    constants.canEdit &&
      ["modes", "driver"].includes(name) &&
      h("a", { href: constants.labelPage }, "Import labels"),
    ...models.filter((model) => gives.includes(model)).map(download),
    constants.canEdit &&
      optional.includes(name) &&
      button(".link", "Switch off", () => switchOff(name), {
        title: "Take it off the map, and do not repeat it when the data changes",
      }),
  ];
  return links.some(Boolean) && h("div.row.elsewhere", null, links);
}

function form(analysis) {
  const settings = createSettings(analysis.controls, (control) => changed(control));
  const { controls, complain } = settings;
  settings.show(state.project.run?.steps ?? []);
  const params = () => ({ ...carriedParams(analysis), ...settings.read() });

  const preview = analysis.previews && createPreview(analysis, controls, params, complain);
  const changed = (control) => (preview ? preview.update(control) : complain(null));

  async function run(event) {
    event.preventDefault();
    try {
      const also = companions(analysis)
        .map((step) => step.analysis)
        .filter(isAskedFor);
      const job = await busy(
        send("POST", "runs/", { analysis: analysis.name, also, params: params() }),
      );
      set({ form: null, run: null, stage: "both" });
      attend(job).then(({ state: outcome }) => outcome === "done" && showResult(analysis));
    } catch (error) {
      complain(error);
    }
  }

  function reset() {
    settings.show([]);
    changed();
  }

  const method = h(
    "details.method",
    null,
    h("summary", null, "Method"),
    h("p", null, analysis.method),
  );
  const action = constants.canEdit
    ? h("button.primary", null, "Run for all subjects")
    : h("span.hint", null, "Only editors can run it.");
  return h(
    "form",
    { onsubmit: run, noValidate: true },
    preview?.element,
    h(
      "div.body",
      null,
      analysis.needs && lacking(analysis.needs),
      elsewhere(analysis),
      settings.fields,
      method,
    ),
    h(
      "footer",
      null,
      settings.problem,
      controls.size > 0 && button(".quiet", "Reset", reset),
      action,
    ),
  );
}
