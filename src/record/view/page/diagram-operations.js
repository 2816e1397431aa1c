// A lane for each client of a store, above the processes, with a bar from each call to its return.

/** @import { Grid } from "page/diagram-arrows.js" */
/** @import { Box, Point } from "page/geometry.js" */
/** @import { Target } from "page/picture.js" */
/** @import { Context } from "page/symbols.js" */
/** @import { Operation } from "./timeline.js" */
import { boxAround, overlaps } from "page/geometry.js";
import { Labels } from "page/labels.js";
import { run } from "page/run.js";
import { drawBar, MUTED, RED } from "page/symbols.js";
import { when } from "page/words.js";

/** @typedef {{ middle: number, height: number }} Lane */
/** @typedef {{ bar: Operation, box: Box, lane: Lane }} Placed */

const LANE = 24;
/** Lanes that are narrower than this have words only for a failure. */
const WORDY_LANE = 14;
const BLAMED = { colour: RED, isBold: true };

const count = () => run.operations.reduce((most, { lane }) => Math.max(most, lane + 1), 0);

/** @param {number} lane */
const nameOfLane = (lane) => `client ${lane + 1}`;

/** The room that the lanes' names need in the margin. */
export const laneMargin = () => (count() ? 16 + 7 * nameOfLane(count() - 1).length : 0);

/** @param {number} room The height of the whole diagram. */
export const heightOfLanes = (room) => Math.min(count() * LANE, 0.4 * room);

/**
 * In a crowd of clients, those that show the failure keep their height, up to half of all.
 * @type {(area: Box, blamed: Set<number>) => Lane[]}
 */
function lanesIn({ top, height: room }, blamed) {
  const all = count();
  const wide = Math.max(Math.min((0.5 * room) / blamed.size, LANE), room / all);
  const narrow = (room - blamed.size * wide) / (all - blamed.size);
  let bottom = top;
  return Array.from({ length: all }, (_, nth) => {
    const height = blamed.has(nth) ? wide : narrow;
    bottom += height;
    return { middle: bottom - height / 2, height };
  });
}

/**
 * Draws them between `top` and the processes, and returns what the pointer may ask about.
 * @type {(ctx: Context, grid: Grid, top: number) => Target[]}
 */
export function drawOperations(ctx, grid, top) {
  const area = { ...grid.box, top, height: grid.box.top - top };
  const blamed = new Set(run.operations.filter((it) => it.is_blamed).map((it) => it.lane));
  const [lanes, last] = [lanesIn(area, blamed), area.left + area.width];
  const names = new Labels(ctx, { left: 0, top: 0, width: last, height: grid.box.top + 2 });
  for (const lane of new Set([...blamed, ...lanes.keys()])) {
    const style = blamed.has(lane) ? BLAMED : { colour: MUTED };
    names.place([nameOfLane(lane)], (w) => [[area.left - 5 - w / 2, lanes[lane].middle]], style);
  }

  // One that returns at once has some width too, but never so much that it meets the next.
  const margin = Math.min((grid.x(1) - grid.x(0)) / 4, 3);
  const placed = run.operations
    .filter((it) => (it.is_open || grid.x(it.until) >= area.left) && grid.x(it.from) <= last)
    .sort((a, b) => Number(a.is_blamed) - Number(b.is_blamed))
    .map((bar) => {
      const { left, width } = grid.stretch(bar.is_open ? { ...bar, until: null } : bar);
      const lane = lanes[bar.lane];
      const box = boxAround(
        [left + width / 2, lane.middle],
        width + 2 * margin,
        0.72 * lane.height,
      );
      return { bar, box, lane };
    });
  for (const { bar, box } of placed) drawBar(ctx, box, bar.is_blamed ? "blamed" : bar.kind);
  writeOn(placed, new Labels(ctx, area), area);
  return placed.map(({ bar, box: { left, width }, lane }) => ({
    from: [left, lane.middle],
    to: [left + width, lane.middle],
    describe: () => describe(bar),
  }));
}

/**
 * Those that show a failure get the room first, and their words may stand beside them.
 * @type {(placed: Placed[], labels: Labels, area: Box) => void}
 */
function writeOn(placed, labels, area) {
  const blamed = placed.filter(({ bar }) => bar.is_blamed);
  const taken = blamed.map(({ box }) => box);
  const isFree = (/** @type {Box} */ box) => !taken.some((it) => overlaps(it, box));
  /** @type {(box: Box) => Point} */
  const middleOf = ({ left, top, width, height }) => [left + width / 2, top + height / 2];
  const bold = { ...BLAMED, size: 11 };
  /**
   * A pointer keeps a label from being taken for that of a bar that it lies over. The left comes
   * first, since all that is later than the moment shown is faded.
   * @type {(words: string, box: Box) => { text: string, place: Box }[]}
   */
  const placesFor = (words, box) => {
    if (labels.width(words, bold) + 2 <= box.width) return [{ text: words, place: box }];
    const [width, last] = [labels.width(`◂${words}`, bold) + 2, area.left + area.width];
    return [
      { text: `${words}▸`, place: { ...box, left: box.left - 2 - width, width } },
      { text: `◂${words}`, place: { ...box, left: box.left + box.width + 2, width } },
    ].filter(({ place }) => place.left >= area.left && place.left + width <= last && isFree(place));
  };
  for (const { bar, box } of blamed) {
    const [best] = bar.labels.flatMap((words) => placesFor(words, box));
    if (!best) continue;
    taken.push(best.place);
    labels.write(best.text, middleOf(best.place), bold);
  }
  const style = { size: 10, hasHalo: false };
  for (const { bar, box, lane } of placed) {
    if (lane.height < WORDY_LANE || bar.is_blamed || !isFree(box)) continue;
    const fitting = bar.labels.find((it) => labels.width(it, style) + 3 <= box.width);
    if (fitting) labels.write(fitting, middleOf(box), style);
  }
}

/** @param {Operation} bar */
function describe({ text, from, until, kind, is_blamed }) {
  const end = kind === "unknown" ? "" : `, returned in ${when(until)}`;
  const blame = is_blamed ? ["It is one of those that show the failure"] : [];
  return [text, `Called in ${when(from)}${end}`, ...blame];
}
