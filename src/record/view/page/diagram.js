// The space-time diagram: time runs to the right, with a row for each process.

/** @import { Point } from "page/geometry.js" */
/** @import { Context } from "page/symbols.js" */
/** @import { Period } from "./timeline.js" */
import { drawArrows } from "page/diagram-arrows.js";
import {
  drawFailure,
  drawLinkFaults,
  drawOverlaps,
  drawPartitions,
  drawPauses,
  drawProcessFaults,
  nameFaults,
} from "page/diagram-faults.js";
import { drawOperations, heightOfLanes, laneMargin } from "page/diagram-operations.js";
import { drawDots, drawLife, WORDY_ROW, writeMilestones } from "page/diagram-rows.js";
import { clamp } from "page/geometry.js";
import { Labels } from "page/labels.js";
import { Picture, TOOLS } from "page/picture.js";
import { indices, run, size, withEachRun } from "page/run.js";
import { lastPlace, placeOfTime, timeOfPlace } from "page/scale.js";
import { blank, BLUE, drawLine, fillBox, GREY, INK, MUTED, PALETTE, RED } from "page/symbols.js";
import { selectionKey, view } from "page/view.js";
import { abridged, shortNameOf } from "page/words.js";

const LABEL_HEIGHT = 14;
/** The room above for headings, and below for the axis. */
const BORDER = 24;
/** The fewest rounds or steps that a page shows when it opens on a failure. */
const CLOSE_UP = 24;

const rowNames = indices.map((index) => `${shortNameOf(index)} ${abridged(run.ids[index])}`.trim());

/** How much of the axis lies before the run, and its whole length. */
const lead = () => 0.25 + lastPlace / 100;
const length = () => lastPlace + 2 * lead() + 0.5;

/** @param {string} status */
const everWith = (status) =>
  indices.filter((index) => run.lives[index].some((span) => span.status === status));

