// The colours of modes, roles and driving events, which are the same on every page.

import { GREY, INK } from "./palette.js";

const PALE = "#a9b4b9";

export const MODES = {
  idle: INK,
  walk: "#009e73",
  run: "#999933",
  bike: "#e69f00",
  bus: "#cc79a7",
  car: "#0072b2",
  train: "#661100",
};
export const ROLES = { driver: "#332288", passenger: "#d55e00" };
export const EVENTS = {
  brake: "#d55e00",
  acceleration: "#009e73",
  left_turn: "#0072b2",
  right_turn: "#56b4e9",
  phone_handling: "#cc79a7",
  crash: "#661100",
};
// As SVG paths, round the origin.
export const EVENT_SHAPES = {
  brake: "M-6 -4 H6 L0 6 Z",
  acceleration: "M-6 4 H6 L0 -6 Z",
  left_turn: "M4 -5 V5 L-6 0 Z",
  right_turn: "M-4 -5 V5 L6 0 Z",
  phone_handling: "M-3.5 -6 h7 v12 h-7 Z",
  crash: "M0 -9 L2.5 -2.5 L9 0 L2.5 2.5 L0 9 L-2.5 2.5 L-9 0 L-2.5 -2.5 Z",
};

export const modeColour = (mode) => MODES[mode] ?? PALE;
export const roleColour = (role) => ROLES[role] ?? GREY;
export const eventColour = (event) => EVENTS[event] ?? GREY;
