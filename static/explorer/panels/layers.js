// The switches of the layers, the slider of scales, the legend, and before and after.

import { domain, legend } from "../colours.js";
import { byId, fill, h, iconButton } from "../dom.js";
import { areFew, LAYERING, layers, switchLayer } from "../layers.js";
import { report } from "../notices.js";
import { edit } from "../project.js";
import { constants, set, state, watch } from "../state.js";
import { compact, distance, number } from "../words.js";

export function mountLayers() {
  const slider = byId("scale");
  slider.oninput = () =>
    set({ scale: +slider.value ? state.project.run.scales[slider.value] : null });
  byId("colour").onchange = ({ target }) => set({ colour: target.value });
  byId("stage").onchange = ({ target }) => set({ stage: target.value });

  watch([...LAYERING, "scene", "extent", "colour"], () =>
    fill(byId("layer-list"), layers().map(row)),
  );

  watch([...LAYERING, "scale"], () => {
    const scales = state.project.run?.scales ?? [];
    const at = Math.max(scales.indexOf(state.scale), 0);
    byId("scale-row").hidden =
      scales.length < 2 || !layers().some(({ name, on }) => name === "destinations" && on);
    Object.assign(slider, {
      max: scales.length - 1,
      value: at,
      ariaValueText: distance(scales[at]),
    });
    byId("scale-words").textContent = distance(scales[at]);
    byId("stage").hidden = !state.project.run?.outputs.stays;
    byId("stage").querySelector(`[value=${state.stage}]`).checked = true;
  });

  watch(["project", "colour", "extent", "labels"], () => {
    const { ramp, ends, swatches } = legend();
    byId("colour").value = state.colour;
    byId("colour").querySelector("[value=label]").hidden = !state.labels?.length;
    const swatch = ([name, colour]) =>
      h("span.key", null, h("span.swatch", { style: { "--colour": colour } }), name);
    fill(byId("legend"), ramp ? gradient(ramp, ends) : swatches.map(swatch));
  });

  watch(["project"], () => {
    const places = state.project.unmatched_places;
    byId("unmatched").hidden = !places.length;
    fill(byId("unmatched-list"), places.map(unmatched));
  });
}

function row({ name, title, kind, on, rows }) {
  const disabled = kind === "tracks" && !areFew();
  const drawn = state.scene?.layers.find(
    (layer) =>
      !layer.isGhost &&
      (layer.name === name || (layer.name === "levels" && name === "destinations")),
  )?.data;
  const isChosen = state.subjects.length || state.start != null;
  const amount =
    kind === "density" || kind === "tracks" ? null : (drawn?.chosen ?? (isChosen ? null : rows));
  const changes = name === "destinations" ? Object.entries(state.project.run.changes) : [];
  const isSample =
    kind !== "destinations" && drawn?.marks && drawn.marks.key.length < drawn.in_view;
  return [
    h(
      `label.item${disabled ? ".off" : ""}`,
      null,
      h("input", {
        type: "checkbox",
        checked: on,
        disabled,
        dataset: { key: name },
        onchange: ({ target }) => switchLayer(name, target.checked),
      }),
      h(`span.symbol.symbol-${kind}`),
      h("span.name", null, title),
      disabled && h("span.amount", null, "tick a subject"),
      amount != null && h("span.amount", { dataset: { layer: name } }, compact(amount)),
    ),
    on &&
      kind === "density" &&
      !domain() &&
      h("div.under.legend", null, gradient(constants.ramps.count, ["1", "1,000 a pixel"])),
    on &&
      isSample &&
      h("p.under.hint", null, `${number(drawn.marks.key.length)} drawn. Zoom in for all.`),
    on &&
      changes.length > 0 &&
      h(
        "p.under.hint",
        null,
        `${changes
          .sort()
          .reverse()
          .map(([change, total]) => `${number(total)} ${change}`)
          .join(", ")} since the last run`,
      ),
  ];
}

function gradient(stops, ends) {
  return [
    h("div.ramp", { style: { "--stops": stops.join() } }),
    h(
      "div.ends",
      null,
      ends.map((end) => h("span", null, end)),
    ),
  ];
}

function unmatched({ id, name }) {
  const remove = () =>
    confirm(`Remove the place ${name}?`) && edit("DELETE", `places/${id}/`).catch(report);
  return h(
    "div.item",
    null,
    h("span.name", null, name),
    constants.canEdit && iconButton("close", `Remove ${name}`, remove),
  );
}
