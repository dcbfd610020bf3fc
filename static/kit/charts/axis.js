// The horizontal axis that line charts share: its cursor, its brush and the range on show.

/** `set` redraws the charts. `change` is for what the user does, and tells the page too. */
export function sharedAxis({ onCursor, onBrush, onRange } = {}) {
  const listeners = { cursor: onCursor, brush: onBrush, range: onRange };
  const axis = {
    cursor: null,
    brush: null,
    range: null,
    // Each has the `extent` of its data, and can `repaint` and `annotate` itself.
    charts: [],

    /** From the least to the greatest x of any chart, or null if none has data. */
    whole() {
      const ends = axis.charts.flatMap(({ extent }) => extent ?? []);
      return ends.length ? [Math.min(...ends), Math.max(...ends)] : null;
    },

    set(patch) {
      Object.assign(axis, patch);
      for (const chart of axis.charts) chart["range" in patch ? "repaint" : "annotate"]();
    },

    change(patch) {
      axis.set(patch);
      for (const [key, value] of Object.entries(patch)) listeners[key]?.(value);
    },
  };
  return axis;
}
