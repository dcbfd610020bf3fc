// One drive: its map, signals and events, which share one cursor and one selection.

import { api } from "../app/api.js";
import { span, timeOfDay } from "../kit/clock.js";
import { byId, fill, h, swatch } from "../kit/dom.js";
import { percent, speed, spell } from "../kit/words.js";
import { sharedAxis } from "../kit/charts/axis.js";
import { pageMap } from "../kit/map.js";
import { ALERT, HIGHLIGHT, INK } from "../kit/palette.js";
import { constants, loader, output, queryString } from "../kit/project.js";
import { rowTable } from "../kit/table.js";
import { eventColour } from "../kit/travel.js";
import { marksOf, showMarking, withMarks } from "./marking.js";
import { NOTHING, overlap, TITLES } from "./names.js";
import { positionAt, signalCharts, timeAt } from "./signals.js";

// Events are looked for this far beyond a drive's ends.
const MARGIN_MS = 30e3;
const CLOSE_UP_MS = 20e3;
const DOUBTFUL = 0.5;
const SOURCES = { label: "Marked", rules: "Rules", model: "Model" };

export function driveView({ onMarked }) {
  let [run, drive, moment, data, events, chosen] = [null, null, null, null, [], null];

  const map = pageMap(byId("map"), { label: "The drive" });
  const [route, stretch, spots, cursor] = [map.layer(), map.layer(), map.layer(), map.layer()];
  const axis = sharedAxis({
    onCursor: showCursor,
    onBrush: (ends) => choose(ends && { subject: drive.subject, start: ends[0], end: ends[1] }),
    onRange: drawMap,
  });
  const drawCharts = signalCharts(byId("charts"), axis, (_, interval) =>
    choose(interval?.of ?? null),
  );
  const list = rowTable(byId("events"), {
    label: "Events",
    size: 7,
    empty: "",
    onPick: closeUp,
    columns: [
      { name: "start", title: "Time", cell: ({ start }) => timeOfDay(start, true) },
      {
        name: "event",
        title: "Event",
        cell: ({ event }) => [swatch(eventColour(event)), " ", TITLES[event]],
      },
      { name: "peak", title: "Peak", type: "number", cell: peakOf },
      { name: "source", title: "By", cell: ({ source }) => SOURCES[source] },
    ],
  });
  const during = () => ({
    subject: drive.subject,
    start: Math.floor(drive.start - MARGIN_MS),
    end: Math.ceil(drive.end + MARGIN_MS),
  });
  const loadMarks = (signal) => {
    const { subject, start, end } = during();
    const [since, until] = [start, end].map((time) => new Date(time).toISOString());
    return marksOf({ subject, since, until }, signal);
  };

  const load = loader(async (signal) => {
    const asked = during();
    const [signals, found, speeding, routes, marks] = await Promise.all([
      api(`${location.pathname}signals/?${queryString({ run: run.id, ...asked })}`, { signal }),
      output(run, "events", asked, signal),
      output(run, "speeding", asked, signal),
      output(run, "drives", asked, signal),
      loadMarks(signal),
    ]);
    const isSame = data?.drive.subject === drive.subject && overlap(data.drive, drive);
    const thresholds = run.steps.find(({ analysis }) => analysis === "event-rules").params;
    const { reason, geometry } = routes.find(({ start }) => start === drive.start) ?? {};
    data = { ...signals, found, speeding, thresholds, drive, geometry };
    events = withMarks(found, marks);
    describe(drive, reason, data.path.time.length > 0);
    if (!isSame) axis.set({ range: null, brush: null, cursor: null });
    choose(isSame && chosen ? (events.find((each) => overlap(each, chosen)) ?? null) : null);
    if (isSame) return;
    showCursor(null);
    map.fit(route);
    const linked = moment && events.find((each) => overlap(each, { start: moment, end: moment }));
    if (linked) closeUp(linked);
  });

  const remark = loader(async (signal) => {
    onMarked();
    events = withMarks(data.found, await loadMarks(signal));
    axis.set({ brush: null });
    choose((chosen && events.find((each) => overlap(each, chosen))) ?? null);
  });

  function choose(picked) {
    chosen = picked;
    const interval = (of) => ({
      of,
      start: of.start,
      end: of.end,
      colour: eventColour(of.event),
      label: TITLES[of.event],
      isCurrent: of === chosen,
    });
    drawCharts(data, events.map(interval));
    list.draw(events);
    list.pick((row) => row === chosen);
    showMarking(byId("marking"), chosen, {
      canMark: data.motion.time.length > 0,
      onChange: remark,
    });
    drawMap();
  }

  function closeUp(event) {
    axis.set({ range: [event.start - CLOSE_UP_MS, event.end + CLOSE_UP_MS], brush: null });
    choose(event);
    const place = positionAt(data.path, event.start);
    if (place) map.leaflet.panInside([place.lat, place.lon], { padding: [40, 40] });
  }

  function drawMap() {
    const { path, speeding } = data;
    const part = (start, end) => {
      const rows = [...path.time.keys()].filter(
        (at) => start <= path.time[at] && path.time[at] <= end,
      );
      return { lon: rows.map((at) => path.lon[at]), lat: rows.map((at) => path.lat[at]) };
    };
    const onclick = ({ latlng }) => {
      const time = timeAt(path, latlng.wrap());
      const half = axis.range && (axis.range[1] - axis.range[0]) / 2;
      axis.change({ cursor: time, range: axis.range && [time - half, time + half] });
    };
    const tooFast = ({ start, end, top_speed_mps, limit_mps }) => ({
      ...part(start, end),
      colour: ALERT,
      width: 4,
      words: `${speed(top_speed_mps)} where the limit is ${speed(limit_mps)}`,
      onclick,
    });
    const spot = (event) => ({
      ...positionAt(path, (event.start + event.end) / 2),
      colour: eventColour(event.event),
      radius: event === chosen ? 9 : 6,
      words: TITLES[event.event],
      onclick: () => closeUp(event),
    });
    const happened = events.filter(({ event }) => event !== NOTHING);
    const shown = axis.brush ?? axis.range;
    // The drive's own line has been cleaned.
    const line = data.geometry ? { path: data.geometry } : { lon: path.lon, lat: path.lat };
    route.draw({ lines: [{ ...line, onclick }, ...speeding.map(tooFast)] });
    stretch.draw({
      lines: shown ? [{ ...part(...shown), colour: HIGHLIGHT, width: 10, opacity: 0.55 }] : [],
    });
    spots.draw({ points: happened.map(spot) });
    const kinds = [...new Set(happened.map(({ event }) => event))];
    const swatches = kinds.map((kind) => [TITLES[kind], eventColour(kind)]);
    if (speeding.length) swatches.push(["Speeding", ALERT]);
    map.legend(swatches.length ? { swatches } : null);
  }

  function showCursor(time) {
    const place = time != null && positionAt(data.path, time);
    cursor.draw({ points: place ? [{ ...place, colour: INK, hollow: true, radius: 6 }] : [] });
  }

  /** `at` is a moment in the drive, whose event is picked if it has one. */
  function show(latest, picked, at) {
    [run, drive, moment] = [latest, picked, at];
    if (picked) return load();
    byId("drive-title").textContent = "No drives";
    byId("drive-body").hidden = byId("on-map").hidden = true;
  }

  return { show };
}

