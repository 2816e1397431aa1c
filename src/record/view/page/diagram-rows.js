// What is on a process's row in the diagram: its status, its terms and phases, and its dots.

/** @import { Grid } from "page/diagram-arrows.js" */
/** @import { Point } from "page/geometry.js" */
/** @import { Labels } from "page/labels.js" */
/** @import { Target } from "page/picture.js" */
/** @import { Context } from "page/symbols.js" */
import { clamp } from "page/geometry.js";
import { run } from "page/run.js";
import { BLUE, drawLine, drawSymbol, fillBox, INK, MUTED } from "page/symbols.js";
import { isDotShown, view } from "page/view.js";
import { abridged, nameOf, when } from "page/words.js";

/** Rows this far apart have room for words between them. */
export const WORDY_ROW = 24;
/** Rows this far apart have room for two lines, and it is clear to which row each belongs. */
const TWO_LINE_ROW = 52;
/** Dots that repeat closer than this would only hide their row. */
const DOT_ROOM = 20;

/**
 * @param {Context} ctx
 * @param {Grid} grid
 * @param {number} index
 */
export function drawLife(ctx, grid, index) {
  const y = grid.y(index);
  if (index === view.followed) {
    const height = clamp(grid.row, 5, 22);
    fillBox(ctx, { ...grid.box, top: y - height / 2, height }, `${BLUE}1c`);
  }
  run.lives[index].forEach(({ from, status, colour }, nth, life) => {
    const until = life[nth + 1]?.from ?? null;
    const mustShow = ["inside", "crashed"].includes(status) && grid.x(from) >= grid.box.left;
    const { left, width } = grid.stretch({ from, until });
    const { row, rank } = run.looks.statuses[status];
    // A ring soon has few candidates. Elsewhere they would be a black block.
    const standsOut = status === "candidate" ? run.topology === "ring" : rank > 0;
    const scale = clamp(grid.row / 24, standsOut ? 0.3 : 0, 1);
    const isCrowd = grid.row < 4;
    const stroke = {
      colour: colour ?? row.colour,
      width: row.width * scale,
      dashes: isCrowd ? [] : row.dashes,
    };
    if (isCrowd && !standsOut && index !== view.followed) stroke.colour += "66";
    drawLine(ctx, [left, y], [left + Math.max(width, mustShow ? 7 : 0), y], stroke);
  });
}

/**
 * Each has a tick, even where its words have no room.
 * @param {Context} ctx
 * @param {Grid} grid
 * @param {Labels} labels
 */
export function writeMilestones(ctx, grid, labels) {
  for (const { time, index, text, is_bold } of run.milestones) {
    const [x, y] = [grid.x(time), grid.y(index)];
    if (x < grid.box.left || x > grid.box.left + grid.box.width) continue;
    drawLine(ctx, [x, y - 8], [x, y], { colour: MUTED });
    const style = { size: 11, isBold: is_bold, colour: is_bold ? INK : MUTED };
    labels.place([abridged(text)], beside(grid, [x, y], [-13, 13]), style);
  }
}

/**
 * The places for a label that begins at a point, or as near as the right edge allows.
 * @param {Grid} grid
 * @param {Point} point
 * @param {number[]} shifts How far below the point it may stand: by choice, and if need be.
 * @returns {(width: number) => Point[]}
 */
function beside(grid, [x, y], shifts) {
  const last = grid.box.left + grid.box.width - 1;
  const lines = shifts.slice(0, grid.row >= TWO_LINE_ROW ? 2 : 1);
  return (width) => lines.map((shift) => [Math.min(x, last - width) + width / 2, y + shift]);
}

/**
 * Returns what the pointer may ask about.
 * @param {Context} ctx
 * @param {Grid} grid
 * @param {Labels} labels
 */
export function drawDots(ctx, grid, labels) {
  /** @type {Target[]} */
  const targets = [];
  const { left, width } = grid.box;
  const dots = run.dots.filter(
    (dot) => isDotShown(dot) && grid.x(dot.time) >= left && grid.x(dot.time) <= left + width,
  );
  // The rare ones get the room for their labels first.
  dots.sort((a, b) => Number(a.room !== null) - Number(b.room !== null));
  for (const { time, index, kind, label, text, room } of dots) {
    if (room !== null && room * (grid.x(1) - grid.x(0)) < DOT_ROOM) continue;
    /** @type {Point} */
    const at = [grid.x(time), grid.y(index)];
    const { shape } = run.looks.dots[kind];
    drawSymbol(ctx, at, shape);
    const describe = () => [`${nameOf(index)} ${text}`, `In ${when(time)}`];
    targets.push({ from: at, to: at, describe });
    if (!label || grid.row < WORDY_ROW) continue;
    labels.place([label], beside(grid, at, room === null ? [13, -13] : [13]), {
      size: 11,
      colour: shape.edge.colour,
    });
  }
  return targets;
}
