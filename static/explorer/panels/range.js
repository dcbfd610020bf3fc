// The chosen range of time: stepping through days, and typing it in.

import { DAY, fromWall, isMidnight, span, startOfDay, toWall } from "../../kit/clock.js";
import { byId } from "../../kit/dom.js";
import { get } from "../server.js";
import { set, state, watch } from "../state.js";

export const shownRange = () => [state.start ?? state.whole[0], state.end ?? state.whole[1]];

export function setRange(start, end) {
  const isWhole = start == null || !(end > start);
  set(isWhole ? { start: null, end: null } : { start: Math.round(start), end: Math.round(end) });
}

export function mountRange() {
  const form = byId("range-form");
  setRange(state.start, state.end); // A link may have lost one of its ends.
  byId("earlier").onclick = () => step(-1);
  byId("later").onclick = () => step(1);
  byId("all-time").onclick = () => setRange();
  form.onsubmit = (event) => {
    event.preventDefault();
    const [start, end] = [form.start, form.end].map((input) => fromWall(input.valueAsNumber));
    form.end.setCustomValidity(end > start ? "" : "This is not after the start.");
    if (!form.reportValidity()) return;
    setRange(start, end);
    form.hidePopover();
  };
  form.oninput = () => form.end.setCustomValidity("");

  watch(["project", "whole", "start", "end"], () => {
    byId("range").hidden = !state.whole;
    if (!state.whole) return;
    const [start, end] = shownRange();
    const unit = state.start == null || isOneDay(start, end) ? "day" : "period";
    byId("range-words").textContent = span(start, end);
    byId("all-time").hidden = state.start == null;
    for (const [id, words] of [
      ["earlier", `Previous ${unit}`],
      ["later", `Next ${unit}`],
    ])
      Object.assign(byId(id), { title: words, ariaLabel: words });
    form.start.value = toWall(start).toISOString().slice(0, 16);
    form.end.value = toWall(end + 59_999)
      .toISOString()
      .slice(0, 16);
  });
}

const isOneDay = (start, end) => isMidnight(start) && end === startOfDay(start, 1);

/** Moves the range by its own length. From all time, it goes to the first or the last day. */
async function step(direction) {
  const [start, end] = shownRange();
  const [first, last] = state.whole;
  if (state.start == null) return showDay(direction > 0 ? first : last - 1);
  if (direction > 0 ? end >= last : start <= first) return;
  if (isOneDay(start, end)) {
    // Days with no fixes are skipped.
    const { extent } = await get(
      "extent/",
      direction > 0 ? { start: end, end: null } : { start: null, end: start },
    );
    // Sensors may have recorded beyond the last fix.
    const [from, to] = extent ? [extent.start, extent.end] : [end, start];
    return showDay(direction > 0 ? from : to - 1);
  }
  if (!isMidnight(start) || !isMidnight(end))
    return setRange(start + direction * (end - start), end + direction * (end - start));
  const days = direction * Math.round((end - start) / DAY);
  setRange(startOfDay(start, days), startOfDay(end, days));
}

function showDay(time) {
  setRange(startOfDay(time), startOfDay(time, 1));
}
