// Importing map layers: choosing what to take from a file, and reporting what came of it.

import { button, byId, fill, h, iconButton } from "../../kit/dom.js";
import { count, number } from "../../kit/words.js";
import { takeImports } from "../imports.js";
import { field, suggesting } from "../../kit/parts.js";
import { nounOf } from "../map/geojson.js";
import { constants } from "../../kit/project.js";
import { openTab } from "./tabs.js";
import { leaveTheWorld } from "./view.js";

const ONE_CATEGORY = "\0one";

const ranked = (attribute) =>
  Object.entries(attribute?.commonest ?? {}).sort((a, b) => b[1] - a[1]);

function ask({ layers }) {
  const chooser = h(
    "select",
    { onchange: () => choose() },
    layers.map((each) => new Option(`${each.name} (${number(each.features)})`)),
  );
  const fields = h("div.stack");
  let answers;
  function choose() {
    const form = layerForm(layers[chooser.selectedIndex]);
    fill(fields, form.fields);
    answers = form.answers;
  }
  if (layers.length > 1) chooser.add(new Option("Every layer, as suggested"));
  choose();
  return {
    fields: [layers.length > 1 && field("Layer", chooser), fields],
    answers: () => answers(),
  };
}

function layerForm(layer) {
  if (!layer) return { fields: [], answers: () => ({}) };
  const attributes = (first, chosen) =>
    h(
      "select",
      null,
      first,
      layer.attributes.map(({ name }) => new Option(name, name, false, name === chosen)),
    );
  const category = attributes(
    new Option("One category for all", ONE_CATEGORY),
    layer.suggested_category,
  );
  const name = attributes(
    !layer.suggested_name && new Option("No names", ""),
    layer.suggested_name,
  );
  const fixed = suggesting("known-categories", {
    maxLength: 200,
    placeholder: "Such as river or waterhole",
  });
  const crs = h("input", { required: true, placeholder: "EPSG:32736" });
  const [fixedField, sample, filters] = [field("That category", fixed), h("span"), h("div.stack")];

  function explain() {
    const values = ranked(layer.attributes.find((each) => each.name === category.value));
    const shown = values.slice(0, 4).map(([value]) => value);
    sample.textContent = shown.join(" · ") + (values.length > shown.length ? " …" : "");
    fixed.required = category.value === ONE_CATEGORY;
    fixedField.hidden = !fixed.required;
  }
  category.addEventListener("change", explain);
  explain();

  const kinds = Map.groupBy(Object.entries(layer.geometry_types), ([type]) => nounOf(type));
  const shapes = [...kinds].map(([noun, types]) =>
    count(
      types.reduce((sum, [, amount]) => sum + amount, 0),
      noun,
    ),
  );
  const addFilter = () => filters.append(filterForm(layer.attributes));
  return {
    fields: [
      h("p.muted", null, [shapes.join(", "), layer.crs].filter(Boolean).join(" · ")),
      layer.needs_crs &&
        field("Coordinate system", crs, "The file states none, and is not in degrees."),
      field("Category from", category, sample),
      fixedField,
      layer.attributes.length > 0 && [
        field("Name from", name),
        filters,
        h("p", null, button("", "Add a filter", addFilter)),
      ],
    ],
    answers() {
      const kept = [...filters.children]
        .map((each) => each.answer())
        .filter(([, values]) => values.length);
      const given = fixed.required ? { fixed_category: fixed.value } : { category: category.value };
      const words = Object.entries({
        layer: layer.name,
        name: name.value,
        crs: crs.value,
        ...given,
      });
      return {
        ...Object.fromEntries(words.filter(([, value]) => value)),
        filters: Object.fromEntries(kept),
      };
    },
  };
}

/** An attribute and the values to keep. The element's `answer()` gives both. */
function filterForm(attributes) {
  const attribute = h(
    "select",
    { ariaLabel: "Attribute to filter on", onchange: () => show() },
    attributes.map(({ name }) => new Option(name)),
  );
  const others = h("input", {
    placeholder: "Other values, with commas",
    ariaLabel: "Other values to keep",
  });
  const values = h("div.values");
  const remove = iconButton("close", "Remove this filter", () => element.remove());
  const element = h(
    "fieldset.filter",
    null,
    h("div.keyed", null, "Keep", attribute, remove),
    values,
    others,
  );

  function show() {
    const { commonest, distinct } = attributes[attribute.selectedIndex];
    const tick = ([value, amount]) =>
      h(
        "label.tick",
        null,
        h("input", { type: "checkbox", value }),
        h("span.spacer", null, value || "(empty)"),
        h("span.muted", null, number(amount)),
      );
    fill(values, ranked({ commonest }).map(tick));
    Object.assign(others, { value: "", hidden: Object.keys(commonest).length >= distinct });
  }
  element.answer = () => [
    attributes[attribute.selectedIndex].name,
    [
      ...[...values.querySelectorAll(":checked")].map(({ value }) => value),
      ...others.value
        .split(",")
        .map((each) => each.trim())
        .filter(Boolean),
    ],
  ];
  show();
  return element;
}

function describe(report) {
  const left = [
    report.duplicates && `${number(report.duplicates)} already here`,
    report.filtered_out && `${number(report.filtered_out)} filtered out`,
  ].filter(Boolean);
  const notes = (kind, title) =>
    report[`${kind}_count`] > 0 &&
    h(
      "details.notice.warning",
      null,
      h("summary", null, `${count(report[`${kind}_count`], "feature")} ${title}`),
      h(
        "ul.notes",
        { tabIndex: 0 },
        report[kind].map(({ feature, reason }) =>
          h("li", null, h("strong", null, feature), ` ${reason}`),
        ),
      ),
    );
  return [
    h(
      report.new ? "p.notice.success" : "p.notice",
      null,
      h("strong", null, `${count(report.new, "POI")} added`),
      left.map((text) => `, ${text}`),
    ),
    notes("repaired", "repaired"),
    notes("skipped", "left out"),
    report.new > 0 &&
      h(
        "p",
        null,
        button("", "Check their activities", () => openTab("categories")),
      ),
  ];
}

if (constants.canEdit)
  takeImports("poi-imports", byId("poi-file"), {
    ask,
    describe,
    onStart: () => openTab("import"),
    onDone: leaveTheWorld,
  });
