// The pages about files: send what is dropped, and reload when a job moves on.

import { api, ApiError, follow, upload } from "./api.js";
import { onFiles } from "./dropping.js";
import { showError } from "./forms.js";

let unsettled = 0;

/** A reload would cut off a file on its way, or wipe the message about one that was refused. */
function reloadIfSettled() {
  if (!unsettled) location.reload();
}

async function send(url, file) {
  const line = Object.assign(document.createElement("p"), { textContent: `Sending ${file.name}` });
  const bar = line.appendChild(document.createElement("progress"));
  document.getElementById("sending").append(line);
  unsettled += 1;
  try {
    await upload(url, file, (share) => (bar.value = share));
    unsettled -= 1;
    line.textContent = `Sent ${file.name}`;
    reloadIfSettled();
  } catch (error) {
    Object.assign(line, { className: "notice error", textContent: `${file.name}: ${error.message}` });
  }
}

const input = document.querySelector("input[type=file]");
if (input) onFiles(input, (files) => files.forEach((file) => send(input.dataset.url, file)));

/** A map layer that came in with the tracks goes on to the POIs, without being chosen again. */
async function moveToPois(form) {
  const original = await fetch(form.dataset.original);
  if (!original.ok) throw new ApiError(original.status);
  await upload(form.action, new File([await original.blob()], form.dataset.name), () => {});
  await api(form.dataset.upload, { method: "DELETE" });
  location.assign(form.dataset.pois);
}

document.getElementById("as-pois")?.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  event.preventDefault();
  submitter.disabled = true;
  moveToPois(form).catch((error) => {
    showError(form, { fields: {}, message: error.message });
    submitter.disabled = false;
  });
});

// A project's jobs run oldest first, so the last bar on the page is the one that moves.
const bar = [...document.querySelectorAll("progress[data-job]")].at(-1);
if (bar) follow(bar.dataset.job, (job) => (bar.value = job.progress)).finally(reloadIfSettled);
