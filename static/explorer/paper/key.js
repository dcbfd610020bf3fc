// A figure's legend, scale bar and notes. Lengths are in units in which its type is 12 high.

import { circle, label } from "../../kit/pen.js";
import { EVENT_SHAPES, eventColour } from "../../kit/travel.js";
import { distance, number, sentence, subjectName } from "../../kit/words.js";
import { activityColour, poisByActivity } from "../activities.js";
import { ACCENT, ALERT, colourBy, domain, INK, legend, MUTED, subjectColour } from "../colours.js";
import { constants, state } from "../state.js";
import { occurring } from "../travel.js";

const [LINE_HEIGHT, GAP, SYMBOL, RAMP] = [18, 16, 16, 70];
const BY = { role: "who drove", stopped: "stopped or moving" };

const text = (words, colour = INK) => ({ words, colour });
const symbol = (draw, width = SYMBOL) => ({ draw, width });
const dot = (fill, stroke) => symbol((context) => circle(context, 6, 0, 3.5, { fill, stroke }));
const stroke = (path, strokeStyle, lineWidth) =>
  symbol((context) => Object.assign(context, { strokeStyle, lineWidth }).stroke(new Path2D(path)));

function ramp(stops, [low, high]) {
  const bar = (context) => {
    const fillStyle = context.createLinearGradient(4, 0, RAMP + 4, 0);
    stops.forEach((colour, at) => fillStyle.addColorStop(at / (stops.length - 1), colour));
    Object.assign(context, { fillStyle }).fillRect(4, -4, RAMP, 8);
  };
  return [text(low), symbol(bar, RAMP + 8), text(high)];
}

function eventKey(event) {
  const draw = (context) => {
    context.translate(6, 0);
    Object.assign(context, { fillStyle: eventColour(event) }).fill(new Path2D(EVENT_SHAPES[event]));
  };
  return [symbol(draw), text(sentence(event))];
}

function layerKeys({ name, kind, title, isGhost, left }, colour) {
  const words = title + (left ? ` (the ${number(left)} slightest are left out)` : "");
  if (isGhost) return [[dot("#fff", INK), text("Stops of the other run")]];
  if (name === "events") return occurring("event").map(eventKey);
  const ring = symbol((context) => circle(context, 6, 0, 6, { stroke: INK, width: 1.2 }));
  if (kind === "destinations") return [[ring, text("Main destinations, by time spent")]];
  const drawn = {
    tracks: stroke("M0 0 H12", colour, 1),
    trips: stroke("M0 0 H12", colour, 2),
    lines: stroke("M0 0 H12", ACCENT, 2.5),
    flags: stroke("M3 -3 l6 6 M3 3 l6 -6", ALERT, 1.5),
  };
  return [[drawn[kind] ?? dot(colour), text(words)]];
}

function colourKeys(subjects, isNamed) {
  const by = colourBy();
  const title = text(`Colour by ${BY[by] ?? by}: `);
  const { ramp: stops, ends, swatches } = legend();
  if (stops) return [[title, ...ramp(stops, ends)]];
  const colours = new Set(subjects.map(subjectColour));
  if (by === "subject" && colours.size < subjects.length)
    return colours.size > 1 ? [[text(`Colour by subject, with some colours repeated`)]] : [];
  const own = (id, at) => [isNamed ? subjectName(id) : `${at + 1}`, subjectColour(id)];
  if (by === "subject" && subjects.length < 2 && !isNamed) return [];
  const pairs = by === "subject" ? subjects.map(own) : swatches;
  return [[title], ...pairs.map(([name, colour]) => [dot(colour), text(name)])];
}

/** Paragraphs of entries, each a list of parts that stay on one line. */
export function keyOf({ layers, cell_m, hasPois, isNamed, notes }) {
  const subjects = state.subjects.length ? state.subjects : [...state.project.subjects.keys()];
  const colours = new Set(subjects.map(subjectColour));
  const colour = colourBy() === "subject" && colours.size === 1 ? [...colours][0] : MUTED;
  const density = cell_m && !domain();
  const isColoured = layers.some(({ kind }) => !["destinations", "flags", "lines"].includes(kind));
  const poiKey = ([activity]) => [dot(`${activityColour(activity)}80`), text(`POIs: ${activity}`)];
  return [
    [
      ...(density
        ? [
            [
              text(`Fixes per ${distance(cell_m)} cell (log scale): `),
              ...ramp(constants.ramps.count, ["1", "1,000+"]),
            ],
          ]
        : []),
      ...layers.flatMap((layer) => layerKeys(layer, colour)),
      ...(hasPois ? poisByActivity().map(poiKey) : []),
    ],
    isColoured || (cell_m && !density) ? colourKeys(subjects, isNamed) : [],
    notes.split(" ").map((word) => [{ ...text(word, MUTED), isWord: true }]),
  ];
}

/** Flows the key into lines. Gives its `height`, and a function that paints it. */
export function layOut(context, paragraphs, width) {
  const widthOf = (part) => part.width ?? context.measureText(part.words).width;
  const placed = [];
  let top = 4;
  for (const entries of paragraphs.filter((each) => each.length)) {
    let left = 0;
    for (const parts of entries) {
      const needed = parts.reduce((sum, part) => sum + widthOf(part), 0);
      if (left && left + needed > width) [left, top] = [0, top + LINE_HEIGHT];
      for (const part of parts) {
        placed.push({ ...part, left, middle: top + LINE_HEIGHT / 2 });
        left += widthOf(part);
      }
      left += parts[0].isWord ? widthOf(text(" ")) : GAP;
    }
    top += LINE_HEIGHT;
  }
  function paint(target) {
    for (const { left, middle, words, colour, draw } of placed) {
      target.save();
      target.translate(left, middle);
      if (draw) draw(target);
      else
        Object.assign(target, { fillStyle: colour, textBaseline: "middle" }).fillText(words, 0, 0);
      target.restore();
    }
  }
  return { height: top, paint };
}

/** A round length, above the origin. `unit_m` is the ground that one unit covers. */
export function paintScale(context, unit_m, suffix) {
  const most = 120 * unit_m;
  const power = 10 ** Math.floor(Math.log10(most));
  const metres = power * [5, 2, 1].find((step) => step * power <= most);
  const bar = new Path2D(`M12 -17 v5 h${metres / unit_m} v-5`);
  Object.assign(context, { strokeStyle: "#fff", lineWidth: 4 }).stroke(bar);
  Object.assign(context, { strokeStyle: INK, lineWidth: 1.25 }).stroke(bar);
  label(context, distance(metres) + suffix, 17, -22);
}
