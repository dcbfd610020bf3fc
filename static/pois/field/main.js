// The field loop: sites out, findings in, and the model that they teach.

import "./checks.js";
import "./finding.js";
import "./importing.js";
import "./scorecard.js";

import { byId } from "../../kit/dom.js";
import { count, number } from "../../kit/words.js";
import { constants, get, loader, on } from "../../kit/project.js";
import { findSites } from "../results.js";

const countUnvisited = loader(async (signal) => {
  const {
    run,
    count: unvisited,
    total,
  } = await get("sites/", { checked: false, limit: 1 }, signal);
  const waiting = constants.tracked
    ? "The sites have not been found yet."
    : "Sites appear once the project has tracks.";
  byId("unvisited").textContent = run
    ? `Yet to be visited: ${number(unvisited)} of ${count(total, "site")}.`
    : waiting;
  byId("export").hidden = !unvisited;
  return run;
});

on("results", countUnvisited);
if (!(await countUnvisited())) findSites();
