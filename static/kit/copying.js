import { button, h } from "./dom.js";

/** A value to be pasted somewhere else. */
export function copyable(label, text) {
  async function copy({ target }) {
    await navigator.clipboard.writeText(text);
    target.textContent = "Copied";
  }
  return h(
    "p.copyable",
    null,
    h("span", null, label),
    h("code", null, text),
    // Browsers offer the clipboard only to secure pages.
    navigator.clipboard && button(".quiet", "Copy", copy, { ariaLabel: `Copy: ${label}` }),
  );
}
