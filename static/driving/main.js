// The Driving page: one drive in full, then its person's drives, then everyone.

import { byId, fill, h } from "../kit/dom.js";
import { count, subjectName } from "../kit/words.js";
import { analysisControl } from "../kit/analysis.js";
import { offerUndo } from "../kit/labels.js";
import { flash } from "../kit/notices.js";
import { empty } from "../kit/parts.js";
import { address, constants, loader, output, setAddress } from "../kit/project.js";
import { subjectPicker } from "../kit/subjects.js";
import { detectorCard } from "./detector.js";
import { driveView } from "./drive.js";
import { importForm } from "./importing.js";
import { limitsCard } from "./limits.js";
import { aboutPerson, drivesOf, drivesTable, peopleTable } from "./profiles.js";

const NO_DRIVES =
  "No trip by car was found in this project. Drives need fixes at least once a minute, or a " +
  "phone's accelerometer. Events need a fix every second or two, or the accelerometer.";

let [run, people, own, hasMarked] = [null, [], [], false];
// The workspace links to a moment, which may be an event's.
let wanted = Number(address("at")) || null;
const wasAddressed = Boolean(address("subject"));

const drivesIn = ({ id }) => people.find(({ subject }) => subject === id)?.drives;
const who = await subjectPicker(byId("who"), {
  label: "Person",
  filter: ({ fixes, samples }) => fixes + samples > 0,
  note: (subject) => count(drivesIn(subject) ?? 0, "drive"),
  onChange() {
    wanted = null;
    showPerson();
  },
});
const bringIntoSight = () => byId("drive").scrollIntoView({ behavior: "smooth", block: "nearest" });
const everyone = peopleTable(byId("people"), ({ subject }) => {
  who.choose(subject);
  bringIntoSight();
});
const drives = drivesTable(byId("drives"), (drive) => {
  pickDrive(drive);
  bringIntoSight();
});
const view = driveView({
  onMarked() {
    hasMarked = true;
    control.reload();
    detector.countMarks();
  },
});
const detector = detectorCard({ train: () => control.start() });
const limits = limitsCard({ onChange: () => control.start() });

importForm(byId("import-labels"), "label-imports/", ({ change, report }) => {
  const update = () => control.start();
  if (!change) return flash("All of these labels were here already");
  offerUndo(`Imported ${count(report.new, "label")}`, change, update);
  update();
});

function pickDrive(drive) {
  setAddress({ at: (wanted = Math.ceil(drive.start)) });
  showDrive(drive);
}

function showDrive(drive) {
  const at = own.indexOf(drive);
  for (const [id, other] of Object.entries({ earlier: own[at + 1], later: own[at - 1] }))
    Object.assign(byId(id), { disabled: !other, onclick: () => pickDrive(other) });
  drives.pick((row) => row === drive);
  view.show(run, drive, wanted);
}

const showPerson = loader(async (signal) => {
  const subject = who.value.id;
  everyone.pick((row) => row.subject === subject);
  byId("person-note").textContent = aboutPerson(people.find((row) => row.subject === subject));
  own = await drivesOf(run, subject, signal);
  const away = ({ start, end }) => Math.max(start - wanted, wanted - end, 0);
  const nearest = wanted && own.toSorted((one, other) => away(one) - away(other))[0];
  drives.draw(own);
  showDrive(nearest || (own.find(({ events }) => events) ?? own[0]));
});

const showRun = loader(async (signal) => {
  const isFirst = byId("results").hidden;
  people = await output(run, "profiles", {}, signal);
  people.sort((one, other) => subjectName(one.subject).localeCompare(subjectName(other.subject)));
  const sensed = who.all.filter(({ samples }) => samples);
  const isEmpty = !people.length && !sensed.length;
  showNothing(isEmpty && ["No drives", NO_DRIVES]);
  byId("results").hidden = isEmpty;
  if (isEmpty) return;
  byId("everyone").hidden = !people.length;
  everyone.draw(people);
  detector.show(run);
  const likeliest = sensed.find(drivesIn) ?? who.all.find(drivesIn) ?? sensed[0];
  if (isFirst && !wasAddressed && likeliest) who.choose(likeliest.id);
  else showPerson();
});

function showNothing(words) {
  const adding = constants.canEdit && h("a.button", { href: constants.uploads }, "Add files");
  byId("nothing").hidden = !words;
  fill(byId("nothing"), words && empty("tracks", ...words, adding));
}

byId("run").hidden = !who.all.length;
if (!who.all.length)
  showNothing([
    "Nothing to show yet",
    "Add GPS tracks, or a recording from Sensor Logger, phyphox, AndroSensor or Physics Toolbox.",
  ]);

const control = analysisControl(byId("run"), {
  analysis: "driving-profile",
  hide: ["speed_limit_kmh"],
  extra: () => ({ params: limits.params() }),
  // Training after each mark would keep the project busy for whoever is still marking.
  get auto() {
    return who.all.length > 0 && !hasMarked;
  },
  onRun(latest) {
    limits.show((run = latest));
    if (run) showRun();
    else byId("results").hidden = true;
  },
  onProgress: detector.showProgress,
});
