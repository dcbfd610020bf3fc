// A stretch of one subject's track: what was predicted from each fix, and the path from any one.

import { dateTime, fromWall, toWall } from "../kit/clock.js";
import { byId } from "../kit/dom.js";
import { distance, duration } from "../kit/words.js";
import { lineChart } from "../kit/charts/lines.js";
import { pageMap } from "../kit/map.js";
import { ACCENT, VIRIDIS } from "../kit/palette.js";
import { address, get, loader, setAddress } from "../kit/project.js";
import { subjectPicker } from "../kit/subjects.js";
import { PATH_COLOUR, metresBetween, pathMarks, predictionMarks } from "./marks.js";

const STRETCH_FIXES = 80;
const iso = (time) => new Date(time).toISOString();

/** Resolves to `{ show(model), hasSubjects }`. */
export async function trackView() {
  const [slider, sinceInput] = [byId("moment"), byId("since")];
  const who = await subjectPicker(byId("who"), {
    filter: ({ fixes }) => fixes > 0,
    onChange: () => turnTo(null),
  });
  const map = pageMap(byId("map"), { label: "Predictions along the track" });
  const [along, ahead] = [map.layer(), map.layer()];
  const chart = lineChart(byId("errors"), {
    title: "Error of each prediction",
    height: 110,
    x: { type: "time" },
    y: { type: "distance", min: 0 },
    empty: "No fix came when these predictions were due.",
    onPick: (time) => pick(rows.findLastIndex((row, at) => !at || row.time <= time)),
  });
  let [model, rows] = [null, []];

  const ask = (path, query, signal) =>
    get(`forecast/${path}/`, { model: model.id, subject: who.value.id, ...query }, signal);

  const showStretch = loader(async (signal) => {
    if (!who.value) return;
    const found = await ask("track", { since: address("since"), limit: STRETCH_FIXES }, signal);
    rows = found.predictions.map((row) => ({
      ...row,
      stamp: row.time,
      time: Date.parse(row.time),
    }));
    for (const way of ["earlier", "later"])
      Object.assign(byId(way), { disabled: !found[way], onclick: () => turnTo(found[way]) });
    if (rows.length) sinceInput.value = iso(toWall(rows[0].time)).slice(0, 16);

    const errors = rows.flatMap(({ error_m }) => error_m ?? []).sort((a, b) => a - b);
    const worst_m = Number(
      Math.max(errors[Math.floor(errors.length * 0.95)] ?? 0, 10).toPrecision(1),
    );
    ahead.draw({});
    along.draw(rows.length ? predictionMarks(rows, worst_m, pick) : {});
    map.legend(
      errors.length ? { ramp: VIRIDIS, ends: ["Error 0", `${distance(worst_m)}+`] } : null,
    );
    map.fit(along);
    byId("track-note").textContent = explanation(model, rows);
    Object.assign(slider, { max: rows.length - 1, disabled: !rows.length });
    pick(lively(rows));
  });

  const showPath = loader(async (signal) => {
    const [at, row] = [+slider.value, rows[slider.value]];
    const scored = rows.filter(({ error_m }) => error_m != null);
    chart.draw({
      series: [
        {
          colour: ACCENT,
          x: scored.map(({ time }) => time),
          y: scored.map(({ error_m }) => error_m),
          gap: 10_000 * model.horizon_s,
        },
      ],
      rules: row ? [{ x: row.time, colour: PATH_COLOUR }] : [],
    });
    slider.ariaValueText = byId("moment-words").value = row ? dateTime(row.time, true) : "";
    if (!row) return;
    const { path } = await ask("path", { at: row.stamp }, signal);
    const real = rows.slice(at).filter(({ time }) => time <= row.time + 1_050 * model.reach_s);
    ahead.draw(pathMarks(path, real, model.horizon_s));
  });

  function pick(at) {
    slider.value = at;
    showPath();
  }

  function turnTo(since) {
    setAddress({ since });
    if (model) showStretch();
  }

  slider.oninput = showPath;
  byId("zoom").onclick = () => map.fit(ahead);
  sinceInput.onchange = () => {
    const wall = Date.parse(`${sinceInput.value}Z`);
    if (wall > 0) turnTo(iso(fromWall(wall)));
  };
  return { show: (chosen) => showStretch((model = chosen)), hasSubjects: who.all.length > 0 };
}

/** Where to start: a fix that is on the move, since a parked subject has no path to show. */
function lively(rows) {
  const fixes = rows.map((row) => [row.from_lon, row.from_lat]);
  const paces = rows.map((row, at) =>
    Math.min(
      metresBetween(fixes[at - 1] ?? fixes[at], fixes[at]),
      metresBetween(fixes[at], fixes[at + 1] ?? fixes[at]),
      metresBetween(fixes[at], [row.lon, row.lat]),
    ),
  );
  return paces.indexOf(Math.max(...paces));
}

function explanation({ horizon_s, reach_s, trained_until }, rows) {
  if (!rows.length) return "This subject has no fixes from then on.";
  const wasSeen = rows[0].time <= Date.parse(trained_until);
  return (
    `Each line runs from a fix to where the subject was expected ${duration(horizon_s)} later, ` +
    `and is grey if no fix came then. The path reaches ${duration(reach_s)} ahead. Its later ` +
    "regions are left out where they would reach back past its start." +
    (wasSeen ? " The model may have trained on these fixes, which would flatter it." : "")
  );
}
