// The colours of modes, roles and driving events, which are the same on every page.

import { GREY } from "./palette.js";

const PALE = "#a9b4b9";

export const MODES = {
  idle: "#56666e",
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

export const modeColour = (mode) => MODES[mode] ?? PALE;
export const roleColour = (role) => ROLES[role] ?? GREY;
export const eventColour = (event) => EVENTS[event] ?? GREY;
