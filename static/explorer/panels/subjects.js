// The list of subjects, which filters everything else and is the legend of their colours.

import { searchSubjects, simulatedBadge } from "../../kit/subjects.js";
import { FEW_SUBJECTS, subjectColour } from "../colours.js";
import { button, byId, fill, h } from "../../kit/dom.js";
import { flash } from "../../kit/notices.js";
import { constants, set, state, watch } from "../state.js";
import { compact, count, number } from "../../kit/words.js";

export function mountSubjects() {
  const search = byId("subject-search");
  let shown;
  search.oninput = () => set({ search: search.value.trim() });
  byId("all-subjects").onclick = () => set({ subjects: [] });

  watch(["project", "subjects", "search", "colour"], () => {
    const { project, subjects: chosen } = state;
    const all = [...project.subjects.values()];
    const { matches, listed, hint, needsSearch } = searchSubjects(all, state.search ?? "", chosen);
    const canTickAll =
      state.search && matches.length > 1 && matches.length <= constants.mostSubjects;
    search.hidden = !needsSearch;
    byId("all-subjects").hidden = !chosen.length;
    byId("subject-count").textContent = chosen.length
      ? `${chosen.length} of ${number(all.length)}`
      : `${number(all.length)} · ${count(project.fixes, "fix", "fixes")}`;
    byId("simulated").hidden = !all.some(({ simulated }) => simulated);
    fill(
      byId("subject-list"),
      canTickAll &&
        button(".link", `Show these ${matches.length}`, () =>
          set({ subjects: matches.map(({ id }) => id) }),
        ),
      listed.map(row),
      hint,
    );
  });

  // A link, or a click elsewhere, may tick a subject who is out of sight.
  watch(["project", "subjects"], () => {
    const list = byId("subject-list");
    const ticked = list.querySelector(":checked")?.parentElement;
    if (ticked && shown !== state.subjects.join() && !list.contains(document.activeElement))
      list.scrollTop = ticked.offsetTop - list.offsetTop;
    shown = state.subjects.join();
  });
}

function row({ id, name, fixes, samples, simulated }) {
  const { subjects: chosen, project } = state;
  const checked = chosen.includes(id);
  const hasColour = checked || project.subjects.size <= FEW_SUBJECTS;
  return h(
    `label.item${chosen.length && !checked ? ".off" : ""}`,
    {
      title: `${name}: ${count(fixes, "fix", "fixes")}${samples ? `, ${count(samples, "sample")}` : ""}`,
    },
    h("input", {
      type: "checkbox",
      checked,
      dataset: { key: id },
      onchange: (event) => toggle(id, event.target),
    }),
    hasColour && h("span.swatch", { style: { "--colour": subjectColour(id) } }),
    h("span.name", null, name),
    simulated && simulatedBadge(),
    !simulated && h("span.amount", null, fixes ? compact(fixes) : "sensors"),
  );
}

function toggle(id, box) {
  if (box.checked && state.subjects.length >= constants.mostSubjects) {
    box.checked = false;
    flash(`Choose up to ${constants.mostSubjects} subjects, or none to show them all.`);
  } else
    set({
      subjects: box.checked
        ? [...state.subjects, id]
        : state.subjects.filter((other) => other !== id),
    });
}
