// The messages in the diagram. Where they would run together, they are faded and then thinned.

/** @import { Box, Point } from "page/geometry.js" */
/** @import { Target } from "page/picture.js" */
/** @import { Context } from "page/symbols.js" */
/** @import { Flight } from "./timeline.js" */
import { scatter } from "page/scatter.js";
import { clamp, distance, heading, moved } from "page/geometry.js";
import { isFault, run } from "page/run.js";
import { drawCross, drawLine, drawMessage, drawSymbol, PALETTE } from "page/symbols.js";
import { isFollowed, isShown, mustBeDrawn } from "page/view.js";
import { describeFlight } from "page/words.js";

/**
 * Where the diagram has put things.
 * @typedef {object} Grid
 * @property {Box} box
 * @property {number} row
 * @property {(time: number) => number} x
 * @property {(index: number) => number} y
 * @property {(period: import("./timeline.js").Period) => { left: number, width: number }} stretch
 */

/**
 * `crowding` is how many times over the arrows of its kind would cover its part of the picture.
 * @typedef {{ flight: Flight, nth: number, from: Point, to: Point, crowding: number }} Arrow
 */

const COLUMN_WIDTH = 24;
/** Arrows fade from the first crowding, and only some are drawn past the second. */
const [FADING, THINNING] = [0.25, 0.7];
/**
 * Where rounds are too narrow to tell apart, steady traffic such as heartbeats fades from this.
 * Not on a ring, where the hops then join into lines that are worth seeing.
 */
const FADING_WHEN_NARROW = 0.03;
/** Many lines that are fainter than this add up to a false colour. */
const FAINTEST = 0.15;
const FAINTEST_FAULT = 0.5;
/** Up to this many arrows are all drawn, however crowded. */
const FEW = 500;
/** How far short of its receiver an unfinished message stops, in rows. */
const SHORTFALL = 0.4;
const UNFOLLOWED_OPACITY = 0.14;

/**
 * @param {Context} ctx
 * @param {Grid} grid
 */
export function drawArrows(ctx, grid) {
  const arrows = arrowsInView(grid);
  const followed = arrows.filter(({ flight }) => isFollowed(flight));
  const others = arrows.filter(({ flight }) => !isFollowed(flight));
  for (const arrow of thinned(others, grid.box)) drawArrow(ctx, grid, arrow, UNFOLLOWED_OPACITY);
  const drawn = thinned(followed, grid.box);
  for (const arrow of drawn) drawArrow(ctx, grid, arrow, 1);
  ctx.globalAlpha = 1;
  return {
    /** @type {Target[]} */
    targets: drawn.flatMap((arrow) =>
      legs(grid, arrow).map(([from, to]) => ({
        from,
        to,
        flight: arrow.flight,
        describe: () => describeFlight(arrow.flight),
      })),
    ),
    notice: drawn.length < followed.length ? `${drawn.length} of ${followed.length} drawn` : "",
  };
}

/** @param {Grid} grid */
function arrowsInView(grid) {
  const { left, top, width, height } = grid.box;
  /** @type {Arrow[]} */
  const arrows = [];
  run.flights.forEach((flight, nth) => {
    const aside = grid.row >= 12 ? 4 * flight.lane : 0;
    const [start, end] = [flight.sent, flight.ended ?? run.end + 0.5].map(
      (it) => grid.x(it) + aside,
    );
    const [from, to] = [grid.y(flight.from), grid.y(flight.to)];
    const isInTime = start <= left + width && end >= left;
    const isInRows =
      Math.max(from, to) >= top - grid.row && Math.min(from, to) <= top + height + grid.row;
    if (!isInTime || !isInRows || !isShown(flight)) return;
    arrows.push({ flight, nth, from: [start, from], to: [end, to], crowding: 0 });
  });
  return arrows;
}

/**
 * Measures each arrow's crowding, by kind so that a rare kind is not lost among a common one.
 * The rarest kinds come last, and then the lost and the copied, to be drawn on top.
 * @param {Arrow[]} arrows
 * @param {Box} box
 */
