// Where the map looks. Whatever draws the choice waits for `surveyed`, so as to draw it once.

import { workingsOf } from "../activities.js";
import { byId, h, iconButton } from "../../kit/dom.js";
import { dismiss, notice } from "../../kit/notices.js";
import { CHOICE, get } from "../server.js";
import { set, state, watch } from "../state.js";
import { contains, overlaps, toCanvas } from "./frames.js";
import { reachBox } from "./reach.js";

const WORLD_VIEW = "2_20_0";
const PATIENCE_MS = 1000;
const [SPECK_PIXELS, CLEARANCE] = [30, 40];

export function mountCamera(view) {
  let isAimed = false;
  let surveyedSubjects;

  const covered = () =>
    byId("panel").hidden ? 0 : Math.min(byId("panel").offsetWidth, byId("map").offsetWidth / 2);

  function noteMove() {
    if (!isAimed) return;
    const [{ frame }, seen] = [state, view.frame(0)];
    const isSameTurn = Math.abs(frame?.west - seen.west) < frame?.width;
    const suffices = isSameTurn && frame.pixel === seen.pixel && contains(frame, seen);
    set({ map: view.position, frame: suffices ? frame : view.frame() });
  }

  function fit(box, maxZoom) {
    isAimed = true;
    view.fit(box, { covered: covered(), maxZoom });
    noteMove();
  }

  /** Slides a point that was clicked out from under its own details. */
  function uncover({ _x, _y }) {
    const [seen, panel] = [view.frame(0), byId("panel")];
    const [left, top] = toCanvas(seen)(_x, _y);
    const overlap = left + CLEARANCE - panel.offsetLeft;
    const isCovered =
      overlap > 0 &&
      left < seen.width / seen.pixel &&
      top > 0 &&
      top < panel.offsetHeight + CLEARANCE;
    if (!panel.hidden && isCovered) view.slide(overlap);
  }

  /** A link's view stands. After that, the map follows other subjects, and never shows nothing. */
  function shouldFit({ whole }) {
    if (!isAimed || surveyedSubjects === undefined) return !isAimed;
    const areOthers = surveyedSubjects !== String(state.subjects) && !state.keepView;
    return areOthers || !overlaps(view.frame(0), whole);
  }

  view.on("moveend", noteMove);
  const fitAll = () => state.extent && fit(state.extent.whole);
  view.addControl(
    iconButton("fit", "Fit all that is chosen", fitAll, { className: "map-button square" }),
  );

  watch(CHOICE, async (signal) => {
    set({ surveyed: false });
    const { extent, labels, behind, ...usable } = await survey(signal);
    const whole = usable.whole ?? recordedRange();
    if (!state.project.subjects.size) {
      isAimed = false;
      view.moveTo(WORLD_VIEW);
      set({ map: null, frame: view.frame() });
    } else if (!isAimed) {
      isAimed = view.moveTo(state.map) || (!extent && view.moveTo(WORLD_VIEW));
      noteMove();
    }
    explainEmptyMap();
    if (extent && shouldFit(extent)) fit(extent.core);
    surveyedSubjects = String(state.subjects);
    const same = String(whole) === String(state.whole);
    // Those of fixes come first, since tracks name them by number.
    set({ labels: [...new Set([...labels, ...(state.project.run?.labels ?? [])])] });
    set({ extent, whole: same ? state.whole : whole, keepView: false, surveyed: true });
    set({ behind });
    if (behind) catchUp(signal);
    else dismiss("behind");
  });

  watch(["picked", "closer"], async () => {
    await null; // until the details have opened, and cover what they will
    const row = state.picked?.row;
    if (!isAimed || !(row?._placed ?? row?._x)) return;
    if (!state.reveal) return row._width || row._height || uncover(row);
    set({ reveal: false });
    const workings = workingsOf(state.picked);
    if (workings) return fit(reachBox(workings));
    const box = { west: row._x, north: row._y, width: row._width, height: row._height };
    const [seen, size] = [view.frame(0), Math.max(box.width, box.height)];
    const isSpeck = size ? size < SPECK_PIXELS * seen.pixel : view.zoom < 10;
    const isSeen = contains({ ...seen, width: seen.width - covered() * seen.pixel }, box);
    if (isSpeck || !isSeen) fit(box, size ? undefined : Math.max(view.zoom, 13));
  });
}

/** The first request after new fixes may have to wait until they are indexed. */
function survey(signal) {
  const name = Symbol();
  const explaining = setTimeout(() => notice(name, { text: "Preparing the map…" }), PATIENCE_MS);
  return get("extent/", {}, signal).finally(() => {
    clearTimeout(explaining);
    dismiss(name);
  });
}

/** A large project shows what it has indexed so far, and is drawn again once that is all. */
async function catchUp(signal) {
  notice("behind", { text: "Adding the latest fixes to the map…" });
  await new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  // A failure is reported by the survey that follows.
  const { behind } = await get("extent/", {}, signal).catch(() => ({}));
  if (signal.aborted) return;
  if (behind) catchUp(signal);
  else set({ caughtUp: Date.now() });
}

function explainEmptyMap() {
  const { subjects: chosen, project } = state;
  const shown = chosen.length
    ? chosen.map((id) => project.subjects.get(id))
    : [...project.subjects.values()];
  if (!shown.length || shown.some(({ fixes }) => fixes)) return dismiss("unplaced");
  const { url: href } = project.analyses.find(({ name }) => name === "driving")?.page ?? {};
  notice("unplaced", {
    text: "These are sensor recordings with no GPS, so the map is empty",
    detail: "Their legs go on the timeline, and their driving events in the table.",
    actions: [href && h("a.button", { href }, "See the signals")],
    closable: true,
  });
}

/** For subjects whose every fix is flagged. */
function recordedRange() {
  const subjects = state.subjects.map((id) => state.project.subjects.get(id));
  const times = subjects.flatMap(({ first, last }) => [Math.floor(first), Math.floor(last) + 1]);
  return times.length ? [Math.min(...times), Math.max(...times)] : null;
}
