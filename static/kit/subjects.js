// Choosing one subject, or several, out of any number.

import { button, fill, h, icon } from "./dom.js";
import { state } from "./state.js";
import { compact, count, number } from "./words.js";
import { address, get, setAddress } from "./project.js";

const MOST_LISTED = 100;
const SEARCH_FROM = 9;
const EVERY_ROW = 100_000;

let loading;

/** Resolves to the subjects by id. From then on, they have names and colours everywhere. */
export function loadSubjects({ again = false } = {}) {
  if (again) loading = null;
  return (loading ??= get("subjects/", { limit: EVERY_ROW }).then(({ results }) => {
    const timed = ({ first, last, ...subject }, index) => [
      subject.id,
      { ...subject, index, first: first && Date.parse(first), last: last && Date.parse(last) },
    ];
    return (state.project.subjects = new Map(results.map(timed)));
  }));
}

/** The `matches` of a search, those few that are `listed`, and a `hint` about the others. */
export function searchSubjects(all, text, chosen) {
  const wanted = text.trim().toLowerCase();
  const matches = all.filter(({ name }) => name.toLowerCase().includes(wanted));
  const listed = matches.filter(({ id }, at) => at < MOST_LISTED || chosen.includes(id));
  const others = matches.length - listed.length;
  const words = matches.length
    ? others > 0 && `Search to find the other ${number(others)}.`
    : "No subject has that in its name.";
  const hint = words && h("p.hint", null, words);
  return { matches, listed, hint, needsSearch: all.length >= SEARCH_FROM };
}

/** Resolves to `{ value, choose, all }`. `everyone` is the title for choosing nobody. */
export async function subjectPicker(element, options = {}) {
  const { onChange, multiple, everyone, filter = () => true, label = "Subject" } = options;
  const { key = "subject", note = ({ fixes }) => compact(fixes) } = options;
  const subjects = await loadSubjects();
  const all = [...subjects.values()].filter(filter);
  const picker = { all, choose };
  let chosen;

  const opener = button("", null, () => open(menu.hidden), { ariaExpanded: false });
  const search = h("input", {
    type: "search",
    placeholder: "Find a subject",
    ariaLabel: "Find a subject",
    oninput: list,
  });
  const items = h("div.list");
  const menu = h("div.choices-of-subject", { hidden: true, tabIndex: -1 }, search, items);
  const onfocusout = ({ relatedTarget }) => root.contains(relatedTarget) || open(false);
  const root = h("div.picker", { onkeydown }, h("span.muted", null, label), opener, menu);
  root.addEventListener("focusout", onfocusout);

  function adopt(ids) {
    chosen = [ids ?? []].flat().filter((id) => subjects.has(id) && filter(subjects.get(id)));
    if (!chosen.length && !everyone) chosen = all.slice(0, 1).map(({ id }) => id);
    const values = chosen.map((id) => subjects.get(id));
    picker.value = multiple ? values : (values[0] ?? null);
    // It gives them colours that differ.
    if (key === "subject") state.subjects = chosen;
    const words =
      values.length > 1 ? count(values.length, "subject") : (values[0]?.name ?? everyone ?? "None");
    const badge = values.some((each) => each.simulated) && simulatedBadge();
    fill(opener, h("span.name", null, words), badge, icon("down"));
    Object.assign(opener, { ariaLabel: `${label}: ${words}`, disabled: !all.length });
  }

  function choose(ids) {
    adopt(ids);
    setAddress({ [key]: chosen.join("_") });
    onChange?.(picker.value);
  }

  function toggle(id) {
    const others = multiple && id ? chosen.filter((each) => each !== id) : [];
    choose(multiple && chosen.includes(id) ? others : [...others, id]);
    if (multiple && id) for (const each of items.children) mark(each);
    else opener.focus(open(false));
  }

  function mark(item) {
    const { key: id } = item.dataset;
    if (id != null) item.ariaPressed = id ? chosen.includes(id) : !chosen.length;
    return item;
  }

  function list() {
    const { listed, hint, needsSearch } = searchSubjects(all, search.value, chosen);
    const item = (id, ...words) =>
      mark(button(".item", words, () => toggle(id), { dataset: { key: id } }));
    const row = (subject) =>
      item(
        subject.id,
        h("span.name", null, subject.name),
        subject.simulated && simulatedBadge(),
        h("span.amount", null, note(subject)),
      );
    search.hidden = !needsSearch;
    fill(items, everyone && !search.value ? item("", everyone) : null, listed.map(row), hint);
  }

  function open(isOpen) {
    menu.hidden = !isOpen;
    opener.ariaExpanded = isOpen;
    if (!isOpen) return;
    search.value = "";
    list();
    items.querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest" });
    (search.hidden ? items.firstChild : search).focus();
  }

  function onkeydown(event) {
    const stops = [search, ...items.querySelectorAll("button")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (menu.hidden) return;
    if (step) stops[stops.indexOf(event.target) + step]?.focus();
    else if (event.key === "Escape") opener.focus(open(false));
    else if (event.key === "Enter" && event.target === search) stops[1]?.click();
    else return;
    event.preventDefault();
  }

  adopt(address(key)?.split("_"));
  fill(element, root);
  return picker;
}

export const simulatedBadge = () => h("span.badge.warning", null, "simulated");
