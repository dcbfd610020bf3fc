// Plays the movement back. The server says where everyone was, a reel of frames at a time.

import { dateTime } from "../../kit/clock.js";
import { byId, fill, icon } from "../../kit/dom.js";
import { report } from "../../kit/notices.js";
import { CHOICE, get } from "../server.js";
import { set, state, watch } from "../state.js";
import { duration } from "../../kit/words.js";
import { shownRange } from "./range.js";

// Seconds of movement in a second of playback.
const PACES = [10, 60, 300, 1200, 3600, 4 * 3600, 86_400, 7 * 86_400];
const USUAL_LENGTH_S = 120;
const FRAMES_A_SECOND = 12;
const [REEL, TRAIL] = [36, 12];

export function mountPlayback() {
  const pace = byId("pace");
  let reels = new Map();
  fill(
    pace,
    PACES.map((seconds) => new Option(`${duration(seconds)}/s`, seconds)),
  );
  pace.onchange = () => set({ pace: +pace.value });
  byId("play").onclick = () => set({ playing: !state.playing });
  byId("stop").onclick = () => set({ playing: false, at: null });

  /** A reel also holds the trail that leads up to its first frame. */
  function reel(number, step) {
    if (!reels.has(number)) {
      const [start, end] = [number * REEL - TRAIL, (number + 1) * REEL].map((frame) =>
        Math.round(frame * step),
      );
      const entry = { loading: get("frames/", { start, end, bins: TRAIL + REEL }) };
      entry.loading.then(
        (data) => Object.assign(entry, { data }),
        () => reels.delete(number),
      );
      reels.set(number, entry);
      reels.delete(number - 3);
    }
    return reels.get(number);
  }

  const stepNow = () => (state.pace * 1000) / FRAMES_A_SECOND;

  watch(["whole", "start", "end"], () => {
    if (!state.whole) return;
    const [start, end] = shownRange();
    pace.value =
      PACES.find((seconds) => (end - start) / 1000 / seconds <= USUAL_LENGTH_S) ?? PACES.at(-1);
    set({
      pace: +pace.value,
      at: state.at == null || (state.at >= start && state.at <= end) ? state.at : start,
    });
  });
  watch([...CHOICE, "pace"], () => (reels = new Map()));

  watch([...CHOICE, "pace", "at", "playing"], async (signal) => {
    const { at, playing } = state;
    byId("player").hidden = at == null;
    if (at == null || !state.pace) return set({ heads: null });
    byId("clock").textContent = dateTime(at, state.pace < 60);
    const frame = at / stepNow();
    const number = Math.floor(frame / REEL);
    const { data, loading } = reel(number, stepNow());
    if (playing) reel(number + 1, stepNow());
    const found = data ?? (await loading);
    if (!signal.aborted) set({ heads: headsAt(found, frame - number * REEL + TRAIL) });
  });

  watch(["playing"], (signal) => {
    const words = state.playing ? "Pause" : "Play";
    fill(
      Object.assign(byId("play"), { title: words, ariaLabel: words }),
      icon(words.toLowerCase()),
    );
    if (!state.playing) return;
    if (state.at == null || state.at >= shownRange()[1])
      set({ at: Math.max(shownRange()[0], state.extent?.start ?? -Infinity) });
    let last = performance.now();
    async function advance() {
      const [now, end] = [performance.now(), shownRange()[1]];
      const at = Math.min(Math.round(state.at + Math.min(now - last, 200) * state.pace), end);
      last = now;
      // Wait for the server rather than run ahead of it.
      await reel(Math.floor(at / stepNow() / REEL), stepNow()).loading;
      if (signal.aborted) return;
      set({ at, playing: at < end });
      requestAnimationFrame(tick);
    }
    const tick = () => advance().catch((error) => report(error, set({ playing: false })));
    requestAnimationFrame(tick);
  });
}

function headsAt({ subjects, positions }, frame) {
  const [whole, share] = [Math.floor(frame), frame % 1];
  return subjects.flatMap((subject, index) => {
    const at = index * (TRAIL + REEL + 1) + whole;
    const isKnown = (row) => positions.x[row] >= 0;
    if (!isKnown(at)) return [];
    let from = at;
    while (from > at - TRAIL && isKnown(from - 1)) from--;
    const next = isKnown(at + 1) ? at + 1 : at;
    const along = (values) => [
      ...values.slice(from, at + 1),
      values[at] + share * ((values[next] - values[at]) | 0),
    ];
    return [{ subject, x: along(positions.x), y: along(positions.y) }];
  });
}
