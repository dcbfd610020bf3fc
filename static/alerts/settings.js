// What live subjects are watched for, and where alerts are sent.

import { showError } from "../app/forms.js";
import { button, byId, fill, h } from "../kit/dom.js";
import { flash, report } from "../kit/notices.js";
import { count, duration } from "../kit/words.js";
import { when } from "../kit/parts.js";
import { constants, get, loader, post, send } from "../kit/project.js";
import { copyable } from "../kit/copying.js";
import { poll } from "../kit/polling.js";

const rules = byId("rules");
const inputs = [...rules.querySelectorAll("input")];
const unitOf = ({ name }) => (name.endsWith("_s") ? 60 : 1);

function onSubmit(form, act) {
  form.onsubmit = (event) => {
    event.preventDefault();
    showError(form, null);
    act().catch((error) => showError(form, error));
  };
}

function show(watch) {
  for (const input of inputs) {
    const value = watch[input.name];
    if (input.type === "checkbox") input.checked = value;
    else input.value = value == null ? "" : value / unitOf(input);
  }
  byId("no-model").hidden = Boolean(watch.model);
  for (const [cause, seconds] of Object.entries(watch.automatic_s))
    byId(`automatic-${cause}`).textContent = duration(seconds);
  rules.querySelector("fieldset").disabled = !constants.canEdit;
}

loader(async () => show(await get("watch/")))();

onSubmit(rules, async () => {
  const valueOf = (input) =>
    input.type === "checkbox" ? input.checked : input.valueAsNumber * unitOf(input) || null;
  const values = Object.fromEntries(inputs.map((each) => [each.name, valueOf(each)]));
  show(await send("PATCH", "watch/", values));
  flash("Saved");
});

const reload = poll(async () => list((await get("channels/")).results), 3000, report);

function list(channels) {
  const none = h("p.muted", null, "Nowhere yet, so they only appear in the inbox.");
  fill(byId("channels"), channels.length ? h("ul", null, channels.map(row)) : none);
}

function row({ id, target, tried, error, waiting }) {
  const path = `channels/${id}/`;
  const test = () => post(`${path}test/`).then(reload, report);
  const remove = () => confirm(`Stop sending to ${target}?`) && send("DELETE", path).then(reload, report);
  const last = tried && (error ? `Failed ${when(tried)}. ${error}` : `Last sent ${when(tried)}.`);
  const queue = waiting > 0 && `${count(waiting, "message")} waiting.`;
  const status = [last, queue].filter(Boolean).join(" ") || "Nothing sent yet.";
  return h(
    "li",
    null,
    h("div", null, h("span.name", { title: target }, target), h(error ? "span.hint.failed" : "span.hint", null, status)),
    byId("webhook") && [
      button(".quiet", "Send a test", test, { dataset: { key: `test ${id}` } }),
      button(".quiet.danger", "Remove", remove, { dataset: { key: `remove ${id}` } }),
    ],
  );
}

for (const form of document.querySelectorAll("form[data-kind]"))
  onSubmit(form, async () => {
    const { secret } = await post("channels/", { kind: form.dataset.kind, target: form.elements.target.value });
    form.reset();
    reload();
    if (!secret) return;
    byId("secret").hidden = false;
    const advice = "Check each message's signature with this. Copy it now, as it is not shown again.";
    fill(byId("secret"), h("p", null, advice), copyable("Secret", secret));
  });
