// The list of all that can happen next, and the random choices of the step that is shown.

/** @import { Subject } from "page/moves.js" */
/** @import { Move, RandomChoice } from "./timeline.js" */
import { byId, element, find } from "page/dom.js";
import { game, send, sendLater } from "page/game.js";
import { describeSubject, orderFor, subjects } from "page/moves.js";
import { run } from "page/run.js";
import { changed, view } from "page/view.js";
import { nameOf, when } from "page/words.js";

const NO_FAULTS = ["deliver", "fire", "start", "ask"];

/** @type {{ subject: Subject, row: HTMLElement }[]} */
let rows = [];
/** The place in `rows` of the one that the keys act on, or -1. */
let chosen = -1;

export function showMoves() {
  const isPast = game.at < run.end;
  const isOver = game.moves.length === 0;
  byId("turn").textContent = isOver
    ? `Nothing can follow ${when(game.at)}`
    : `Choose step ${game.at + 1}`;
  byId("advice").textContent = isPast
    ? "A move here replaces the steps that came after."
    : isOver
      ? "Undo, or go back to any step and try another way."
      : "You decide what happens next: here, or by a click on the map.";
  find("undo", HTMLButtonElement).disabled = game.at === 0;
  find("redo", HTMLButtonElement).disabled = !game.canRedo;
  for (const id of ["finish", "search"]) find(id, HTMLButtonElement).disabled = isOver;
  byId("random").replaceChildren(...game.choices.map(describeChoice));

  rows = subjects().map((subject) => ({ subject, row: describeSubject(subject) }));
  const items = rows.flatMap(({ subject, row }, nth) => {
    // A new list may appear under a pointer that is at rest, and that chooses nothing.
    row.addEventListener("pointermove", (event) => {
      if ((event.movementX || event.movementY) && chosen !== nth) choose(nth);
    });
    row.addEventListener("focusin", () => choose(nth));
    const isFirst = subject.group !== rows[nth - 1]?.subject.group;
    return isFirst ? [element("li", element("h3", subject.group)), row] : [row];
  });
  byId("moves").replaceChildren(...items);
  byId("moves").scrollTop = 0;
  // Enter makes no fault that the reader has not chosen.
  choose(rows.findIndex(({ subject }) => NO_FAULTS.includes(subject.moves[0]?.verb)));
  if (chosen > 0) rows[chosen].row.scrollIntoView({ block: "nearest" });
}

/** @type {(choice: RandomChoice, place: number) => HTMLElement} */
function describeChoice({ index, least, most, value }, place) {
  const input = element("input");
  // Text, since the page's numbers end at 2^53.
  Object.assign(input, { value, inputMode: "numeric", size: most.length + 1 });
  input.addEventListener("change", () => send({ choose: { place, value: input.value.trim() } }));
  return element("label", `${nameOf(index)} chose `, input, ` at random, from ${least} to ${most}`);
}

/** @param {number} place */
function choose(place) {
  rows[chosen]?.row.classList.remove("chosen");
  chosen = place;
  rows[chosen]?.row.classList.add("chosen");
  view.highlighted = rows[chosen]?.subject.flight ?? null;
  changed();
}

/** @param {1 | -1} way */
export function chooseNext(way) {
  sendLater(() => {
    // Enter is for this row now, and not for a control that was reached with Tab.
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    choose(chosen < 0 && way < 0 ? rows.length - 1 : (chosen + way + rows.length) % rows.length);
    rows[chosen].row.scrollIntoView({ block: "nearest" });
    return undefined;
  });
}

/** @param {Move["verb"]} [verb] Without one, it is the first move of the row. */
export function actOnChosen(verb) {
  sendLater(() =>
    orderFor(rows[chosen]?.subject.moves.find((it) => it.verb === (verb ?? it.verb))),
  );
}
