// The words around the pictures: the verdict, a failure's story, the followed process and the log.

/** @import { Failure } from "./timeline.js" */
import { byId, element } from "page/dom.js";
import { defeatOf, happeningAt, pausedAt, run, spanAt, valuesAt } from "page/run.js";
import { player } from "page/stage.js";
import { now, partInView, view } from "page/view.js";
import { describeStep, listed, nameOf, standing, timersOf, troublesOf, when } from "page/words.js";

const LOG_LINES = 200;
const MOST_RECORDS = 20;

/** @type {{ time: number, item: HTMLLIElement }[]} */
let story = [];

/**
 * A link to a moment. A plain click only seeks, so that the zoom and the followed process stay.
 * @type {(time: number, ...children: (Node | string)[]) => HTMLAnchorElement}
 */
function linkTo(time, ...children) {
  const link = element("a", ...children);
  link.href = `#at=${time}`;
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    player.seek(time);
  });
  return link;
}

/** Writes what stays the same at every moment of a run. */
export function setUpPanels() {
  document.title = byId("title").textContent = run.title;
  byId("options").textContent = run.options;
  byId("verdict").textContent = run.verdict;
  byId("verdict").className = run.verdict;
  byId("explanation").textContent = run.explanation;
  const { elected, failure } = run;
  byId("outcome").replaceChildren(
    elected
      ? linkTo(elected.time, `${nameOf(elected.index)} elected in ${when(elected.time)}`)
      : "",
  );
  byId("headlines").replaceChildren(...run.headlines.map(({ time, text }) => linkTo(time, text)));
  story = [];
  byId("story").replaceChildren();
  byId("failure").hidden = !failure;
  if (failure) tell(failure);
}

/** @param {Failure} failure */
function tell({ time, indices, story: lines, states, remarks }) {
  const who = indices.length > 0 ? `, involving ${listed(indices)}` : "";
  byId("moment").replaceChildren(linkTo(time, `${run.verdict} in ${when(time)}`), who);
  byId("remarks").replaceChildren(...remarks.map((remark) => linkTo(remark.time, remark.text)));
  /** @type {(time: number, ...children: (Node | string)[]) => void} */
  const add = (time, ...children) => {
    const item = element("li", linkTo(time, ...children));
    story.push({ time, item });
    byId("story").append(item);
  };
  lines.forEach(({ number, time, text }, nth) => {
    const leftOut = number - 1 - (lines[nth - 1]?.number ?? 0);
    const steps = leftOut === 1 ? "step" : "steps";
    if (leftOut > 0) byId("story").append(element("li", `(${leftOut} ${steps} left out)`));
    add(time, element("b", when(time)), " ", text);
  });
  for (const text of states) add(time, text);
}

export function showPanels() {
  showProcess();
  showLog();
  showPlaceInStory();
}

function showProcess() {
  const index = view.followed;
  byId("process").hidden = index === null;
  if (index === null) return;
  const status = standing(spanAt(index, now()), pausedAt(now()).has(index));
  const words = [status.join(", ") || "idle", ...troublesOf(index, now())];
  byId("who").textContent = `Process ${nameOf(index)}: ${words.join(", ")}`;
  const defeat = defeatOf(index, now());
  byId("defeat").replaceChildren(defeat ? linkTo(defeat.time, defeat.text) : "");
  byId("timers").replaceChildren(...timersOf(index, now()).map((line) => element("li", line)));
  const records = run.dots
    .filter((dot) => dot.kind === "record" && dot.index === index && dot.time <= now())
    .slice(-MOST_RECORDS)
    .map((dot) => ["recorded", dot.text.replace(/^records /, "")]);
  const values = [...valuesAt(index, now()), ...records];
  byId("values").replaceChildren(
    ...values.flatMap(([name, value]) => [element("dt", name), element("dd", value)]),
  );
}

function showLog() {
  const whose = view.followed === null ? "" : `, following ${nameOf(view.followed)}`;
  byId("now").textContent = `In ${when(now())}${whose}`;
  const steps = happeningAt(run.steps, now()).flatMap(partInView);
  const lines = steps.slice(0, LOG_LINES).map(describeStep);
  const more = steps.length - lines.length;
  if (more > 0) lines.push(`and ${more} more: follow a process to see its own`);
  if (lines.length === 0) lines.push("nothing happens");
  byId("log").replaceChildren(...lines.map((line) => element("li", line)));
  byId("log").scrollTop = 0;
}

/** Marks the lines of this moment, and scrolls the story alone to the latest line so far. */
function showPlaceInStory() {
  const list = byId("story");
  for (const { time, item } of story) item.classList.toggle("now", time === now());
  const latest = story.findLast(({ time }) => time <= now())?.item;
  if (!latest) return;
  const least = latest.offsetTop + latest.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, least), latest.offsetTop);
}
