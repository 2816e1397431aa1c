// The legend, which is also the running count. A press on a kind hides it.

/** @import { Point } from "page/geometry.js" */
/** @import { Context } from "page/symbols.js" */
/** @import { Span } from "./timeline.js" */
import { byId, element } from "page/dom.js";
import { fatesOf, inForce, pausedAt, run, indices, spanAt, trafficAt } from "page/run.js";
import {
  blank,
  drawBar,
  drawCross,
  drawMessage,
  drawNode,
  drawPaused,
  drawSymbol,
  drawTreeLink,
  SLATE,
} from "page/symbols.js";
import { changed, now, view } from "page/view.js";

/** @typedef {ReturnType<typeof trafficAt> & { time: number, spans: Span[] }} Census */

/**
 * @typedef {object} Entry
 * @property {string} name
 * @property {(census: Census) => number} count
 * @property {(ctx: Context) => void} [symbol]
 * @property {{ key: string, among: "hiddenKinds" | "hiddenDots" }} [hides]
 */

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
  /** @type {["copies" | "dropped", Entry["symbol"]][]} */
  const faults = [
    ["copies", (ctx) => drawMessage(ctx, MIDDLE, 6, copy, { isCopy: true })],
    ["dropped", (ctx) => drawCross(ctx, MIDDLE, 4)],
  ];
  return [
    ...kinds,
    { name: "total", count: (census) => census.total },
    { name: "in flight", count: (census) => census.inFlight },
    ...fateEntries(),
    ...faults
      .filter(([name]) => atEnd[name] > 0)
      .map(([name, symbol]) => ({ name, symbol, count: (/** @type {Census} */ it) => it[name] })),
  ];
}

/** @returns {Entry[]} */
function fateEntries() {
  const marks = new Map(run.flights.flatMap(fatesOf).map(({ fate, mark }) => [fate, mark]));
  return [...marks].map(([name, mark]) => {
    const { head } = run.looks.marks[mark];
    return {
      name,
      count: ({ fates }) => fates.get(name) ?? 0,
      symbol: head ? (ctx) => drawSymbol(ctx, MIDDLE, head) : undefined,
    };
  });
}

function processEntries() {
  /** @type {Entry[]} */
  const entries = run.standings.map((standing) => ({
    name: standing.name,
    count: ({ spans }) =>
      spans.filter((it) => it.status === standing.status && it.name === standing.name).length,
    symbol: (ctx) => drawNode(ctx, MIDDLE, 7, standing),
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
  for (const [kind, { name, shape }] of Object.entries(run.looks.dots)) {
    entries.push({
      name,
      count: ({ time }) => run.dots.filter((it) => it.kind === kind && it.time <= time).length,
      symbol: (ctx) => drawSymbol(ctx, MIDDLE, shape),
      hides: { key: kind, among: "hiddenDots" },
    });
  }
  for (const [kind, { name }] of Object.entries(run.looks.bars)) {
    const bars = run.operations.filter((it) =>
      kind === "blamed" ? it.is_blamed : it.kind === kind,
    );
    entries.push({
      name,
      count: ({ time }) => bars.filter((it) => it.until <= time).length,
      symbol: (ctx) => drawBar(ctx, { left: 2, top: 5, width: 16, height: 10 }, kind),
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
  chip.classList.toggle("ends-in-digit", /\d$/.test(name));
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
  spans: indices.map((index) => spanAt(index, time)),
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
