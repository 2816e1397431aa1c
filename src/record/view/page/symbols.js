// Drawing the symbols of both pictures and the legend. ../looks.rs says how each of them looks.

/** @import { Box, Point } from "page/geometry.js" */
/** @import { Kind, Shape, Standing } from "./timeline.js" */
import { moved, TURN } from "page/geometry.js";
import { run } from "page/run.js";

/** @typedef {CanvasRenderingContext2D} Context */
/** @typedef {{ colour: string, width?: number, dashes?: number[] }} Stroke */

export const PALETTE = run.looks.palette;
export const { ink: INK, slate: SLATE, muted: MUTED, grey: GREY, pale: PALE, red: RED } = PALETTE;
/** For what the reader has chosen, which a still picture does not have. */
export const BLUE = "#0072b2";

/** @param {number} side */
export const sideTint = (side) => `${PALETTE.sides[side % PALETTE.sides.length]}40`;

const TREE_COLOURS = ["#2a9d8f", "#e76f51", "#8e6bbf", "#b5a000", "#d05fa2", "#8c6d31"];

/** @param {number | null} root Trees that compete differ in colour, as far as the colours go. */
export const treeColour = (root) => TREE_COLOURS[(root ?? 0) % TREE_COLOURS.length];

/** @type {(ctx: Context, from: Point, to: Point, width: number, root: number | null) => void} */
export function drawTreeLink(ctx, from, to, width, root) {
  drawLine(ctx, from, to, { colour: `${treeColour(root)}99`, width });
}

/**
 * Sizes a canvas for the screen's pixels, clears it, and returns its context.
 * @type {(canvas: HTMLCanvasElement, width: number, height: number) => Context}
 */
export function blank(canvas, width, height) {
  const [across, down] = [width, height].map((it) =>
    Math.max(1, Math.floor(it * devicePixelRatio)),
  );
  // Setting a size takes new memory, even if it is the same.
  if (canvas.width !== across || canvas.height !== down)
    [canvas.width, canvas.height] = [across, down];
  const ctx = canvas.getContext("2d");
  if (!ctx) throw new Error("this browser cannot draw on a canvas");
  ctx.reset();
  ctx.scale(devicePixelRatio, devicePixelRatio);
  return ctx;
}

/** @type {(ctx: Context, stroke: Stroke) => void} */
export function beginStroke(ctx, { colour, width = 1, dashes = [] }) {
  ctx.strokeStyle = colour;
  ctx.lineWidth = width;
  ctx.setLineDash(dashes);
  ctx.beginPath();
}

/** @type {(ctx: Context, from: Point, to: Point, stroke: Stroke) => void} */
export function drawLine(ctx, from, to, stroke) {
  beginStroke(ctx, stroke);
  ctx.moveTo(...from);
  ctx.lineTo(...to);
  ctx.stroke();
}

/** @type {(ctx: Context, box: Box, colour: string) => void} */
export function fillBox(ctx, { left, top, width, height }, colour) {
  ctx.fillStyle = colour;
  ctx.fillRect(left, top, width, height);
}

/** @type {(ctx: Context, box: Box, kind: string) => void} */
export function drawBar(ctx, box, kind) {
  const { fill, edge } = run.looks.bars[kind];
  fillBox(ctx, box, fill);
  // A thin bar would be all edge.
  beginStroke(ctx, { ...edge, width: Math.min(edge.width, box.height / 5) });
  ctx.strokeRect(box.left, box.top, box.width, box.height);
}

/**
 * No corners is a circle.
 * @param {Context} ctx
 * @param {Point} at
 * @param {number} radius
 * @param {{ corners?: number, angle?: number, fill?: string, edge?: Stroke }} look
 */
export function drawShape(ctx, at, radius, { corners = 0, angle = 0, fill, edge }) {
  beginStroke(ctx, edge ?? { colour: INK });
  if (corners === 0) ctx.arc(...at, radius, 0, TURN);
  for (let corner = 0; corner < corners; corner += 1) {
    const reach = radius * (corners === PALETTE.star ? [1.35, 0.95][corner % 2] : 1.2);
    ctx.lineTo(...moved(at, angle + (corner * TURN) / corners, reach));
  }
  ctx.closePath();
  if (fill) {
    ctx.fillStyle = fill;
    ctx.fill();
  }
  if (edge) ctx.stroke();
}

/** @type {(ctx: Context, at: Point, radius: number, standing: Standing) => void} */
export function drawNode(ctx, at, radius, { status, colour }) {
  const { edge, fill, ...form } = run.looks.statuses[status].node;
  const [width, dashes] = [Math.min(1.5, radius / 3), radius > 4 ? edge.dashes : []];
  drawShape(ctx, at, radius, { ...form, fill: colour ?? fill, edge: { ...edge, width, dashes } });
  if (status === "crashed") drawCross(ctx, at, radius * 0.85);
}

/**
 * @param {Context} ctx
 * @param {Point} at
 * @param {number} radius
 * @param {Pick<Kind, "colour" | "corners">} kind
 * @param {{ angle?: number, isCopy?: boolean }} options A copy is hollow.
 */
export function drawMessage(ctx, at, radius, { colour, corners }, { angle, isCopy } = {}) {
  const look = isCopy ? { fill: "white", edge: { colour, width: 1.5 } } : { fill: colour };
  drawShape(ctx, at, radius, { corners, angle, ...look });
}

/** @type {(ctx: Context, at: Point, reach: number) => void} */
export function drawCross(ctx, [x, y], reach) {
  for (const side of [-reach, reach]) {
    drawLine(ctx, [x - reach, y - side], [x + reach, y + side], { colour: RED, width: 2 });
  }
}

/** @type {(ctx: Context, at: Point, shape: Shape) => void} */
export function drawSymbol(ctx, at, shape) {
  drawShape(ctx, at, 3.8, shape);
}

/** @type {(ctx: Context, at: Point) => void} */
export function drawPaused(ctx, [x, y]) {
  drawShape(ctx, [x, y], 7.5, { fill: SLATE, edge: { colour: "white" } });
  for (const bar of [x - 2, x + 2]) {
    drawLine(ctx, [bar, y - 3.5], [bar, y + 3.5], { colour: "white", width: 2 });
  }
}
