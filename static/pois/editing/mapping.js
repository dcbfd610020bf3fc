// The table that gives each category its activity.

import { button, byId, fill, h, iconButton } from "../../kit/dom.js";
import { report } from "../../kit/notices.js";
import { number } from "../../kit/words.js";
import { activityColour, swatch } from "../categories.js";
import { change } from "../changes.js";
import { empty, suggesting, table } from "../../kit/parts.js";
import { constants, get, loader, on, post } from "../../kit/project.js";
import { isOpen } from "./tabs.js";

const MOST_ROWS = 1000;
const starter = byId("starter");

const load = loader(async (signal) => {
  if (!isOpen("categories")) return;
  const page = await get("categories/", { starter: starter.value, limit: MOST_ROWS }, signal);
  if (!page.count) return fill(byId("mapping"), nothing());
  // Someone who has moved on to the next row keeps what they have typed there.
  const { activeElement: active } = document;
  const typing =
    byId("mapping").contains(active) && active.value !== active.defaultValue && active.value;
  fill(
    byId("mapping"),
    table(["Category", "POIs#", "Activity", ""], page.results.map(row)),
    page.next && h("p.pager", null, `The ${number(MOST_ROWS)} commonest of ${number(page.count)}`),
  );
  if (typing) document.activeElement.value = typing;
});

function assign(category, activity) {
  change(() => post("categories/", { categories: [{ category, activity }] })).catch(report);
}

function row({ category, pois, activity, origin }) {
  const input = suggesting("known-activities", {
    defaultValue: origin === "itself" ? "" : activity,
    placeholder: origin === "itself" ? "Its own name" : "",
    maxLength: 200,
    ariaLabel: `Activity of ${category}`,
    dataset: { key: category },
    onchange: () => assign(category, input.value),
  });
  const reset = iconButton("undo", `Reset ${category} to its default`, () => assign(category, ""));
  return h(
    "tr",
    null,
    h("th", { scope: "row" }, category),
    h("td.number", null, pois ? number(pois) : h("span.muted", null, "–")),
    h(
      "td",
      null,
      h("span.keyed", null, swatch(activityColour(activity)), constants.canEdit ? input : activity),
    ),
    h("td", null, constants.canEdit && origin === "project" && reset),
  );
}

function nothing() {
  const showStarter = () => load((starter.value = constants.starter));
  const why =
    "Categories appear as you add POIs. Common ones get their activity from a starter set.";
  return empty("area", "No categories yet", why, button("", "See the starter set", showStarter));
}

starter.addEventListener("change", load);
on("tab categories", load);