function thinned(arrows, { left, width, height }) {
  const columns = Math.max(Math.ceil(width / COLUMN_WIDTH), 1);
  const columnOf = (/** @type {number} */ x) =>
    clamp(Math.floor((x - left) / COLUMN_WIDTH), 0, columns - 1);
  const ink = run.kinds.map(() => new Float32Array(columns));
  for (const { flight, from, to } of arrows) {
    const [first, last] = [columnOf(from[0]), columnOf(to[0])];
    const length = Math.min(distance(from, to), Math.hypot(width, height));
    for (let column = first; column <= last; column += 1) {
      ink[flight.kind][column] += length / (last - first + 1) / (COLUMN_WIDTH * height);
    }
  }
  for (const arrow of arrows) {
    arrow.crowding = ink[arrow.flight.kind][columnOf((arrow.from[0] + arrow.to[0]) / 2)];
  }
  const isKept = (/** @type {Arrow} */ { flight, nth, crowding }) =>
    arrows.length <= FEW || mustBeDrawn(flight) || scatter(nth) * crowding < THINNING;
  const layer = (/** @type {Arrow} */ arrow) => (isFault(arrow.flight) ? 1 : -arrow.crowding);
  return arrows.filter(isKept).sort((a, b) => layer(a) - layer(b));
}

/**
 * The link that closes a ring leaves at one edge and comes back at the other. A message that the
 * run's end overtook stops short of its receiver.
 * @type {(grid: Grid, arrow: Arrow) => [Point, Point][]}
 */
function legs(grid, { flight, from, to }) {
  const isUnfinished = flight.ended === null;
  if (flight.way === 0 || flight.from + flight.way === flight.to) {
    const short = grid.y(flight.to - SHORTFALL * Math.sign(flight.to - flight.from));
    return [[from, isUnfinished ? [to[0], short] : to]];
  }
  const middle = isUnfinished ? to[0] : (from[0] + to[0]) / 2;
  /** @type {[Point, Point][]} */
  const both = [
    [from, [middle, grid.y(flight.from + flight.way / 2)]],
    [[middle, grid.y(flight.to - flight.way / 2)], to],
  ];
  return isUnfinished ? both.slice(0, 1) : both;
}

/** @type {(ctx: Context, grid: Grid, arrow: Arrow, opacity: number) => void} */
function drawArrow(ctx, grid, arrow, opacity) {
  const { flight, crowding } = arrow;
  const kind = run.kinds[flight.kind];
  const isNarrow = run.topology !== "ring" && grid.x(1) - grid.x(0) < 6;
  const fading = isNarrow ? FADING_WHEN_NARROW : FADING;
  const isRoomy = grid.row >= 12 && grid.x(1) - grid.x(0) >= 3 && crowding < fading;
  const dashes = flight.is_dropped ? PALETTE.dropped : flight.is_copy ? PALETTE.copy : [];
  const faintest = isFault(flight) ? FAINTEST_FAULT : FAINTEST;
  ctx.globalAlpha = opacity * clamp((fading / crowding) ** 2, faintest, 1);
  if (flight.ended === null) ctx.globalAlpha *= 0.5;
  const parts = legs(grid, arrow);
  for (const [from, to] of parts) {
    drawLine(ctx, from, to, { colour: kind.colour, width: isRoomy ? 1.4 : 1, dashes });
  }
  const head = flight.mark && run.looks.marks[flight.mark].head;
  const [from, to] = parts[parts.length - 1];
  if (flight.is_dropped) ctx.globalAlpha = opacity;
  if (flight.is_dropped) drawCross(ctx, to, isRoomy ? 4 : 3);
  else if (isRoomy && head) drawSymbol(ctx, to, head);
  else if (isRoomy && flight.ended !== null) {
    const angle = heading(from, to);
    drawMessage(ctx, moved(to, angle, -5), 3.6, kind, { angle, isCopy: flight.is_copy });
  }
}
