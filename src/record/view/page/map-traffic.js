// The messages on the map: those under way, and what has just become of others.

/** @import { Point } from "page/geometry.js" */
/** @import { Style } from "page/labels.js" */
/** @import { Target } from "page/picture.js" */
/** @import { Context } from "page/symbols.js" */
/** @import { Flight } from "./timeline.js" */
import { sample } from "page/scatter.js";
import { between, boxAround, distance, heading, moved, overlaps, TURN } from "page/geometry.js";
import { endOf, fatesOf, run, size, withEachRun } from "page/run.js";
import { BLUE, drawCross, drawLine, drawMessage, drawShape, treeColour } from "page/symbols.js";
import { isFollowed, isShown, mustBeDrawn, now, view } from "page/view.js";
import { abridged, describeFlight } from "page/words.js";

/**
 * Where the map has put things.
 * @typedef {object} Ground
 * @property {Point[]} points
 * @property {number} nodeRadius
 * @property {boolean} isRoomy
 * @property {import("page/geometry.js").Box} bounds
 * @property {(index: number) => Point} pointOnCircle
 * @property {(point: Point) => number} outward
 */

/**
 * A word to go beside a point, if there is room once the processes have theirs.
 * @typedef {{ text: string, style: Style, at: Point, radius: number, angle: number }} Tag
 */

/** More than this would be a block of colour. On a ring they keep to its rim, so all are drawn. */
const MOST_DRAWN = run.topology === "ring" ? Infinity : 500;
const MOST_LARGE = 80;
const MOST_TAGS = run.topology === "ring" ? 120 : 16;
/** @type {Set<number | null>} A message on behalf of one of these has a halo in its tree's colour. */
let rootsOfTrees = new Set();
withEachRun(() => (rootsOfTrees = new Set(run.tree_links.flatMap(({ root }) => root ?? []))));

/** @type {Map<Flight, number>} How far along its link each waiting message is drawn. */
const queued = new Map();

/**
 * @param {Context} ctx
 * @param {Ground} map
 */
export function drawTraffic(ctx, map) {
  const current = run.flights.filter(
    (flight) => flight.sent <= view.time && view.time < endOf(flight) + 1 && isShown(flight),
  );
  const underWay = current.filter((flight) => view.time < endOf(flight));
  queueUp(underWay);
  const followed = underWay.filter(isFollowed);
  const others = underWay.filter((flight) => !isFollowed(flight));

  ctx.globalAlpha = 0.13;
  for (const flight of thinned(others)) drawFlight(ctx, map, flight, false);
  ctx.globalAlpha = 1;
  const drawn = thinned(followed);
  const inView = drawn.filter((flight) =>
    overlaps(map.bounds, boxAround(whereNow(map, flight).at, 9, 9)),
  );
  const isSparse = map.isRoomy && inView.length <= MOST_LARGE;
  for (const flight of inView) drawFlight(ctx, map, flight, isSparse);

  const ended = current.filter((flight) => view.time >= endOf(flight) && isFollowed(flight));
  for (const flight of ended.filter((it) => it.is_dropped)) {
    drawCross(ctx, along(map, flight, 1).at, map.isRoomy ? 5 : 2);
  }
  const tags = isSparse ? [...inView.flatMap((it) => originTag(map, it)), ...fateTags(map)] : [];
  return {
    /** @type {Target[]} */
    targets: inView.map((flight) => {
      const { at } = whereNow(map, flight);
      return { from: at, to: at, flight, describe: () => describeFlight(flight) };
    }),
    tags: tags.length <= MOST_TAGS ? tags : [],
    notice: drawn.length < followed.length ? `${drawn.length} of ${followed.length} drawn` : "",
  };
}

/** @param {Flight[]} flights */
function thinned(flights) {
  const others = flights.filter((flight) => !mustBeDrawn(flight));
  const some = sample(others, MOST_DRAWN, ({ from, to }) => from * size + to);
  return [...some, ...flights.filter(mustBeDrawn)];
}

