// Building elements. Strings always become text, so users' words can never become markup.

export const byId = (id) => document.getElementById(id);

/** `h("button.quiet", { onclick }, "Text")`. Children that are null or false are left out. */
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const { style, dataset, ...rest } = properties ?? {};
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...present(children));
  Object.assign(element.dataset, dataset);
  for (const [name, value] of Object.entries(style ?? {})) element.style.setProperty(name, value);
  return Object.assign(element, rest);
}

/** Replaces the children. Focus passes to the new element with the same `data-key`. */
export function fill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...present(children));
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

export function icon(name) {
  return h(`span.icon.icon-${name}`, { ariaHidden: true });
}

export function swatch(colour) {
  return h("span.swatch", { style: { "--colour": colour } });
}

export function button(kind, label, onclick, properties) {
  return h(`button${kind}`, { type: "button", onclick, ...properties }, label);
}

export function iconButton(name, label, onclick, properties) {
  return button(".quiet.square", icon(name), onclick, {
    ariaLabel: label,
    title: label,
    dataset: { key: label },
    ...properties,
  });
}

/** Sizes a canvas's pixels to the screen's, and gives a cleared context in CSS pixels. */
export function sharpContext(canvas, width, height) {
  const ratio = Math.min(devicePixelRatio, 2);
  const size = { width: Math.round(width * ratio), height: Math.round(height * ratio) };
  if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
  const context = canvas.getContext("2d");
  context.reset();
  context.scale(ratio, ratio);
  context.font = `12px ${getComputedStyle(document.body).fontFamily}`;
  return context;
}

function present(children) {
  return children.flat(Infinity).filter((child) => child != null && child !== false);
}
