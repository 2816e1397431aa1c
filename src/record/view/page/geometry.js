// Points and boxes.

/** @typedef {[number, number]} Point */
/** @typedef {{ left: number, top: number, width: number, height: number }} Box */

export const TURN = 2 * Math.PI;

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @type {(a: Point, b: Point) => number} */
export const distance = (a, b) => Math.hypot(b[0] - a[0], b[1] - a[1]);

/** @type {(from: Point, to: Point) => number} */
export const heading = (from, to) => Math.atan2(to[1] - from[1], to[0] - from[0]);

/** @type {(from: Point, angle: number, length: number) => Point} */
export const moved = ([x, y], angle, length) => [
  x + length * Math.cos(angle),
  y + length * Math.sin(angle),
];

/** @type {(from: Point, to: Point, share: number) => Point} */
export const between = (from, to, share) => [
  from[0] + share * (to[0] - from[0]),
  from[1] + share * (to[1] - from[1]),
];

/** @type {(point: Point, from: Point, to: Point) => number} */
export function distanceToLine(point, from, to) {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  const along = ((point[0] - from[0]) * dx + (point[1] - from[1]) * dy) / (dx * dx + dy * dy || 1);
  return distance(point, between(from, to, clamp(along, 0, 1)));
}

/** @type {(middle: Point, width: number, height: number) => Box} */
export const boxAround = ([x, y], width, height) => ({
  left: x - width / 2,
  top: y - height / 2,
  width,
  height,
});

/** @type {(a: Box, b: Box) => boolean} */
export const overlaps = (a, b) =>
  a.left < b.left + b.width &&
  b.left < a.left + a.width &&
  a.top < b.top + b.height &&
  b.top < a.top + a.height;

/** @type {(outer: Box, inner: Box) => boolean} */
export const contains = (outer, inner) =>
  outer.left <= inner.left &&
  outer.top <= inner.top &&
  inner.left + inner.width <= outer.left + outer.width &&
  inner.top + inner.height <= outer.top + outer.height;

/**
 * The item of least distance, if that is at most `reach`.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} distanceOf
 */
export function nearest(items, distanceOf, reach = Infinity) {
  let found;
  for (const item of items) {
    const away = distanceOf(item);
    if (away <= reach) [found, reach] = [item, away];
  }
  return found;
}
