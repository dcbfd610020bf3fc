// The checks that have been entered, and which of them match no stop.

import { span } from "../../kit/clock.js";
import { byId, fill, h, iconButton } from "../../kit/dom.js";
import { report } from "../../kit/notices.js";
import { number, sentence } from "../../kit/words.js";
import { change } from "../changes.js";
import { empty, pager, table, when } from "../../kit/parts.js";
import { constants, get, loader, on, post } from "../../kit/project.js";

const PAGE = 15;
const USUAL = ["kill", "no kill", ...constants.activities.filter((each) => each !== "ignore")];
const only = byId("unmatched");
let offset = 0;

const load = loader(async (signal) => {
  const [page, unmatched] = await Promise.all([
    get("checks/", { unmatched: only.checked, limit: PAGE, offset }, signal),
    get("checks/", { unmatched: true, limit: 1 }, signal),
  ]);
  if (!page.results.length && (offset || only.checked)) {
    only.checked &&= page.count > 0;
    return turnTo(0);
  }
  byId("unmatched-choice").hidden = !unmatched.count;
  only.nextSibling.textContent = `Only the ${number(unmatched.count)} matching no stop`;
  const values = new Set([...page.results.map(({ value }) => value), ...USUAL]);
  fill(
    byId("known-findings"),
    [...values].map((value) => new Option(value)),
  );
  const headings = [
    sentence(constants.subject),
    `Time (${constants.timezone})`,
    "Found",
    "Note",
    "Entered by",
    "",
  ];
  fill(
    byId("checks"),
    page.count
      ? [
          h(
            "div.scroll",
            { tabIndex: 0, role: "group", ariaLabel: "Checks" },
            table(headings, page.results.map(row)),
          ),
          pager(offset, PAGE, page.count, turnTo),
        ]
      : empty(
          "done",
          "No checks yet",
          "What you record here always wins over the POIs and the model.",
        ),
  );
});

function turnTo(first) {
  offset = first;
  load();
}

function row({ id, subject_name, time, end, value, note, author, problem }) {
  const remove = () => change(() => post("checks/delete/", { ids: [id] })).catch(report);
  return h(
    "tr",
    null,
    h("th", { scope: "row" }, subject_name),
    h("td.nowrap", null, end ? span(Date.parse(time), Date.parse(end)) : when(time)),
    h("td", null, h("span.badge", null, value)),
    h("td", null, note, problem && h("div.problem", null, problem)),
    h("td.muted", null, author),
    h(
      "td.actions",
      null,
      constants.canEdit &&
        iconButton("close", `Delete the check of ${subject_name} at ${when(time)}`, remove),
    ),
  );
}

only.addEventListener("change", () => turnTo(0));
on("entries results", load);
load();
