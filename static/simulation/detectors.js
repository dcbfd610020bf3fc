// The page's forms start jobs. Each is followed to its end, and then the page shows what it made.

import { api, ApiError, follow } from "../app/api.js";
import { showError } from "../app/forms.js";

const panel = document.getElementById("job");
const generator = document.getElementById("generator");
const cancel = document.getElementById("job-cancel");

/** Shows a job's progress. Resolves to whether it was done, and rejects if it failed. */
async function attend(url) {
  if (cancel) cancel.onclick = () => api(`${url}cancel/`, { method: "POST" }).catch(() => {});
  const job = await follow(url, ({ note, progress }) => {
    panel.hidden = false;
    document.getElementById("job-note").textContent = note || "Waiting for its turn";
    panel.querySelector("progress").value = progress;
  }).finally(() => (panel.hidden = true));
  if (job.error) throw new ApiError(400, { detail: job.error });
  return job.state === "done";
}

function settings() {
  const fields = new FormData(generator);
  return {
    ...Object.fromEntries([...fields].filter(([, value]) => value)),
    preset: generator.elements.like.selectedOptions[0].dataset.preset,
    categories: fields.getAll("categories"),
  };
}

async function start(form, body = JSON.parse(form.dataset.job)) {
  return attend((await api(form.getAttribute("action"), { method: "POST", body })).url);
}

/** New subjects are compared at once, so that they appear with their scores. */
async function generate() {
  return (await start(generator, settings())) && start(document.getElementById("compare"));
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  event.preventDefault();
  showError(form, null);
  event.submitter.disabled = true;
  (form.closest(".card") ?? form.closest(".row")).after(panel);
  try {
    const done = await (form === generator ? generate() : start(form));
    if (done) location.assign(form.dataset.then ?? location.pathname + location.search);
  } catch (error) {
    showError(form, error);
  } finally {
    event.submitter.disabled = false;
  }
});

if (panel.dataset.url) attend(panel.dataset.url).finally(() => location.reload());
