// Tries a form's values on one subject, beside a chart of how the result depends on a threshold.

import { frameQuery } from "../drawing/frames.js";
import { fill, h } from "../../kit/dom.js";
import { get, toRows } from "../server.js";
import { set, state, watch } from "../state.js";
import { duration, number } from "../../kit/words.js";
import { bars } from "../../kit/charts/bars.js";
import { quantity } from "../../kit/controls.js";

const MOST_OFFERED = 200;

// The subjects that were shown before a preview narrowed them to one.
let shownBefore = null;

export function mountPreview() {
  watch(["trial", "frame", "subjects", "start", "end"], (signal) => {
    if (state.trial) return state.frame && state.trial.run(signal);
    if (shownBefore && state.subjects.length === 1) set({ subjects: shownBefore, keepView: true });
    set({ preview: null });
    shownBefore = null;
  });
}

const subjectOnTrial = () => state.subjects[0] ?? state.picked?.row.subject ?? firstLocated().id;

function firstLocated() {
  const all = [...state.project.subjects.values()];
  return all.find(({ fixes }) => fixes) ?? all[0];
}

export function createPreview(analysis, controls, params, complain) {
  const [summary, chart] = [h("p.summary", { role: "status" }, "Working it out…"), h("div.sweep")];
  const chooser = h("select", {
    ariaLabel: "Subject to preview",
    onchange: () => start(chooser.value),
  });
  const canVary = ({ ladder, step }) => ladder.length && step === analysis.name;
  let varied = analysis.controls.find(canVary);
  let isStarted = false;
  let sweep = {};

  /** The map keeps its view until something is changed. */
  function start(subject) {
    isStarted = true;
    if (String(state.subjects) !== subject) {
      shownBefore ??= state.subjects;
      set({ subjects: [subject], keepView: true });
    }
    set({ trial: { run } });
  }

  async function run(signal) {
    const subject = subjectOnTrial();
    const offered = [...state.project.subjects.values()].filter(
      ({ id }, at) => at < MOST_OFFERED || id === subject,
    );
    fill(
      chooser,
      offered.map(({ id, name }) => new Option(name, id, false, id === subject)),
    );
    try {
      const result = await get(
        `previews/${analysis.name}/`,
        { subject, params: JSON.stringify(params()), ...frameQuery(state.frame) },
        signal,
      );
      const [resolved = {}] = toRows(result.resolved);
      complain(null);
      for (const [{ name }, { suggest }] of controls)
        if (resolved[name] != null) suggest(resolved[name]);
      fill(
        summary,
        h("strong", null, `${analysis.previews}: ${number(result.rows)}`),
        result.total_s > 0 && ` · ${duration(result.total_s)} in all`,
        isStarted &&
          state.project.run?.outputs[result.output] &&
          h("span.hint", { title: "Hollow dots on the map are from the run on show" }, "○ before"),
      );
      set({ preview: isStarted ? result : null });
      if (varied)
        await drawSweep(subject, controls.get(varied).read() ?? resolved[varied.name], signal);
    } catch (error) {
      if (error.status !== 400) throw error;
      complain(error);
    }
  }

  async function drawSweep(subject, current, signal) {
    const [control, others] = [varied, JSON.stringify({ ...params(), [varied.key]: undefined })];
    const key = [subject, control.name, others].join();
    if (sweep.key !== key) {
      chart.classList.add("stale");
      sweep = {
        key,
        ...(await get(
          `previews/${analysis.name}/${control.name}/`,
          { subject, params: others },
          signal,
        )),
      };
      chart.classList.remove("stale");
    }
    const choose = (value) => update(control, controls.get(control).write(value));
    const entries = sweep.points.map(({ value, rows }) => ({
      label: quantity(control, value),
      amount: rows,
      isCurrent: value === current,
      onclick: () => choose(value),
    }));
    fill(chart, bars(`${analysis.previews} by ${control.title.toLowerCase()}`, entries));
  }

  function update(control) {
    if (control && canVary(control)) varied = control;
    start(subjectOnTrial());
  }

  set({ trial: { run } });
  return {
    update,
    element: h(
      "section.preview",
      { ariaLabel: "Preview" },
      h("label.row", null, "Preview on", chooser),
      summary,
      chart,
    ),
  };
}