function peakOf({ event, peak }) {
  if (event !== "phone_handling" || peak == null)
    return spell("acceleration", peak && Math.abs(peak));
  return `${Math.round((peak * 180) / Math.PI)}°/s`;
}

function describe(drive, reason, hasPath) {
  const { subject, start, end, note, warnings, mounts, role, roleReason } = drive;
  const notice = (tone, words) => words && h(`p.notice${tone}`, null, words);
  const worst = mounts.toSorted((one, other) => one.confidence - other.confidence)[0];
  const found =
    mounts.length > 1
      ? `The phone moved, so its angle was found ${mounts.length} times, at worst`
      : "The phone's angle was found";
  const aligned = worst && `${found} with ${percent(worst.confidence)} confidence. ${worst.reason}`;
  const isDoubtful = worst?.confidence < DOUBTFUL;
  const view = { subjects: subject, start: Math.floor(start), end: Math.ceil(end) };
  byId("drive-body").hidden = false;
  byId("drive-title").textContent = span(start, end);
  byId("map").hidden = byId("on-map").hidden = !hasPath;
  byId("on-map").href = `${constants.workspace}?${queryString(view)}`;
  fill(
    byId("drive-notes"),
    warnings.map(({ reason }) => notice(".warning", reason)),
    role === "passenger" &&
      notice("", `As a passenger, so it is left out of their profile. ${roleReason}`),
    isDoubtful && notice(".warning", aligned),
    h("p.muted", null, [reason, note, !isDoubtful && aligned].filter(Boolean).join(" ")),
  );
}
