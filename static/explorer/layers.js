// Which layers there are, and which of them are on.

import { FEW_SUBJECTS } from "./colours.js";
import { set, state } from "./state.js";

/** The keys of the state that decide which layers are on. */
export const LAYERING = ["layers", "stage", "surveyed"];

const FEW_FIXES = 500_000;
const FEW_FLAGS = 500;

/** Whether the tracks of all who are shown can be told apart. */
export const areFew = () =>
  state.subjects.length > 0 || state.project.subjects.size <= FEW_SUBJECTS;

/** Each has a `name`, a `title`, a `kind`, and says whether it is `on` and `isExtra`. */
export function layers() {
  const { project, subjects, stage } = state;
  const legible = subjects.length > 0 || (areFew() && (state.extent?.fixes ?? 0) <= FEW_FIXES);
  const usual = {
    ":density": !legible,
    ":tracks": legible,
    ":pois": true,
    trips: legible,
    paths: false,
    flows: false,
  };
  const staged = {
    before: (name) => usual[name] && [":density", ":tracks"].includes(name),
    after: (name) => ["stays", "destinations", "trips"].includes(name),
  }[stage];
  const switched = switches();
  // Activities are the colour of the stops, and no layer of their own.
  const outputs = Object.entries(project.run?.outputs ?? {}).filter(
    ([name, output]) => output.drawn && name !== "activities",
  );
  const pois = { name: ":pois", title: "POIs", kind: "pois", rows: project.pois };
  return [
    { name: ":density", title: "Density of fixes", kind: "density" },
    { name: ":tracks", title: "Tracks", kind: "tracks" },
    ...outputs.map(([name, output]) => ({
      ...output,
      name,
      kind: name === "flags" ? name : output.kind,
    })),
    ...(project.pois ? [pois] : []),
  ].map((layer) => {
    const byDefault = usual[layer.name] ?? isUsual(layer);
    const on = staged ? Boolean(staged(layer.name)) : (switched[layer.name] ?? byDefault);
    const isExtra = !byDefault && ["points", "lines"].includes(layer.kind);
    return { ...layer, isExtra, on: on && (layer.kind !== "tracks" || areFew()) };
  });
}

function isUsual({ kind, rows, columns }) {
  const has = (name) => columns.some((column) => column.name === name);
  // A point for each destination would only cover its ring and its stops.
  if (kind === "points") return has("start") || !has("destination");
  return kind !== "flags" || rows <= FEW_FLAGS;
}

export const isOn = (name) => layers().some((layer) => layer.name === name && layer.on);

export function switchLayer(name, on) {
  const staged = state.stage === "both" ? [] : layers().map((layer) => [layer.name, layer.on]);
  const all = { ...switches(), ...Object.fromEntries(staged), [name]: on };
  set({
    stage: "both",
    layers: Object.entries(all)
      .map(([each, isShown]) => (isShown ? "" : "-") + each)
      .join("."),
  });
}

function switches() {
  return Object.fromEntries(
    (state.layers?.split(".") ?? []).map((word) => [word.replace(/^-/, ""), !word.startsWith("-")]),
  );
}
