// The moves on offer, grouped by what they act on: a message, a timer or a process.

/** @import { Flight, Move } from "./timeline.js" */
import { element } from "page/dom.js";
import { game, sendLater } from "page/game.js";
import { endOf, indices, run, spanAt, valuesAt } from "page/run.js";
import { now } from "page/view.js";
import { nameOf, standing } from "page/words.js";

/**
 * @typedef {object} Subject
 * @property {"Messages in flight" | "Timers" | "Clients" | "Processes"} group
 * @property {string} title
 * @property {string} detail
 * @property {Move[]} moves
 * @property {number} index The process that would take the step.
 * @property {Flight} [flight]
 */

/** @type {Record<Move["verb"], string>} */
const VERBS = {
  deliver: "Deliver",
  lose: "Lose",
  copy: "Copy",
  fire: "Fire",
  start: "Start",
  crash: "Crash",
  restart: "Restart",
  ask: "Ask",
  "give-up": "Give up, ask",
};

/** @returns {Subject[]} */
export const subjects = () => [...messages(), ...clients(), ...timers(), ...processes()];

/** @returns {Subject[]} */
function messages() {
  const underWay = run.flights.filter((it) => it.sent <= game.at && game.at < endOf(it));
  underWay.sort((a, b) => a.number - b.number);
  const deliveries = game.moves.filter((move) => move.verb === "deliver");
  return deliveries.map(({ from, index, nth }) => {
    const flight = underWay.filter((it) => it.from === from && it.to === index)[nth];
    const earlier = nth === 1 ? "1 earlier message" : `${nth} earlier messages`;
    return {
      group: "Messages in flight",
      title: `${nameOf(flight.from)} → ${nameOf(index)}: ${flight.is_copy ? "a copy of " : ""}${flight.text}`,
      detail: nth > 0 ? `would overtake ${earlier} on its link` : "",
      moves: game.moves.filter((it) => it.from === from && it.index === index && it.nth === nth),
      index,
      flight,
    };
  });
}

/** @returns {Subject[]} */
function clients() {
  const calls = game.moves.filter((move) => move.operation);
  return calls
    .filter((move, place) => move.nth !== calls[place - 1]?.nth)
    .map(({ nth, verb, operation, index }) => ({
      group: "Clients",
      title: `client ${nth}: ${operation}`,
      detail: verb === "give-up" ? "is still waiting for its last answer" : "",
      moves: calls.filter((it) => it.nth === nth),
      index,
    }));
}

/** @returns {Subject[]} */
const timers = () =>
  game.moves
    .filter((move) => move.verb === "fire")
    .map((move) => ({
      group: "Timers",
      title: `${nameOf(move.index)}: ${move.timer} timer`,
      detail: "",
      moves: [move],
      index: move.index,
    }));

/** @returns {Subject[]} */
const processes = () =>
  indices.map((index) => ({
    group: "Processes",
    title: `${nameOf(index)}: ${standing(spanAt(index, game.at), false).join(", ") || "idle"}`,
    detail: valuesAt(index, game.at)
      .map(([name, value]) => `${name}: ${value}`)
      .join("; "),
    moves: game.moves.filter(
      (it) => it.index === index && ["start", "crash", "restart"].includes(it.verb),
    ),
    index,
  }));

/**
 * The order that makes a move, unless the offer has gone stale.
 * @param {Move | undefined} move
 */
export function orderFor(move) {
  const place = move && game.at === now() ? game.moves.indexOf(move) : -1;
  return place < 0 ? undefined : { take: place };
}

/**
 * What it is, and a button for each move.
 * @param {Subject} subject
 */
export function describeSubject({ title, detail, moves }) {
  const buttons = moves.map((move) => {
    const words = VERBS[move.verb] + (move.operation ? ` ${nameOf(move.index)}` : "");
    const button = element("button", words);
    button.ariaLabel = `${words} ${title}`;
    button.addEventListener("click", () => sendLater(() => orderFor(move)));
    return button;
  });
  return element("li", element("span", title, element("small", detail)), ...buttons);
}
