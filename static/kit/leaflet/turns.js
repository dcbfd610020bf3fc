/** The whole turns, in degrees, that bring a longitude to the repeat of the world with another. */
export const turnTowards = (target, lon) => 360 * Math.round((target - lon) / 360);
