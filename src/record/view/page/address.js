// The view as the part of the address after "#", so that a link opens the same view.

import { clamp } from "page/geometry.js";
import { run } from "page/run.js";
import { diagram } from "page/stage.js";
import { changed, now, view, watch } from "page/view.js";

/** Browsers refuse an address that changes many times a second. */
const MILLIS_BETWEEN_WRITES = 400;
const PICTURES = /** @type {const} */ (["map", "diagram"]);

/** @type {(text: string | null | undefined, otherwise: number) => number} */
const numberOr = (text, otherwise) =>
  text && Number.isFinite(Number(text)) ? Number(text) : otherwise;

/** Whatever is missing or makes no sense takes its usual value. */
function read() {
  const fields = new URLSearchParams(location.hash.slice(1));
  view.time = clamp(Math.floor(numberOr(fields.get("at"), run.failure?.time ?? 0)), 0, run.end);
  view.isPlaying = false;
  const index = run.ids.indexOf(fields.get("follow") ?? "");
  view.followed = index < 0 ? null : index;
  view.hiddenKinds = new Set(fields.getAll("hide"));
  view.hiddenDots = new Set(fields.getAll("unmark"));
  for (const name of PICTURES) {
    const [x, zoomX, y, zoomY] = fields.get(name)?.split("_") ?? [];
    view[name].across.set(numberOr(x, 0.5), numberOr(zoomX, 1));
    view[name].down.set(numberOr(y, 0.5), numberOr(name === "map" ? zoomX : zoomY, 1));
  }
  if (!fields.has("at") && !fields.has("diagram")) diagram.closeInOnFailure();
  changed();
}

function write() {
  const fields = new URLSearchParams({ at: String(now()) });
  if (view.followed !== null) fields.set("follow", run.ids[view.followed]);
  for (const kind of view.hiddenKinds) fields.append("hide", kind);
  for (const kind of view.hiddenDots) fields.append("unmark", kind);
  for (const name of PICTURES) {
    const axes = [view[name].across, view[name].down];
    if (axes.every((axis) => axis.zoom === 1)) continue;
    const numbers = axes.flatMap(({ centre, zoom }) => [
      centre.toFixed(4 + Math.ceil(Math.log10(zoom))),
      zoom.toFixed(3),
    ]);
    fields.set(name, numbers.map(Number).join("_"));
  }
  history.replaceState(null, "", `#${fields}`);
}

export function keepViewInAddress() {
  let isDue = false;
  watch(() => {
    if (isDue) return;
    isDue = true;
    setTimeout(() => {
      isDue = false;
      write();
    }, MILLIS_BETWEEN_WRITES);
  });
  addEventListener("hashchange", read);
  read();
}
