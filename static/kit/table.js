// Rows that can be sorted, picked and walked by keyboard.

import { button, fill, h } from "./dom.js";
import { isNumeric, spell, subjectName } from "./words.js";
import { pager } from "./parts.js";

/** `sort` is a column's name, after a minus if descending. A column may have a `head` of its own. */
export function headOf(columns, sort, sortBy) {
  function heading({ name, title, type, head }) {
    const order = { [name]: "ascending", [`-${name}`]: "descending" }[sort];
    const [first, second] = isNumeric(type) ? [`-${name}`, name] : [name, `-${name}`];
    const turn = () => sortBy(sort === first ? second : first);
    return h(
      isNumeric(type) ? "th.number" : "th",
      { scope: "col", ariaSort: order ?? null },
      head ?? (name ? button("", title, turn, { dataset: { key: name } }) : title),
    );
  }
  return h("thead", null, h("tr", null, columns.map(heading)));
}

export function bodyOf(columns, rows, { keyOf, isPicked, onPick }) {
  const tabStop = Math.max(rows.findIndex(isPicked), 0);
  const cellOf = (row, { name, type, cell }) =>
    h(isNumeric(type) ? "td.number" : "td", null, cell ? cell(row) : spell(type, row[name]));
  const pickable = (row, at) => ({
    tabIndex: at === tabStop ? 0 : -1,
    ariaCurrent: isPicked(row) || null,
    dataset: { key: keyOf(row) },
    onclick: ({ target }) => void (target.closest("a, button, input, select") || onPick(row)),
  });
  const line = (row, at) =>
    h(
      "tr",
      onPick && pickable(row, at),
      columns.map((column) => cellOf(row, column)),
    );
  return h("tbody", null, rows.map(line));
}

export function walkRows(event) {
  const row = event.target.matches("tbody tr") ? event.target : null;
  const next = { ArrowDown: row?.nextSibling, ArrowUp: row?.previousSibling }[event.key];
  if (next) next.focus();
  else if (row && ["Enter", " "].includes(event.key)) row.click();
  else return;
  event.preventDefault();
}

/** A table that sorts and pages in the browser. With `onSelect`, its rows have tick boxes. */
export function rowTable(element, options) {
  const { columns, label, onPick, onSelect, size = 25, empty = "Nothing to show." } = options;
  let [rows, sort, offset, isPicked] = [[], null, 0, () => false];
  const ticked = new Set();

  function tickBox(key, ariaLabel, some) {
    const onchange = ({ target }) => {
      for (const row of some) ticked[target.checked ? "add" : "delete"](row);
      show();
      onSelect([...ticked]);
    };
    const checked = some.every((row) => ticked.has(row));
    return h("input", { type: "checkbox", ariaLabel, checked, onchange, dataset: { key } });
  }

  function show() {
    if (!rows.length) return fill(element, h("p.muted", null, empty));
    const keyOf = (row) => `row ${rows.indexOf(row, offset)}`;
    const ticks = onSelect && {
      head: tickBox("all", "Select all rows", rows),
      cell: (row) => tickBox(`tick ${keyOf(row)}`, "Select this row", [row]),
    };
    const shown = ticks ? [ticks, ...columns] : columns;
    const pickRow = (row) => {
      pick((each) => each === row);
      onPick(row);
    };
    const table = h(
      "table.rows",
      { ariaLabel: label, onkeydown: walkRows },
      headOf(shown, sort, (by) => arrange((sort = by), 0)),
      bodyOf(shown, rows.slice(offset, offset + size), {
        keyOf,
        isPicked,
        onPick: onPick && pickRow,
      }),
    );
    const turnTo = (to) => show((offset = to));
    fill(element, h("div.scroll", null, table), pager(offset, size, rows.length, turnTo));
  }

  function arrange(by, from) {
    if (by) rows = sorted(rows, columns, by);
    offset = from < rows.length ? from : 0;
    show();
  }

  /** Marks the row that passes the test, and turns to its page. */
  function pick(test) {
    isPicked = test ?? (() => false);
    const at = rows.findIndex(isPicked);
    if (at >= 0) offset = at - (at % size);
    show();
  }

  function draw(given) {
    // An edit leaves the reader on the same page.
    const from = given.length === rows.length ? offset : 0;
    rows = given;
    if (ticked.size) onSelect([]);
    ticked.clear();
    arrange(sort, from);
  }

  return { draw, pick };
}

function sorted(rows, columns, by) {
  const { name, type } = columns.find((column) => [column.name, `-${column.name}`].includes(by));
  const valueOf = (row) => (type === "subject" ? subjectName(row[name]) : row[name]);
  const sign = by === name ? 1 : -1;
  return rows.toSorted((one, other) => {
    const [a, b] = [valueOf(one), valueOf(other)];
    return (a == null) - (b == null) || sign * (a < b ? -1 : a > b ? 1 : 0);
  });
}
