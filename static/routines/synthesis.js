// Synthesized weeks: beside real ones, on the map, and to take away.

import { follow } from "../app/api.js";
import { byId, fill, h } from "../kit/dom.js";
import { flash, report } from "../kit/notices.js";
import { duration, percent } from "../kit/words.js";
import { pageMap } from "../kit/map.js";
import { GREY } from "../kit/palette.js";
import { legendOf } from "../kit/parts.js";
import { loader, post } from "../kit/project.js";
import { simulatedBadge } from "../kit/subjects.js";
import { spellDate } from "./calendar.js";
import { weekGrid } from "./grid.js";
import { createPlayer } from "./player.js";
import { scoreTable } from "./scores.js";
import { exportLinks } from "./view.js";
import { byTypicality } from "./weeks.js";

const [REAL_SHOWN, MOST_SHOWN] = [2, 6];
const SOURCES = { "held out": "Recorded", markovian: "Markovian", "non-markovian": "Non-Markovian" };

const dot = (place) => ({ ...place, radius: place.colour === GREY ? 5 : 10, words: place.name });

export function synthesisPanel() {
  const form = byId("synthesis-form");
  const map = pageMap(byId("synthesis-map"), { label: "Synthesized weeks" });
  const player = createPlayer(byId("synthesis-player"), map, pointAt);
  const settings = () => Object.fromEntries(new FormData(form));
  let view, real, visits, grids;

  function pointAt(time) {
    const visit = visits.findLast(({ start }) => start <= time);
    const passed = Math.min(
      (time - visit.start) / 1000 / view.calendar.slotSeconds,
      visit.slots - 1e-3,
    );
    const slot = visit.slot_of_week + passed;
    grids.forEach((grid, at) => grid.point(at + 1 === visit.week ? Math.floor(slot) : null));
    return `Week ${visit.week}, ${view.calendar.short(slot)}`;
  }

  const synthesize = loader(async (signal) => {
    if (!form.reportValidity()) return;
    const asked = settings();
    const shown = { ...asked, weeks: Math.min(asked.weeks, MOST_SHOWN) };
    const [rows, track] = await Promise.all(
      ["synthesized", "synthesized/track"].map((question) => view.ask(question, shown, signal)),
    );
    visits = rows.map((row) => ({ ...row, start: Date.parse(row.start) }));
    const weeks = [...Map.groupBy(visits, (visit) => visit.week).values()];
    const onPick =
      ([{ start }]) =>
      (slot) =>
        player.turnTo(start + slot * view.calendar.slotSeconds * 1000);
    grids = weeks.map((week) => weekGrid(view, week, { onPick: onPick(week) }));
    const titled = (grid, ...title) => h("div", null, h("h3", null, title), grid.element);
    fill(
      byId("synthesis-grids"),
      real.map(({ monday, slots }) =>
        titled(weekGrid(view, slots), `Recorded week of ${spellDate(monday)}`),
      ),
      grids.map((grid, at) => titled(grid, `Week ${at + 1}`, simulatedBadge())),
    );
    const ids = (each) => each.map(({ destination }) => destination);
    const swatches = view.places.swatches(ids([...visits, ...real.flatMap(({ slots }) => slots)]));
    const more = asked.weeks > MOST_SHOWN && ` The first ${MOST_SHOWN} weeks are shown.`;
    const hint = h("p.hint", null, "Blank hours were spent on the move, or not recorded.", more);
    fill(byId("synthesis-key"), legendOf({ swatches }), hint);

    const file = (label, path, format) => [
      label,
      `routines/${path}/`,
      { ...view.whose, ...asked, format },
    ];
    fill(
      byId("synthesis-export"),
      exportLinks(
        file("Visits", "synthesized", "csv"),
        file("Fixes", "synthesized/track", "csv"),
        file("GPX", "synthesized/track", "gpx"),
      ),
    );
    const visited = new Set(ids(visits));
    const stops = view.places.all.filter(({ destination }) => visited.has(destination));
    player.load(
      track.map((point) => ({ ...point, time: Date.parse(point.time) })),
      stops.map(dot),
    );
  });

  async function save({ target }) {
    if (!form.reportValidity()) return;
    target.disabled = true;
    const name = `like ${view.card.subject ? view.subject.name.slice(0, 50) : "the group"}`;
    try {
      const started = await post("routines/synthesized/subjects/", {
        ...view.whose,
        ...settings(),
        name,
      });
      const job = await follow(started.url);
      if (job.state !== "done") throw new Error(job.error || "It was cancelled.");
      flash("Saved. It is on the map and under Subjects, until its source loses any fixes.");
    } catch (error) {
      report(error);
    }
    target.disabled = false;
  }

  form.onchange = synthesize;
  form.onsubmit = (event) => event.preventDefault();
  byId("synthesis-save")?.addEventListener("click", save);
  return {
    leave: player.pause,
    async load(shown) {
      const tables = ["weeks", "routine_slots", "realism"].map((name) => shown.table(name));
      const [weeks, slots, realism] = await Promise.all(tables);
      const mondays = weeks.length ? byTypicality(weeks) : slots.slice(0, 1);
      return () => {
        player.pause();
        view = shown;
        real = mondays.slice(0, REAL_SHOWN).map(({ monday }) => ({
          monday,
          slots: slots
            .filter((slot) => slot.monday === monday)
            .map((slot) => ({ ...slot, surprise: 0 })),
        }));
        fill(byId("synthesis-realism"), realismOf(realism));
        synthesize();
      };
    },
  };
}

function realismOf(rows) {
  const title = h("h2", null, "How realistic are they?");
  if (!rows.length) return [title, h("p.muted", null, "There is too little to hold any out.")];
  const line = (name, spell, isError) => [
    name,
    ...rows.map((row, at) => (isError && !at ? "–" : spell(row))),
  ];
  return [
    title,
    h(
      "p.muted",
      null,
      "A routine fitted to the first 70% made weeks for the rest, which were compared with the recorded " +
        "ones in the slots that were observed.",
    ),
    scoreTable(
      ["Measure", ...rows.map(({ source }) => SOURCES[source])],
      [
        line("Moves a day", (row) => row.moves_per_day.toFixed(1)),
        line("Median stay", (row) => duration(row.median_stay_s)),
        line("Error in stay lengths", (row) => percent(row.stay_length_error), true),
        line("Error in time shares", (row) => percent(row.time_share_error), true),
      ],
    ),
  ];
}
