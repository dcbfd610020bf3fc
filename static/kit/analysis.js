// Runs one analysis from a page of its own, and hands the page its latest results.

import { api, follow } from "../app/api.js";
import { button, fill, h, icon } from "./dom.js";
import { report } from "./notices.js";
import { createSettings } from "./controls.js";
import { when } from "./parts.js";
import { constants, get, post } from "./project.js";
import { doing } from "./words.js";

/** Gives `{ start, reload, params }`. `onRun` gets the latest finished run, or null. */
export function analysisControl(element, options) {
  const { analysis, onRun, onProgress, verb = "Run", hide = [], extra = () => ({}) } = options;
  let standing, settings, shown, job, triedAt;

  const status = h("div.row.status", { role: "status" }, h("span.muted", null, "Loading…"));
  const progress = h("progress", { hidden: true, ariaLabel: "Progress" });
  const fold = h("div.settings", { hidden: true });
  const opener = button(".quiet", ["Settings", icon("down")], () => unfold(fold.hidden), {
    hidden: true,
    ariaExpanded: false,
  });
  const action = h("button", { hidden: true });
  const onsubmit = (event) => {
    event.preventDefault();
    if (job) api(`${job.url}cancel/`, { method: "POST" }).catch(report);
    else start();
  };
  const line = h("div.row", null, status, opener, action);
  const form = h("form.runner", { onsubmit, noValidate: true }, line, progress, fold);
  fill(element, form);

  function unfold(isOpen) {
    fold.hidden = !isOpen;
    opener.ariaExpanded = isOpen;
  }

  function say(tone, words, label, isUrged) {
    fill(status, h(`span.light.${tone}`), h("span", null, words));
    progress.hidden = !job;
    Object.assign(action, {
      hidden: !constants.canEdit,
      textContent: label,
      className: isUrged ? "primary" : "",
    });
  }

  function build(run) {
    const offered = standing.controls.filter(({ name }) => !hide.includes(name));
    settings = createSettings(offered, () => settings.complain(null));
    settings.show(run?.steps ?? []);
    fill(
      fold,
      offered.length > 0 && h("div.fields", null, settings.fields),
      offered.length > 0 && button(".link", "Reset to the defaults", () => settings.show([])),
      h("p.hint", null, standing.method),
    );
    form.append(settings.problem);
    opener.hidden = false;
  }

  async function load() {
    standing = await api(`${constants.data}analyses/${analysis}/`);
    const { latest, active, current, failure, revision } = standing;
    const run = latest && (latest === shown?.id ? shown : await get(`runs/${latest}/`));
    if (!settings) build(run);
    if (run !== shown) (async () => onRun?.((shown = run)))().catch(report);
    if (job) return;
    if (active) return attend(await get(`runs/${active}/`));
    const mayStart = options.auto && constants.canEdit && !failure && triedAt !== revision;
    if (mayStart && !current) return start();
    const ask = constants.canEdit ? "" : " An editor can run it.";
    if (failure?.error) say("failed", `The last run failed. ${failure.error}`, "Try again", true);
    else if (!run) say("idle", `There are no results yet.${ask}`, verb, true);
    else if (current) say("current", `Up to date, from ${when(run.finished)}`, `${verb} again`);
    else say("stale", `The data has changed since ${when(run.finished)}.${ask}`, "Update", true);
  }

  const reload = () => load().catch((error) => report(error, reload));
  const params = () => ({ ...standing.carried, ...settings.read(), ...extra().params });

  async function start() {
    await (settings ? null : loaded);
    triedAt = standing.revision;
    settings.complain(null);
    action.disabled = true;
    const started = await post("runs/", { analysis, ...extra(), params: params() }).catch(
      (error) => {
        settings.complain(error);
        if (settings.problem.hidden) unfold(true);
        say("failed", "It could not be started.", verb, true);
      },
    );
    action.disabled = false;
    if (started) await attend(started);
  }

  async function attend(started) {
    const show = (now) => {
      job = now;
      const words = doing(job);
      if (status.textContent !== words) say("working", words, "Cancel");
      progress.value = job.progress;
      onProgress?.(job);
    };
    show(started);
    // Someone may delete the run meanwhile.
    await follow(started.url, show).catch(() => null);
    job = null;
    onProgress?.(null);
    await reload();
  }

  const loaded = reload();
  // Teammates and scripts change the project too.
  addEventListener("focus", reload);
  return { start, reload, params };
}
