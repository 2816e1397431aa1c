// The box that tells about what is pointed at.

/** @import { Point } from "page/geometry.js" */
import { byId, element } from "page/dom.js";
import { clamp } from "page/geometry.js";

const GAP = 14;
const tip = byId("tip");

/** @type {(lines: string[], pointer: Point) => void} */
export function showTip(lines, pointer) {
  tip.replaceChildren(...lines.map((line) => element("div", line)));
  placeNear(tip, pointer);
}

/**
 * Shows a box above the pointer, or below it if there is no room above.
 * @type {(box: HTMLElement, pointer: Point) => void}
 */
export function placeNear(box, [x, y]) {
  box.hidden = false;
  const [width, height] = [box.offsetWidth, box.offsetHeight];
  const left = clamp(x - width / 2, 4, document.documentElement.clientWidth - width - 4);
  const top = y - GAP - height >= 0 ? y - GAP - height : y + GAP;
  box.style.translate = `${left}px ${top}px`;
}

export function hideTip() {
  tip.hidden = true;
}
