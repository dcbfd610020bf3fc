// The project's models, to look at, download and reuse.

import { button, h } from "../kit/dom.js";
import { when } from "../kit/parts.js";
import { percent } from "../kit/words.js";
import { constants } from "../kit/project.js";
import { rowTable } from "../kit/table.js";
import { ratio } from "./scorecard.js";

export function modelList(element, { onPick, onReuse }) {
  const score = ({ scorecard }) => scorecard.find((row) => row.in_use) ?? {};
  const made = ({ finished, reused_from }) =>
    h("span", null, when(finished), " ", reused_from && h("span.badge", null, "reused"));
  const actions = (model) =>
    h(
      "div.row",
      null,
      h("a.button.quiet", { href: model.file }, "Download"),
      constants.canEdit && button(".quiet", "Reuse", () => onReuse(model)),
    );
  return rowTable(element, {
    label: "Models",
    size: 10,
    onPick,
    columns: [
      { name: "finished", title: "Made", cell: made },
      { name: "method", title: "Predictor" },
      { name: "horizon_s", title: "Horizon", type: "duration" },
      { name: "training_fixes", title: "Training fixes", type: "number" },
      { name: "training_subjects", title: "Subjects", type: "number" },
      { title: "÷ staying put", type: "number", cell: (row) => ratio(score(row).relative_error) },
      { title: "In the region", type: "share", cell: (row) => percent(score(row).coverage) },
      { head: h("span.visually-hidden", null, "Actions"), cell: actions },
    ],
  });
}
