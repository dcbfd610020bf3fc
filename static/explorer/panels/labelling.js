// Confirming or correcting a label, and undoing that.

import { offerUndo, saveLabels, wholeInterval } from "../../kit/labels.js";
import { activityColour, knownActivities, poisByActivity, UNKNOWN } from "../activities.js";
import { button, h, swatch } from "../../kit/dom.js";
import { report } from "../../kit/notices.js";
import { suggesting } from "../../kit/parts.js";
import { edit, reload } from "../project.js";
import { busy, constants, set, state } from "../state.js";
import { sentence } from "../../kit/words.js";

const MOST_CHOICES = 5;

/** A row, with the label just given to it until a run has taken that in. */
export function asLabelled(row, kind = "activity") {
  const { keys = [], value, revision, kind: given } = state.labelled ?? {};
  const { current, revision: now } = state.project;
  if (given !== kind || !keys.includes(row._key) || (current && now > revision)) return row;
  const [source, reason] = [kind === "activity" ? "person" : "label", "Checked by a person."];
  return { ...row, [kind]: value, source, reason, alternatives: null };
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
  const input = suggesting("known-activities", {
    value: earlier?.value ?? "",
    required: true,
    maxLength: 200,
    ariaLabel: "Another activity",
    placeholder: "Another activity",
    dataset: { key: `type ${part._key}` },
  });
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

async function save({ _key: key, subject, ...row }, activity) {
  const { revision } = state.project;
  const { start: time, end } = wholeInterval(row);
  const { value, change } = await edit("POST", "checks/", { subject, time, end, value: activity });
  set({ labelled: { keys: [key], kind: "activity", value, revision } });
  offerUndo(`Labelled as ${value}`, change, () => afterLabelling(null));
}

/** Labels legs, events or car trips, and brings the results up to date with that. */
export function labelRows(kind, rows, value) {
  const labelled = {
    keys: rows.map(({ _key }) => _key),
    kind,
    value,
    revision: state.project.revision,
  };
  const onChange = (isUndo) => afterLabelling(isUndo ? null : labelled);
  return busy(saveLabels(kind, rows, value, { onChange })).catch(report);
}

function afterLabelling(labelled) {
  set({ labelled, run: null });
  reload();
}
