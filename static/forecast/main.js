// The Look-ahead page: training, the models, and what the chosen one predicts.

import { upload } from "../app/api.js";
import { byId, fill, h } from "../kit/dom.js";
import { analysisControl } from "../kit/analysis.js";
import { report } from "../kit/notices.js";
import { empty } from "../kit/parts.js";
import { address, constants, get, loader, setAddress } from "../kit/project.js";
import { lossChart, showLearning } from "./learning.js";
import { modelList } from "./models.js";
import { showScorecard } from "./scorecard.js";
import { trackView } from "./track.js";

const MODELS_LISTED = 50;

let models = [];
let reused = null;
let latest;

const track = await trackView();
const drawLiveLoss = lossChart(byId("live-loss"));
const list = modelList(byId("models"), { onPick: choose, onReuse: reuse });
const control = analysisControl(byId("run"), {
  analysis: "look-ahead",
  verb: "Train",
  hide: ["timezone"],
  extra: () => (reused ? { model: reused.id, params: { horizon_s: null } } : {}),
  onProgress: (job) => drawLiveLoss(job?.losses ?? []),
  onRun(run) {
    if (latest !== undefined) setAddress({ model: null });
    latest = run;
    loadModels();
  },
});

byId("model-file")?.addEventListener("change", async ({ target }) => {
  const [file] = target.files;
  if (!file) return;
  await upload(`${constants.api}runs/`, file, () => {}, { analysis: "look-ahead" }).catch(report);
  target.value = "";
  control.reload();
});

const chosen = () => models.find(({ id }) => id === address("model")) ?? models[0];

const loadModels = loader(async (signal) => {
  ({ results: models } = await get("forecast/models/", { limit: MODELS_LISTED }, signal));
  byId("results").hidden = !models.length;
  byId("nothing").hidden = models.length > 0;
  if (!models.length) return fill(byId("nothing"), whatIsNeeded());
  list.draw(models);
  show();
});

const show = loader(async (signal) => {
  const model = chosen();
  list.pick((each) => each === model);
  showScorecard(model);
  track.show(model);
  await showLearning(model, signal);
});

function choose({ id }) {
  setAddress({ model: id });
  show();
}

function reuse(model) {
  reused = model;
  // Only this run reuses it. The request is on its way by the next task.
  control.start();
  setTimeout(() => (reused = null));
  scrollTo({ top: 0 });
}

function whatIsNeeded() {
  if (!track.hasSubjects) {
    const add = h("a.button.primary", { href: constants.uploads }, "Add a file");
    const words = "A model learns from tracks, and this project has none.";
    return empty("tracks", "There are no tracks yet", words, constants.canEdit && add);
  }
  return empty(
    "model",
    "There is no model yet",
    "Training takes seconds for a few thousand fixes, and minutes for millions. " +
      "It uses speed, heading and occupancy where the tracks have them.",
  );
}
