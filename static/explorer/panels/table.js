// Any output as a table, a page at a time.

import { bodyOf, headOf, walkRows } from "../../kit/table.js";
import { byId, fill, h, iconButton } from "../../kit/dom.js";
import { choose, parse } from "../selection.js";
import { CHOICE, get, isFiltered, toRows } from "../server.js";
import { set, state, watch } from "../state.js";
import { number } from "../../kit/words.js";
import { tableName } from "./dock.js";
import { hasTimes, WHOLE_RUN } from "./facts.js";

export function mountTable() {
  const [table, pager] = [byId("table"), byId("pager")];

  watch([...CHOICE, "table", "sort"], () => set({ turnedTo: null }));
  watch(["pick"], () => {
    const { name } = parse(state.pick);
    const isOther = state.project.run?.outputs[name] && name !== tableName();
    set({ turnedTo: null, ...(isOther && { table: name, sort: null }) });
  });

  let pick = state.pick;
  watch(
    [...CHOICE, "table", "sort", "tab", "pick", "turnedTo", "colour", "stage"],
    async (signal) => {
      if (state.tab !== "table") return;
      const name = tableName();
      if (!name) return fill(table, fill(pager), h("caption", null, "There are no results yet."));
      const picked = parse(state.pick);
      // A new pick turns to its page. A new order starts from the top.
      const key =
        picked.name === name && state.turnedTo == null && (pick !== state.pick || !state.sort)
          ? picked.key
          : null;
      const { rows, offset, size, total, blank } = await get(
        `tables/${name}/`,
        { sort: state.sort, offset: state.turnedTo, key },
        signal,
      );
      const { columns: all, title } = state.project.run.outputs[name];
      const columns = all.filter((column) => !blank.includes(column.name));
      pick = state.pick;
      table.ariaLabel = title;
      fill(
        table,
        total
          ? [
              headOf(columns, state.sort, (sort) => set({ sort })),
              body(name, columns, toRows(rows)),
            ]
          : h("caption", null, "No rows for these subjects and times."),
      );
      const isSummed = isFiltered() && !hasTimes({ columns: all });
      const turn = (icon, words, to) =>
        iconButton(icon, words, () => set({ turnedTo: to }), { disabled: to < 0 || to >= total });
      fill(
        pager,
        h("span.spacer", null, isSummed ? WHOLE_RUN : ""),
        total > 0 &&
          `${number(offset + 1)}–${number(Math.min(offset + size, total))} of ${number(total)}`,
        total > size && [
          turn("left", "Previous page", offset - size),
          turn("right", "Next page", offset + size),
        ],
      );
      const current = table.querySelector("[aria-current]");
      if (current) current.scrollIntoView({ block: "nearest" });
      else if (!state.merging) table.parentElement.scrollTop = 0;
    },
  );
  table.onkeydown = walkRows;
}

function body(name, columns, rows) {
  const pickOf = (row) => `${name}:${row._key}`;
  return bodyOf(columns, rows, {
    keyOf: pickOf,
    isPicked: (row) => pickOf(row) === state.pick,
    onPick: (row) => choose(pickOf(row), { reveal: true }),
  });
}
