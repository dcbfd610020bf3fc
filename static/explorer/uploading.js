// Files that are dropped on the page, and the invitation to drop one.

import { upload } from "../app/api.js";
import { onFiles } from "../app/dropping.js";
import { byId } from "../kit/dom.js";
import { dismiss, notice } from "../kit/notices.js";
import { attend, questionsPage, reload } from "./project.js";
import { busy, constants, set, state, watch } from "./state.js";
import { count } from "../kit/words.js";

const ACCOUNT_MS = 15_000;
const TABS = "nav[aria-label=Project]";
let fading;

export function mountUploading() {
  watch(["project", "jobs", "sending"], () => {
    const isEmpty = !state.project.subjects.size;
    byId("workspace").dataset.state = isEmpty ? "empty" : "ready";
    byId("welcome").hidden = !isEmpty || state.jobs > 0 || state.sending > 0;
  });
  if (!constants.canEdit) return;
  for (const opener of document.querySelectorAll("[data-picks-files]"))
    opener.onclick = () => byId("files").click();
  onFiles(byId("files"), (files) => busy(receive(files)));
}

async function receive(files) {
  set({ sending: (state.sending ?? 0) + 1 });
  const isFirst = !state.project.subjects?.size;
  const reading = [];
  for (const file of files) {
    const name = Symbol();
    const show = (progress) => notice(name, { text: `Sending ${file.name}`, progress });
    show(0);
    try {
      reading.push(attend(await upload(`${constants.api}uploads/`, file, show)));
    } catch (error) {
      notice(Symbol(), {
        text: `${file.name} was not accepted`,
        detail: error.message,
        tone: "error",
        closable: true,
      });
    }
    dismiss(name);
  }
  const jobs = await Promise.all(reading);
  set({ sending: state.sending - 1 });
  const asking = jobs.find((job) => job.state === "needs_input");
  if (asking && !state.sending) return location.assign(questionsPage(asking));
  account(jobs.filter((job) => job.state === "done"));
  await Promise.all([reload(), isFirst && renewTabs().catch(() => {})]);
}

/** The first file tells what kind of project this is, and so which pages it leads with. */
async function renewTabs() {
  const html = await (await fetch(location.pathname)).text();
  const tabs = new DOMParser().parseFromString(html, "text/html").querySelector(TABS);
  if (tabs) document.querySelector(TABS).replaceWith(tabs);
}

/** Says what became of the rows, unless all of them are now on the map. */
function account(jobs) {
  const total = (amount) => jobs.reduce((sum, { report }) => sum + amount(report), 0);
  const skipped = total((report) =>
    Object.values(report.skipped).reduce((sum, rows) => sum + rows, 0),
  );
  const duplicates = total((report) => report.duplicates);
  const left = [
    duplicates && count(duplicates, "duplicate"),
    skipped && count(skipped, "unusable row"),
  ].filter(Boolean);
  if (!left.length) return;
  const text = `Added ${count(
    total((report) => report.new),
    "fix",
    "fixes",
  )}`;
  notice("account", {
    text,
    detail: `Left out ${left.join(" and ")}. The Files page says why.`,
    closable: true,
  });
  clearTimeout(fading);
  fading = setTimeout(() => dismiss("account"), ACCOUNT_MS);
}
