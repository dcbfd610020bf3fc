// The switches of the layers, the slider of scales, the legend, and before and after.

import { legendOf } from "../../kit/parts.js";
import { eventColour, EVENT_SHAPES } from "../../kit/travel.js";
import { activityColour, poisByActivity } from "../activities.js";
import { canColourBy, colourBy, domain, legend } from "../colours.js";
import { byId, fill, h, iconButton, swatch } from "../../kit/dom.js";
import { areFew, LAYERING, layers, switchLayer } from "../layers.js";
import { report } from "../../kit/notices.js";
import { edit } from "../project.js";
import { isFiltered } from "../server.js";
import { constants, set, state, watch } from "../state.js";
import { occurring } from "../travel.js";
import { compact, distance, number } from "../../kit/words.js";

const MOST_POI_KEYS = 5;

export function mountLayers() {
  const slider = byId("scale");
  slider.oninput = () =>
    set({ scale: +slider.value ? state.project.run.scales[slider.value] : null });
  byId("colour").onchange = ({ target }) => set({ colour: target.value });
  byId("stage").onchange = ({ target }) => set({ stage: target.value });

  watch([...LAYERING, "scene", "extent"], () => {
    const { true: extras = [], false: main } = Object.groupBy(layers(), (each) => each.isExtra);
    const shown = extras.filter(({ on }) => on).length;
    fill(byId("main-layers"), main.map(row));
    fill(byId("extra-layers"), extras.map(row));
    byId("more-layers").hidden = !extras.length;
    byId("extras-on").textContent = shown ? `${shown} on` : "";
  });

  watch([...LAYERING, "scale"], () => {
    const scales = state.project.run?.scales ?? [];
    const at = Math.max(scales.indexOf(state.scale), 0);
    byId("scale-row").hidden =
      scales.length < 2 ||
      !layers().some(({ name, on }) => ["destinations", "flows"].includes(name) && on);
    Object.assign(slider, {
      max: scales.length - 1,
      value: at,
      ariaValueText: distance(scales[at]),
    });
    byId("scale-words").textContent = distance(scales[at]);
    byId("stage").hidden = !state.project.run?.outputs.stays;
    byId("stage").querySelector(`[value=${state.stage}]`).checked = true;
  });

  watch(["project", "colour", "stage", "extent", "labels"], () => {
    byId("colour").value = byId("workspace").dataset.colour = colourBy();
    for (const option of byId("colour").options) option.hidden = !canColourBy(option.value);
    byId("colour").querySelector("[value=label]").hidden = !state.labels?.length;
    fill(byId("legend"), legendOf(legend()));
    byId("legend-note").hidden = colourBy() !== "role";
    byId("legend-note").textContent = constants.styleLimit.split(/(?<=\.) /)[0];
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
  const isChosen = isFiltered();
  const amount =
    kind === "density" || kind === "tracks"
      ? null
      : (drawn?.stops ?? drawn?.chosen ?? (isChosen ? null : rows));
  const changes =
    name === "destinations" && !isChosen ? Object.entries(state.project.run.changes) : [];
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
      h("div.under", null, legendOf({ ramp: constants.ramps.count, ends: ["1", "1,000 a pixel"] })),
    on &&
      drawn?.chosen > drawn?.stops &&
      h("p.under.hint", null, `${number(drawn.chosen)} with parts and brief visits`),
    on && kind === "pois" && poiLegend(),
    on && name === "events" && eventLegend(),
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
          .join(", ")} with the latest fixes`,
      ),
  ];
}

function poiLegend() {
  const groups = poisByActivity();
  const others = groups.length - MOST_POI_KEYS;
  const key = ([activity, categories]) =>
    h(
      "div.key",
      { title: `${activity}: ${categories.join(", ")}` },
      swatch(activityColour(activity)),
      h("span.name", null, activity, h("span.muted", null, ` ${categories.join(", ")}`)),
    );
  return h(
    "div.under.legend.pois",
    null,
    groups.slice(0, MOST_POI_KEYS).map(key),
    others > 0 && h("a", { href: constants.poiPage }, `and ${number(others)} more`),
  );
}

function eventLegend() {
  const key = (event) => {
    const style = { "--colour": eventColour(event), "--shape": `path("${EVENT_SHAPES[event]}")` };
    return h("span.key", null, h("span.event-symbol", { style }), event.replace("_", " "));
  };
  return h("div.under.legend.events", null, occurring("event").map(key));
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
