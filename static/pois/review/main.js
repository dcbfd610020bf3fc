// The review page: finds the sites, and shows the one that the queue is at.

import "./keys.js";

import { button, byId, fill, h } from "../../kit/dom.js";
import { count, duration } from "../../kit/words.js";
import { colourOf, loadCategories, swatch } from "../categories.js";
import { bar, empty } from "../../kit/parts.js";
import { constants, loader, on } from "../../kit/project.js";
import { findSites, refresh } from "../results.js";
import { queue } from "./queue.js";
import { showSite } from "./site.js";

// Rows of the list on either side of the site in hand.
const [BEFORE, AFTER] = [100, 100];

function show() {
  const { sites, at, left } = queue;
  byId("left").textContent = left ? `${count(left, "site")} to review` : "All reviewed";
  const first = Math.max(at - BEFORE, 0);
  fill(
    byId("queue"),
    sites.slice(first, at + AFTER).map((site, index) => row(site, first + index)),
  );
  byId("queue").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  byId("back").disabled = at === 0;
  byId("skip").disabled = !sites[at];
  for (const each of byId("labels")?.children ?? []) each.disabled = !sites[at];
  if (sites[at]) showSite(sites[at]);
  else fill(byId("site"), queue.hasMore ? h("p.loading", null, "Loading more sites…") : theEnd());
}

function row(site, index) {
  const verdict = site.category
    ? h("span.keyed", null, swatch(colourOf(site.category)), site.category)
    : bar(site.total_s / queue.sites[0].total_s);
  const words = [
    h("strong", null, site.name),
    h("span.muted", null, duration(site.total_s)),
    verdict,
  ];
  const properties = { ariaCurrent: index === queue.at || null, dataset: { key: site.name } };
  return h(
    "li",
    null,
    button("", words, () => queue.goTo(index), properties),
  );
}

function theEnd() {
  if (!queue.left)
    return empty(
      "done",
      "Every site has a label",
      "New sites will appear here as more fixes arrive.",
    );
  const first = queue.sites.findIndex((site) => !site.category);
  const again = button("", "Go through them again", () => queue.goTo(first));
  return empty(
    "done",
    "That was the last site",
    `You skipped ${count(queue.left, "site")}.`,
    again,
  );
}

function nothingToReview({ run, total }) {
  if (total)
    return empty(
      "done",
      "Nothing to review",
      `All ${count(total, "site")} have a POI. New ones will appear here as more fixes arrive.`,
    );
  if (run)
    return empty(
      "tracks",
      "No sites",
      "No stops were found in these tracks. Try other settings on the map.",
    );
  const why = constants.canEdit
    ? "The analysis did not finish."
    : "They are found when an editor opens this page.";
  return empty("tracks", "No sites yet", why, constants.canEdit && button("", "Try again", start));
}

const start = loader(async () => {
  // Sites that were labelled a moment ago must not come up again.
  if (!constants.current) await refresh();
  let [page] = await Promise.all([queue.load(), loadCategories()]);
  if (!page.run) page = await findSites().then(() => queue.load());
  if (!page.count) return fill(byId("instead"), nothingToReview(page));
  [byId("instead").hidden, byId("desk").hidden] = [true, false];
  on("queue categories", show);
  show();
});

start();
