// Who changed what, with a way to undo any step.

import { button, byId, fill, h } from "../../kit/dom.js";
import { report } from "../../kit/notices.js";
import { number, sentence } from "../../kit/words.js";
import { undoStep } from "../changes.js";
import { empty, when } from "../../kit/parts.js";
import { constants, get, loader, on } from "../../kit/project.js";
import { isOpen } from "./tabs.js";

const PAGE = 50;
const FIELDS = [
  "name",
  "category",
  "activity",
  "value",
  "note",
  "season",
  "hours",
  "valid_from",
  "valid_until",
  "time",
  "start",
  "end",
];
let limit = PAGE;

const load = loader(async (signal) => {
  if (!isOpen("history")) return;
  const { results, next } = await get("changes/", { limit }, signal);
  const why =
    "Every change to POIs, categories, checks and labels is listed here, and can be undone.";
  fill(
    byId("changes"),
    results.length ? h("ol.changes", null, results.map(row)) : empty("undo", "No changes yet", why),
    next &&
      h(
        "p.pager",
        null,
        button(".quiet", "Show older changes", () => load((limit += PAGE))),
      ),
  );
});

function row({ id, summary, author, created, undone, undoes }) {
  const about = h("span.muted", null, `${author ?? "A former member"} · ${when(created)}`);
  const details = h("details", null, h("summary", null, h("span.what", null, summary), about));
  details.addEventListener("toggle", () => showEntries(id, details).catch(report), { once: true });
  const verb = undoes && summary.startsWith("Undid") ? "Redo" : "Undo";
  const undo = button(".quiet", verb, () => undoStep(id), { ariaLabel: `${verb}: ${summary}` });
  return h(
    undone ? "li.undone" : "li",
    null,
    details,
    undone ? h("span.badge", null, "undone") : constants.canEdit && undo,
  );
}

async function showEntries(id, details) {
  const { entries, count } = await get(`changes/${id}/`);
  const more =
    count > entries.length && h("li.muted", null, `and ${number(count - entries.length)} more`);
  details.append(
    h(
      "ul",
      null,
      entries.map((entry) => h("li", null, difference(entry))),
      more,
    ),
  );
}

function difference({ before, after }) {
  const entry = after ?? before;
  const title = h(
    "strong",
    null,
    entry.name || entry.category || `${entry.value}, ${when(entry.time ?? entry.start)}`,
  );
  if (!before || !after) return [title, after ? " added" : " removed"];
  const changed = FIELDS.filter((name) => before[name] !== after[name]).map(
    (name) => `${sentence(name)}: ${before[name] || "none"} → ${after[name] || "none"}`,
  );
  if (JSON.stringify(before.geometry) !== JSON.stringify(after.geometry))
    changed.push("Moved or reshaped");
  return [title, changed.map((text) => h("div", null, text))];
}

on("tab entries", load);
load();
