// What the map and the diagram share: a canvas that is seen through two axes.

/** @import { Axis } from "page/axis.js" */
/** @import { Box, Point } from "page/geometry.js" */
/** @import { Flight } from "./timeline.js" */
import { distanceToLine, nearest } from "page/geometry.js";

/**
 * Something that can be pointed at.
 * @typedef {{ from: Point, to: Point, describe: () => string[], flight?: Flight }} Target
 */

/** @type {(targets: Target[], point: Point, reach: number) => Target | undefined} */
export const nearestTarget = (targets, point, reach) =>
  nearest(targets, ({ from, to }) => distanceToLine(point, from, to), reach);

/** The buttons that lie over the top right corner of each picture. */
export const TOOLS = { width: 98, height: 24 };

export class Picture {
  /** @type {Box} Where the whole picture lies when it is not zoomed. */
  box = { left: 0, top: 0, width: 1, height: 1 };
  /** @type {Box} The canvas, as last measured. */
  bounds = this.box;
  /** @type {Target[]} As last drawn. */
  targets = [];

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {{ across: Axis, down: Axis }} axes
   */
  constructor(canvas, { across, down }) {
    this.canvas = canvas;
    this.across = across;
    this.down = down;
  }

  /** Each drawing begins with this, since the canvas follows the window. */
  measureCanvas() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    this.bounds = { left: 0, top: 0, width, height };
    return this.bounds;
  }

  /**
   * @param {Point} place
   * @returns {Point}
   */
  toPixels([x, y]) {
    const { left, top, width, height } = this.box;
    return [left + this.across.toView(x) * width, top + this.down.toView(y) * height];
  }

  /**
   * @param {Point} pixels
   * @returns {Point}
   */
  toShares([x, y]) {
    const { left, top, width, height } = this.box;
    return [(x - left) / width, (y - top) / height];
  }

  /**
   * @param {Point} factors
   * @param {Point} anchor In pixels.
   */
  magnify(factors, anchor) {
    const [x, y] = this.toShares(anchor);
    this.across.magnify(factors[0], x);
    this.down.magnify(factors[1], y);
  }

  /**
   * Zooms, and brings a place to the middle.
   * @param {number} factor
   * @param {Point} place
   */
  closeIn(factor, [x, y]) {
    this.across.set(x, this.across.zoom * factor);
    this.down.set(y, this.down.zoom * factor);
  }

  /** @param {Point} pixels How far the picture moves. */
  drag([x, y]) {
    this.across.pan(-x / this.box.width);
    this.down.pan(-y / this.box.height);
  }

  fit() {
    this.closeIn(0, [0.5, 0.5]);
  }

  /**
   * @param {Point} point
   * @param {number} reach
   */
  targetAt(point, reach) {
    return nearestTarget(this.targets, point, reach);
  }
}
