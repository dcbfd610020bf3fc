// The Routines page: a subject, a run of each analysis, and a tab for each question.

import { byId, fill, h } from "../kit/dom.js";
import { analysisControl } from "../kit/analysis.js";
import { empty } from "../kit/parts.js";
import { address, constants, loader, setAddress } from "../kit/project.js";
import { subjectPicker } from "../kit/subjects.js";
import { comparePanel } from "./compare.js";
import { nextPanel } from "./next.js";
import { Missing, paramsOf, routineView, viewOf } from "./view.js";
import { synthesisPanel } from "./synthesis.js";
import { timePanel } from "./time.js";
import { weeksPanel } from "./weeks.js";
import { wherePanel } from "./where.js";

const MAKERS = {
  where: wherePanel,
  weeks: weeksPanel,
  time: timePanel,
  compare: comparePanel,
  synthesis: synthesisPanel,
  next: nextPanel,
};
const ANALYSES = { routine: "routine", next: "next-place" };
const names = Object.keys(MAKERS);
const [panels, runs, views] = [{}, {}, {}];
let tab = names.includes(address("tab")) ? address("tab") : names[0];

function showOnly(panel, ...instead) {
  for (const name of names) byId(name).hidden = name !== panel;
  byId("nothing").hidden = Boolean(panel);
  fill(byId("nothing"), instead);
}

/** Draws the open tab. What it loads is kept until the subject or the run changes. */
const show = loader(async (signal) => {
  const [name, kind] = [tab, tab === "next" ? "next" : "routine"];
  const run = runs[kind];
  for (const each of names) {
    const isOpen = each === name;
    Object.assign(byId(`tab-${each}`), { ariaSelected: isOpen, tabIndex: isOpen ? 0 : -1 });
    if (!isOpen) panels[each]?.leave?.();
  }
  for (const each of ["routine", "next"]) byId(`run-${each}`).hidden = each !== kind || !who.value;
  byId("shared").hidden = !run || !paramsOf(run, ANALYSES[kind]).as_group;
  if (run === undefined && who.value) return showOnly(null, h("p.loading", null, "Loading…"));
  try {
    if (!who.value) throw new Missing("No tracks yet", "Routines are learned from tracks.");
    if (!run) throw new Missing("No results yet", "They appear here once the analysis has run.");
    if (who.value.simulated && who.all.some((each) => !each.simulated))
      throw new Missing(
        "A simulated subject",
        "Beside real subjects, simulated ones have no models. Compare scores them under a real one.",
      );
    if (views[kind]?.run !== run || views[kind].subject !== who.value) {
      const view = await (kind === "next" ? viewOf : routineView)(run, who.value, ANALYSES[kind]);
      signal.throwIfAborted();
      views[kind] = view;
    }
    const draw = await (panels[name] ??= MAKERS[name]()).load(views[kind]);
    signal.throwIfAborted();
    showOnly(name);
    draw();
  } catch (error) {
    if (!(error instanceof Missing) || signal.aborted) throw error;
    const upload = !who.value && h("a.button.primary", { href: constants.uploads }, "Add files");
    showOnly(null, empty("model", error.title, error.message, upload));
  }
});

function open(name) {
  setAddress({ tab: (tab = name) });
  byId(`tab-${name}`).focus();
  show();
}

const hasFixes = ({ fixes }) => fixes > 0;
const who = await subjectPicker(byId("who"), { onChange: show, filter: hasFixes });
for (const name of names) byId(`tab-${name}`).onclick = () => open(name);
byId("tabs").onkeydown = ({ key }) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (step) open(names.at((names.indexOf(tab) + step) % names.length));
};

const onRun = (kind) => (run) => {
  runs[kind] = run ?? null;
  return show();
};
if (who.value) {
  const choice = h("div");
  const members = await subjectPicker(choice, {
    label: "Fit to",
    key: "members",
    multiple: true,
    everyone: "All subjects",
    filter: hasFixes,
  });
  analysisControl(byId("run-routine"), {
    analysis: "routine",
    verb: "Fit",
    hide: ["members", "synthesis", "synthesized_weeks", "seed"],
    extra() {
      const ids = members.value.map(({ id }) => id);
      return { params: { "routine.members": ids.length ? ids : null } };
    },
    auto: true,
    onRun(run) {
      if (members.all.length > 1) byId("run-routine").querySelector(".settings").prepend(choice);
      members.choose(run && paramsOf(run, "routine").members);
      return onRun("routine")(run);
    },
  });
  analysisControl(byId("run-next"), {
    analysis: "next-place",
    verb: "Predict",
    onRun: onRun("next"),
  });
}
show();
