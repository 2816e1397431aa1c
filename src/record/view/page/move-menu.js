// The menu that a click on a message or a process opens, with the moves that act on it.

/** @import { Point } from "page/geometry.js" */
/** @import { Tapped } from "page/stage.js" */
import { byId, element } from "page/dom.js";
import { game } from "page/game.js";
import { describeSubject, subjects } from "page/moves.js";
import { placeNear } from "page/tip.js";
import { now } from "page/view.js";

const menu = byId("menu");
const close = () => (menu.hidden = true);

menu.addEventListener("click", close);
addEventListener("keydown", close);
addEventListener("scroll", close);
addEventListener("pointerdown", ({ target }) => {
  if (!(target instanceof Node && menu.contains(target))) close();
});

/**
 * Says whether there was anything to offer.
 * @type {(tapped: Tapped, pointer: Point) => boolean}
 */
export function openMenu({ flight, index }, pointer) {
  const offered = subjects().filter((it) =>
    flight ? it.flight === flight : !it.flight && it.index === index,
  );
  if (game.at !== now() || offered.every(({ moves }) => moves.length === 0)) return false;
  // A finger's tap ends in a click, which must not land on a button that has only just appeared.
  setTimeout(() => {
    menu.replaceChildren(element("ol", ...offered.map(describeSubject)));
    placeNear(menu, pointer);
  });
  return true;
}
