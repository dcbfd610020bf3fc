// Forms that edit through the REST API, so that each edit is checked in one place.
//
// <form action=URL data-method="PATCH"> sends its fields as JSON, and reloads the page. A PATCH
// sends only those that were changed, with what they were, so that it undoes nobody else's edit.
//   data-confirm="…"   asks first
//   data-then="page"   goes to that key of the answer; one that starts with "/" is a path
//   data-show="token"  stays, and shows that key of the answer in the form's <output>
// <button data-opens="dialog's id" data-action data-method data-title> opens a dialog's form, and
// fills its fields from the button's other data attributes.

import { api } from "./api.js";

export function showError(form, error) {
  form.querySelector(":scope > .notice.error")?.remove();
  for (const field of form.elements) field.ariaInvalid = field.name in (error?.fields ?? {}) || null;
  if (!error) return;
  const notice = Object.assign(document.createElement("p"), { className: "notice error", role: "alert" });
  notice.textContent = Object.values(error.fields).join(" ") || error.message;
  form.append(notice);
}

function values(form) {
  const isOpenTime = (name, value) => !value && form.elements[name].type === "datetime-local";
  return Object.fromEntries(
    [...new FormData(form)].map(([name, value]) => [name, isOpenTime(name, value) ? null : value]),
  );
}

const shown = new WeakMap([...document.forms].map((form) => [form, values(form)]));

function changes(form) {
  const before = shown.get(form) ?? {};
  const changed = Object.entries(values(form)).filter(([name, value]) => value !== before[name]);
  const was = Object.fromEntries(changed.map(([name]) => [name, before[name]]));
  return { ...Object.fromEntries(changed), was };
}

async function submit(form, button) {
  const { method, confirm: question, then, show } = form.dataset;
  if (question && !confirm(question)) return;
  const body = method === "PATCH" ? changes(form) : values(form);
  showError(form, null);
  if (button) button.disabled = true;
  try {
    const answer = await api(form.getAttribute("action"), { method, body });
    if (show) {
      form.querySelector("output").value = answer[show];
      form.querySelector("[hidden]")?.removeAttribute("hidden");
    } else if (then) location.assign(then.startsWith("/") ? then : answer[then]);
    else location.reload();
  } catch (error) {
    showError(form, error);
  } finally {
    if (button) button.disabled = false;
  }
}

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.method) return;
  event.preventDefault();
  submit(event.target, event.submitter);
});

document.addEventListener("click", (event) => {
  event.target.closest("[data-closes]")?.closest("dialog").close();
  const opener = event.target.closest("[data-opens]");
  if (!opener) return;
  const { opens, action, method, title, ...fields } = opener.dataset;
  const dialog = document.getElementById(opens);
  const form = dialog.querySelector("form");
  form.reset();
  showError(form, null);
  form.setAttribute("action", action);
  form.dataset.method = method;
  dialog.querySelector("h2").textContent = title;
  for (const [name, value] of Object.entries(fields)) form.elements[name].value = value;
  shown.set(form, values(form));
  if (form.dataset.show) {
    form.querySelector(".success").hidden = true;
    dialog.onclose = () => form.querySelector("output").value && location.reload();
  }
  dialog.showModal();
});
