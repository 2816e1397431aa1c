// The two pictures and the clock, and the moves that concern more than one of them.

/** @import { Point } from "page/geometry.js" */
/** @import { Flight } from "./timeline.js" */
import { Diagram } from "page/diagram.js";
import { find } from "page/dom.js";
import { listenForGestures } from "page/gestures.js";
import { NetworkMap } from "page/map.js";
import { Player } from "page/player.js";
import { endOf, run } from "page/run.js";
import { changed, view } from "page/view.js";

export const map = new NetworkMap(find("map", HTMLCanvasElement));
export const diagram = new Diagram(find("diagram", HTMLCanvasElement));
export const player = new Player(() => diagram.revealNow());
const pictures = [map, diagram];

/** @type {NetworkMap | Diagram} The one that was last pointed at, which the keys zoom and pan. */
let active = diagram;

export function drawPictures() {
  for (const picture of pictures) picture.draw();
}

/** @param {number | null} index */
export function follow(index) {
  view.followed = index;
  if (index !== null) for (const picture of pictures) picture.reveal(index);
  changed();
}

/**
 * Zooms on the followed process, or else on a failure or a message that is under way.
 * @param {number} factor
 */
export function zoom(factor, picture = active) {
  const flight = run.flights.find((it) => it.sent <= view.time && view.time < endOf(it));
  const index = view.followed ?? run.failure?.indices[0] ?? flight?.from ?? run.elected?.index ?? 0;
  const subject = picture === map ? map.layout.places[index] : diagram.placeOf(view.time, index);
  // Once the reader has zoomed in, the middle of the view is taken to be what they chose.
  const { across, down } = picture;
  const isPlaced = view.followed === null && across.zoom > 2;
  picture.closeIn(factor, isPlaced ? [across.centre, down.centre] : subject);
  changed();
}

/** @type {(right: number, down: number) => void} In shares of the view. */
export function pan(right, down) {
  active.across.pan(right);
  active.down.pan(down);
  changed();
}

export function fit(picture = active) {
  picture.fit();
  changed();
}

/** @typedef {{ flight?: Flight, index: number | null }} Tapped A message, a process, or neither. */

/** @type {(tapped: Tapped, pointer: Point) => boolean} */
let intercept = () => false;

/** @param {typeof intercept} handler It says whether it has dealt with the tap. */
export function interceptTaps(handler) {
  intercept = handler;
}

/** @type {(picture: NetworkMap | Diagram, point: Point, reach: number) => void} */
function tap(picture, point, reach) {
  const isOnProcess = picture.processAt(point, 0) !== null;
  const flight = isOnProcess ? undefined : picture.targetAt(point, reach)?.flight;
  const index = flight ? null : picture.processAt(point, reach);
  const { left, top } = picture.canvas.getBoundingClientRect();
  if (intercept({ flight, index }, [left + point[0], top + point[1]])) return;
  if (picture === diagram && index === null) player.seek(Math.round(diagram.timeAt(point[0])));
  else if (!flight) follow(index === view.followed ? null : index);
}

export function listenToPictures() {
  const observer = new ResizeObserver(changed);
  for (const picture of pictures) {
    listenForGestures(picture, (point, reach) => tap(picture, point, reach));
    observer.observe(picture.canvas);
    const frame = picture.canvas.parentElement;
    for (const type of ["pointermove", "pointerdown", "focusin"]) {
      frame?.addEventListener(type, () => (active = picture));
    }
    frame?.querySelector(".zoom-in")?.addEventListener("click", () => zoom(2, picture));
    frame?.querySelector(".zoom-out")?.addEventListener("click", () => zoom(0.5, picture));
    frame?.querySelector(".fit")?.addEventListener("click", () => fit(picture));
  }
}
