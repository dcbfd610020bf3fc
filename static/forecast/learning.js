// Losses as they fall, and errors as the training set grows.

import { byId } from "../kit/dom.js";
import { compact, sentence } from "../kit/words.js";
import { lineChart } from "../kit/charts/lines.js";
import { distinct } from "../kit/palette.js";
import { get, output } from "../kit/project.js";

const RULED = ["Staying put", "Constant velocity"];
const colourOf = (name) => distinct(/road/i.test(name) ? 0 : 1);

/** Gives a function that draws a run's `losses`, and hides the chart if there are none. */
export function lossChart(element) {
  const chart = lineChart(element, { title: "Loss, by pass over the fixes", x: { min: 0 } });
  return (losses) => {
    const trainings = Map.groupBy(losses, ({ name }) => sentence(name.replace(/^the /, "")));
    const line = (points, key) => ({
      x: points.map(({ epoch }) => epoch),
      y: points.map((point) => point[key]),
    });
    const series = [...trainings].flatMap(([name, points]) => {
      const [colour, scored] = [colourOf(name), points.filter((each) => each.held_out != null)];
      return [
        { name, colour, ...line(points, "training") },
        { name: "held out", colour, dash: true, dots: true, ...line(scored, "held_out") },
      ].filter(({ x }) => x.length);
    });
    element.hidden = !series.length;
    chart.draw({ series });
  };
}

const drawLoss = lossChart(byId("loss"));
const curve = lineChart(byId("curve"), {
  title: "Error ÷ staying put, by training fixes",
  height: 200,
  x: { format: (power) => compact(Number((10 ** power).toPrecision(2))) },
});

export async function showLearning(model, signal) {
  const run = await get(`runs/${model.id}/`, {}, signal);
  const rows = await output(run, "learning_curve", {}, signal);
  byId("learning").hidden = !rows.length;
  drawLoss(run.losses);
  curve.draw({
    series: [...Map.groupBy(rows, ({ method }) => method)].map(([name, points]) => ({
      name,
      colour: colourOf(name),
      dots: true,
      x: points.map(({ training_fixes }) => Math.log10(training_fixes)),
      y: points.map(({ relative_error }) => relative_error),
    })),
    rules: model.scorecard
      .filter(({ method, relative_error }) => RULED.includes(method) && relative_error != null)
      .map(({ method, relative_error }) => ({ y: relative_error, label: method })),
  });
}
