// What changes often, on a canvas of its own: the selection, and subjects as they move.

import { workingsOf } from "../activities.js";
import { HIGHLIGHT, INK, subjectColour } from "../colours.js";
import { sharpContext } from "../../kit/dom.js";
import { get, toRows } from "../server.js";
import { set, state, watch } from "../state.js";
import { subjectName } from "../../kit/words.js";
import { toCanvas, toPolyline, toUnits } from "./frames.js";
import { circle, label, strokeLine } from "../../kit/pen.js";
import { drawReach } from "./reach.js";

const [MOST_NAMED, CROWD] = [12, 200];
const SHORT_TRAIL = 3;

export function mountOverlay(view) {
  const sheet = view.addSheet("overlay");

  watch(["merging"], async (signal) => {
    const answers = (state.merging ?? []).map((key) =>
      get("tables/destinations/row/", { key }, signal),
    );
    set({ mergingRows: (await Promise.all(answers)).flatMap(({ row }) => toRows(row)) });
  });

  watch(["frame", "picked", "heads", "mergingRows"], () => {
    const { frame, picked, heads, mergingRows = [] } = state;
    if (!frame) return;
    const context = sharpContext(
      sheet.canvas,
      frame.width / frame.pixel,
      frame.height / frame.pixel,
    );
    Object.assign(context, { lineCap: "round", lineJoin: "round" });
    sheet.place(frame);
    sheet.canvas.parentElement.classList.toggle("playing", Boolean(heads));
    const workings = workingsOf(picked);
    if (workings) drawReach(context, frame, workings);
    if (picked?.related?.loop_vertices) drawLoop(context, frame, picked.related.loop_vertices);
    if (picked?.vertices) drawLine(context, frame, picked.vertices);
    else if (picked && (picked.row._placed ?? "_x" in picked.row))
      drawSpot(context, frame, { ...picked.row, ...(workings && { radius_m: 0 }) });
    for (const row of mergingRows) drawSpot(context, frame, row);
    if (heads) drawHeads(context, frame, heads);
  });
}

/** The car trips that decided the picked one's context. */
function drawLoop(context, frame, vertices) {
  const line = toPolyline(frame, vertices);
  Object.assign(context, { lineWidth: 10, globalAlpha: 0.5 });
  strokeLine(context, line, 0, line.left.length, () => HIGHLIGHT);
  context.globalAlpha = 1;
}

function drawLine(context, frame, vertices) {
  const line = toPolyline(frame, vertices);
  for (const [colour, width] of [
    [INK, 6.5],
    [HIGHLIGHT, 3.5],
  ]) {
    context.lineWidth = width;
    strokeLine(context, line, 0, line.left.length, () => colour);
  }
  circle(context, line.left[0], line.top[0], 5, { fill: "#fff", stroke: INK, width: 2 });
  circle(context, line.left.at(-1), line.top.at(-1), 5, { fill: INK, stroke: "#fff", width: 2 });
}

function drawSpot(context, frame, { _x, _y, lat, radius_m }) {
  const [left, top] = toCanvas(frame)(_x, _y);
  const radius = toUnits(radius_m, lat) / frame.pixel;
  if (radius > 14)
    circle(context, left, top, radius, {
      fill: "rgb(255 210 63 / 18%)",
      stroke: INK,
      width: 0.75,
    });
  circle(context, left, top, 10, { stroke: INK, width: 6 });
  circle(context, left, top, 10, { stroke: HIGHLIGHT, width: 3.5 });
}

/** Each head has a `subject`, and a trail of `x` and `y` that ends where it is. */
function drawHeads(context, frame, heads) {
  const areFew = heads.length <= MOST_NAMED;
  const trail = heads.length > CROWD ? SHORT_TRAIL : Infinity;
  for (const { subject, ...path } of heads) {
    const [colour, x, y] = [subjectColour(subject), path.x.slice(-trail), path.y.slice(-trail)];
    const line = toPolyline(frame, { x, y, joined: x.map((_, at) => at > 0) });
    const [left, top] = [line.left.at(-1), line.top.at(-1)];
    Object.assign(context, { lineWidth: areFew ? 3 : 1, globalAlpha: 0.6 });
    strokeLine(context, line, 0, x.length, () => colour);
    context.globalAlpha = 1;
    circle(context, left, top, areFew ? 7 : 2, {
      fill: colour,
      stroke: areFew && "#fff",
      width: 2,
    });
    if (areFew) label(context, subjectName(subject), left + 11, top);
  }
}
