// People's labels that apply to nothing in the latest results. None is dropped unasked.

import { get } from "../../kit/project.js";
import { dateTime } from "../../kit/clock.js";
import { button, byId, fill, h, iconButton } from "../../kit/dom.js";
import { report } from "../../kit/notices.js";
import { edit } from "../project.js";
import { constants, set, state, watch } from "../state.js";
import { number, sentence } from "../../kit/words.js";

const MOST_LISTED = 8;

export function mountStrays() {
  watch(["project"], async (signal) => {
    const { results, count } = state.project.labelled
      ? await get("labels/", { unmatched: true, limit: MOST_LISTED }, signal)
      : { results: [], count: 0 };
    const others = count - results.length;
    byId("stray-labels").hidden = !count;
    fill(
      byId("stray-list"),
      results.map(row),
      others > 0 && h("p.hint", null, `and ${number(others)} more`),
    );
  });
}

function row({ id, subject, subject_name: name, value, problem, ...times }) {
  const [start, end] = [times.start, times.end].map(Date.parse);
  const words = `${sentence(value)} · ${name}, ${dateTime(start)}`;
  const subjects = state.project.subjects.has(subject) ? [subject] : [];
  const show = () => set({ subjects, start, end: end + 1 });
  const remove = () => edit("DELETE", `labels/${id}/`).catch(report);
  return h(
    "div.item",
    null,
    button(".link", h("span.name", null, words), show, { title: `${words}. ${problem}` }),
    constants.canEdit && iconButton("close", `Remove ${words}`, remove),
  );
}
