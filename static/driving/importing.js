// A form that sends a file, with whatever the file leaves open in a `details`.

import { follow, upload } from "../app/api.js";
import { showError } from "../app/forms.js";
import { post, url } from "../kit/project.js";

/** `onDone` is given the finished job. Viewers have no `form`. */
export function importForm(form, collection, onDone) {
  if (!form) return;
  const [bar, open] = ["progress", "details"].map((tag) => form.querySelector(tag));

  async function send() {
    const { file, ...answers } = Object.fromEntries(
      [...new FormData(form)].filter(([, value]) => value),
    );
    const sent = await upload(url(collection), file, (share) => (bar.value = share / 2), answers);
    const job = await follow(sent.url, ({ progress }) => (bar.value = (1 + progress) / 2));
    if (job.state === "needs_input") await post(`jobs/${job.id}/cancel/`);
    const fields = job.state === "done" ? {} : lacking(job);
    open.open = Object.keys(fields).length > 0;
    if (job.state !== "done") throw { message: job.error || "The import was cancelled.", fields };
    form.reset();
    onDone(job);
  }

  /** A job asks questions, or else its error begins with the field that would settle it. */
  function lacking({ request, error }) {
    if (request) return Object.fromEntries(request.questions.map(({ key, text }) => [key, text]));
    const [, field, words] = /^(\w+): (.*)/s.exec(error) ?? [];
    return field in form.elements ? { [field]: words } : {};
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const setBusy = (isBusy) => {
      form.querySelector("button").disabled = isBusy;
      bar.hidden = !isBusy;
    };
    showError(form, null);
    setBusy(true);
    await send().catch((error) => showError(form, error));
    setBusy(false);
  });
}
