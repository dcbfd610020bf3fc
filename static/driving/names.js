// What the page calls each kind of event.

export const NOTHING = "none";
export const TITLES = {
  brake: "Hard brake",
  acceleration: "Hard acceleration",
  left_turn: "Left turn",
  right_turn: "Right turn",
  phone_handling: "Phone handling",
  crash: "Possible crash",
  [NOTHING]: "Nothing",
};

export const overlap = (one, other) => one.start <= other.end && other.start <= one.end;
