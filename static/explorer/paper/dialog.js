// What goes into a paper: the map as a figure, a result as a table, and the methods.

import { api } from "../../app/api.js";
import { byId, fill, h } from "../../kit/dom.js";
import { number } from "../../kit/words.js";
import { outputOptions } from "../panels/dock.js";
import { hasTimes } from "../panels/facts.js";
import { methodsOf } from "../panels/history.js";
import { set, state, watch } from "../state.js";
import { drawFigure } from "./figure.js";
import { printUrl } from "./links.js";
import { pngOf } from "./png.js";

const FIRST_COLUMNS = 9;

export function mountPaper(view) {
  const dialog = byId("paper");
  byId("for-paper").onclick = () => {
    dialog.showModal();
    set({ paper: Symbol() });
  };
  byId("paper-close").onclick = () => dialog.close();
  dialog.onclose = () => set({ paper: null });
  watch(["project"], () => (byId("for-paper").disabled = !state.project.run));
  mountFigure(view);
  mountTable();
  watchOpen([], byId("paper-methods"), async (signal) => methodsOf(state.project.run, signal));
}

/** Fills a part while the dialog is open. Notices would lie behind it, so it shows its own errors. */
function watchOpen(keys, part, make) {
  watch(["paper", "project", ...keys], async (signal) => {
    if (!state.paper || !state.project.run) return fill(part);
    part.ariaBusy = true;
    const made = await make(signal).catch((error) => {
      if (error.status === undefined && !signal.aborted) console.error(error);
      return h("p.notice.error", { role: "alert" }, error.message);
    });
    if (signal.aborted) return;
    fill(part, made);
    part.ariaBusy = null;
  });
}

function mountFigure(view) {
  const [form, save] = [byId("figure-form"), byId("figure-save")];
  let drawn;
  form.onchange = () => set({ figure: Symbol() });
  form.onsubmit = async (event) => {
    event.preventDefault();
    const href = URL.createObjectURL(await pngOf(drawn, +form.width_mm.value));
    h("a", { href, download: "map.png" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  watchOpen(["figure", "surveyed"], byId("figure-preview"), async (signal) => {
    save.disabled = true;
    if (!state.surveyed || state.behind) return h("p.muted", null, "Waiting for the map…");
    const [width_mm, hidden_m] = [+form.width_mm.value, +form.hidden_m.value];
    const options = { width_mm, hidden_m, isNamed: form.named.checked };
    const { canvas, isMissing } = await drawFigure(view, options, signal);
    const dpi = Math.round((canvas.width / width_mm) * 25.4);
    [drawn, save.disabled] = [canvas, false];
    return [
      previewOf(canvas),
      h(
        "p.hint",
        null,
        `${number(canvas.width)} × ${number(canvas.height)} pixels: ${dpi} dpi at ${width_mm} mm.`,
      ),
      isMissing &&
        h("p.notice.warning", null, "Some of the background could not be copied from its server."),
    ];
  });
}

/** Browsers shrink a large canvas so roughly that thin lines vanish. */
function previewOf(canvas) {
  const [width, height] = [canvas.width, canvas.height].map((dots) => Math.round(dots / 3));
  const preview = h("canvas", { width, height, role: "img", ariaLabel: "The figure" });
  const context = Object.assign(preview.getContext("2d"), { imageSmoothingQuality: "high" });
  context.drawImage(canvas, 0, 0, width, height);
  return preview;
}

function mountTable() {
  const [form, ticks] = [byId("print-form"), byId("print-columns")];
  const { output } = form;
  const ticked = () => [...ticks.querySelectorAll(":checked")].map(({ value }) => value);
  let listed;
  form.onchange = () => set({ printed: Symbol() });

  function listColumns() {
    const { columns } = state.project.run.outputs[output.value];
    const tick = ({ name: value, title }, at) =>
      h("label", null, h("input", { type: "checkbox", value, checked: at < FIRST_COLUMNS }), title);
    fill(ticks, columns.filter(({ type }) => type !== "degrees").map(tick));
    listed = output.value;
  }

  watchOpen(["printed"], byId("print-preview"), async (signal) => {
    fill(output, outputOptions(output.value || "summary"));
    if (listed !== output.value) listColumns();
    const address = (format) => printUrl(output.value, "table", { column: ticked(), format });
    const links = [...form.querySelectorAll("[data-format]")];
    for (const link of links) link.removeAttribute("href");
    const { columns } = await api(address("json"), { signal });
    for (const link of links) link.href = address(link.dataset.format);
    const cell = (tag, { align }, words) =>
      h(align === "right" ? `${tag}.number` : tag, null, words);
    const row = (_, at) =>
      h(
        "tr",
        null,
        columns.map((each) => cell("td", each, each.cells[at])),
      );
    const isTimed = hasTimes(state.project.run.outputs[output.value]);
    return [
      state.start != null &&
        !isTimed &&
        h("p.notice.warning", null, "These figures cover all time, not only the chosen range."),
      h(
        "table",
        null,
        h(
          "thead",
          null,
          h(
            "tr",
            null,
            columns.map((each) => cell("th", each, each.heading)),
          ),
        ),
        h("tbody", null, columns[0].cells.map(row)),
      ),
    ];
  });
}
