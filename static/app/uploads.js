// The pages about files: send what is dropped, and reload when a job moves on.

import { follow, upload } from "./api.js";
import { onFiles } from "./dropping.js";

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

// A project's jobs run oldest first, so the last bar on the page is the one that moves.
const bar = [...document.querySelectorAll("progress[data-job]")].at(-1);
if (bar) follow(bar.dataset.job, (job) => (bar.value = job.progress)).finally(reloadIfSettled);
