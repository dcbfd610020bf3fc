// The unlabelled sites, the most used first. A decision shows at once, and is sent behind it.

import { report } from "../../kit/notices.js";
import { change } from "../changes.js";
import { announce, get, post } from "../../kit/project.js";

const PAGE = 50;
const LOOK_AHEAD = 20;
let [unloaded, loading] = [0, null];

export const queue = {
  sites: [],
  at: 0,

  get hasMore() {
    return unloaded > 0;
  },

  get left() {
    return unloaded + this.sites.filter((site) => !site.category).length;
  },

  async load() {
    const page = await get("sites/", {
      labelled: false,
      after: this.sites.at(-1)?.rank,
      limit: PAGE,
    });
    const known = new Set(this.sites.map((site) => site.destination));
    this.sites.push(...page.results.filter((site) => !known.has(site.destination)));
    unloaded = page.count - page.results.length;
    announce("queue");
    return page;
  },

  goTo(index) {
    this.at = Math.max(0, Math.min(index, this.sites.length));
    announce("queue");
    if (this.hasMore && this.sites.length - this.at < LOOK_AHEAD)
      loading ??= this.load()
        .catch(report)
        .finally(() => (loading = null));
  },

  /** Labelling a site again changes the POI that it was given, rather than add another. */
  label(category) {
    const [index, site] = [this.at, this.sites[this.at]];
    if (!site) return;
    const before = { category: site.category };
    const become = (state, at) => {
      Object.assign(site, state);
      this.goTo(at);
    };
    const send = async () => {
      before.poi = site.poi;
      const answer = await (site.poi
        ? post("pois/edit/", { ids: [site.poi], set: { category } })
        : post("sites/label/", { destination: site.destination, category }));
      site.poi ??= answer.poi;
      after.poi = site.poi;
      return { ...answer, summary: `Labelled ${site.name} as ${category}` };
    };
    const after = { category };
    const onUndo = () => become(before, index);
    const next = this.sites.findIndex((each, at) => at > index && !each.category);
    become(after, next < 0 ? this.sites.length : next);
    change(send, { onUndo, onRedo: () => become(after, index + 1) }).catch((error) => {
      onUndo();
      report(error);
    });
  },
};
