// Dragging along a time axis to choose a range.

import { MINUTE, span } from "../../kit/clock.js";
import { h } from "../../kit/dom.js";
import { state } from "../state.js";
import { setRange } from "./range.js";

const LEAST_DRAG = 4;

/** Lays an element over `from` to `to` of an axis, or hides it. */
export function place(element, [start, end], from, to) {
  const share = (time) => Math.max(0, Math.min((time - start) / (end - start), 1));
  element.hidden = from == null || to < start || from > end;
  Object.assign(element.style, {
    left: `${100 * share(from)}%`,
    width: `${100 * (share(to) - share(from))}%`,
  });
}

/** A drag that starts on an element with `data-slides` moves the range instead. */
export function mountBrush(axis, range, { click }) {
  const brush = axis.appendChild(h("div.brush", { hidden: true }));

  axis.onpointerdown = (down) => {
    if (down.button) return;
    const [[start, end], box] = [range(), axis.getBoundingClientRect()];
    const perPixel = (end - start) / box.width;
    const timeAt = ({ clientX }) =>
      start + Math.max(0, Math.min(clientX - box.left, box.width)) * perPixel;
    const slides = "slides" in down.target.dataset;
    let chosen = null;
    axis.setPointerCapture(down.pointerId);
    axis.onpointermove = (move) => {
      if (!chosen && Math.abs(move.clientX - down.clientX) < LEAST_DRAG) return;
      const [from, to] = [timeAt(down), timeAt(move)];
      const grain = perPixel > MINUTE / 10 ? MINUTE : 1000;
      chosen = (
        slides
          ? [state.start + to - from, state.end + to - from]
          : [Math.min(from, to), Math.max(from, to)]
      ).map((time) => Math.round(time / grain) * grain);
      place(brush, [start, end], ...chosen);
      brush.dataset.words = span(...chosen);
    };
    axis.onpointerup = axis.onpointercancel = ({ type }) => {
      axis.onpointermove = axis.onpointerup = axis.onpointercancel = null;
      brush.hidden = true;
      if (type === "pointercancel") return;
      if (chosen) setRange(...chosen);
      else if (!slides) click(timeAt(down), down.clientY - box.top, perPixel);
    };
  };
}
