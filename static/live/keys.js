// Making and revoking device keys, and what to enter in each app.

import { showError } from "../app/forms.js";
import { button, byId, fill, h } from "../kit/dom.js";
import { report } from "../kit/notices.js";
import { constants, get, post, send } from "../kit/project.js";
import { copyable } from "../kit/copying.js";
import { ago, poll } from "../kit/polling.js";

const { server } = constants;
const OSMAND =
  "lat={0}&lon={1}&timestamp={2}&accuracy={3}&altitude={4}&speed_mps={5}&bearing={6}";

const APPS = {
  OwnTracks: ({ key }) => [
    h("p", null, "In its connection settings, choose the HTTP mode. Any user name will do."),
    copyable("URL", `${server}/live/owntracks`),
    copyable("Password", key),
  ],
  "Traccar Client": ({ key }) => [
    h("p", null, "Enter these in its settings. Turn stop detection off, or a stop looks like silence."),
    copyable("Server URL", `${server}/live/traccar`),
    copyable("Device identifier", key),
  ],
  OsmAnd: ({ key }) => [
    h("p", null, "Turn on online tracking, in the settings of the trip recording plugin."),
    copyable("Web address", `${server}/live/osmand?id=${key}&${OSMAND}`),
  ],
  REST: ({ key, gateway }) => {
    const named = gateway ? { subject: "Van 1" } : {};
    const fixes = [{ ...named, time: new Date().toISOString(), lon: 4.9, lat: 52.37 }];
    const command = [
      `curl ${server}/api/v1/live/`,
      `-H "Authorization: Bearer ${key}"`,
      `--json '${JSON.stringify({ fixes })}'`,
    ];
    return [copyable("Key", key), copyable("For example", command.join(" \\\n  "))];
  },
};

export function manageKeys() {
  const reload = poll(async () => list((await get("device-keys/")).results), 10_000, () => {});

  function list(keys) {
    const none = h("p.muted", null, "None yet. Each phone, tracker or gateway gets its own.");
    fill(byId("keys"), keys.length ? h("ul", null, keys.map(row)) : none);
  }

  function row(key) {
    const revoke = () =>
      confirm(`${key.name} will no longer be able to send. Its fixes stay.`) &&
      send("DELETE", `device-keys/${key.id}/`).then(reload, report);
    const about = [
      key.gateway && "gateway",
      `ends in ${key.ending}`,
      key.used ? `used ${ago(key.used)}` : "not used yet",
    ];
    const named = { ariaLabel: `Revoke the key of ${key.name}`, dataset: { key: key.id } };
    return h(
      "li",
      null,
      h("span.name", null, key.name),
      h("span.hint", null, about.filter(Boolean).join(" · ")),
      constants.canEdit && button(".quiet.danger", "Revoke", revoke, named),
      key.problem ? h("p.notice.warning", null, `Its last message: ${key.problem}`) : null,
    );
  }

  const dialog = byId("new-key");
  const form = dialog.querySelector("form");
  const { gateway, name, subject } = form.elements;
  form.onchange = () => (subject.parentElement.hidden = Boolean(gateway.value));
  byId("connect")?.addEventListener("click", () => {
    form.reset();
    form.onchange();
    showError(form, null);
    dialog.showModal();
  });
  form.onsubmit = async (event) => {
    event.preventDefault();
    const kind = gateway.value ? { gateway: true } : { subject: subject.value };
    try {
      const made = await post("device-keys/", { name: name.value, ...kind });
      dialog.close();
      showSetUp(made);
      reload();
    } catch (error) {
      showError(form, error);
    }
  };
}

function showSetUp(key) {
  const [dialog, steps] = [byId("set-up"), h("div.stack")];
  const apps = key.gateway ? ["REST"] : Object.keys(APPS);
  const show = (app) => fill(steps, APPS[app](key));
  const choice = (app, at) =>
    h(
      "label",
      null,
      h("input", { type: "radio", name: "app", checked: !at, onchange: () => show(app) }),
      app,
    );
  const isLocal = ["127.0.0.1", "localhost", "[::1]"].includes(new URL(server).hostname);
  const unreachable =
    "Only this computer can reach this address. For a phone, the server needs a public HTTPS " +
    "address, set as LACHESIS_URL.";
  show(apps[0]);
  fill(
    dialog,
    h(
      "div.stack",
      null,
      h("h2", null, `Set up ${key.name}`),
      h("p.muted", null, "Copy the key now, as it is not shown again."),
      apps.length > 1 && h("fieldset.segments", { ariaLabel: "App" }, apps.map(choice)),
      steps,
      isLocal && !key.gateway && h("p.notice.warning", null, unreachable),
      h("p.row", null, h("span.spacer"), button(".primary", "Done", () => dialog.close())),
    ),
  );
  dialog.onclose = () => fill(dialog);
  dialog.showModal();
}
