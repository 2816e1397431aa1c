// What the reader has chosen to see. All that is on the screen is drawn from this and the run.

/** @import { Flight, Dot, Step } from "./timeline.js" */
import { Axis } from "page/axis.js";
import { isFault, run, size, withEachRun } from "page/run.js";
import { lastPlace } from "page/scale.js";

const mapAxis = () => new Axis(Math.max(size / 6, 3), { centresEdges: true });

export const view = {
  /** Between two moments while playing. */
  time: 0,
  isPlaying: false,
  /** @type {number | null} */
  followed: null,
  /** @type {Flight | null} The message that the next move would act on. */
  highlighted: null,
  /** @type {Set<string>} The names of kinds of message. */
  hiddenKinds: new Set(),
  /** @type {Set<string>} */
  hiddenDots: new Set(),
  map: { across: mapAxis(), down: mapAxis() },
  diagram: { across: new Axis(1), down: new Axis(size / 8) },
};

withEachRun(() => (view.diagram.across.mostZoom = Math.max(lastPlace / 4, 1)));

export const now = () => Math.floor(view.time);

/** @param {Flight} flight */
export const isShown = (flight) => !view.hiddenKinds.has(run.kinds[flight.kind].name);

/** @param {Dot} dot */
export const isDotShown = (dot) => !view.hiddenDots.has(dot.kind);

/**
 * Whether a message is to, from or about the followed process, if there is one.
 * @param {Flight} flight
 */
export function isFollowed({ from, to, origin }) {
  const index = view.followed;
  return index === null || from === index || to === index || origin === index;
}

/**
 * Whether it must be drawn however crowded the picture is.
 * @param {Flight} flight
 */
export const mustBeDrawn = (flight) =>
  isFault(flight) || (view.followed !== null && isFollowed(flight));

/**
 * The step without the messages that are out of view, or nothing if that leaves nothing.
 * @param {Step} step
 * @returns {Step[]}
 */
export function partInView(step) {
  const isInView = (/** @type {number} */ nth) =>
    isShown(run.flights[nth]) && isFollowed(run.flights[nth]);
  const deeds = step.deeds.filter((deed) => typeof deed === "string" || isInView(deed));
  const isOwn = view.followed === null || view.followed === step.index;
  const hasArrival = step.got !== null && isInView(step.got);
  const hasDeed = deeds.some((deed) => isOwn || typeof deed === "number");
  return hasArrival || hasDeed ? [{ ...step, deeds }] : [];
}

/** Differs whenever the choice of what to show does. */
export const selectionKey = () =>
  JSON.stringify([view.followed, [...view.hiddenKinds], [...view.hiddenDots]]);

/** @type {(() => void)[]} */
const watchers = [];
let isDue = false;

/** @param {() => void} watcher */
export function watch(watcher) {
  watchers.push(watcher);
}

/** Tells the watchers, once for all the changes that one event makes. */
export function changed() {
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    for (const watcher of watchers) watcher();
  });
}
