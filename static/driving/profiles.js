// The tables of people and of one person's drives.

import { h } from "../kit/dom.js";
import { state } from "../kit/state.js";
import { count, duration, sentence, spell, subjectName } from "../kit/words.js";
import { output } from "../kit/project.js";
import { simulatedBadge } from "../kit/subjects.js";
import { rowTable } from "../kit/table.js";
import { overlap } from "./names.js";

const NO_DRIVE =
  "No drive was found in this recording, so it has no profile. If it was one, add its GPS track " +
  "and merge the two on the Subjects page, or correct its mode to car on the map.";
const RATED = {
  brakes_per_100km: "hard brakes",
  accelerations_per_100km: "hard accelerations",
  turns_per_100km: "hard turns",
  phone_handlings_per_100km: "phone handlings*",
};

const column = (name, title, type = "number", cell) => ({ name, title, type, cell });
const rate = (name, title) => column(name, title, "number", (row) => row[name]?.toFixed(1) ?? "–");
const lasting = (name, title) =>
  column(name, title, "duration", (row) => (row[name] ? duration(row[name]) : (row[name] ?? "–")));

function named({ subject }) {
  return [
    subjectName(subject),
    " ",
    state.project.subjects.get(subject)?.simulated && simulatedBadge(),
  ];
}

export const peopleTable = (element, onPick) =>
  rowTable(element, {
    label: "People",
    size: 8,
    onPick,
    columns: [
      column("subject", "Person", "subject", named),
      column("drives", "Drives"),
      column("passenger_trips", "As passenger"),
      column("distance_m", "Distance", "distance"),
      column("duration_s", "Time", "duration"),
      rate("events_per_100km", "Events per 100 km"),
      column("crashes", "Crashes*"),
      column("smoothness", "Smooth", "share"),
      column("night_share", "At night", "share"),
      column("speeding_share", "Speeding", "share"),
      lasting("overtime_s", "Overtime"),
    ],
  });

/** What is too much for a row of the table of people. */
export function aboutPerson(person) {
  if (!person) return "";
  const rates = Object.entries(RATED)
    .filter(([name]) => person[name] != null)
    .map(([name, words]) => `${person[name].toFixed(1)} ${words}`);
  const perDistance = rates.length ? `Per 100 km: ${rates.join(", ")}. ` : "";
  return `${subjectName(person.subject)}. ${perDistance}${person.note ?? ""}`;
}

export const drivesTable = (element, onPick) =>
  rowTable(element, {
    label: "Drives",
    size: 8,
    empty: "No drive was found for this subject.",
    onPick,
    columns: [
      column("start", "Start", "time"),
      column("role", "Role", "flag", ({ role, roleReason }) =>
        h("span", { title: roleReason ?? "" }, spell("flag", role)),
      ),
      column("distance_m", "Distance", "distance"),
      column("duration_s", "Time", "duration"),
      column("basis", "From", "flag"),
      column("events", "Events"),
      rate("events_per_100km", "Per 100 km"),
      column("smoothness", "Smooth", "share"),
      column("top_speed_mps", "Top speed", "speed"),
      lasting("speeding_s", "Speeding"),
      lasting("night_s", "At night"),
      column("warned", "Warnings", "text", ({ warnings }) =>
        warnings.map(({ warning }) => h("span.badge.warning", null, sentence(warning))),
      ),
    ],
  });

/** A subject's drives, newest first, each with its role, warnings and the phone's positions. */
export async function drivesOf(run, subject, signal) {
  const [profiles, roles, warnings, mounts] = await Promise.all(
    ["drive_profiles", "roles", "warnings", "mounts"].map((name) =>
      output(run, name, { subject }, signal),
    ),
  );
  const roleAt = new Map(roles.map((role) => [role.start, role]));
  const described = (drive) => {
    const own = warnings.filter((each) => overlap(each, drive));
    const kinds = [
      drive.brakes,
      drive.accelerations,
      drive.turns,
      drive.phone_handlings,
      drive.crashes,
    ];
    return {
      ...drive,
      role: roleAt.get(drive.start)?.role,
      roleReason: roleAt.get(drive.start)?.reason,
      events: drive.brakes == null ? null : kinds.reduce((sum, each) => sum + (each ?? 0), 0),
      warnings: own,
      warned: own.length ? count(own.length, "warning") : null,
      mounts: mounts.filter((each) => overlap(each, drive)),
    };
  };
  // With no drive, the signals can still be looked at.
  const recorded = ({ start, end }) => ({
    subject,
    start,
    end,
    duration_s: (end - start) / 1000,
    basis: "sensors, with no drive found",
    note: NO_DRIVE,
  });
  return (profiles.length ? profiles : mounts.map(recorded)).map(described).reverse();
}
