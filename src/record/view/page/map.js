// The map: the processes and their links at one time. On a ring, right is clockwise.

/** @import { Point } from "page/geometry.js" */
/** @import { Target } from "page/picture.js" */
/** @import { Context } from "page/symbols.js" */
/** @import { Span } from "./timeline.js" */
import {
  boxAround,
  clamp,
  distance,
  heading,
  moved,
  nearest,
  overlaps,
  TURN,
} from "page/geometry.js";
import { Labels } from "page/labels.js";
import { circle, graph } from "page/layout.js";
import {
  drawBorders,
  drawLinkFaults,
  drawLinks,
  drawTrees,
  weightedLinks,
  writeWeights,
} from "page/map-links.js";
import { drawTraffic } from "page/map-traffic.js";
import { nearestTarget, Picture, TOOLS } from "page/picture.js";
import { happeningAt, indices, inForce, pausedAt, run, sidesOf, size, spanAt } from "page/run.js";
import {
  blank,
  BLUE,
  drawNode,
  drawPaused,
  drawShape,
  PALE,
  RED,
  sideTint,
  SLATE,
} from "page/symbols.js";
import { isDotShown, now, view } from "page/view.js";
import { abridged, newsOf, shortNameOf, standing, troublesOf } from "page/words.js";

/**
 * A process as it is drawn.
 * @typedef {object} Node
 * @property {number} index
 * @property {Span} span
 * @property {Point} at
 * @property {number} radius
 * @property {number} rank From 2 up, it is named even in a crowd.
 * @property {boolean} isPaused
 * @property {boolean} isAtFault
 */

const isGraph = run.topology === "graph";
const ID_SIZES = [15, 12, 10];
/** A graph has little room beside its processes, and one or two digits are legible even so small. */
const SMALL_ID_SIZES = [...ID_SIZES, 8, 7];
/** Past this many, enlarging each crashed process, or each one at fault, would hide the others. */
const MOST_STANDING_OUT = 16;

/** More weights than this need the room that the captions of ordinary processes would take. */
const FEW_WEIGHTS = 15;

