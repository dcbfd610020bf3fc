// Speed limits: imported layers of roads, and one value for everywhere else.

import { api, follow, upload } from "../app/api.js";
import { showError } from "../app/forms.js";
import { button, byId, fill, h } from "../kit/dom.js";
import { report } from "../kit/notices.js";
import { number } from "../kit/words.js";
import { table } from "../kit/parts.js";
import { constants, get, loader, url } from "../kit/project.js";

const LAYERS = "speed-limits/";

export function limitsCard({ onChange }) {
  const [limit, form] = [byId("limit"), byId("import")];

  const list = loader(async (signal) => {
    const { results } = await get(LAYERS, { state: "done" }, signal);
    const remove = async (layer) => {
      await api(layer.url, { method: "DELETE" });
      list();
      onChange();
    };
    const line = (layer) =>
      h(
        "tr",
        null,
        h("th", { scope: "row" }, layer.title),
        [layer.roads, layer.with_limit].map((amount) => h("td.number", null, number(amount))),
        h(
          "td.actions",
          null,
          constants.canEdit && button(".quiet.danger", "Remove", () => remove(layer).catch(report)),
        ),
      );
    fill(
      byId("layers"),
      results.length
        ? table(["Layer", "Roads#", "With a limit#", ""], results.map(line))
        : h(
            "p.muted",
            null,
            "Speeding is measured only where a limit is known, and no roads have been imported.",
          ),
    );
  });

  async function importRoads() {
    const { file, ...answers } = Object.fromEntries(
      [...new FormData(form)].filter(([, value]) => value),
    );
    const bar = form.querySelector("progress");
    const sent = await upload(url(LAYERS), file, (share) => (bar.value = share / 2), answers);
    const job = await follow(sent.url, ({ progress }) => (bar.value = (1 + progress) / 2));
    if (job.state !== "done") {
      await api(job.url, { method: "DELETE" });
      const [, field, words = job.error] =
        /^(limit_column|limit_unit|crs): (.*)/s.exec(job.error) ?? [];
      byId("about-roads").open ||= Boolean(field);
      throw {
        message: words ?? "The import was cancelled.",
        fields: field ? { [field]: words } : {},
      };
    }
    form.reset();
    byId("about-roads").open = false;
    list();
    onChange();
  }

  form?.addEventListener("submit", async (event) => {
    event.preventDefault();
    const setBusy = (isBusy) => {
      form.querySelector("button").disabled = isBusy;
      form.querySelector("progress").hidden = !isBusy;
    };
    showError(form, null);
    setBusy(true);
    await importRoads().catch((error) => showError(form, error));
    setBusy(false);
  });
  byId("one-limit").addEventListener("submit", (event) => {
    event.preventDefault();
    onChange();
  });
  list();

  return {
    params: () => ({ "driving.speed_limit_kmh": limit.value ? Number(limit.value) : null }),
    show(run) {
      limit.value =
        run?.steps.find(({ analysis }) => analysis === "driving").params.speed_limit_kmh ?? "";
    },
  };
}
