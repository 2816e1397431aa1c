// What `ringleader play` adds to the page: the reader chooses each step, and the program takes it.

/** @import { Order } from "./timeline.js" */
import { byId, find } from "page/dom.js";
import { cancelSearch, game, save, send, sendLater, whenAnswered } from "page/game.js";
import { listenForKey } from "page/keys.js";
import { openMenu } from "page/move-menu.js";
import { actOnChosen, chooseNext, showMoves } from "page/move-list.js";
import { run } from "page/run.js";
import { interceptTaps, player } from "page/stage.js";
import { now, view, watch } from "page/view.js";

/** @returns {Order} */
function search() {
  const isOn = (/** @type {string} */ id) => find(id, HTMLInputElement).checked;
  const [reorder, early_timeouts] = [isOn("may-reorder"), isOn("may-time-out")];
  return { search: { reorder, early_timeouts, lose: isOn("may-lose"), crash: isOn("may-crash") } };
}

/** @type {{ button?: string, key: string, act: () => void }[]} */
const ACTIONS = [
  { button: "undo", key: "u", act: () => send("undo") },
  { button: "redo", key: "r", act: () => send("redo") },
  { button: "cancel", key: "x", act: cancelSearch },
  { button: "finish", key: "f", act: () => send("finish") },
  { button: "search", key: "b", act: () => send(search()) },
  { key: "j", act: () => chooseNext(1) },
  { key: "k", act: () => chooseNext(-1) },
  { key: "Enter", act: () => actOnChosen() },
  { key: "l", act: () => actOnChosen("lose") },
  { key: "c", act: () => actOnChosen("copy") },
];

document.body.classList.add("live");
for (const id of ["game", "checker"]) byId(id).hidden = false;
for (const { button, key, act } of ACTIONS) {
  if (button) byId(button).addEventListener("click", act);
  listenForKey(key, act);
}
for (const link of ["save-trace", "save-page"].map((id) => find(id, HTMLAnchorElement))) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    save(link);
  });
}
// What a search has found holds only for the boxes as they were then.
byId("checker").addEventListener("change", () => {
  cancelSearch();
  sendLater(() => void byId("notice").replaceChildren());
});
interceptTaps(openMenu);
whenAnswered(showMoves);

// The moves on offer are those of the step that is shown.
watch(() => {
  if (game.at !== now() && !view.isPlaying && !game.isBusy) send("look");
});
if (!new URLSearchParams(location.hash.slice(1)).has("at")) player.seek(run.end);