export class NetworkMap extends Picture {
  layout = isGraph ? graph(size, run.links) : circle(size);
  nodeRadius = 0;
  /** @type {Point[]} By index. */
  points = [];
  /** @type {Node[]} Those in view, the most important first. */
  #nodes = [];
  /** @type {Target[]} The links of trees and those with weights, as last drawn. */
  #links = [];

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    super(canvas, view.map);
  }

  /** Whether there is room for words. */
  get isRoomy() {
    return this.nodeRadius >= 7;
  }

  /**
   * Zooms equally in both directions, and towards the nearest process, since the middle of a ring
   * is empty.
   * @override
   * @param {Point} factors
   * @param {Point} anchor
   */
  magnify([factor], anchor) {
    const process = nearest(this.#nodes, (node) => distance(node.at, anchor));
    super.magnify([factor, factor], factor > 1 && process ? process.at : anchor);
  }

  /** @param {number} index */
  reveal(index) {
    const [x, y] = this.layout.places[index];
    this.across.reveal(x);
    this.down.reveal(y);
  }

  /**
   * The process that is drawn on top at a point, or else the nearest within reach.
   * @param {Point} point
   * @param {number} reach
   */
  processAt(point, reach) {
    const gap = (/** @type {Node} */ node) => distance(node.at, point) - 1.35 * node.radius;
    const onTop = this.#nodes.find((node) => node.rank >= 2 && gap(node) <= 0);
    return (onTop ?? nearest(this.#nodes, gap, reach))?.index ?? null;
  }

  /**
   * A message comes before the link of a tree that it travels on.
   * @override
   * @param {Point} point
   * @param {number} reach
   */
  targetAt(point, reach) {
    const isOnProcess = this.processAt(point, 0) !== null;
    return (
      super.targetAt(point, reach) ??
      (isOnProcess ? undefined : nearestTarget(this.#links, point, reach))
    );
  }

  draw() {
    this.#measure();
    const ctx = blank(this.canvas, this.bounds.width, this.bounds.height);
    const labels = new Labels(ctx, this.bounds);
    labels.keepClear({ left: this.bounds.width - TOOLS.width, top: 0, ...TOOLS });
    if (!isGraph) this.#drawCircle(ctx);
    drawLinks(ctx, this);
    const trees = drawTrees(ctx, this);
    this.#drawPartitions(ctx);
    const faults = drawLinkFaults(ctx, this);
    for (const node of [...this.#nodes].reverse()) this.#drawProcess(ctx, node);
    const traffic = drawTraffic(ctx, this);
    this.targets = traffic.targets;
    this.#links = [...weightedLinks(this), ...trees];

    const named = this.#nodes.filter((node) => this.isRoomy || node.rank >= 2);
    for (const { at, radius } of named) labels.keepClear(boxAround(at, 2 * radius, 2 * radius));
    for (const { text } of inForce(run.partitions, view.time))
      writeNotice(labels, abridged(text), RED);
    for (const { text, style, ...circle } of faults) {
      if (!labels.placeBeside([text], circle, style))
        writeNotice(labels, text, style.colour ?? RED);
    }
    if (traffic.notice) writeNotice(labels, traffic.notice, SLATE);
    writeWeights(labels, this, true);
    const dots = happeningAt(run.dots, now()).filter(isDotShown);
    for (const node of named) {
      const news = newsOf(dots.filter(({ index }) => index === node.index));
      this.#name(labels, node, [...news, ...troublesOf(node.index, now())]);
    }
    writeWeights(labels, this, false);
    for (const { text, style, ...circle } of traffic.tags) {
      labels.placeBeside([text], circle, style);
    }
  }

  /**
   * The direction away from the middle.
   * @param {Point} point
   */
  outward(point) {
    return heading(this.toPixels([0.5, 0.5]), point);
  }

  #measure() {
    const { width, height } = this.measureCanvas();
    const { places, extent, spacing } = this.layout;
    // A circle's words stand outside it, and a graph's between its processes.
    const [across, down] = isGraph ? [80, 76] : [clamp(width * 0.3, 88, 152), 104];
    const room = Math.min((width - across) / extent[0], (height - down) / extent[1]);
    const side = Math.max(room, 40);
    this.box = boxAround([width / 2, height / 2], side, side);
    this.nodeRadius = Math.min(19, (isGraph ? 0.23 : 0.3) * spacing * side * this.across.zoom);
    this.points = places.map((place) => this.toPixels(place));

    const paused = pausedAt(view.time);
    const atFault = new Set(run.failure && now() >= run.failure.time ? run.failure.indices : []);
    const crashed = indices.filter((index) => spanAt(index, view.time).status === "crashed");
    const standingOut = new Set(
      [crashed, [...atFault]].filter((them) => them.length <= MOST_STANDING_OUT).flat(),
    );
    this.#nodes = indices
      .filter((index) => overlaps(this.bounds, boxAround(this.points[index], 50, 50)))
      .map((index) => {
        const span = spanAt(index, view.time);
        const [isPaused, isAtFault] = [paused.has(index), atFault.has(index)];
        const standsOut = isPaused || standingOut.has(index);
        const rank = Math.max(
          run.looks.statuses[span.status].rank,
          standsOut || index === view.followed ? 2 : 0,
        );
        const radius = Math.max(this.nodeRadius, [1, 2.5, 8][rank]);
        return { index, span, at: this.points[index], radius, rank, isPaused, isAtFault };
      })
      .sort((a, b) => b.rank - a.rank);
  }

  /** @param {Context} ctx */
  #drawCircle(ctx) {
    const edge = run.topology === "ring" ? { width: 2 } : { dashes: [2, 5] };
    const radius = (this.box.width * this.across.zoom) / 2;
    drawShape(ctx, this.toPixels([0.5, 0.5]), radius, { edge: { colour: PALE, ...edge } });
  }

  /** @param {Context} ctx */
  #drawPartitions(ctx) {
    for (const sides of inForce(run.partitions, view.time).map(sidesOf)) {
      for (const { index, at, radius } of this.#nodes) {
        drawShape(ctx, at, radius * 1.4 + 6, { fill: sideTint(sides[index]) });
      }
      drawBorders(ctx, this, sides);
    }
  }

  /** @param {number} index It may be a fraction. */
  pointOnCircle(index) {
    return this.toPixels(moved([0.5, 0.5], (index / size - 0.25) * TURN, 0.5));
  }

  /**
   * @param {Context} ctx
   * @param {Node} node
   */
  #drawProcess(ctx, { index, span, at, radius, isPaused, isAtFault }) {
    if (isAtFault) {
      const edge = { colour: RED, width: Math.min(radius / 2, 2.5) };
      drawShape(ctx, at, radius * 1.5, { fill: `${RED}22`, edge });
    }
    if (index === view.followed) {
      const edge = { colour: BLUE, width: 3 };
      drawShape(ctx, at, radius * 1.5 + (isAtFault ? 4 : 0), { edge });
    }
    drawNode(ctx, at, radius, span);
    if (isPaused) drawPaused(ctx, moved(at, -TURN / 8, radius + 4));
  }

  /**
   * The id goes inside if it fits. Beside it goes as much of the rest as there is room for.
   * @param {Labels} labels
   * @param {Node} node
   * @param {string[]} news
   */
  #name(labels, { index, span, at, radius, rank, isPaused, isAtFault }, news) {
    const id = abridged(run.ids[index]);
    const sizes = isGraph && id.length <= 2 ? SMALL_ID_SIZES : ID_SIZES;
    const inside = sizes
      .map((size) => ({ size, isBold: true }))
      .find((style) => style.size <= radius * 1.3 && labels.width(id, style) <= radius * 1.85);
    const hasHalo = span.status === "crashed";
    if (inside)
      labels.write(id, at, { ...inside, colour: run.looks.statuses[span.status].ink, hasHalo });

    // On a graph the words stand among the links, so the status that the symbol shows is left out.
    const isNeeded = (/** @type {string} */ word) => !isGraph || rank >= 2 || word !== span.status;
    const status = standing(span, isPaused).filter(isNeeded).map(abridged);
    const hasRoom = radius >= 10 && run.weights.length <= FEW_WEIGHTS;
    const words = hasRoom || rank >= 2 ? [...status, ...news] : [];
    const lines = [inside ? "" : id, shortNameOf(index), ...words].filter(Boolean);
    const isRinged = isAtFault || index === view.followed;
    const circle = { at, radius: radius * (isRinged ? 1.5 : 1.2) + 3, angle: this.outward(at) };
    const style = { colour: isAtFault ? RED : SLATE, size: radius > 14 ? 12 : 11 };
    /** @param {Point} middle */
    const isOwn = (middle) => !isGraph || rank >= 2 || this.processAt(middle, Infinity) === index;
    while (lines.length > 0 && !labels.placeBeside(lines, circle, style, isOwn)) lines.pop();
  }
}

/**
 * On the first free line at the top left.
 * @type {(labels: Labels, text: string, colour: string) => void}
 */
function writeNotice(labels, text, colour) {
  labels.place([text], (width) => [12, 27, 42].map((y) => [6 + width / 2, y]), { colour });
}
