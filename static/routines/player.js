// Plays a track on a map: quickly through stays, and slowly enough through trips to follow them.

import { fill, h, iconButton } from "../kit/dom.js";
import { INK, MUTED } from "../kit/palette.js";
import { frame } from "./framing.js";

// Of the track's time, in each unit of real time.
const [RESTING_PACE, MOVING_PACE] = [8 * 3600, 1500];
const [STEP_MS, TRAIL_MS, LONGEST_FRAME_MS] = [5 * 60e3, 3 * 3600e3, 100];

/** `onTime(time)` shows the moment elsewhere, and gives its words. */
export function createPlayer(element, map, onTime) {
  const [ways, mover] = [map.layer(), map.layer()];
  const onpointerdown = () => pause();
  const oninput = () => turnTo(+slider.value);
  const slider = h("input", {
    type: "range",
    step: STEP_MS,
    ariaLabel: "Time",
    oninput,
    onpointerdown,
  });
  const [toggle, readout] = [h("span"), h("output", { ariaLive: "off" })];
  let [points, now, request] = [[], 0, null];
  fill(element, toggle, slider, readout);

  const legAt = (time) =>
    Math.min(
      points.findLastIndex((each) => each.time <= time),
      points.length - 2,
    );

  function turnTo(time) {
    now = time;
    const leg = legAt(now);
    const [from, to] = points.slice(leg, leg + 2);
    const along = (now - from.time) / (to.time - from.time || 1);
    const east = ((to.lon - from.lon + 540) % 360) - 180;
    const here = { lon: from.lon + along * east, lat: from.lat + along * (to.lat - from.lat) };
    const trail = points.slice(0, leg + 1).filter((each) => each.time > now - TRAIL_MS);
    mover.draw({
      lines: [{ path: [...trail, here].map(({ lon, lat }) => [lon, lat]), colour: INK }],
      points: [{ ...here, radius: 7, colour: INK }],
    });
    readout.value = slider.ariaValueText = onTime(now);
    slider.value = now;
  }

  function advance(realMs) {
    let time = now;
    for (let leg = legAt(now); realMs > 0 && leg < points.length - 1; leg++) {
      const [from, to] = [points[leg], points[leg + 1]];
      const pace = from.lon === to.lon && from.lat === to.lat ? RESTING_PACE : MOVING_PACE;
      const reached = Math.min(time + realMs * pace, to.time);
      realMs = reached < to.time ? 0 : realMs - (reached - time) / pace;
      time = reached;
    }
    turnTo(time);
  }

  function play() {
    let last = performance.now();
    const tick = (stamp) => {
      advance(Math.min(stamp - last, LONGEST_FRAME_MS));
      last = stamp;
      if (now < points.at(-1).time) request = requestAnimationFrame(tick);
      else pause();
    };
    if (now >= points.at(-1).time) now = points[0].time;
    request = requestAnimationFrame(tick);
    fill(toggle, iconButton("pause", "Pause", pause, { dataset: { key: "toggle" } }));
  }

  function pause() {
    cancelAnimationFrame(request);
    fill(toggle, iconButton("play", "Play", play, { dataset: { key: "toggle" } }));
  }

  function load(track, stops) {
    pause();
    points = track;
    const path = points.map(({ lon, lat }) => [lon, lat]);
    const lines = [{ path, colour: MUTED, width: 1.5, opacity: 0.5 }];
    ways.draw({ lines, points: stops.toReversed() }); // The first matter most, and lie on top.
    Object.assign(slider, { min: points[0].time, max: points.at(-1).time });
    turnTo(points[0].time);
    frame(map, stops);
  }

  return { load, pause, turnTo };
}
