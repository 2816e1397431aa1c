// The mouse and fingers on a picture: pointing, tapping, dragging, pinching and the wheel.

/** @import { Point } from "page/geometry.js" */
/** @import { Picture } from "page/picture.js" */
import { between, clamp, distance } from "page/geometry.js";
import { hideTip, showTip } from "page/tip.js";
import { changed } from "page/view.js";

/** A press that moves no further than this is a tap. */
const TAP_SLACK = 5;

/** @type {(event: MouseEvent) => Point} */
const pointOf = (event) => [event.offsetX, event.offsetY];

/** @param {PointerEvent} event */
const reachOf = (event) => (event.pointerType === "touch" ? 16 : 8);

/**
 * @param {Picture} picture
 * @param {(point: Point, reach: number) => void} onTap
 */
export function listenForGestures(picture, onTap) {
  const { canvas } = picture;
  /** @type {Map<number, Point>} Where each finger that is down was last. */
  const fingers = new Map();
  let isTap = false;

  /** @param {PointerEvent} event */
  function point(event) {
    const target = picture.targetAt(pointOf(event), reachOf(event));
    if (target) showTip(target.describe(), [event.clientX, event.clientY]);
    else hideTip();
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    fingers.set(event.pointerId, pointOf(event));
    isTap = fingers.size === 1;
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    const [before, after] = [fingers.get(event.pointerId), pointOf(event)];
    if (!before) return point(event);
    isTap &&= distance(before, after) <= TAP_SLACK;
    if (isTap) return;
    const other = [...fingers.values()].find((finger) => finger !== before);
    if (other) pinch(picture, other, before, after);
    else picture.drag([after[0] - before[0], after[1] - before[1]]);
    fingers.set(event.pointerId, after);
    changed();
  });
  canvas.addEventListener("pointerup", (event) => {
    if (!fingers.delete(event.pointerId) || !isTap) return;
    onTap(pointOf(event), reachOf(event));
    // After the redrawing, which hides the tip.
    queueMicrotask(() => point(event));
  });
  canvas.addEventListener("pointercancel", (event) => fingers.delete(event.pointerId));
  canvas.addEventListener("pointerleave", (event) => {
    if (event.pointerType !== "touch") hideTip();
  });

  // One finger that moves up or down always scrolls the page, which the pictures nearly fill on a
  // phone. Two fingers zoom the picture, and move it in any direction.
  const keepPinch = (/** @type {TouchEvent} */ event) => {
    if (event.touches.length > 1 && event.cancelable) event.preventDefault();
  };
  canvas.addEventListener("touchmove", keepPinch, { passive: false });
  canvas.addEventListener("wheel", (event) => turnWheel(picture, event), { passive: false });
}

/** @type {(picture: Picture, still: Point, before: Point, after: Point) => void} */
function pinch(picture, still, before, after) {
  const factor = Math.max(distance(still, after), 1) / Math.max(distance(still, before), 1);
  picture.magnify([factor, factor], between(still, before, 0.5));
  picture.drag([(after[0] - before[0]) / 2, (after[1] - before[1]) / 2]);
}

/** @type {(picture: Picture, event: WheelEvent) => void} */
function turnWheel(picture, event) {
  const pageScrolls = document.documentElement.scrollHeight > innerHeight;
  if (pageScrolls && !event.ctrlKey && !event.shiftKey) return;
  event.preventDefault();
  const factor = Math.exp(-clamp(event.deltaY || event.deltaX, -120, 120) / 300);
  picture.magnify([factor, event.shiftKey ? 1 : factor], pointOf(event));
  changed();
}
