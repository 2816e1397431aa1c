// The conversation with the program behind `ringleader play`, which keeps all that has been played.

/** @import { Answer, Order } from "./timeline.js" */
import { byId, find } from "page/dom.js";
import { replaceRun } from "page/run.js";
import { player } from "page/stage.js";
import { changed, now } from "page/view.js";

const MILLIS_BETWEEN_LOOKS = 250;

export const game = {
  /** The step that the moves and the random choices belong to. */
  at: -1,
  /** @type {Answer["moves"]} */
  moves: [],
  /** @type {Answer["choices"]} */
  choices: [],
  canRedo: false,
  isBusy: false,
};

/** @type {number | null} Which version of the run this page has. Another tab may have changed it. */
let revision = null;
let onAnswer = () => {};
/** Orders wait here for the answer before, so that quick presses are neither lost nor crossed. */
let queue = Promise.resolve();

/** @type {"progress" | "cancel" | null} While the checker runs, what the page asks of it next. */
let errand = null;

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

export function cancelSearch() {
  errand &&= "cancel";
}

/**
 * Saves the game that this page shows. If another page has played on, it shows that game instead.
 * @param {HTMLAnchorElement} link
 */
export function save(link) {
  const shown = link.href;
  send("look");
  sendLater(() => void (link.href === shown && location.assign(shown)));
}

/**
 * Shows how far a search has got, until it is answered.
 * @param {Promise<unknown>} answered
 */
async function watchSearch(answered) {
  let isOver = false;
  const end = () => {
    [isOver, errand] = [true, null];
    byId("cancel").hidden = true;
  };
  answered.then(end, end);
  errand = "progress";
  byId("notice").textContent = "Searching…";
  byId("cancel").hidden = false;
  for (;;) {
    await new Promise((done) => setTimeout(done, MILLIS_BETWEEN_LOOKS));
    if (isOver) return;
    const reply = fetch(errand, { method: "POST" }).then((response) => response.text());
    const progress = await reply.catch(() => "");
    if (!isOver) byId("notice").textContent = progress;
  }
}

/** @param {Order | undefined} order */
async function exchange(order) {
  if (!order) return;
  const at = now();
  try {
    const body = JSON.stringify({ revision, at, order });
    const asked = fetch("order", { method: "POST", body });
    if (typeof order === "object" && "search" in order) void watchSearch(asked);
    const response = await asked;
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
  for (const id of ["save-trace", "save-page"]) {
    find(id, HTMLAnchorElement).search = `revision=${revision}`;
  }
  // A notice is about one step, and is not true of another.
  if (order !== "look" || notice || at !== game.at) byId("notice").textContent = notice;
  Object.assign(game, { at, moves, choices, canRedo: answer.can_redo });
  byId("assumes").textContent = answer.assumes;
  if (timeline) replaceRun(timeline);
  // A look must not pull the reader back from where they have gone meanwhile.
  if (order !== "look" || timeline) player.seek(at);
}
