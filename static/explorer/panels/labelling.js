// Confirming or correcting a stop's activity, and undoing that.

import { activityColour, knownActivities, poisByActivity, UNKNOWN } from "../activities.js";
import { button, h, swatch } from "../dom.js";
import { dismiss, flash, notice, report } from "../notices.js";
import { edit } from "../project.js";
import { constants, set, state } from "../state.js";
import { sentence } from "../words.js";

const MOST_CHOICES = 5;
const UNDO_MS = 20_000;
let fading;

/** A row of activities, with the label just given to it until a run has taken that in. */
export function asLabelled(part) {
  const { key, value, revision } = state.labelled ?? {};
  const { current, revision: now } = state.project;
  if (key !== part._key || (current && now > revision)) return part;
  const reason = "Checked by a person.";
  return { ...part, activity: value, source: "person", reason, alternatives: null };
}

export function labelling(part, scores) {
  const likely = [
    ...(part.alternatives?.split(", ") ?? []),
    ...scores.map(({ activity }) => activity),
    ...knownActivities(),
    ...poisByActivity().map(([activity]) => activity),
    ...constants.usualActivities,
  ];
  const others = [...new Set(likely)].filter((each) => each !== part.activity);
  const choice = (value, words, kind = "") =>
    button(`.choice${kind}`, words, () => save(part, value).catch(report), {
      dataset: { key: `label ${value}` },
    });
  const isOpen = part.source !== "person" && part.activity !== UNKNOWN;
  return h(
    "div.labelling",
    { role: "group", ariaLabel: "Confirm or correct the activity" },
    h(
      "div.row",
      null,
      isOpen && choice(part.activity, "Confirm", ".primary"),
      others
        .slice(0, MOST_CHOICES)
        .map((each) => choice(each, [swatch(activityColour(each)), sentence(each)])),
      part.activity !== UNKNOWN && choice(UNKNOWN, "Unknown"),
    ),
    typed(part, others),
  );
}

function typed(part, suggestions) {
  // A run that ends meanwhile draws the details again, and must not wipe what is being typed.
  const earlier = document.querySelector(`[data-key="${CSS.escape(`type ${part._key}`)}"]`);
  const input = h("input", {
    value: earlier?.value ?? "",
    required: true,
    maxLength: 200,
    ariaLabel: "Another activity",
    placeholder: "Another activity",
    dataset: { key: `type ${part._key}` },
  });
  input.setAttribute("list", "known-activities");
  const onsubmit = (event) => {
    event.preventDefault();
    const { value } = input;
    input.value = "";
    save(part, value).catch(report);
  };
  const options = suggestions.map((each) => new Option(each));
  return h(
    "form.naming",
    { onsubmit },
    input,
    h("datalist", { id: "known-activities" }, options),
    h("button", null, "Label"),
  );
}

async function save({ _key: key, subject, start, end }, activity) {
  const { revision } = state.project;
  // A Date holds no microseconds, so the check spans whole milliseconds.
  const interval = { time: new Date(Math.floor(start)), end: new Date(Math.ceil(end)) };
  const { value, change } = await edit("POST", "checks/", {
    subject,
    ...interval,
    value: activity,
  });
  set({ labelled: { key, value, revision } });
  const actions = [button("", "Undo", () => undo(change).catch(report))];
  notice("label", { text: `Labelled as ${value}`, actions, closable: true });
  clearTimeout(fading);
  fading = setTimeout(() => dismiss("label"), UNDO_MS);
}

async function undo(change) {
  dismiss("label");
  await edit("POST", `changes/${change}/undo/`);
  set({ labelled: null });
  flash("Label undone");
}
