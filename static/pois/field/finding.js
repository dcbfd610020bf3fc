// The form for what was found at a site, or where a subject was at some time.

import { showError } from "../../app/forms.js";
import { dateTime, fromWall } from "../../kit/clock.js";
import { byId, fill } from "../../kit/dom.js";
import { count, duration } from "../../kit/words.js";
import { change } from "../changes.js";
import { get, loader, on, post } from "../../kit/project.js";

const EVERY_STOP = "all";
const form = byId("finding");
const inputs = form?.elements;
let site;

const lookUp = loader(async (signal) => {
  const typed = inputs.site.value.trim().toUpperCase();
  const { results } = await get(
    "sites/",
    { search: typed, checked: typed ? null : false, limit: 20 },
    signal,
  );
  fill(
    byId("known-sites"),
    results.map(
      ({ name, total_s, visits }) =>
        new Option(`${duration(total_s)} in ${count(visits, "stop")}`, name),
    ),
  );
  const found = results.find(({ name }) => [typed, `S${typed}`].includes(name));
  inputs.site.setCustomValidity(typed && !found ? "There is no site by this name." : "");
  if (found && found.name === site?.name) return;
  site = found;
  fill(inputs.stop, site ? stopOptions() : new Option("Choose a site first", ""));
});

function stopOptions() {
  const option = ({ name, start, end }, index) =>
    new Option(
      `${name}, ${dateTime(Date.parse(start))}, ${duration((Date.parse(end) - Date.parse(start)) / 1000)}`,
      index,
    );
  return [
    site.stops.map(option),
    site.visits > 1 && new Option(`All ${site.visits} stops here`, EVERY_STOP),
  ];
}

const listSubjects = loader(async (signal) => {
  const { results } = await get("subjects/", { limit: 100_000 }, signal);
  fill(
    inputs.subject,
    results.map(({ id, name }) => new Option(name, id)),
  );
});

/** The endpoint and the body that say where the finding belongs. */
function where() {
  if (inputs.by.value === "time") {
    const time = new Date(fromWall(Date.parse(`${inputs.time.value}Z`)));
    return ["checks/", { subject: inputs.subject.value, time }];
  }
  if (inputs.stop.value === EVERY_STOP) return ["sites/check/", { destination: site.destination }];
  // With no end, it also covers the subject's returns to that spot.
  const { subject, start, end } = site.stops[inputs.stop.value];
  return ["checks/", { subject, time: new Date((Date.parse(start) + Date.parse(end)) / 2) }];
}

async function submit(event) {
  event.preventDefault();
  const [path, place] = where();
  const body = { ...place, value: inputs.value.value, note: inputs.note.value };
  showError(form, null);
  try {
    await change(async () => ({
      summary: `Added a check: ${body.value}`,
      ...(await post(path, body)),
    }));
  } catch (error) {
    return showError(form, error);
  }
  for (const name of ["site", "time", "value", "note"]) inputs[name].value = "";
  inputs[inputs.by.value].focus();
  lookUp();
}

if (form) {
  form.addEventListener("submit", submit);
  form.addEventListener("change", () => {
    for (const way of ["site", "time"])
      byId(`by-${way}`).hidden = byId(`by-${way}`).disabled = inputs.by.value !== way;
  });
  inputs.site.addEventListener("input", lookUp);
  on("results", lookUp);
  lookUp();
  listSubjects();
}
