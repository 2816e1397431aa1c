// Messages and steps as sentences.

/** @import { Dot, Flight, Span, Step } from "./timeline.js" */
import { inForce, lastAt, run } from "page/run.js";

const LISTED = 8;
const LONGEST_ID = 7;
const LONGEST_NAME = 14;

/** @param {number} time */
export const when = (time) => `${run.unit} ${time}`;

/**
 * The id, and the name if the process has one.
 * @param {number} index
 */
export const nameOf = (index) =>
  run.names[index] ? `${run.ids[index]} (${run.names[index]})` : run.ids[index];

const LONG_IDS = new Set(run.ids.filter((id) => id.length > LONGEST_ID));

/** How many last digits tell all the long ids apart. */
const DIGITS_KEPT = (() => {
  const long = [...LONG_IDS];
  let digits = 4;
  while (new Set(long.map((id) => id.slice(-digits))).size < long.length) digits += 1;
  return digits;
})();

/**
 * For a picture, which has little room: each long id in the text is cut to its last digits. Any
 * other number stays whole.
 * @param {string} text
 */
export const abridged = (text) =>
  text.replace(/\d+(\.\d+)?/g, (id) =>
    LONG_IDS.has(id) && id.length > DIGITS_KEPT + 1 ? `…${id.slice(-DIGITS_KEPT)}` : id,
  );

/** Long names lose their end or else their middle, unless two of them would then look the same. */
const SHORT_NAMES = (() => {
  const distinct = new Set(run.names).size;
  for (const tail of [0, 6, 8, 10]) {
    const names = run.names.map((name) => {
      const letters = [...name];
      const [first, last] = [LONGEST_NAME - 1 - tail, letters.length - tail];
      if (letters.length > LONGEST_NAME) letters.splice(first, last - first, "…");
      return letters.join("");
    });
    if (new Set(names).size === distinct) return names;
  }
  return run.names;
})();

/** @param {number} index */
export const shortNameOf = (index) => SHORT_NAMES[index];

/** @param {number[]} indices */
export function listed(indices) {
  const more = indices.length > LISTED ? ` and ${indices.length - LISTED} more` : "";
  const ids = indices.slice(0, LISTED).map(nameOf);
  return ids.join(", ") + more;
}

/** @type {(span: Span, isPaused: boolean) => string[]} */
export const standing = ({ caption, term }, isPaused) =>
  [caption, term === null ? "" : `term ${term}`, isPaused ? "paused" : ""].filter(Boolean);

/**
 * What the map says of the dots that one process has at one moment, such as "draws 4, 7".
 * @param {Dot[]} dots
 */
export const newsOf = (dots) =>
  Object.entries(run.looks.dots).flatMap(([kind, { news }]) => {
    const labels = dots.filter((dot) => dot.kind === kind).map(({ label }) => label);
    if (news === null || labels.length === 0) return [];
    return news ? news + labels.join(", ") : [...new Set(labels)];
  });

/**
 * The timers that a process has running, the soonest first, and when each is due.
 * @type {(index: number, time: number) => string[]}
 */
export const timersOf = (index, time) =>
  inForce(run.timers[index], time)
    .sort((a, b) => a.due - b.due)
    .map(({ name, due }) => `Timer ${name} ${due < time ? "was" : "is"} due in ${when(due)}`);

/**
 * The faults of a process's clock or of all its links, and what a faulty clock reads.
 * @type {(index: number, time: number) => string[]}
 */
export function troublesOf(index, time) {
  const faults = inForce(run.process_faults, time).filter((fault) => fault.index === index);
  const moment = lastAt(run.moments, time, (it) => it);
  const clocks = run.clocks.filter((it) => it.index === index && run.moments[moment] === time);
  const readings = clocks.map(({ at_moments }) => at_moments[moment]).filter((it) => it !== time);
  return [...faults.map(({ text }) => text), ...readings.map((it) => `its clock reads ${it}`)];
}

/**
 * What it says, where it goes, and when it left and arrived.
 * @param {Flight} flight
 */
export function describeFlight(flight) {
  const route = `${flight.is_copy ? "A copy, from" : "From"} ${nameOf(flight.from)}`;
  const journey = `Left in ${when(flight.sent)}, ${ending(flight)}`;
  return [flight.text, `${route} to ${nameOf(flight.to)}`, journey];
}

/** @param {Flight} flight */
function ending({ ended, is_dropped, fate, later }) {
  if (ended === null) return "and was still in flight at the end";
  if (is_dropped) return `and ${fate} in ${when(ended)}`;
  const sequel = later ? `, and ${later.fate || "taken up"} in ${when(later.time)}` : "";
  return `arrived in ${when(ended)}${fate && `: ${fate}`}${sequel}`;
}

/** @param {Step} step */
export function describeStep({ index, got, deeds }) {
  const phrases = [...(got === null ? [] : [arrival(run.flights[got])]), ...phrasesOf(deeds)];
  return `${nameOf(index)} ${phrases.join("; ")}`;
}

/** @param {Flight} flight */
function arrival({ text, from, fate, is_copy, is_dropped }) {
  const what = `${is_copy ? "a copy of " : ""}${text} from ${nameOf(from)}`;
  return is_dropped ? `never gets ${what}: it ${fate}` : `gets ${what}${fate && `: ${fate}`}`;
}

/**
 * One message to many is one phrase.
 * @param {Step["deeds"]} deeds
 */
function phrasesOf(deeds) {
  /** @type {{ words: string, to: number[] }[]} */
  const phrases = [];
  for (const deed of deeds) {
    if (typeof deed === "string") {
      phrases.push({ words: deed, to: [] });
      continue;
    }
    const { text, to, is_copy } = run.flights[deed];
    const words = is_copy ? `has ${text} duplicated on its way to ` : `sends ${text} to `;
    const last = phrases.at(-1);
    if (last?.words === words) last.to.push(to);
    else phrases.push({ words, to: [to] });
  }
  return phrases.map(({ words, to }) => words + listed(to));
}
