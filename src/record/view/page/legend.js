// The legend, which is also the running count. A press on a kind hides it.

/** @import { Point } from "page/geometry.js" */
/** @import { Context } from "page/symbols.js" */
/** @import { Status } from "./timeline.js" */
import { byId, element } from "page/dom.js";
import { inForce, pausedAt, run, indices, spanAt, trafficAt } from "page/run.js";
import {
  blank,
  drawCross,
  drawDot,
  drawMessage,
  drawNode,
  drawPaused,
  drawSwallowed,
  drawTreeLink,
  NODES,
  SLATE,
} from "page/symbols.js";
import { changed, now, view } from "page/view.js";

/** @typedef {ReturnType<typeof trafficAt> & { time: number, statuses: Status[] }} Census */

/**
 * @typedef {object} Entry
 * @property {string} name
 * @property {(census: Census) => number} count
 * @property {(ctx: Context) => void} [symbol]
 * @property {{ key: string, among: "hiddenKinds" | "hiddenDots" }} [hides]
 */

const DOT_NAMES = {
  timeout: "timeouts",
  draw: "random choices",
  write: "accepted writes",
  record: "records",
};

/** @type {Point} */
const MIDDLE = [10, 10];

/** @type {(atEnd: Census) => Entry[]} */
function messageEntries(atEnd) {
  /** @type {Entry[]} */
  const kinds = run.kinds.map((kind, nth) => ({
    name: kind.name,
    count: (census) => census.kinds[nth],
    symbol: (ctx) => drawMessage(ctx, MIDDLE, 6, kind),
    hides: { key: kind.name, among: "hiddenKinds" },
  }));
  const copy = { colour: SLATE, corners: 3 };
  /** @type {["copies" | "swallowed" | "dropped", Entry["symbol"]][]} */
  const fates = [
    ["copies", (ctx) => drawMessage(ctx, MIDDLE, 6, copy, { isCopy: true })],
    ["swallowed", (ctx) => drawSwallowed(ctx, MIDDLE)],
    ["dropped", (ctx) => drawCross(ctx, MIDDLE, 4)],
  ];
  return [
    ...kinds,
    { name: "total", count: (census) => census.total },
    { name: "in flight", count: (census) => census.inFlight },
    ...fates
      .filter(([name]) => atEnd[name] > 0)
      .map(([name, symbol]) => ({ name, symbol, count: (/** @type {Census} */ it) => it[name] })),
  ];
}

function processEntries() {
  const seen = new Set(run.lives.flat().map((span) => span.status));
  /** @type {Entry[]} */
  const entries = /** @type {Status[]} */ (Object.keys(NODES))
    .filter((status) => seen.has(status))
    .map((status) => ({
      name: status,
      count: ({ statuses }) => statuses.filter((it) => it === status).length,
      symbol: (ctx) => drawNode(ctx, MIDDLE, 7, status),
    }));
  if (run.pauses.length > 0) {
    const symbol = (/** @type {Context} */ ctx) => drawPaused(ctx, MIDDLE);
    entries.push({ name: "paused", count: ({ time }) => pausedAt(time).size, symbol });
  }
  if (run.tree_links.length > 0) {
    entries.push({
      name: "tree links",
      count: ({ time }) => inForce(run.tree_links, time).filter((it) => it.reach !== "half").length,
      symbol: (ctx) => drawTreeLink(ctx, [2, 10], [18, 10], 5, null),
    });
  }
  for (const kind of new Set(run.dots.map((dot) => dot.kind))) {
    entries.push({
      name: DOT_NAMES[kind],
      count: ({ time }) => run.dots.filter((it) => it.kind === kind && it.time <= time).length,
      symbol: (ctx) => drawDot(ctx, MIDDLE, kind),
      hides: { key: kind, among: "hiddenDots" },
    });
  }
  return entries;
}

/**
 * Adds an entry to a list, and returns what brings it up to date.
 * @type {(list: string, entry: Entry, atEnd: Census) => (census: Census) => void}
 */
function add(list, { name, count, symbol, hides }, atEnd) {
  const [canvas, number] = [element("canvas"), element("b")];
  symbol?.(blank(canvas, 20, 20));
  const parts = [...(symbol ? [canvas] : []), element("span", name), number];
  const chip = element(hides ? "button" : "div", ...parts);
  byId(list).append(chip);
  if (hides) {
    chip.title = "Hide or show";
    chip.addEventListener("click", () => {
      const hidden = view[hides.among];
      if (!hidden.delete(hides.key)) hidden.add(hides.key);
      changed();
    });
  }
  // As wide as it will get, so that the pictures keep their size while it counts.
  const most = Math.max(count(atEnd), list === "statuses" ? indices.length : 0);
  number.style.minWidth = `${String(most).length}ch`;
  return (census) => {
    number.textContent = String(count(census));
    if (hides) chip.setAttribute("aria-pressed", String(!view[hides.among].has(hides.key)));
  };
}

/** @type {(time: number) => Census} */
const censusAt = (time) => ({
  ...trafficAt(time),
  time,
  statuses: indices.map((index) => spanAt(index, time).status),
});

/** @type {((census: Census) => void)[]} */
let updates = [];

/** Lists what occurs anywhere in the run. */
export function setUpLegend() {
  const atEnd = censusAt(run.end);
  for (const list of ["counts", "statuses"]) byId(list).replaceChildren();
  updates = [
    ...messageEntries(atEnd).map((entry) => add("counts", entry, atEnd)),
    ...processEntries().map((entry) => add("statuses", entry, atEnd)),
  ];
}

export function showLegend() {
  const census = censusAt(now());
  for (const update of updates) update(census);
}