export class Diagram extends Picture {
  #margin = 16 + 8 * Math.max(...rowNames.map((name) => name.length));
  /** Playing only moves the cursor, so the rest is drawn once for each zoom. */
  #still = document.createElement("canvas");
  #stillKey = "";
  /** @type {{ index: number, y: number }[]} */
  #named = [];

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    super(canvas, view.diagram);
    withEachRun(() => (this.#stillKey = ""));
  }

  /** The height of a row. */
  get row() {
    return (this.box.height / size) * this.down.zoom;
  }

  /** @type {(time: number, index: number) => Point} */
  placeOf = (time, index) => [(placeOfTime(time) + lead()) / length(), (index + 0.5) / size];

  /** @param {number} time */
  x(time) {
    return (
      this.box.left + this.across.toView((placeOfTime(time) + lead()) / length()) * this.box.width
    );
  }

  /** @param {number} index */
  y(index) {
    return this.box.top + this.down.toView((index + 0.5) / size) * this.box.height;
  }

  /** @param {number} x */
  timeAt(x) {
    return timeOfPlace(
      this.across.fromView((x - this.box.left) / this.box.width) * length() - lead(),
    );
  }

  /**
   * The process whose label, or else whose row, is at a point in the margin.
   * @param {Point} point
   */
  processAt([x, y]) {
    if (x >= this.box.left || y < this.box.top - LABEL_HEIGHT / 2) return null;
    const label = this.#named.find((it) => Math.abs(it.y - y) <= LABEL_HEIGHT / 2);
    const row = Math.floor(this.down.fromView((y - this.box.top) / this.box.height) * size);
    return label?.index ?? clamp(row, 0, size - 1);
  }

  /** @param {number} index */
  reveal(index) {
    this.down.reveal(this.placeOf(0, index)[1]);
  }

  /** If a failure has a moment and the run is long, shows the time since the reigns that clash began. */
  closeInOnFailure() {
    if (!run.failure?.is_sudden || lastPlace < 2 * CLOSE_UP) return;
    const [first, last] = [run.failure.since, run.failure.time].map((it) => this.placeOf(it, 0)[0]);
    // The last operation of a store's failure may need room for its words on the right.
    const after = run.operations.length > 0 ? 0.38 : 0.25;
    const width = Math.max(CLOSE_UP / length(), (last - first) / (0.95 - after));
    this.across.set(last + (after - 0.5) * width, 1 / width);
  }

  revealNow() {
    this.across.reveal(this.placeOf(view.time, 0)[0], 0.2);
  }

  draw() {
    const { width, height } = this.measureCanvas();
    const left = Math.max(this.#margin, laneMargin());
    const top = BORDER + heightOfLanes(height - 2 * BORDER);
    this.box = { left, top, width: width - left - 10, height: height - top - BORDER };
    const axes = [this.across, this.down].flatMap(({ centre, zoom }) => [centre, zoom]);
    const key = [width, height, devicePixelRatio, ...axes, selectionKey()].join();
    if (key !== this.#stillKey) this.#drawStill(blank(this.#still, width, height));
    this.#stillKey = key;

    const ctx = blank(this.canvas, width, height);
    ctx.drawImage(this.#still, 0, 0, width, height);
    const x = this.x(view.time);
    const future = { left: Math.max(x + 8, left), top: BORDER, width, height: height - 2 * BORDER };
    if (view.time < run.end) fillBox(ctx, future, "#ffffff55");
    if (x >= left)
      drawLine(ctx, [x, BORDER - 3], [x, height - BORDER + 3], { colour: BLUE, width: 1.5 });
  }

  /** @param {Context} ctx */
  #drawStill(ctx) {
    const { left, top, width, height } = this.box;
    const inView = indices.filter((index) => this.y(index) >= top && this.y(index) <= top + height);
    const margins = new Labels(ctx, this.bounds);
    this.#nameRows(margins, inView);
    this.#drawTimeAxis(ctx, margins);

    ctx.save();
    ctx.beginPath();
    ctx.rect(left, top, width, height);
    ctx.clip();
    for (const lull of run.lulls) fillBox(ctx, { ...this.box, ...this.stretch(lull) }, `${GREY}33`);
    drawPartitions(ctx, this, inView);
    drawOverlaps(ctx, this);
    drawLinkFaults(ctx, this);
    drawProcessFaults(ctx, this);
    for (const index of inView) drawLife(ctx, this, index);
    const { targets, notice } = drawArrows(ctx, this);
    const labels = new Labels(ctx, this.box);
    nameFaults(labels, this);
    if (this.row >= WORDY_ROW) writeMilestones(ctx, this, labels);
    const dots = this.row >= 8 ? drawDots(ctx, this, labels) : [];
    drawPauses(ctx, this);
    drawFailure(ctx, this);
    ctx.restore();
    this.targets = targets.concat(dots, drawOperations(ctx, this, BORDER));
    this.#writeHeadings(ctx, margins, notice);
  }

  /**
   * Where not all fit, the followed process, the leaders, the crashed and those at fault come first.
   * @param {Labels} labels
   * @param {number[]} inView
   */
  #nameRows(labels, inView) {
    const every = Math.ceil(LABEL_HEIGHT / this.row);
    const atFault = new Set(run.failure?.indices);
    const notable = [
      view.followed,
      run.elected?.index,
      ...everWith("leader"),
      ...everWith("crashed"),
      ...atFault,
    ];
    const rows = new Set(inView);
    const wanted = new Set([...notable, ...inView.filter((index) => index % every === 0)]);
    this.#named = [];
    for (const index of wanted) {
      if (typeof index !== "number" || !rows.has(index)) continue;
      const colour = index === view.followed ? BLUE : atFault.has(index) ? RED : INK;
      const style = { colour, isBold: notable.includes(index) };
      // The label of a notable row may move up or down a line, if its neighbour has the room.
      const shifts = style.isBold ? [0, LABEL_HEIGHT, -LABEL_HEIGHT] : [0];
      const y = shifts
        .map((shift) => this.y(index) + shift)
        .find((y) =>
          labels.place([rowNames[index]], (w) => [[this.box.left - 3 - w / 2, y]], style),
        );
      if (y !== undefined) this.#named.push({ index, y });
    }
  }

  /**
   * @param {Context} ctx
   * @param {Labels} labels
   */
  #drawTimeAxis(ctx, labels) {
    const { left, top, width, height } = this.box;
    const first = Math.max(placeOfTime(this.timeAt(left)), 0);
    const last = Math.min(placeOfTime(this.timeAt(left + width)), lastPlace);
    const mostTicks = Math.max(width / (28 + 8 * String(run.end).length), 1);
    const least = Math.max((last - first) / mostTicks, 1);
    const power = 10 ** Math.floor(Math.log10(least));
    const stride = power * ([1, 2, 5].find((digit) => digit * power >= least) ?? 10);
    for (let place = first; place < last + stride; place += stride) {
      const time = Math.ceil(timeOfPlace(place) / stride) * stride;
      const isInLull = run.lulls.some(({ from, until }) => from < time && time < until);
      if (isInLull || placeOfTime(time) > last) continue;
      const x = this.x(time);
      drawLine(ctx, [x, BORDER], [x, top + height], { colour: PALETTE.grid });
      labels.place([String(time)], () => [[x, top + height + 13]], { colour: MUTED });
    }
  }

  /**
   * @param {Context} ctx
   * @param {Labels} labels
   * @param {string} notice
   */
  #writeHeadings(ctx, labels, notice) {
    const { left, top, width: room, height } = this.box;
    const right = this.bounds.width - TOOLS.width;
    /** @type {(text: string, x: number, colour: string) => boolean} */
    const write = (text, x, colour) =>
      labels.place([text], (width) => [[Math.min(x + width / 2, right - width / 2), 12]], {
        colour,
      });
    const failedAt = run.failure ? this.x(run.failure.time) : -1;
    if (failedAt >= left && failedAt <= left + room) write(run.verdict, failedAt - 20, RED);
    for (const fault of run.partitions) {
      const { left: x, width } = this.stretch(fault);
      if (width > 0) write(abridged(fault.text), x, RED);
    }
    for (const lull of run.lulls) {
      const { left: x, width } = this.stretch(lull);
      if (width > 0) write(`${lull.until - lull.from} quiet ${run.unit}s`, x, MUTED);
    }
    if (notice) write(notice, left, MUTED);
    // The later phases are the longer ones, so they get the room first.
    for (const { number, time } of this.row < WORDY_ROW ? run.phases.toReversed() : []) {
      const x = this.x(time);
      if (x < left || x > left + room) continue;
      if (x <= right - 50) write(`phase ${number}`, x, MUTED);
      drawLine(ctx, [x, top - 4], [x, top + height], { colour: MUTED, dashes: [2, 3] });
    }
    write(`${run.unit} →`, Infinity, MUTED);
  }

  /**
   * The part of a period that is in view.
   * @param {Period} period
   */
  stretch({ from, until }) {
    const { left, width } = this.box;
    const [start, end] = [from, until ?? Infinity].map((it) =>
      clamp(this.x(it), left, left + width),
    );
    return { left: start, width: end - start };
  }
}
