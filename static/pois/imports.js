// A card for each import, which follows it from the upload through its questions to its report.

import { api, follow, upload } from "../app/api.js";
import { onFiles } from "../app/dropping.js";
import { showError } from "../app/forms.js";
import { byId, fill, h, iconButton } from "../kit/dom.js";
import { report } from "../kit/notices.js";
import { change } from "./changes.js";
import { get, post, url } from "../kit/project.js";

/**
 * `ask(request)` gives `{ fields, answers() }`, and `describe(report)` what to show once it is done.
 * `onStart` and `onDone` let the page follow.
 */
export async function takeImports(collection, input, kind) {
  onFiles(input, (files) => {
    kind.onStart?.();
    for (const file of files) {
      const card = new Card(file.name, kind);
      card.follow(upload(url(`${collection}/`), file, (share) => card.progress("Sending", share)));
    }
  });
  const open = await api(url(`${collection}/?state=needs_input&state=queued&state=running`)).catch(
    report,
  );
  for (const job of open?.results.reverse() ?? []) new Card(job.title, kind).follow(job);
}

class Card {
  constructor(title, kind) {
    this.kind = kind;
    this.body = h("div.stack");
    const close = iconButton("close", `Dismiss ${title}`, () => this.close());
    this.element = h(
      "article.import",
      null,
      h("header", null, h("h3", null, title), close),
      this.body,
    );
    byId("imports").prepend(this.element);
    this.progress("Starting");
  }

  progress(text, share) {
    const bar = h("progress", { ariaLabel: text, ...(share && { value: share }) });
    fill(this.body, h("p.muted", null, `${text}…`), bar);
  }

  async follow(starting) {
    try {
      this.job = await starting;
      this.job = await follow(this.job.url, (job) =>
        this.progress(job.note || "Waiting its turn", job.progress),
      );
    } catch (error) {
      return this.fail(error.message);
    }
    if (this.job.state === "needs_input") this.ask();
    else if (this.job.state === "done") this.finish();
    else this.fail(this.job.error ?? "This import was cancelled.");
  }

  ask() {
    const { fields, answers } = this.kind.ask(this.job.request);
    this.form = h("form.stack", null, fields, h("p", null, h("button.primary", null, "Import")));
    this.form.addEventListener("submit", async (event) => {
      event.preventDefault();
      showError(this.form, null);
      try {
        const started = await api(`${this.job.url}answers/`, { method: "POST", body: answers() });
        this.progress("Starting");
        this.follow(started);
      } catch (error) {
        showError(this.form, error);
      }
    });
    fill(this.body, this.form);
  }

  async finish() {
    const { job } = this;
    fill(this.body, h("div.stack", { role: "status" }, this.kind.describe(job.report)));
    if (!job.change) return;
    const onUndo = () => this.element.classList.add("undone");
    const onRedo = () => this.element.classList.remove("undone");
    const made = async () => ({ ...(await get(`changes/${job.change}/`)), change: job.change });
    await change(made, { onUndo, onRedo }).catch(report);
    this.kind.onDone?.();
  }

  /** The form stays, since other answers may well work. */
  fail(reason) {
    fill(this.body, h("p.notice.error", { role: "alert" }, reason), this.form);
  }

  close() {
    const isOpen = ["needs_input", "queued", "running"].includes(this.job?.state);
    if (isOpen) post(`jobs/${this.job.id}/cancel/`).catch(report);
    this.element.remove();
  }
}
