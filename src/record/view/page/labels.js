// Text on a canvas that never overprints. Whoever asks first gets the room.

/** @import { Box, Point } from "page/geometry.js" */
import { boxAround, contains, overlaps, TURN } from "page/geometry.js";
import { beginStroke, INK } from "page/symbols.js";

/** @typedef {{ colour?: string, size?: number, isBold?: boolean, hasHalo?: boolean }} Style */

/** In turns from the preferred direction: that, then its opposite, then the rest. */
const DIRECTIONS = [0, 0.06, -0.06, 0.5, 0.44, -0.44, 0.125, -0.125, 0.375, -0.375, 0.25, -0.25];

export class Labels {
  /** @type {Box[]} */
  #taken = [];
  #ctx;
  #bounds;

  /**
   * @param {CanvasRenderingContext2D} ctx
   * @param {Box} bounds
   */
  constructor(ctx, bounds) {
    this.#ctx = ctx;
    this.#bounds = bounds;
  }

  /** @param {Box} box */
  keepClear(box) {
    this.#taken.push(box);
  }

  /**
   * @param {string} text
   * @param {Style} style
   */
  width(text, { size = 12, isBold = false } = {}) {
    this.#ctx.font = `${isBold ? "bold " : ""}${size}px system-ui, sans-serif`;
    return this.#ctx.measureText(text).width;
  }

  /**
   * Writes around the first of `middles` that has room, and says whether one had.
   * @param {string[]} lines
   * @param {(width: number, height: number) => Point[]} middles
   * @param {Style} style
   */
  place(lines, middles, style = {}) {
    const pitch = (style.size ?? 12) + 1;
    const width = Math.max(...lines.map((line) => this.width(line, style))) + 4;
    const height = pitch * lines.length;
    const box = middles(width, height)
      .map((middle) => boxAround(middle, width, height))
      .find((it) => contains(this.#bounds, it) && !this.#taken.some((old) => overlaps(old, it)));
    if (!box) return false;
    this.keepClear(box);
    lines.forEach((line, index) => {
      this.write(line, [box.left + width / 2, box.top + pitch * (index + 0.5)], style);
    });
    return true;
  }

  /**
   * Writes just outside a circle, in the direction `angle` if there is room.
   * @param {string[]} lines
   * @param {{ at: Point, radius: number, angle: number }} circle
   * @param {Style} style
   * @param {(middle: Point) => boolean} mayStandAt
   */
  placeBeside(lines, { at: [x, y], radius, angle }, style = {}, mayStandAt = () => true) {
    /** @type {(width: number, height: number) => Point[]} */
    const middles = (width, height) =>
      [radius, radius + height]
        .flatMap((reach) =>
          DIRECTIONS.map((turns) => {
            const [cos, sin] = [Math.cos(angle + turns * TURN), Math.sin(angle + turns * TURN)];
            const away = Math.min(
              (reach + width / 2) / Math.abs(cos),
              (reach + height / 2) / Math.abs(sin),
            );
            return /** @type {Point} */ ([x + away * cos, y + away * sin]);
          }),
        )
        .filter(mayStandAt);
    return this.place(lines, middles, style);
  }

  /**
   * Writes around a point, whatever is there.
   * @param {string} text
   * @param {Point} middle
   * @param {Style} style
   */
  write(text, [x, y], style = {}) {
    const ctx = this.#ctx;
    const left = x - this.width(text, style) / 2;
    ctx.textBaseline = "middle";
    ctx.lineJoin = "round";
    if (style.hasHalo ?? true) {
      beginStroke(ctx, { colour: "white", width: 3 });
      ctx.strokeText(text, left, y);
    }
    ctx.fillStyle = style.colour ?? INK;
    ctx.fillText(text, left, y);
  }
}
