// The conversation with the program behind `ringleader play`, which keeps all that has been played.

/** @import { Answer, Order } from "./timeline.js" */
import { byId } from "page/dom.js";
import { replaceRun } from "page/run.js";
import { player } from "page/stage.js";
import { changed, now } from "page/view.js";

export const game = {
  /** The step that the moves and the random choices belong to. */
  at: -1,
  /** @type {Answer["moves"]} */
  moves: [],
  /** @type {Answer["choices"]} */
  choices: [],
  isBusy: false,
};

/** @type {number | null} Which version of the run this page has. Another tab may have changed it. */
let revision = null;
let onAnswer = () => {};
/** Orders wait here for the answer before, so that quick presses are neither lost nor crossed. */
let queue = Promise.resolve();

/** @param {() => void} listener */
export function whenAnswered(listener) {
  onAnswer = listener;
}

/**
 * Does something once all earlier orders have been answered.
 * @param {() => Order | undefined} order
 */
export function sendLater(order) {
  game.isBusy = true;
  const turn = queue.then(async () => {
    await exchange(order());
    if (queue === turn) game.isBusy = false;
    byId("game").ariaBusy = String(game.isBusy);
    // The reader may have gone to another step meanwhile, whose moves are then still to be asked for.
    if (game.at !== now()) changed();
  });
  queue = turn;
  byId("game").ariaBusy = "true";
}

/** @param {Order} order It applies to the step that is shown. */
export const send = (order) => sendLater(() => order);

/** @param {Order | undefined} order */
async function exchange(order) {
  if (!order) return;
  const at = now();
  if (typeof order === "object" && "search" in order) byId("notice").textContent = "Searching…";
  try {
    const body = JSON.stringify({ revision, at, order });
    const response = await fetch("order", { method: "POST", body });
    if (!response.ok) throw new Error(await response.text());
    take(await response.json(), order);
  } catch (error) {
    const cause = error instanceof TypeError ? "The program has ended" : String(error);
    byId("notice").textContent = `${cause}, so no step was taken.`;
    Object.assign(game, { at, moves: [], choices: [] });
  }
  onAnswer();
}

/** @type {(answer: Answer, order: Order) => void} */
function take({ timeline, at, moves, choices, notice, ...answer }, order) {
  revision = answer.revision;
  Object.assign(game, { at, moves, choices });
  if (order !== "look" || notice) byId("notice").textContent = notice;
  byId("assumes").textContent = answer.assumes;
  if (timeline) replaceRun(timeline);
  // A look must not pull the reader back from where they have gone meanwhile.
  if (order !== "look" || timeline) player.seek(at);
}
