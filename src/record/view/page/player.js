// The clock: playing, stepping and seeking.

import { clamp } from "page/geometry.js";
import { lastAt, run } from "page/run.js";
import { changed, view } from "page/view.js";

/** In moments a second, so that an idle stretch passes as quickly as a busy round. */
export const SPEEDS = [0.5, 1, 2, 5, 20, 100, 500];

const currentMoment = () => lastAt(run.moments, view.time, (time) => time);

/** @param {number} index */
const gapAfter = (index) => (run.moments[index + 1] ?? Infinity) - run.moments[index];

export class Player {
  /** The slowest that plays the run in a minute. */
  speed = SPEEDS.find((speed) => speed >= 1 && run.moments.length / speed <= 60) ?? 500;
  #frame = 0;
  #onMove;

  /** @param {() => void} onMove */
  constructor(onMove) {
    this.#onMove = onMove;
  }

  /** @param {number} time */
  seek(time) {
    view.isPlaying = false;
    this.#moveTo(clamp(time, 0, run.end));
  }

  /** @param {1 | -1} way */
  step(way) {
    const { moments } = run;
    const index = currentMoment();
    const isJustPast = way < 0 && moments[index] < view.time;
    this.seek(moments[clamp(isJustPast ? index : index + way, 0, moments.length - 1)]);
  }

  playOrPause() {
    view.isPlaying = !view.isPlaying;
    this.#moveTo(view.isPlaying && view.time >= run.end ? 0 : view.time);
    this.#awaitFrame();
  }

  #awaitFrame() {
    const since = performance.now();
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => {
      if (!view.isPlaying) return;
      this.#advance((performance.now() - since) / 1000);
      this.#awaitFrame();
    });
  }

  /** @param {number} seconds */
  #advance(seconds) {
    const { moments } = run;
    const index = currentMoment();
    const place = index + (view.time - moments[index]) / gapAfter(index) + seconds * this.speed;
    const whole = Math.floor(place);
    view.isPlaying = whole < moments.length - 1;
    this.#moveTo(view.isPlaying ? moments[whole] + (place - whole) * gapAfter(whole) : run.end);
  }

  /** @param {number} time */
  #moveTo(time) {
    view.time = time;
    this.#onMove();
    changed();
  }
}
