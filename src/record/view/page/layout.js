// Where the processes stand on the map, within the square from 0 to 1.

/** @import { Point } from "page/geometry.js" */
/** @import { Link } from "./timeline.js" */
import { scatter } from "page/scatter.js";
import { clamp, distance, heading, moved, TURN } from "page/geometry.js";

/**
 * @typedef {object} Layout
 * @property {Point[]} places
 * @property {Point} extent The width and the height that are used.
 * @property {number} spacing How near to each other the closer processes are.
 */

const SWEEPS = 40;
/** How many processes and links one sweep may visit, which bounds the time for any graph. */
const VISITS_PER_SWEEP = 250_000;
/** More processes than this have no room for their ids in any layout. */
const MOST_SPREAD = 150;
const LONGEST_STRAIGHT = 6;

/**
 * Clockwise from the top.
 * @param {number} size
 * @returns {Layout}
 */
export function circle(size) {
  const places = Array.from({ length: size }, (_, index) =>
    moved([0.5, 0.5], (index / size - 0.25) * TURN, 0.5),
  );
  return { places, extent: [1, 1], spacing: Math.sin(Math.PI / Math.max(size, 2)) };
}

/**
 * Makes distances on the page as near as it can to distances in hops.
 * @param {number} size
 * @param {Link[]} links
 * @returns {Layout}
 */
export function graph(size, links) {
  /** @type {number[][]} */
  const neighbours = Array.from({ length: size }, () => []);
  for (const [a, b] of links) {
    neighbours[a].push(b);
    neighbours[b].push(a);
  }
  // So many links have no shape to show, and on a circle none runs through a process.
  if (size < 3 || links.length > Math.max((size * (size - 1)) / 3, size)) return circle(size);
  const isLine = links.length < size && neighbours.every((them) => them.length <= 2);
  if (isLine && size > LONGEST_STRAIGHT) return coiled(neighbours);
  const rough = fitted(squared(relaxed(neighbours, links), links));
  const places = size <= MOST_SPREAD ? fitted(spread(rough, links)) : rough;
  return { places, extent: extentOf(places), spacing: spacingOf(places) };
}

/**
 * A line, bent round the circle.
 * @param {number[][]} neighbours
 * @returns {Layout}
 */
function coiled(neighbours) {
  const layout = circle(neighbours.length + 1);
  const end = neighbours.findIndex((them) => them.length === 1);
  return {
    ...layout,
    places: Array.from(hopsFrom(end, neighbours), (hops) => layout.places[hops]),
  };
}

/**
 * Stochastic gradient descent on stress: pairs are moved towards their distance in hops, by steps
 * that shrink. A large graph takes all its links, but only some of its other pairs, in each sweep.
 * @param {number[][]} neighbours
 * @param {Link[]} links
 */
function relaxed(neighbours, links) {
  const size = neighbours.length;
  let choices = 0;
  const random = () => scatter((choices += 1));
  const places = neighbours.map(() => /** @type {Point} */ ([random(), random()]));
  const sources = Math.min(2 * size, Math.ceil(VISITS_PER_SWEEP / (size + 2 * links.length)));
  const [firstRate, lastRate] = [4 * Math.max(...hopsFrom(0, neighbours)) ** 2, 0.01];
  for (let sweep = 0; sweep < SWEEPS; sweep += 1) {
    const rate = firstRate * (lastRate / firstRate) ** (sweep / (SWEEPS - 1));
    for (let count = 0; count < sources; count += 1) {
      const source = Math.floor(random() * size);
      hopsFrom(source, neighbours).forEach((hops, index) => {
        if (hops > 0) pull(places[source], places[index], hops, rate);
      });
    }
    for (const [a, b] of links) pull(places[a], places[b], 1, rate);
  }
  return places;
}

/** @type {(a: Point, b: Point, hops: number, rate: number) => void} */
function pull(a, b, hops, rate) {
  const [dx, dy] = [b[0] - a[0], b[1] - a[1]];
  const length = Math.sqrt(dx * dx + dy * dy) || 1;
  const share = (Math.min(rate / (hops * hops), 1) * (length - hops)) / length / 2;
  a[0] += share * dx;
  a[1] += share * dy;
  b[0] -= share * dx;
  b[1] -= share * dy;
}

/** @type {(source: number, neighbours: number[][]) => Int32Array} */
function hopsFrom(source, neighbours) {
  const hops = new Int32Array(neighbours.length).fill(-1);
  hops[source] = 0;
  const queue = [source];
  for (const index of queue) {
    for (const next of neighbours[index]) {
      if (hops[next] >= 0) continue;
      hops[next] = hops[index] + 1;
      queue.push(next);
    }
  }
  return hops;
}

/**
 * Turned so that links run along the page's edges, as a grid's should.
 * @type {(places: Point[], links: Link[]) => Point[]}
 */
function squared(places, links) {
  /** @type {Point} */
  const origin = [0, 0];
  // At four times their angle, links at right angles to each other point the same way.
  const sum = links.reduce((at, [a, b]) => moved(at, 4 * heading(places[a], places[b]), 1), origin);
  const tilt = heading(origin, sum) / 4;
  return places.map((place) => moved(origin, heading(origin, place) - tilt, Math.hypot(...place)));
}

/**
 * Scaled into the square, with the longer side across and the first process towards the top left.
 * @type {(places: Point[]) => Point[]}
 */
function fitted(places) {
  const [width, height] = extentOf(places);
  const [xs, ys] = (width >= height ? [0, 1] : [1, 0]).map((axis) => {
    const values = places.map((place) => place[axis]);
    const middle = (Math.min(...values) + Math.max(...values)) / 2;
    const scale = (values[0] > middle ? -1 : 1) / Math.max(width, height);
    return values.map((value) => 0.5 + (value - middle) * scale);
  });
  return xs.map((x, index) => [x, ys[index]]);
}

/**
 * Pushes close processes apart, into the room that a graph's long tails leave beside its core.
 * @type {(places: Point[], links: Link[]) => Point[]}
 */
function spread(places, links) {
  const lengths = links.map(([a, b]) => distance(places[a], places[b])).sort((a, b) => a - b);
  const least = Math.min(0.95 / Math.sqrt(places.length), lengths[lengths.length >> 1]);
  for (let sweep = 0; sweep < SWEEPS; sweep += 1) {
    places.forEach((a, index) => {
      for (const b of places.slice(index + 1)) if (distance(a, b) < least) pull(a, b, least, 1);
      for (const axis of [0, 1]) a[axis] = clamp(a[axis], 0, 1);
    });
  }
  return places;
}

/** @type {(places: Point[]) => Point} */
function extentOf(places) {
  const [width, height] = [0, 1].map((axis) => {
    const values = places.map((place) => place[axis]);
    return Math.max(...values) - Math.min(...values);
  });
  return [width, height];
}

/**
 * The first decile of the distances to a nearest neighbour. The least of them would let one close
 * pair shrink every process.
 * @param {Point[]} places
 */
function spacingOf(places) {
  const stride = Math.ceil(places.length / 100);
  const gaps = places
    .filter((_, index) => index % stride === 0)
    .map((a) => Math.min(...places.map((b) => (a === b ? Infinity : distance(a, b)))))
    .sort((a, b) => a - b);
  return gaps[Math.floor(gaps.length / 10)];
}
