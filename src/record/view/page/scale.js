// Time as a place on the diagram's axis and the slider. The two are equal but for lulls: long
// stretches in which nothing happens, which take little room.

import { lastAt, run, withEachRun } from "page/run.js";

/** @type {number[]} Where each lull begins and ends. */
let times = [];
/** @type {number[]} */
let places = [];

/** @type {(value: number, given: number[], wanted: number[]) => number} */
function convert(value, given, wanted) {
  const index = lastAt(given, value, (knot) => knot);
  if (index < 0) return value;
  const isInLull = index % 2 === 0;
  const rate = isInLull
    ? (wanted[index + 1] - wanted[index]) / (given[index + 1] - given[index])
    : 1;
  return wanted[index] + (value - given[index]) * rate;
}

/** @param {number} time */
export const placeOfTime = (time) => convert(time, times, places);

/** @param {number} place */
export const timeOfPlace = (place) => convert(place, places, times);

/** The place of the run's end. */
export let lastPlace = 0;

withEachRun(() => {
  times = run.lulls.flatMap(({ from, until }) => [from, until]);
  places = run.lulls.flatMap(({ start, end }) => [start, end]);
  lastPlace = placeOfTime(run.end);
});
