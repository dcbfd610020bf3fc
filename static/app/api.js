// Calls to the REST API, which the pages share with every other client.

const csrfToken = document.querySelector('meta[name="csrf-token"]').content;
const UNREACHABLE = "The server cannot be reached. Check that Lachesis is running.";

export class ApiError extends Error {
  /** `fields` says what is wrong with each field, by name. */
  constructor(status, { detail, fields } = {}) {
    super(detail ?? (status ? `The server failed (error ${status}).` : UNREACHABLE));
    this.status = status;
    this.fields = fields ?? {};
  }
}

/** Sends JSON and resolves to the JSON answer, or to null if there is none. */
export async function api(url, { method = "GET", body, signal } = {}) {
  const headers = { "Content-Type": "application/json", "X-CSRFToken": csrfToken };
  const response = await fetch(url, { method, headers, body: JSON.stringify(body), signal }).catch(
    (error) => Promise.reject(signal?.aborted ? error : new ApiError(0)),
  );
  if (!response.ok) throw new ApiError(response.status, await response.json().catch(() => ({})));
  return response.status === 204 ? null : response.json();
}

/** Sends a file, and resolves to its job. Unlike fetch, XMLHttpRequest reports how much has gone. */
export function upload(url, file, onProgress, fields = {}) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    const form = new FormData();
    for (const [name, value] of Object.entries({ ...fields, file })) form.append(name, value);
    request.open("POST", url);
    request.responseType = "json";
    request.setRequestHeader("X-CSRFToken", csrfToken);
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onloadend = () =>
      request.status === 202
        ? resolve(request.response)
        : reject(new ApiError(request.status, request.response ?? {}));
    request.send(form);
  });
}

/** Follows a job until no worker has it in hand, and resolves to how it then stands. */
export async function follow(url, onProgress = () => {}) {
  for (let pause = 60; ; pause = Math.min(pause * 1.3, 500)) {
    // A restarting server is no reason to give up: the job outlives it.
    const job = await api(url).catch((error) =>
      error.status && error.status < 500 ? Promise.reject(error) : null,
    );
    if (job && !["queued", "running"].includes(job.state)) return job;
    if (job) onProgress(job);
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}
