// Everything on the map that holds still: fetched for the frame, and painted on one canvas.

import { stopsOutput } from "../colours.js";
import { sharpContext } from "../../kit/dom.js";
import { LAYERING, layers } from "../layers.js";
import { dataUrl, get, version } from "../server.js";
import { set, state, watch } from "../state.js";
import { frameQuery } from "./frames.js";
import { drawMarks } from "./marks.js";
import { drawTracks } from "./tracks.js";

// From the bottom up.
const ORDER = ["trips", "tracks", "moves", "lines", "stays", "points", "destinations", "flags"];
const levelOf = ({ kind, output }) => ORDER.indexOf(kind === "trips" && output ? "moves" : kind);

/** Returns a function that says what is drawn at a position on the plane. */
export function mountScene(view) {
  const sheet = view.addSheet("scene");
  let answers = new Map();
  let finders = [];
  let painted;

  /** Asks again only for what the last scene lacked, so that switching a layer costs that layer. */
  function fetchAll(requests, signal) {
    const earlier = answers;
    answers = new Map();
    return Promise.all(
      requests.map(async ({ layer, path, query }) => {
        const key = `${version()} ${dataUrl(path, query)}`;
        const [kept, data] = [answers, earlier.get(key) ?? (await get(path, query, signal))];
        kept.set(key, data);
        return { ...layer, data };
      }),
    );
  }

  watch([...LAYERING, "frame", "scale", "versus"], async (signal) => {
    const { frame } = state;
    if (state.surveyed)
      set({ scene: { frame, layers: await fetchAll(requests(frameQuery(frame)), signal) } });
  });

  watch(["scene", "colour", "preview", "brushed"], () => {
    if (!state.scene) return;
    const { frame } = state.scene;
    const context = sharpContext(
      sheet.canvas,
      frame.width / frame.pixel,
      frame.height / frame.pixel,
    );
    sheet.place(frame);
    painted = frame;
    finders = paintLayers(context, frame, withPreview(state.scene.layers))
      .filter(({ layer }) => !layer.isPreview)
      .reverse();
  });

  return ({ x, y }) => {
    const of = (...kinds) => finders.filter(({ layer }) => kinds.includes(layer.kind));
    const rings = of("destinations").map((finder) => ({ ...finder, isLastResort: true }));
    const marks = of("flags", "destinations", "points", "stays");
    const order = state.merging ? rings : [...marks, ...rings, ...of("lines", "tracks", "trips")];
    for (const { find, isLastResort } of order) {
      const found = find(
        (x - painted.west) / painted.pixel,
        (y - painted.north) / painted.pixel,
        isLastResort,
      );
      if (found) return found;
    }
    return null;
  };
}

/** Gives each `layer`, from the bottom up, with a function to `find` its mark at a point. */
export function paintLayers(context, frame, shown) {
  return shown
    .toSorted((one, other) => levelOf(one) - levelOf(other))
    .map((layer) => {
      context.save();
      const find =
        layer.kind === "tracks"
          ? drawTracks(context, frame, layer.data)
          : drawMarks(context, frame, layer);
      context.restore();
      return { layer, find };
    });
}

/** For each layer that is on, the `path` and the `query` that fetch it. */
export function requests(query) {
  const { scale, versus, project } = state;
  const wanted = layers().filter(({ on, kind }) => on && !["density", "pois"].includes(kind));
  const found = wanted.map((layer) => {
    if (layer.kind === "tracks") return { layer, path: "tracks/", query };
    if (layer.name === "stays") {
      const output = stopsOutput();
      return { layer: { ...layer, output }, path: `layers/${output}/`, query };
    }
    if (layer.output) return { layer, path: `layers/${layer.output}/`, query };
    if (layer.name === "flows" && project.run.scales.includes(scale))
      return { layer, path: "layers/flows/", query: { ...query, scale_m: scale } };
    if (layer.name !== "destinations" || !project.run.scales.includes(scale))
      return { layer, path: `layers/${layer.name}/`, query };
    return {
      layer: { ...layer, name: "levels" },
      path: "layers/levels/",
      query: { ...query, scale_m: scale },
    };
  });
  const stays = found.find(({ layer }) => layer.name === "stays");
  if (stays && versus)
    found.unshift({
      layer: { ...stays.layer, isGhost: true },
      path: "layers/stays/",
      query: { ...query, run: versus },
    });
  return found;
}

/** A preview takes its output's place, which stays as a ghost, and hides what would follow from it. */
function withPreview(shown) {
  const { preview } = state;
  if (!preview) return shown;
  const { output: name, kind, layer: data } = preview;
  const ghosts = shown.filter((layer) => layer.name === name && !layer.isGhost && !data.vertices);
  return [
    ...shown.filter((layer) => layer.kind === "tracks"),
    ...ghosts.map((layer) => ({ ...layer, isGhost: true })),
    { name, kind: name === "flags" ? name : kind, data, isPreview: true },
  ];
}
