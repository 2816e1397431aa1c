// `ringleader play`: choosing each step, going back, searching and saving.

/** @import { Viewer } from "./viewer.js" */
import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { DESKTOP, folder, playTest, ringleader } from "./harness.js";

const LAMPORT = "--algorithm lamport --ids 1,2";

/**
 * 1's answer to 2 overtakes 1's own request, so 2 believes that it is first in the queue.
 * @param {Viewer} viewer
 */
async function breakLamportsLock(viewer) {
  for (const label of ["Fire 1", "Fire 2", "Deliver 2 → 1: request"]) await viewer.move(label);
  assert.match((await viewer.text("#moves")) ?? "", /would overtake 1 earlier message/);
  assert.equal(await viewer.text("#verdict"), "unfinished");
  await viewer.move("Deliver 1 → 2: reply");
}

playTest(
  "reordering breaks Lamport's lock, and what was played can be saved",
  LAMPORT,
  async (viewer) => {
    await breakLamportsLock(viewer);
    assert.equal(await viewer.text("#verdict"), "overlap");
    assert.equal((await viewer.counts()).inside, 2);
    assert.equal(await viewer.text("#turn"), "Nothing can follow step 4");
    assert.match((await viewer.text("#story")) ?? "", /from 1, ahead of an earlier request/);
    assert.match((await viewer.text("#checker")) ?? "", /It may\s+let messages overtake/);

    for (const [link, name] of [
      ["#save-trace", "played.jsonl"],
      ["#save-page", "page.html"],
    ]) {
      const response = await fetch(
        await viewer.page.$eval(link, (/** @type {HTMLAnchorElement} */ a) => a.href),
      );
      assert.equal(response.headers.get("content-disposition"), "attachment");
      writeFileSync(join(folder, name), await response.text());
    }
    assert.equal(JSON.parse(ringleader("replay played.jsonl --json")).verdict, "overlap");
    await viewer.page.goto(pathToFileURL(join(folder, "page.html")).href);
    assert.equal(await viewer.text("#now"), "In step 4");
    assert.equal(await viewer.page.isVisible("#game"), false);
  },
);

playTest(
  "undo, going back and reloading lose nothing that was not replaced",
  LAMPORT,
  async (viewer) => {
    await breakLamportsLock(viewer);
    await viewer.pressAndWait("#undo");
    assert.deepEqual(
      [await viewer.text("#verdict"), await viewer.text("#clock")],
      ["unfinished", "step 3 of 3"],
    );
    await viewer.pressAndWait("#back");
    await viewer.hash(/#at=2/);
    await viewer.page.reload();
    await viewer.answered();
    assert.deepEqual(
      [await viewer.text("#turn"), await viewer.text("#clock")],
      ["Choose step 3", "step 2 of 3"],
    );
    await viewer.move("Deliver 1 → 2: request");
    assert.match((await viewer.log())[0], /^2 gets request/);
    await viewer.pressAndWait("#finish");
    assert.equal(await viewer.text("#verdict"), "ok");
  },
);

playTest(
  "a click on the map offers the moves of a message or a process",
  "--algorithm bully --ids 1,2,3",
  async (viewer) => {
    /** @param {number} to */
    const messageTo = (to) =>
      viewer.page.evaluate(async (to) => {
        const { targets } = (await import("page/stage.js")).map;
        return targets.find(({ flight }) => flight?.to === to)?.from;
      }, to);
    await viewer.press("#map", await messageTo(2));
    await viewer.move("Copy 1 → 3", "#menu");
    await viewer.press("#map", await messageTo(1));
    await viewer.move("Lose 1 → 2", "#menu");
    await viewer.press("#map", (await viewer.points())[2]);
    await viewer.move("Crash 3", "#menu");
    const { copies, dropped, crashed } = await viewer.counts();
    assert.deepEqual([copies, dropped, crashed], [1, 1, 1]);
    await viewer.press("#map", (await viewer.points())[0]);
    await viewer.move("Fire 1: ok", "#menu");
    await viewer.press("#map", (await viewer.points())[2]);
    await viewer.move("Restart 3", "#menu");
    assert.deepEqual((await viewer.log())[0], "3 recovers");
    assert.equal((await viewer.counts()).leader, 1);
  },
);

playTest(
  "keys do all of it",
  "--algorithm bully --ids 1,2,3",
  async (viewer) => {
    await viewer.typeAndWait("c", "j", "j", "l", "k", "Enter", "Enter");
    const { copies, dropped, crashed, ok } = await viewer.counts();
    assert.deepEqual([copies, dropped, crashed, ok], [1, 1, 1, 1]);
    await viewer.typeAndWait("u", "u", "u", "f");
    assert.equal(await viewer.text("#explanation"), "3 leads, and every live process agrees");
  },
  [DESKTOP],
);

playTest(
  "the outcome of a random choice can be picked",
  "--algorithm itai-rodeh --ids 1,2,3",
  async (viewer) => {
    for (const [nth, value] of ["1", "3", "2"].entries()) {
      await viewer.page.locator("#random input").nth(nth).selectText();
      await viewer.typeAndWait(value, "Enter");
    }
    await viewer.page.locator("#random input").first().selectText();
    await viewer.typeAndWait("4", "Enter");
    assert.equal(await viewer.text("#notice"), "No: give a whole number from 1 to 3.");
    await viewer.pressAndWait("#finish");
    assert.equal(await viewer.text("#explanation"), "2 leads, and every live process agrees");
  },
);

playTest(
  "the checker goes on from here, and lays out a failure's steps",
  LAMPORT,
  async (viewer) => {
    await viewer.move("Fire 2");
    await viewer.pressAndWait("#search");
    assert.match((await viewer.text("#notice")) ?? "", /^No failure/);
    assert.equal(await viewer.text("#clock"), "step 1 of 1");
    await viewer.press("#may-reorder");
    await viewer.pressAndWait("#search");
    assert.equal(await viewer.text("#verdict"), "overlap");
    assert.match((await viewer.text("#story li")) ?? "", /^step 1 2 asks to enter/);
  },
);

playTest(
  "a step among ten processes is timed, and Ctrl-C ends the game",
  "--algorithm lamport --nodes 10",
  async (viewer, program, t) => {
    // From the press of a button until the page has drawn the answer, for each step of a whole run.
    const times = await viewer.page.evaluate(async () => {
      const times = [];
      const game = document.getElementById("game") ?? document.body;
      while (document.getElementById("verdict")?.textContent === "unfinished") {
        await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
        const began = performance.now();
        // Every request is made before any is answered, so that the most are in flight.
        const timer = game.querySelector("[aria-label^=Fire][aria-label$='request timer']");
        /** @type {HTMLElement} */ (timer ?? game.querySelector("#moves button")).click();
        await new Promise((done) => new MutationObserver(done).observe(game, { attributes: true }));
        await null;
        game.getBoundingClientRect();
        times.push(performance.now() - began);
      }
      return times.sort((a, b) => a - b);
    });
    const [median, most] = [0.5, 0.95].map((share) =>
      times[Math.floor(share * times.length)].toFixed(0),
    );
    t.diagnostic(`${times.length} steps: the median took ${median} ms, and 95% at most ${most} ms`);
    assert.deepEqual([times.length, await viewer.text("#verdict")], [290, "ok"]);

    program.kill("SIGINT");
    await once(program, "exit");
    await assert.rejects(fetch(viewer.page.url()));
  },
  [DESKTOP],
);
