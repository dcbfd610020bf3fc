// Importing a table of checks: its open questions, and what came of it.

import { byId, h } from "../../kit/dom.js";
import { count, number } from "../../kit/words.js";
import { takeImports } from "../imports.js";
import { field, suggesting, table } from "../../kit/parts.js";
import { constants } from "../../kit/project.js";

const SAMPLE_ROWS = 3;

function ask({ questions, header, rows }) {
  const controls = questions.map(({ key, choices, suggested }) =>
    key === "timezone"
      ? suggesting("zones", {
          name: key,
          required: true,
          placeholder: `Such as ${constants.timezone} or -03:00`,
        })
      : h(
          "select",
          { name: key },
          choices.map(({ value, label }) => new Option(label, value, false, value === suggested)),
        ),
  );
  const sample = rows.slice(0, SAMPLE_ROWS).map((row) =>
    h(
      "tr",
      null,
      row.map((cell) => h("td", null, cell)),
    ),
  );
  return {
    fields: [
      h(
        "div.scroll.sample",
        { tabIndex: 0, role: "group", ariaLabel: "The first rows" },
        table(header, sample),
      ),
      questions.map(({ text }, index) => field(text, controls[index])),
    ],
    answers: () => Object.fromEntries(controls.map(({ name, value }) => [name, value])),
  };
}

function describe({ new: added, duplicates, blank, replaced, untracked }) {
  return [
    h(
      added ? "p.notice.success" : "p.notice",
      null,
      h("strong", null, `${count(added, "check")} added`),
      duplicates > 0 && `, ${number(duplicates)} already here`,
      blank > 0 && `, ${count(blank, "row")} with no finding passed over`,
    ),
    replaced > 0 &&
      h(
        "p.notice.warning",
        null,
        `${count(replaced, "earlier check")} of the same times said otherwise, and gave way to this file.`,
      ),
    untracked.length > 0 &&
      h(
        "p.notice.warning",
        null,
        `There are no fixes of ${untracked.slice(0, 10).join(", ")}${untracked.length > 10 ? " and others" : ""}. `,
        "Their checks are kept until there are. If the tracks use other names, merge them under Subjects.",
      ),
  ];
}

if (constants.canEdit) takeImports("check-imports", byId("check-file"), { ask, describe });
