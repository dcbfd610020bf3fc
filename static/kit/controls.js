// A control for each parameter, as the server describes it.

import { h } from "./dom.js";
import { number, sentence } from "./words.js";

/** The largest unit in which a value reads naturally, with at most one decimal. */
function unitFor(units, value) {
  const fitting = Object.entries(units).filter(
    ([unit, size]) =>
      value >= (unit === "days" ? 2 : 1) * size && Number.isInteger((value / size) * 10),
  );
  return fitting.at(-1) ?? Object.entries(units)[0] ?? ["", 1];
}

export function quantity({ units }, value) {
  const [unit, size] = unitFor(units, value);
  return `${number(value / size)}${unit === "°" ? "" : " "}${unit}`.trim();
}

/** The `fields` of an analysis's form, and a notice for any `problem` that is not one field's. */
export function createSettings(described, changed) {
  const controls = new Map(
    described.map((each) => [each, createControl(each, () => changed(each))]),
  );
  const problem = h("p.notice.error", { role: "alert", hidden: true });
  return {
    controls,
    problem,
    fields: [...controls.values()].map(({ element }) => element),
    /** Shows the values that a run's steps used, and otherwise the defaults. */
    show(steps) {
      for (const [{ step, name, default: initial }, { write }] of controls) {
        const used = steps.find(({ analysis }) => analysis === step)?.params ?? {};
        write(name in used ? used[name] : initial);
      }
    },
    /** The parameters that differ from their defaults, which go on following the project. */
    read() {
      const own = [...controls].filter(([control, { read }]) => read() !== control.default);
      return Object.fromEntries(own.map(([{ key }, { read }]) => [key, read()]));
    },
    complain(error) {
      const messages = [...controls].map(([{ key }, control]) => [control, error?.fields?.[key]]);
      for (const [control, message] of messages) control.complain(message);
      problem.hidden = !error || messages.some(([, message]) => message);
      problem.textContent = error?.message;
    },
  };
}

/** Gives `{ element, read, write, suggest, complain }`. A null value is chosen from the data. */
function createControl(control, changed) {
  const make =
    control.type === "boolean"
      ? tick
      : control.choices.length
        ? choice
        : control.ladder.length
          ? amount
          : text;
  const id = `parameter-${control.key}`;
  const { input, parts, ...rest } = make(control, changed);
  const problem = h("small.problem", { role: "alert" });
  const help = h("small", { id: `${id}-help` }, control.help);
  input.id = id;
  input.setAttribute("aria-describedby", help.id);
  return {
    suggest() {},
    ...rest,
    element: h(
      make === tick ? "div.field.tick" : "div.field",
      null,
      h("label", { htmlFor: id }, control.title),
      parts ?? input,
      problem,
      help,
    ),
    complain(message) {
      problem.textContent = message ?? "";
      input.ariaInvalid = message ? true : null;
    },
  };
}

function tick(_, onchange) {
  const input = h("input", { type: "checkbox", onchange });
  return {
    input,
    read: () => input.checked,
    write: (checked) => Object.assign(input, { checked }),
  };
}

function choice({ choices, default: initial }, onchange) {
  const values = initial === null ? [null, ...choices] : choices;
  const title = (value) =>
    value === null
      ? "Automatic"
      : String(value).length > 3
        ? sentence(String(value))
        : String(value).toUpperCase();
  const input = h(
    "select",
    { onchange },
    values.map((value) => new Option(title(value))),
  );
  return {
    input,
    read: () => values[input.selectedIndex],
    write: (value) => (input.selectedIndex = values.indexOf(value)),
  };
}

function text({ type }, onchange) {
  const input = h("input", { onchange, placeholder: "Automatic" });
  const isJson = ["array", "object"].includes(type);
  function read() {
    try {
      return isJson ? JSON.parse(input.value) : input.value || null;
    } catch {
      return input.value || null; // The server says what is wrong with it.
    }
  }
  return {
    input,
    read,
    write: (value) => (input.value = value == null ? "" : isJson ? JSON.stringify(value) : value),
  };
}

function amount(control, changed) {
  const { ladder, units, title } = control;
  const input = h("input", { type: "number", step: "any", placeholder: "Auto" });
  const unit = h(
    "select",
    { ariaLabel: `Unit of ${title}`, onchange: changed },
    Object.entries(units).map(([name, size]) => new Option(name, size)),
  );
  const slider = h("input", {
    type: "range",
    max: ladder.length - 1,
    ariaLabel: `${title}, in round steps`,
  });
  const read = () => (input.value === "" ? control.default : +input.value * (+unit.value || 1));

  function slideTo(value) {
    const distances = ladder.map((step) => Math.abs(step - value));
    Object.assign(slider, {
      value: distances.indexOf(Math.min(...distances)),
      ariaValueText: quantity(control, value),
    });
  }
  function show(property, value) {
    const size = unitFor(units, value)[1];
    input[property] = +(value / size).toPrecision(12);
    unit.value = size;
    slideTo(value);
  }
  const write = (value) => (value == null ? (input.value = "") : show("value", value));
  slider.oninput = () => changed(write(ladder[slider.value]));
  input.oninput = () => changed(input.value && slideTo(read()));
  const parts = h(
    "div.quantity",
    null,
    slider,
    input,
    unit.length > 1 ? unit : h("span", null, Object.keys(units)),
  );
  return {
    input,
    parts,
    read,
    write,
    suggest: (value) =>
      input.value === "" && document.activeElement !== input && show("placeholder", value),
  };
}
