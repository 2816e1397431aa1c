// How each thing looks, in both pictures and the legend. Things differ in shape as well as colour.

/** @import { Box, Point } from "page/geometry.js" */
/** @import { Dot, Harm, Kind, Status } from "./timeline.js" */
import { moved, TURN } from "page/geometry.js";

/** @typedef {CanvasRenderingContext2D} Context */
/** @typedef {{ colour: string, width?: number, dashes?: number[] }} Stroke */

export const INK = "#1c232b";
export const SLATE = "#39424e";
export const MUTED = "#56606c";
export const GREY = "#9aa3ad";
export const PALE = "#d9dee4";
export const RED = "#c0392b";
export const BLUE = "#0072b2";
const GOLD = "#f2c230";
const GREEN = "#14774f";
const PURPLE = "#5b2c9f";

export const PAUSE_TINT = "#7b879455";
const SIDE_TINTS = ["#56b4e940", "#e69f0040", "#009e7340", "#cc79a740"];

/** @param {number} side */
export const sideTint = (side) => SIDE_TINTS[side % SIDE_TINTS.length];

const TREE_COLOURS = ["#2a9d8f", "#e76f51", "#8e6bbf", "#b5a000", "#d05fa2", "#8c6d31"];

/** @param {number | null} root Trees that compete differ in colour, as far as the colours go. */
export const treeColour = (root) => TREE_COLOURS[(root ?? 0) % TREE_COLOURS.length];

/** @type {(ctx: Context, from: Point, to: Point, width: number, root: number | null) => void} */
export function drawTreeLink(ctx, from, to, width, root) {
  drawLine(ctx, from, to, { colour: `${treeColour(root)}99`, width });
}

/** @type {Record<Harm, Stroke>} */
export const HARMS = {
  cut: { colour: RED, dashes: [5, 4] },
  loss: { colour: RED, dashes: [2, 3] },
  delay: { colour: "#8a5f00", dashes: [9, 3] },
  clock: { colour: PURPLE, dashes: [6, 2] },
};

export const DROPPED_DASHES = [5, 3];
export const COPY_DASHES = [1.5, 2.5];
const STAR = 16;

/**
 * On the map. One of higher rank is drawn larger in a crowd, and on top.
 * @type {Record<Status, { corners: number, fill: string, edge: Stroke, ink: string, rank: number }>}
 */
export const NODES = {
  idle: { corners: 0, fill: "white", edge: { colour: GREY }, ink: INK, rank: 0 },
  "pre-candidate": { corners: 6, fill: PALE, edge: dashed(INK), ink: INK, rank: 1 },
  candidate: { corners: 6, fill: SLATE, edge: { colour: INK }, ink: "white", rank: 1 },
  relay: { corners: 6, fill: "white", edge: { colour: SLATE }, ink: INK, rank: 0 },
  defeated: { corners: 0, fill: "#eef0f3", edge: dashed(GREY), ink: MUTED, rank: 0 },
  follower: { corners: 0, fill: "#fdf3cf", edge: { colour: INK }, ink: INK, rank: 0 },
  leader: { corners: STAR, fill: GOLD, edge: { colour: INK }, ink: INK, rank: 2 },
  waiting: { corners: 4, fill: "#efe8f9", edge: dashed(PURPLE), ink: INK, rank: 0 },
  inside: { corners: 4, fill: PURPLE, edge: { colour: INK }, ink: "white", rank: 2 },
  proposer: { corners: 6, fill: SLATE, edge: { colour: INK }, ink: "white", rank: 1 },
  decided: { corners: 8, fill: GREEN, edge: { colour: INK }, ink: "white", rank: 1 },
  crashed: { corners: 0, fill: "#fbe9e7", edge: { colour: RED }, ink: INK, rank: 1 },
};

/**
 * In the diagram.
 * @type {Record<Status, Required<Stroke>>}
 */
export const ROWS = {
  idle: { colour: GREY, width: 1, dashes: [] },
  "pre-candidate": { colour: SLATE, width: 3.5, dashes: [3, 2] },
  candidate: { colour: SLATE, width: 3.5, dashes: [] },
  relay: { colour: SLATE, width: 1.8, dashes: [7, 3] },
  defeated: { colour: GREY, width: 1.5, dashes: [2, 4] },
  follower: { colour: SLATE, width: 1.8, dashes: [] },
  leader: { colour: GOLD, width: 10, dashes: [] },
  waiting: { colour: "#8e6bbf", width: 3.5, dashes: [5, 3] },
  inside: { colour: PURPLE, width: 12, dashes: [] },
  proposer: { colour: SLATE, width: 3.5, dashes: [] },
  decided: { colour: GREEN, width: 7, dashes: [] },
  crashed: { colour: RED, width: 7, dashes: [1.5, 4] },
};

/** @param {string} colour */
function dashed(colour) {
  return { colour, dashes: [3, 2] };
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
    const reach = radius * (corners === STAR ? [1.35, 0.95][corner % 2] : 1.2);
    ctx.lineTo(...moved(at, angle + (corner * TURN) / corners, reach));
  }
  ctx.closePath();
  if (fill) {
    ctx.fillStyle = fill;
    ctx.fill();
  }
  if (edge) ctx.stroke();
}

/** @type {(ctx: Context, at: Point, radius: number, status: Status) => void} */
export function drawNode(ctx, at, radius, status) {
  const { corners, fill, edge } = NODES[status];
  const [width, dashes] = [Math.min(1.5, radius / 3), radius > 4 ? edge.dashes : []];
  const angle = corners === 4 ? TURN / 8 : 0;
  drawShape(ctx, at, radius, { corners, angle, fill, edge: { ...edge, width, dashes } });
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

/** @type {(ctx: Context, at: Point) => void} */
export function drawSwallowed(ctx, at) {
  drawShape(ctx, at, 3.8, { fill: INK });
}

/** @type {(ctx: Context, at: Point, kind: Dot["kind"]) => void} */
export function drawDot(ctx, at, kind) {
  const corners = { timeout: 0, record: 3, draw: 4, write: 4 }[kind];
  const angle = kind === "write" ? TURN / 8 : 0;
  drawShape(ctx, at, 3.8, { corners, angle, fill: "white", edge: { colour: INK } });
}

/** @type {(ctx: Context, at: Point) => void} */
export function drawPaused(ctx, [x, y]) {
  drawShape(ctx, [x, y], 7.5, { fill: SLATE, edge: { colour: "white" } });
  for (const bar of [x - 2, x + 2]) {
    drawLine(ctx, [bar, y - 3.5], [bar, y + 3.5], { colour: "white", width: 2 });
  }
}
