// A lane for each client of a store, above the processes, with a bar from each call to its return.

/** @import { Grid } from "page/diagram-arrows.js" */
/** @import { Point } from "page/geometry.js" */
/** @import { Context } from "page/symbols.js" */
import { Labels } from "page/labels.js";
import { run } from "page/run.js";
import { fillBox, INK, MUTED, RED } from "page/symbols.js";
import { when } from "page/words.js";

const LANE = 24;
/** Lanes that are narrower than this have no words. */
const WORDY_LANE = 14;
const LETTER_WIDTH = 6;

const lanes = () => run.operations.reduce((most, { lane }) => Math.max(most, lane + 1), 0);

/** @param {number} lane */
const nameOfLane = (lane) => `client ${lane + 1}`;

/** The room that the lanes' names need in the margin. */
export const laneMargin = () => (lanes() ? 12 + 7 * nameOfLane(lanes() - 1).length : 0);

/** @param {number} room The height of the whole diagram. */
export const heightOfLanes = (room) => Math.min(lanes() * LANE, 0.4 * room);

/**
 * Draws them between `top` and the processes, and returns what the pointer may ask about.
 * @param {Context} ctx
 * @param {Grid} grid
 * @param {number} top
 */
export function drawOperations(ctx, grid, top) {
  const area = { ...grid.box, top, height: grid.box.top - top };
  const [row, last] = [area.height / lanes(), area.left + area.width];
  const middle = (/** @type {number} */ lane) => top + (lane + 0.5) * row;
  const labels = new Labels(ctx, { left: 0, top: 0, width: last, height: grid.box.top + row });
  for (let lane = 0; lane < lanes(); lane++) {
    labels.place([nameOfLane(lane)], (width) => [[area.left - 3 - width / 2, middle(lane)]], {
      colour: MUTED,
    });
  }
  const inView = run.operations.filter(
    ({ from, until }) => grid.x(until) >= area.left && grid.x(from) <= last,
  );
  // Those that show a failure come last, so that nothing covers them.
  inView.sort((a, b) => Number(a.is_blamed) - Number(b.is_blamed));
  return inView.map((bar) => {
    const [{ left, width }, y] = [grid.stretch(bar), middle(bar.lane)];
    const box = { left: left - 1.5, top: y - 0.36 * row, width: width + 3, height: 0.72 * row };
    fillBox(ctx, box, bar.fill);
    ctx.save();
    Object.assign(ctx, { strokeStyle: bar.edge, lineWidth: bar.is_blamed ? 2.5 : 1 });
    ctx.setLineDash(bar.is_unknown ? [3, 2] : []);
    ctx.strokeRect(box.left, box.top, box.width, box.height);
    const fitting = bar.labels.find((it) => LETTER_WIDTH * it.length <= box.width);
    const label = row >= WORDY_LANE ? fitting : undefined;
    const fillStyle = label ? INK : RED;
    Object.assign(ctx, { font: "10px sans-serif", textAlign: "center", textBaseline: "middle" });
    Object.assign(ctx, { fillStyle });
    if (label || bar.is_blamed) ctx.fillText(label ?? bar.labels[1], left + width / 2, y);
    ctx.restore();
    const end = bar.is_unknown || bar.until === bar.from ? "" : `, and back in ${when(bar.until)}`;
    const blame = bar.is_blamed ? ["It is one of those that show the failure"] : [];
    return {
      from: /** @type {Point} */ ([left, y]),
      to: /** @type {Point} */ ([left + width, y]),
      describe: () => [bar.text, `Called in ${when(bar.from)}${end}`, ...blame],
    };
  });
}