/** @type {(ctx: Context, map: Ground, flight: Flight, isSparse: boolean) => void} */
function drawFlight(ctx, map, flight, isSparse) {
  const kind = run.kinds[flight.kind];
  if (run.topology === "complete" && (isSparse || (view.followed !== null && isFollowed(flight)))) {
    const stroke = { colour: `${kind.colour}44`, width: isSparse ? 1.5 : 0.6 };
    drawLine(ctx, along(map, flight, 0).at, along(map, flight, 1).at, stroke);
  }
  const { at, angle } = whereNow(map, flight);
  const radius = isSparse ? Math.min(6.5, map.nodeRadius * 0.45) : 2.8;
  if (rootsOfTrees.has(flight.origin) && isSparse) {
    drawShape(ctx, at, radius + 3, { fill: `${treeColour(flight.origin)}66` });
  }
  if (flight === view.highlighted)
    drawShape(ctx, at, radius + 6, { edge: { colour: BLUE, width: 2 } });
  drawMessage(ctx, at, radius, kind, { angle, isCopy: flight.is_copy });
}

/** @type {(map: Ground, flight: Flight) => { at: Point, angle: number }} */
function whereNow(map, flight) {
  const place = queued.get(flight);
  if (place !== undefined) return along(map, { ...flight, lane: 0, is_copy: undefined }, place);
  return along(map, flight, (view.time - flight.sent) / (endOf(flight) - flight.sent));
}

/**
 * Where time counts steps, a message has no speed. So while the run stands still, the messages of
 * each link are spread along it in the order in which they were sent.
 * @param {Flight[]} underWay
 */
function queueUp(underWay) {
  queued.clear();
  if (run.unit !== "step" || view.isPlaying) return;
  /** @type {Map<string, Flight[]>} */
  const links = new Map();
  for (const flight of underWay) {
    const link = [flight.from, flight.to, flight.way].join();
    if (!links.get(link)?.push(flight)) links.set(link, [flight]);
  }
  for (const queue of links.values()) {
    queue.sort((a, b) => b.number - a.number);
    // Short of the middle, where the links across a circle all meet.
    queue.forEach((flight, nth) => queued.set(flight, (nth + 0.35) / queue.length));
  }
}

/**
 * Where a message is and which way it points, `share` of the way along. Each keeps to one side,
 * so that a message and its answer do not cover each other.
 * @type {(map: Ground, flight: Flight, share: number) => { at: Point, angle: number }}
 */
function along(map, { from, to, way, lane, is_copy }, share) {
  const aside = Math.min(map.nodeRadius / 3 + 1, 6);
  const apart = 1.8 * aside * Math.max(lane, is_copy ? 1 : 0);
  const length = way ? 2 * distance(map.points[from], map.pointOnCircle(from + 0.5)) : 0;
  const clearance = map.nodeRadius * 1.2 + 9;
  if (way) {
    const gap = Math.min(0.35, clearance / length);
    const onRim = map.pointOnCircle(from + way * (gap + share * (1 - 2 * gap)));
    const outward = map.outward(onRim);
    return {
      at: moved(onRim, outward, way * (aside + apart + 3)),
      angle: outward + (way * TURN) / 4,
    };
  }
  const [start, end] = [map.points[from], map.points[to]];
  const gap = Math.min(0.35, (clearance + 12) / distance(start, end));
  const angle = heading(start, end);
  // Those that travel together go in file, since abreast they would seem to be on other links.
  const onLine = moved(
    between(start, end, gap + share * (1 - 2 * gap)),
    angle,
    apart * (1 - share),
  );
  return { at: moved(onLine, angle + TURN / 4, aside), angle };
}

/** @type {(map: Ground, flight: Flight) => Tag[]} */
function originTag(map, flight) {
  if (flight.origin === null || map.nodeRadius < 12) return [];
  const { at, angle } = whereNow(map, flight);
  const side = angle + (flight.way ? -TURN : TURN) / 4;
  const style = { isBold: true, size: 11, colour: run.kinds[flight.kind].colour };
  return [{ text: abridged(run.ids[flight.origin]), style, at, radius: 7, angle: side }];
}

/** @type {(map: Ground) => Tag[]} */
function fateTags(map) {
  if (map.nodeRadius < 12) return [];
  const marked = run.flights.filter((it) => it.mark && isShown(it) && isFollowed(it));
  return marked.flatMap((flight) => {
    const { origin, to, kind } = flight;
    const [at, radius] = [map.points[to], map.nodeRadius + 12];
    return fatesOf(flight)
      .filter(({ time }) => time === now())
      .map(({ fate, mark }) => ({
        text:
          origin === null
            ? `${run.kinds[kind].name} ${fate}`
            : `${fate} ${abridged(run.ids[origin])}`,
        style: { colour: run.looks.marks[mark].colour, size: 11 },
        at,
        radius,
        angle: map.outward(at) + TURN / 2,
      }));
  });
}
