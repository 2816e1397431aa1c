// The faults in the diagram, and the failure that they lead to.

/** @import { Grid } from "page/diagram-arrows.js" */
/** @import { Point } from "page/geometry.js" */
/** @import { Labels } from "page/labels.js" */
/** @import { Context } from "page/symbols.js" */
/** @import { Period } from "./timeline.js" */
import { clamp } from "page/geometry.js";
import { run, sidesOf } from "page/run.js";
import { drawLine, drawPaused, drawShape, fillBox, PALETTE, RED, sideTint } from "page/symbols.js";
import { abridged } from "page/words.js";

/** @type {(ctx: Context, grid: Grid, inView: number[]) => void} */
export function drawPartitions(ctx, grid, inView) {
  for (const partition of run.partitions) {
    const [sides, { left, width }] = [sidesOf(partition), grid.stretch(partition)];
    for (const index of inView) {
      const top = grid.y(index - 0.5);
      fillBox(ctx, { left, top, width, height: grid.row }, sideTint(sides[index]));
      const isBorder = index > 0 && sides[index - 1] !== sides[index];
      if (isBorder) drawLine(ctx, [left, top], [left + width, top], PALETTE.border);
    }
  }
}

/**
 * A band between the two rows. It may pass over other rows, so its corners mark its own.
 * @type {(ctx: Context, grid: Grid) => void}
 */
export function drawLinkFaults(ctx, grid) {
  for (const fault of run.link_faults) {
    const [from, to] = fault.link.map((index) => grid.y(index));
    const [{ left, width }, look] = [grid.stretch(fault), run.looks.harms[fault.harm]];
    if (width === 0) continue;
    fillBox(ctx, { left, top: from, width, height: to - from }, `${look.colour}12`);
    for (const x of [left, left + width]) {
      drawLine(ctx, [x, from], [x, to], look);
      for (const y of [from, to]) drawShape(ctx, [x, y], 3, { fill: look.colour });
    }
  }
}

/**
 * A line under the row, for as long as the fault lasts.
 * @type {(ctx: Context, grid: Grid) => void}
 */
export function drawProcessFaults(ctx, grid) {
  for (const fault of run.process_faults) {
    const [{ left, width }, y] = [grid.stretch(fault), underRow(grid, fault.index)];
    const stroke = { ...run.looks.harms[fault.harm], width: 2.5 };
    if (width > 0) drawLine(ctx, [left, y], [left + Math.max(width, 4), y], stroke);
  }
}

function loopOfFailure() {
  const from = run.failure?.loops_to ?? null;
  return from === null ? null : { from, until: run.end };
}

/** @type {(grid: Grid, index: number) => number} */
const underRow = (grid, index) => grid.y(index) + Math.min(grid.row / 4, 9);

/** @type {(ctx: Context, grid: Grid) => void} */
export function drawOverlaps(ctx, grid) {
  for (const overlap of run.overlaps)
    fillBox(ctx, { ...grid.box, ...grid.stretch(overlap) }, `${RED}1a`);
}

/**
 * Each label is on its own fault, since several may begin together. That of a link goes in the first
 * gap between its two rows that is free.
 * @type {(labels: Labels, grid: Grid) => void}
 */
export function nameFaults(labels, grid) {
  /** @type {(fault: Period & { text: string }, heights: number[], colour: string) => void} */
  function name(fault, heights, colour) {
    const [{ left, width }, last] = [grid.stretch(fault), grid.box.left + grid.box.width];
    /** @type {(room: number) => Point[]} */
    const middles = (room) =>
      heights.map((y) => [Math.min(left + 3 + room / 2, last - room / 2), y]);
    if (width > 0)
      labels.place(["link" in fault ? abridged(fault.text) : fault.text], middles, { colour });
  }
  const reach = (/** @type {{ link: number[] }} */ { link }) => Math.abs(link[0] - link[1]);
  for (const fault of run.link_faults.toSorted((a, b) => reach(a) - reach(b))) {
    const gaps = Array.from(
      { length: reach(fault) },
      (_, nth) => Math.min(...fault.link) + nth + 0.5,
    );
    const heights = [0, 14, -14].flatMap((shift) => gaps.map((gap) => grid.y(gap) + shift));
    name(fault, heights, run.looks.harms[fault.harm].colour);
  }
  for (const fault of run.process_faults) {
    const heights = [10, 24, -26].map((shift) => underRow(grid, fault.index) + shift);
    name(fault, heights, run.looks.harms[fault.harm].colour);
  }
  for (const overlap of run.overlaps) name(overlap, [grid.box.top + 8], RED);
  const loop = loopOfFailure();
  if (loop) name({ ...loop, text: "repeats for ever" }, [grid.box.top + 8], RED);
}

/** @type {(ctx: Context, grid: Grid) => void} */
export function drawPauses(ctx, grid) {
  const height = clamp(grid.row * 0.8, 4, 24);
  for (const pause of run.pauses) {
    const [{ left, width }, y] = [grid.stretch(pause), grid.y(pause.index)];
    fillBox(ctx, { left, top: y - height / 2, width, height }, `${PALETTE.pause}59`);
    if (width > 0) drawPaused(ctx, [left + width / 2, y]);
  }
}

/** @type {(ctx: Context, grid: Grid) => void} */
export function drawFailure(ctx, grid) {
  if (!run.failure) return;
  const { time, indices } = run.failure;
  const [x, loop] = [grid.x(time), loopOfFailure()];
  if (loop) {
    const [{ top, height }, first] = [grid.box, grid.x(loop.from)];
    fillBox(ctx, { ...grid.box, ...grid.stretch(loop) }, `${RED}10`);
    drawLine(ctx, [first, top], [first, top + height], PALETTE.border);
  }
  fillBox(ctx, { ...grid.box, left: x - 7, width: 14 }, `${RED}22`);
  const radius = clamp(grid.row / 2, indices.length > 16 ? 1 : 5, 13);
  for (const index of indices) {
    drawShape(ctx, [x, grid.y(index)], radius, { edge: { colour: RED, width: 2.5 } });
  }
}
