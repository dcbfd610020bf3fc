// Brings the Subjects page's rates, gaps and flags up to date.

import { api, ApiError, follow } from "./api.js";
import { showError } from "./forms.js";

document.getElementById("update")?.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  event.preventDefault();
  submitter.disabled = true;
  form.querySelector("progress").hidden = false;
  try {
    const run = await follow((await api(form.action, { method: "POST" })).url);
    if (run.error) throw new ApiError(400, { detail: run.error });
    location.reload();
  } catch (error) {
    showError(form, error);
    submitter.disabled = false;
    form.querySelector("progress").hidden = true;
  }
});
