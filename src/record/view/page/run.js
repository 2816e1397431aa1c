// The recorded run, and questions about it. Nothing here draws.

/** @import { Fate, Flight, Partition, Period, Timeline } from "./timeline.js" */
import { byId } from "page/dom.js";

/** @type {Timeline} */
export let run = JSON.parse(byId("data").textContent ?? "");
export const size = run.ids.length;
export const indices = run.ids.map((_, index) => index);

/** @type {(() => void)[]} */
const followers = [];

/**
 * Calls a function now, and again whenever the run is replaced.
 * @param {() => void} follower
 */
export function withEachRun(follower) {
  followers.push(follower);
  follower();
}

/**
 * While a reader plays, each step gives a new run of the same processes.
 * @param {Timeline} next
 */
export function replaceRun(next) {
  run = next;
  for (const follower of followers) follower();
}

/**
 * The place of the last item whose time is at most `time`, or -1.
 * @template T
 * @param {T[]} sorted
 * @param {number} time
 * @param {(item: T) => number} timeOf
 */
export function lastAt(sorted, time, timeOf) {
  let [low, high] = [-1, sorted.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (timeOf(sorted[middle]) <= time) low = middle;
    else high = middle;
  }
  return low;
}

/**
 * A visit that begins and ends in one round counts for that round.
 * @param {number} index
 * @param {number} time
 */
export function spanAt(index, time) {
  const life = run.lives[index];
  const nth = lastAt(life, time, (span) => span.from);
  const before = life[nth - 1];
  return before?.status === "inside" && before.from === Math.floor(time) ? before : life[nth];
}

/** @type {(index: number, time: number) => [string, string][]} */
export function valuesAt(index, time) {
  if (spanAt(index, time).status === "crashed") return [];
  const states = run.states[index];
  return states[lastAt(states, time, (state) => state.from)]?.values ?? [];
}

/**
 * @template {{ time: number }} T
 * @param {T[]} sorted
 * @param {number} time
 */
export function happeningAt(sorted, time) {
  const after = (/** @type {number} */ it) => lastAt(sorted, it, (item) => item.time) + 1;
  // Above 2^53, one less is the same number.
  return sorted.slice(after(time - Math.max(1, time * Number.EPSILON)), after(time));
}

/**
 * @template {Period} T
 * @param {T[]} periods
 * @param {number} time
 */
export const inForce = (periods, time) =>
  periods.filter(({ from, until }) => from <= time && time < (until ?? Infinity));

/** @param {number} time */
export const pausedAt = (time) => new Set(inForce(run.pauses, time).map((pause) => pause.index));

/**
 * Each process's side. Those that are not listed make one more.
 * @param {Partition} partition
 */
export function sidesOf({ groups }) {
  const sides = indices.map(() => groups.length);
  groups.forEach((group, side) => group.forEach((index) => (sides[index] = side)));
  return sides;
}

/**
 * A message that the run's end overtook is drawn as if it needed one unit more.
 * @param {Flight} flight
 */
export const endOf = (flight) => flight.ended ?? run.end + 1;

/**
 * A reader who looks for the cause of a failure needs these, so no picture leaves one out.
 * @param {Flight} flight
 */
export const isFault = (flight) => Boolean(flight.is_dropped || flight.is_copy);

/**
 * What the receiver's marks say became of a message: on its arrival, and if it was taken up later.
 * @type {(flight: Flight) => Required<Fate>[]}
 */
export const fatesOf = ({ ended, fate, mark, later }) => [
  ...(mark && ended !== null ? [{ time: ended, fate, mark }] : []),
  ...(later?.mark ? [{ ...later, mark: later.mark }] : []),
];

/**
 * What beat a process: its latest defeat or, if its id is still in the running, the one to come.
 * @param {number} index
 * @param {number} time
 */
export function defeatOf(index, time) {
  const { status } = spanAt(index, time);
  if (status === "leader") return undefined;
  const own = run.defeats.filter((defeat) => defeat.index === index);
  const past = own.findLast((defeat) => defeat.time <= time);
  const next = own.find((defeat) => defeat.time > time);
  const leads = run.lives[index].find((span) => span.from > time && span.status === "leader");
  const coming = next && next.time < (leads?.from ?? Infinity) ? next : undefined;
  if (status === "candidate" || status === "proposer") return coming;
  return past ?? (status === "relay" ? coming : undefined);
}

/**
 * As in a report, a copy is not a message sent.
 * @param {number} time
 */
export function trafficAt(time) {
  const kinds = run.kinds.map(() => 0);
  /** @type {Map<string, number>} */
  const fates = new Map();
  const traffic = { kinds, fates, total: 0, copies: 0, inFlight: 0, dropped: 0 };
  for (const flight of run.flights) {
    if (flight.sent > time) continue;
    if (flight.is_copy) traffic.copies += 1;
    else kinds[flight.kind] += 1;
    if (endOf(flight) > time) traffic.inFlight += 1;
    else if (flight.is_dropped) traffic.dropped += 1;
    else if (flight.mark) {
      for (const { fate } of fatesOf(flight).filter((it) => it.time <= time)) {
        fates.set(fate, (fates.get(fate) ?? 0) + 1);
      }
    }
  }
  traffic.total = kinds.reduce((sum, count) => sum + count, 0);
  return traffic;
}
