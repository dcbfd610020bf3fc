// The colours that data is drawn in.

// From the palettes of Okabe and Ito and of Paul Tol, which suit colour-blind readers.
export const DISTINCT = [
  "#0072b2",
  "#d55e00",
  "#009e73",
  "#cc79a7",
  "#e69f00",
  "#332288",
  "#56b4e9",
  "#882255",
  "#999933",
  "#117733",
];
export const [INK, MUTED, GREY, LINE, ACCENT, ALERT] = [
  "#17242b",
  "#56666e",
  "#8797a0",
  "#dbe2e5",
  "#0b5c6b",
  "#a82319",
];
export const HIGHLIGHT = "#ffd23f";
export const VIRIDIS = ["#440154", "#3b528b", "#21918c", "#5ec962", "#dde318"];
const SHADES = 24;

export const distinct = (index) => DISTINCT[index % DISTINCT.length];

/** A function from a share to a colour along the stops. Few shades make long strokes of each. */
export function shading(stops) {
  const channels = stops.map((stop) => stop.match(/\w\w/g).map((pair) => parseInt(pair, 16)));
  const shades = Array.from({ length: SHADES }, (_, at) => {
    const along = ((at + 0.5) / SHADES) * (stops.length - 1);
    const [from, to] = channels.slice(Math.floor(along));
    return `rgb(${from.map((value, each) => Math.round(value + (to[each] - value) * (along % 1)))})`;
  });
  return (share) => shades[Math.max(0, Math.min(Math.floor(share * SHADES) || 0, SHADES - 1))];
}

export const shade = shading(VIRIDIS);
