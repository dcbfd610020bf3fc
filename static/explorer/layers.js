// Which layers there are, and which of them are on.

import { FEW_SUBJECTS, movesOutput } from "./colours.js";
import { set, state } from "./state.js";

/** The keys of the state that decide which layers are on. */
export const LAYERING = ["layers", "stage", "surveyed", "colour"];

const FEW_FIXES = 500_000;
const FEW_FLAGS = 500;

/** Whether the tracks of all who are shown can be told apart. */
export const areFew = () =>
  state.subjects.length > 0 || state.project.subjects.size <= FEW_SUBJECTS;

/** Each has a `name`, a `title`, a `kind`, and says whether it is `on` and `isExtra`. */
export function layers() {
  const { project, subjects, stage } = state;
  const moves = movesOutput();
  const legible = subjects.length > 0 || (areFew() && (state.extent?.fixes ?? 0) <= FEW_FIXES);
  const usual = {
    ":density": !legible,
    ":tracks": legible,
    ":pois": true,
    trips: legible,
    paths: false,
    flows: false,
    drives: false,
    events: legible,
  };
  const staged = {
    before: (name) => usual[name] && [":density", ":tracks"].includes(name),
    after: (name) => ["stays", "destinations", "trips"].includes(name),
  }[stage];
  const switched = switches();
  // Activities are the colour of the stops, and legs and roles that of the trips.
  const all = project.run?.outputs ?? {};
  const outputs = Object.entries({
    ...all,
    ...(moves && { trips: { ...all[moves], kind: "trips", output: moves } }),
  }).filter(([name, output]) => output.drawn && !["activities", "legs", "roles"].includes(name));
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

function isUsual({ name: output, kind, rows, columns }) {
  // One that is too large to count, or has a page of its own, waits to be asked for.
  const hasPage = state.project.analyses.some(({ page, gives }) => page && gives.includes(output));
  if (rows == null || hasPage) return false;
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
