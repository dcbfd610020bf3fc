// What charts on a canvas have in common: a caption, axes, a read-out and dragging.

import { fill, h, sharpContext } from "../dom.js";
import { LINE, MUTED } from "../palette.js";
import { linear, ticksOf } from "./scales.js";

const LEAST_DRAG = 4;
// Charts above one another have the same margin, so that they line up.
const [LEAST_LEFT, RIGHT, TOP, BOTTOM, TITLE] = [62, 10, 8, 20, 16];
const [PIXELS_ACROSS, PIXELS_UP] = [80, 22];
export const BRUSH = "rgb(11 92 107 / 16%)";

export class Plot {
  /** `repaint` is called when the size changes. `keys` says what the keyboard does. */
  constructor(element, { title = "", height, x = {}, y = {}, empty }, keys, repaint) {
    Object.assign(this, { height, x, y, empty: empty ?? "Nothing to show." });
    [this.marks, this.notes] = [h("canvas"), h("canvas")];
    [this.legend, this.tools] = [h("span.legend"), h("span.row")];
    this.tip = h("div.tip", { role: "status" });
    const ariaLabel = `${title || y.title || "Chart"}. ${keys}`;
    this.sheets = h(
      "div.sheets",
      { tabIndex: 0, role: "application", ariaLabel, style: { height: `${height}px` } },
      [this.marks, this.notes, this.tip],
    );
    const words = [title && h("strong", null, title), y.title && h("span.hint", null, y.title)];
    const caption = h("figcaption", null, words, this.legend, h("span.spacer"), this.tools);
    fill(element, h("figure.plot", null, caption, this.sheets));
    new ResizeObserver(repaint).observe(this.sheets);
  }

  /** Draws the axes, and gives a context that is clipped to them. With no domains, says so. */
  begin(xDomain, yDomain) {
    const { height } = this;
    const width = (this.width = this.sheets.clientWidth);
    const context = sharpContext(this.marks, width, height);
    Object.assign(context, { fillStyle: MUTED, textBaseline: "middle", textAlign: "center" });
    this.box = null;
    if (!width || !xDomain || !yDomain)
      return void context.fillText(this.empty, width / 2, height / 2);

    const bottom = height - BOTTOM - (this.x.title ? TITLE : 0);
    const levels = ticksOf(this.y, yDomain, Math.max((bottom - TOP) / PIXELS_UP, 3));
    const widths = levels.map(([, label]) => context.measureText(label).width + 8);
    const [left, right] = [
      levels.some(([, label]) => label) ? Math.max(LEAST_LEFT, ...widths) : RIGHT,
      width - RIGHT,
    ];
    this.box = { left, right, top: TOP, bottom };
    [this.toLeft, this.toTop] = [linear(xDomain, [left, right]), linear(yDomain, [bottom, TOP])];

    const rule = (...rectangle) =>
      Object.assign(context, { fillStyle: LINE }).fillRect(...rectangle);
    const write = (...text) => Object.assign(context, { fillStyle: MUTED }).fillText(...text);
    if (this.x.title) write(this.x.title, (left + right) / 2, height - 8);
    for (const [value, label] of ticksOf(
      this.x,
      xDomain,
      Math.max((right - left) / PIXELS_ACROSS, 2),
    )) {
      const at = Math.round(this.toLeft(value));
      rule(at, bottom, 1, 4);
      write(label, Math.min(at, width - context.measureText(label).width / 2), bottom + 12);
    }
    context.textAlign = "right";
    for (const [value, label] of levels) {
      rule(left, Math.round(this.toTop(value)), right - left, 1);
      write(label, left - 6, this.toTop(value));
    }
    rule(left, bottom, right - left, 1);
    context.textAlign = "left";
    return this.#clipped(context);
  }

  /** A cleared context above the marks, for what follows the pointer. */
  overlay() {
    const context = sharpContext(this.notes, this.width ?? 0, this.height);
    return this.box && this.#clipped(context);
  }

  #clipped(context) {
    const { left, right, bottom } = this.box;
    context.rect(left - 3, 0, right - left + 6, bottom + 3);
    context.clip();
    return context;
  }

  /** Each entry is a name, and a function that draws its symbol round the origin. */
  showLegend(entries) {
    const key = ([name, drawSymbol]) => {
      const canvas = h("canvas");
      const context = sharpContext(canvas, 20, 12);
      context.translate(10, 6);
      drawSymbol(context);
      return h("span.key", null, canvas, name);
    };
    fill(this.legend, entries.map(key));
  }

  /** Shows lines of text beside a point, or nothing. Screen readers speak them. */
  say([first, ...rest] = [], left = 0, top = 0) {
    const lines = rest.map((line) => h("span", null, line));
    fill(this.tip, first && [h("strong", null, first), lines]);
    if (!first) return;
    const { offsetWidth: width, offsetHeight: height } = this.tip;
    const beside = left + 12 + width > this.width ? Math.max(left - 12 - width, 0) : left + 12;
    this.tip.style.translate = `${beside}px ${Math.min(top, this.height - height)}px`;
  }

  /** Each gets points as `[left, top]`. `drag` gets two, and whether it has ended. */
  onPointer({ move, leave, click, drag }) {
    let [from, isDragging] = [null, false];
    const pointOf = ({ clientX, clientY }) => {
      const [{ left, right, top, bottom }, page] = [this.box, this.sheets.getBoundingClientRect()];
      return [
        Math.max(left, Math.min(clientX - page.left, right)),
        Math.max(top, Math.min(clientY - page.top, bottom)),
      ];
    };
    const on = (name, react) =>
      this.sheets.addEventListener(name, (event) => this.box && react(event, pointOf(event)));
    on("pointerdown", ({ button, pointerId }, point) => {
      if (button) return;
      [from, isDragging] = [point, false];
      this.sheets.setPointerCapture(pointerId);
    });
    on("pointermove", (_, point) => {
      isDragging ||= from && Math.hypot(point[0] - from[0], point[1] - from[1]) >= LEAST_DRAG;
      if (from && isDragging) drag(from, point, false);
      move(point);
    });
    on("pointerup", (_, point) => {
      if (from && isDragging) drag(from, point, true);
      else if (from) click(point);
      from = null;
    });
    on("pointercancel", () => (from = null));
    for (const name of ["pointerleave", "blur"]) this.sheets.addEventListener(name, leave);
  }

  /** `actions` are by key. Each gets the event. */
  onKeys(actions) {
    this.sheets.onkeydown = (event) => {
      if (!this.box || !(event.key in actions) || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      actions[event.key](event);
    };
  }
}
