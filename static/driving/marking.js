// Saying what happened in a stretch of a drive.

import { timeOfDay } from "../kit/clock.js";
import { button, fill, h, swatch } from "../kit/dom.js";
import { report } from "../kit/notices.js";
import { offerUndo, saveLabels } from "../kit/labels.js";
import { constants, get, post } from "../kit/project.js";
import { eventColour } from "../kit/travel.js";
import { NOTHING, TITLES } from "./names.js";

const MOST_MARKS = 10_000;
const HOW =
  "Drag across a chart, or hold Shift with the arrow keys, to zoom in or to mark an event. " +
  "Pick an event to see why it was found, or to correct it.";

/** As events, newest first. */
export async function marksOf(query, signal) {
  const { results } = await get("labels/", { kind: "event", limit: MOST_MARKS, ...query }, signal);
  return results.map(({ id, subject, value, start, end, note }) => ({
    id,
    subject,
    event: value,
    start: Date.parse(start),
    end: Date.parse(end),
    source: "label",
    reason:
      note || (value === NOTHING ? "Someone said that nothing happened here." : "Marked by hand."),
  }));
}

/** Marks show at once, in place of what they cover, though no run has seen them yet. */
export function withMarks(found, marks) {
  const shared = (one, other) => Math.min(one.end, other.end) - Math.max(one.start, other.start);
  const covers = (mark, event) =>
    shared(mark, event) >= Math.min(mark.end - mark.start, event.end - event.start) / 2;
  const measured = (mark) => {
    const seen = found.find((each) => each.event === mark.event && covers(mark, each));
    return { ...mark, peak: seen?.peak };
  };
  const kept = [];
  for (const event of [...marks.map(measured), ...found.filter(({ source }) => source !== "label")])
    if (!kept.some((mark) => mark.id && covers(mark, event))) kept.push(event);
  return kept.sort((one, other) => one.start - other.start);
}

/** `chosen` is an event, a bare interval, or null. */
export function showMarking(element, chosen, { canMark, onChange }) {
  if (!chosen) {
    const words = canMark ? HOW : "Drag across a chart to zoom in.";
    return fill(element, h("p.muted", null, words));
  }
  const mark = (value) => () => saveLabels("event", [chosen], value, { onChange }).catch(report);
  async function remove() {
    const { change } = await post("labels/delete/", { ids: [chosen.id] });
    offerUndo("Mark removed", change, onChange);
    onChange();
  }
  const choice = ([value, title]) =>
    button(
      "",
      [swatch(eventColour(value)), title.replace(/^Hard (.)|^Possible (.)/, initial)],
      mark(value),
      {
        ariaPressed: value === chosen.event,
        dataset: { key: value },
      },
    );
  const times = `${timeOfDay(chosen.start, true)} – ${timeOfDay(chosen.end, true)}`;
  const mayEdit = constants.canEdit && canMark;
  fill(
    element,
    h(
      "p",
      null,
      h("strong", null, chosen.event ? `${TITLES[chosen.event]}, ${times}. ` : `${times}. `),
      chosen.reason ?? (mayEdit && "What happened here?"),
      " ",
      mayEdit && chosen.id && button(".link", "Remove the mark", () => remove().catch(report)),
    ),
    mayEdit &&
      h("div.row", { role: "group", ariaLabel: "Mark as" }, Object.entries(TITLES).map(choice)),
  );
}

const initial = (_, one, other) => (one ?? other).toUpperCase();
