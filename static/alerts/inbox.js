// The inbox: a list of alerts, and the one that is chosen.

import { span } from "../kit/clock.js";
import { button, byId, fill, h } from "../kit/dom.js";
import { dismiss, flash, report } from "../kit/notices.js";
import { count, sentence } from "../kit/words.js";
import { pageMap } from "../kit/map.js";
import { empty, pager, when } from "../kit/parts.js";
import { address, constants, get, loader, post, setAddress } from "../kit/project.js";
import { poll } from "../kit/polling.js";
import { simulatedBadge } from "../kit/subjects.js";
import { evidenceMap } from "./evidence.js";

const SIZE = 100;
const DECISIONS = { acknowledged: "Acknowledge", dismissed: "Dismiss", open: "Reopen" };
const HINTS = {
  acknowledged: "It is real, and someone is on it",
  dismissed: "It is a false alarm. The place of a stop or a silence becomes known",
  open: "Put it back among the open alerts",
};

const drawEvidence = evidenceMap(pageMap(byId("map"), { label: "Expected and actual movement" }));
const view = { state: "open", offset: 0, alerts: [], total: 0, chosen: null };
let shown;

async function load() {
  const { state, offset } = view;
  const page = await get("alerts/", { state, offset, limit: SIZE });
  dismiss("error");
  const text = JSON.stringify([state, page]);
  if (state !== view.state || offset !== view.offset || text === shown) return;
  if (offset && !page.results.length) return turnTo(0);
  shown = text;
  Object.assign(view, { alerts: page.results, total: page.count });
  choose(view.alerts.find((each) => each.id === view.chosen?.id) ?? view.chosen ?? view.alerts[0]);
}

const loadEvidence = loader(async (signal) => {
  const alert = view.chosen;
  drawEvidence(alert, alert && (await get(`alerts/${alert.id}/evidence/`, {}, signal)));
});
let drawn = null;

function choose(alert) {
  view.chosen = alert;
  setAddress({ alert: alert?.id });
  drawList();
  drawAlert(alert);
  // An episode that goes on must not move the map under someone who is studying it.
  const subject = alert && [alert.id, alert.causes].join();
  if (subject !== drawn) {
    loadEvidence();
    byId("alerts").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }
  drawn = subject;
}

function turnTo(offset, state = view.state) {
  Object.assign(view, { offset, state, chosen: null });
  return reload();
}

async function decide(alerts, state) {
  try {
    await post("alerts/decide/", { alerts: alerts.map((each) => each.id), state });
  } catch (error) {
    return report(error);
  }
  flash(`${count(alerts.length, "alert")} ${state === "open" ? "reopened" : state}`);
  const at = view.alerts.indexOf(view.chosen);
  view.chosen = alerts.length > 1 ? null : (view.alerts[at + 1] ?? view.alerts[at - 1]);
  shown = null;
  reload();
}

const badges = ({ causes, state }) =>
  causes.map((cause) => h(state === "cleared" ? "span.badge" : "span.badge.error", null, sentence(cause)));
const nameOf = (alert, element) => h(element, null, alert.subject_name, alert.simulated && [" ", simulatedBadge()]);

function drawList() {
  const { alerts, chosen, offset, state, total } = view;
  const item = (alert) =>
    button(
      "",
      [
        nameOf(alert, "span.name"),
        h("span.amount", null, when(alert.time)),
        h("span.row", null, badges(alert), !alert.live && h("span.hint", null, "not live")),
      ],
      () => choose(alert),
      { ariaCurrent: alert.id === chosen?.id || null, dataset: { key: alert.id } },
    );
  const all = total > alerts.length ? "these" : "all";
  const forAll = (to) => button(".quiet", `${DECISIONS[to]} ${all}`, () => decide(alerts, to));
  fill(
    byId("all"),
    total > 1 && h("span.muted.spacer", null, count(total, "alert")),
    total > 1 && constants.canEdit && state === "open" && ["acknowledged", "dismissed"].map(forAll),
  );
  fill(
    byId("alerts"),
    total ? h("ul", null, alerts.map((alert) => h("li", null, item(alert)))) : nothing(state),
    pager(offset, SIZE, total, turnTo),
  );
}

function nothing(state) {
  if (state === "cleared")
    return empty("done", "No cleared alerts", "A silence is cleared when late fixes fill its gap.");
  if (state !== "open") return empty("done", `No ${state} alerts`, "");
  const link = (href, text) => h("a.button", { href }, text);
  return empty(
    "done",
    "No open alerts",
    "Live subjects are watched for long stops at unknown places, and for silence. With a " +
      "look-ahead model they are watched for leaving their routes too.",
    h("p.row", null, link(constants.live, "Connect a device"), link(constants.forecast, "Train a model")),
  );
}

function drawAlert(alert) {
  byId("alert").hidden = !alert;
  if (!alert) return;
  const isCleared = alert.state === "cleared";
  const decider = isCleared ? "fixes that came late" : (alert.handled_by ?? "a former member");
  const notes = [
    `The episode: ${span(Date.parse(alert.start), Date.parse(alert.end))}`,
    !alert.live && "Found by the look-ahead run, in recorded fixes",
    alert.handled && `${sentence(alert.state)} by ${decider}, ${when(alert.handled)}`,
    ...alert.deliveries.map(delivery),
  ];
  const decision = (state) =>
    button(state === "acknowledged" ? ".primary" : "", DECISIONS[state], () => decide([alert], state), {
      title: HINTS[state],
      dataset: { key: state },
    });
  fill(
    byId("alert"),
    h(
      "div",
      null,
      h("p.row", null, nameOf(alert, "h2"), badges(alert)),
      h("p", null, alert.reason),
      h("p.hint", null, [...new Set(notes.filter(Boolean))].join(" · ")),
    ),
    constants.canEdit && !isCleared && Object.keys(DECISIONS).filter((state) => state !== alert.state).map(decision),
  );
}

function delivery({ kind, sent, due, error }) {
  if (sent) return `Sent by ${kind}`;
  if (!error) return `Being sent by ${kind}`;
  return `${sentence(kind)} failed${due ? ", and will be tried again" : ""}: ${error}`;
}

byId("states").onchange = ({ target }) => turnTo(0, target.value);
byId("alerts").onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const next = step && view.alerts[view.alerts.indexOf(view.chosen) + step];
  if (!next) return;
  event.preventDefault();
  choose(next);
  byId("alerts").querySelector("[aria-current]").focus();
};

if (address("alert")) {
  view.chosen = await get(`alerts/${encodeURIComponent(address("alert"))}/`).catch(() =>
    flash("That alert is no longer there."),
  );
  view.state = view.chosen?.state ?? view.state;
  byId("states").querySelector(`[value="${view.state}"]`).checked = true;
}
const reload = poll(load, 4000, report);
