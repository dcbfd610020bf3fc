// Speed limits: imported layers of roads, and one value for everywhere else.

import { api } from "../app/api.js";
import { button, byId, fill, h } from "../kit/dom.js";
import { report } from "../kit/notices.js";
import { number } from "../kit/words.js";
import { table } from "../kit/parts.js";
import { constants, get, loader } from "../kit/project.js";
import { importForm } from "./importing.js";

const LAYERS = "speed-limits/";

export function limitsCard({ onChange }) {
  const limit = byId("limit");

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

  importForm(byId("import-roads"), LAYERS, () => {
    list();
    onChange();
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
