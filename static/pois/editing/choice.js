// The POIs that are ticked in the list, and what can be done to them at once.

import { showError } from "../../app/forms.js";
import { button, byId, fill, h } from "../../kit/dom.js";
import { report } from "../../kit/notices.js";
import { count, number } from "../../kit/words.js";
import { change } from "../changes.js";
import { announce, constants, post } from "../../kit/project.js";
import { filter } from "./view.js";

const ALWAYS = { season: null, hours: null, valid_from: null, valid_until: null };
const ids = new Set();
// `isAll` means every POI that passes the filter, on any page.
let [isAll, total, listed, anchor] = [false, 0, [], null];

export const choice = {
  has: (id) => isAll || ids.has(id),

  among(matching, rows) {
    [total, listed] = [matching, rows.map(({ id }) => id)];
    show();
  },

  /** With `toAnchor`, every row from the one that was last ticked. */
  toggle(id, toAnchor) {
    const isWanted = !this.has(id);
    if (isAll) for (const each of listed) ids.add(each);
    const ends = [toAnchor && listed.includes(anchor) ? anchor : id, id].map((each) =>
      listed.indexOf(each),
    );
    for (const each of listed.slice(Math.min(...ends), Math.max(...ends) + 1))
      ids[isWanted ? "add" : "delete"](each);
    [isAll, anchor] = [false, id];
    show();
  },

  clear(all = false) {
    ids.clear();
    isAll = all;
    show();
  },
};

const size = () => (isAll ? total : ids.size);

function chosen() {
  if (!isAll) return { ids: [...ids] };
  const { search, category, bbox } = filter();
  return { filter: { search, ...(category && { category: [category] }), ...(bbox && { bbox }) } };
}

function show() {
  const all = h("input", {
    type: "checkbox",
    checked: isAll,
    indeterminate: ids.size > 0,
    ariaLabel: `Select all ${number(total)}`,
    dataset: { key: "all" },
    onclick: () => choice.clear(!size()),
  });
  const actions = [button("", "Edit", askWhatToSet), button(".danger", "Delete", remove)];
  byId("chosen").hidden = !total;
  byId("chosen").classList.toggle("active", size() > 0);
  fill(
    byId("chosen"),
    constants.canEdit && h("label", null, all),
    h("span.spacer", null, size() ? `${number(size())} selected` : count(total, "POI")),
    size() > 0 && actions,
  );
  announce("choice");
}

function remove() {
  const asked = chosen();
  choice.clear();
  change(() => post("pois/delete/", asked)).catch(report);
}

function askWhatToSet() {
  const dialog = byId("bulk");
  const form = dialog.querySelector("form");
  form.reset();
  showError(form, null);
  byId("bulk-title").textContent = `Edit ${count(size(), "POI")}`;
  form.onsubmit = async (event) => {
    event.preventDefault();
    const { always, ...given } = Object.fromEntries(
      [...new FormData(form)].filter(([, value]) => value.trim()),
    );
    try {
      await change(() =>
        post("pois/edit/", { ...chosen(), set: { ...(always && ALWAYS), ...given } }),
      );
      choice.clear();
      dialog.close();
    } catch (error) {
      showError(form, error);
    }
  };
  dialog.showModal();
}
