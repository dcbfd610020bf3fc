import { mountMap } from "./drawing/map.js";
import { mountAnalyses } from "./panels/analyses.js";
import { mountCharts } from "./panels/charts.js";
import { mountDetails } from "./panels/details.js";
import { mountDock } from "./panels/dock.js";
import { mountExports } from "./panels/exports.js";
import { mountHistory } from "./panels/history.js";
import { mountLayers } from "./panels/layers.js";
import { mountPlayback } from "./panels/playback.js";
import { mountRange } from "./panels/range.js";
import { mountStrays } from "./panels/strays.js";
import { mountSubjects } from "./panels/subjects.js";
import { mountTable } from "./panels/table.js";
import { mountTimeline } from "./panels/timeline.js";
import { mountTools } from "./panels/tools.js";
import { mountPaper } from "./paper/dialog.js";
import { reload } from "./project.js";
import { trackSelection } from "./selection.js";
import { whenBehind } from "./server.js";
import { state, watch } from "./state.js";
import { mountUploading } from "./uploading.js";

mountUploading();
mountDock();
mountPaper(mountMap());
trackSelection();
mountSubjects();
mountLayers();
mountStrays();
mountAnalyses();
mountDetails();
mountRange();
mountTimeline();
mountPlayback();
mountTable();
mountCharts();
mountHistory();
mountTools();
mountExports();

watch(
  ["run"],
  () => (state.run ?? state.project.latest) !== (state.project.run?.id ?? null) && reload(),
);
// Teammates and scripts change the project too.
whenBehind(reload);
addEventListener("focus", reload);
document.addEventListener("visibilitychange", () => document.hidden || reload());
reload();
