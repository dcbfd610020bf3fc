// Subjects' tracks.

import { dateTime } from "../../kit/clock.js";
import { colourBy, colouring } from "../colours.js";
import { pickOfFix } from "../selection.js";
import { state } from "../state.js";
import { subjectName } from "../../kit/words.js";
import { toPolyline } from "./frames.js";
import { strokeLine } from "../../kit/pen.js";

const [SPARSE, CROWDED] = [100, 12_000];
const REACH = 5;

/** Returns a function that finds the fix at a point. */
export function drawTracks(context, frame, tracks) {
  const colourOf = colouring();
  const drawn = Object.entries(tracks).map(([subject, track]) => {
    const fixAt = (at) => ({
      subject,
      time: track.time[at],
      speed: track.speed[at],
      label: track.label[at],
      stopped: state.colour === "stopped" && track.stopped[at],
    });
    return { track, fixAt, line: toPolyline(frame, track) };
  });
  const vertices = drawn.reduce((sum, { track }) => sum + track.x.length, 0);
  const isCrowded = vertices > CROWDED;
  const isRaw = state.stage === "before";
  const isBackdrop = ["subject", "activity", "mode", "role"].includes(colourBy());
  // Lines one pixel wide take a fast path through the browser.
  context.lineWidth = isCrowded ? 1 / Math.min(devicePixelRatio, 2) : 1.25;
  for (const { fixAt, line } of drawn) {
    context.globalAlpha = isRaw || isBackdrop ? 0.35 : 0.9;
    strokeLine(context, line, 0, line.left.length, (at) => colourOf(fixAt(at)));
    context.globalAlpha = isRaw ? 0.9 : 0.6;
    const size = vertices < SPARSE ? 5 : isRaw && !isCrowded ? 3 : 2;
    let colour;
    line.left.forEach((left, at) => {
      const isAlone = !line.joined[at] && !line.joined[at + 1];
      if (isCrowded && !isRaw && !isAlone) return;
      const wanted = colourOf(fixAt(at));
      if (wanted !== colour) context.fillStyle = colour = wanted;
      context.fillRect(left - size / 2, line.top[at] - size / 2, size, size);
    });
  }

  return (x, y) => {
    let [found, reach] = [null, REACH];
    for (const { track, fixAt, line } of drawn) {
      for (let at = 0; at < line.left.length; at++) {
        const distance = Math.max(Math.abs(line.left[at] - x), Math.abs(line.top[at] - y));
        if (distance < reach)
          [found, reach] = [{ ...fixAt(at), x: track.x[at], y: track.y[at] }, distance];
      }
    }
    return (
      found && {
        pick: pickOfFix(found),
        words: [subjectName(found.subject), dateTime(found.time, true)],
      }
    );
  };
}
