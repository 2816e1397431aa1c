// The buttons, the lists, the slider and the keys.

import { byId, find } from "page/dom.js";
import { listenForKey } from "page/keys.js";
import { SPEEDS } from "page/player.js";
import { run, indices, size } from "page/run.js";
import { lastPlace, placeOfTime, timeOfPlace } from "page/scale.js";
import { fit, follow, pan, player, zoom } from "page/stage.js";
import { now, view } from "page/view.js";
import { nameOf, when } from "page/words.js";

const PAN = 0.25;

/** @type {{ button?: string, keys: string[], act: () => void }[]} */
const ACTIONS = [
  { button: "first", keys: ["Home"], act: () => player.seek(0) },
  { button: "back", keys: ["ArrowLeft"], act: () => player.step(-1) },
  { button: "play", keys: [" "], act: () => player.playOrPause() },
  { button: "forward", keys: ["ArrowRight"], act: () => player.step(1) },
  { button: "last", keys: ["End"], act: () => player.seek(run.end) },
  { keys: ["+", "="], act: () => zoom(2) },
  { keys: ["-"], act: () => zoom(0.5) },
  { keys: ["0"], act: () => fit() },
  { keys: ["ArrowDown"], act: () => follow(((view.followed ?? -1) + 1) % size) },
  { keys: ["ArrowUp"], act: () => follow(((view.followed ?? 0) + size - 1) % size) },
  { keys: ["Escape"], act: () => follow(null) },
  { keys: ["Shift+ArrowLeft"], act: () => pan(-PAN, 0) },
  { keys: ["Shift+ArrowRight"], act: () => pan(PAN, 0) },
  { keys: ["Shift+ArrowUp"], act: () => pan(0, -PAN) },
  { keys: ["Shift+ArrowDown"], act: () => pan(0, PAN) },
];

const scrub = find("scrub", HTMLInputElement);
const speeds = find("speed", HTMLSelectElement);
const processes = find("follow", HTMLSelectElement);

export function setUpControls() {
  for (const { button, keys, act } of ACTIONS) {
    if (button) byId(button).addEventListener("click", act);
    for (const key of keys) listenForKey(key, act);
  }

  scrub.addEventListener("input", () => player.seek(Math.round(timeOfPlace(scrub.valueAsNumber))));

  speeds.append(...SPEEDS.map((speed) => new Option(`${speed}/s`, String(speed))));
  speeds.value = String(player.speed);
  speeds.addEventListener("change", () => (player.speed = Number(speeds.value)));

  const byIdOrder = [...indices].sort((a, b) => (BigInt(run.ids[a]) < BigInt(run.ids[b]) ? -1 : 1));
  processes.append(...byIdOrder.map((index) => new Option(nameOf(index), run.ids[index])));
  processes.addEventListener("change", () => {
    follow(processes.value ? run.ids.indexOf(processes.value) : null);
  });
}

export function showControls() {
  scrub.max = String(lastPlace);
  scrub.value = String(placeOfTime(now()));
  processes.value = view.followed === null ? "" : run.ids[view.followed];
  byId("play").textContent = view.isPlaying ? "Pause" : "Play";
  byId("clock").textContent = `${when(now())} of ${run.end}`;
}
