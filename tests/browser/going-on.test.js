// `ringleader play`: a game can always go on, and its page says only what is true of the step shown.

/** @import { Viewer } from "./viewer.js" */
import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { DESKTOP, ENDLESS, folder, lcrWith, playTest } from "./harness.js";

/** @param {Viewer} viewer */
const notice = async (viewer) => (await viewer.text("#notice")) ?? "";

playTest(
  "Finish ends a token ring whose token has passed a process",
  "--algorithm token-ring --ids 1,2,3",
  async (viewer) => {
    for (const label of ["Fire 1", "Deliver 1 → 2"]) await viewer.move(label);
    await viewer.pressAndWait("#finish");
    assert.equal(await viewer.text("#verdict"), "ok");
  },
);

playTest(
  "Finish says why Raft stays unfinished, and Enter then crashes nobody",
  "--algorithm raft --ids 1,2,3",
  async (viewer) => {
    await viewer.typeAndWait("f");
    assert.equal(await viewer.text("#verdict"), "unfinished");
    assert.match(await notice(viewer), /leads term 1.* unfinished because this algorithm goes on/);
    const quiet = await viewer.text("#turn");
    await viewer.typeAndWait("Enter");
    await viewer.typeAndWait("ArrowLeft");
    assert.equal(await viewer.text("#turn"), quiet);
    await viewer.typeAndWait("f");
    assert.notEqual(await viewer.text("#turn"), quiet);
    assert.ok(!("crashed" in (await viewer.counts())));
  },
  [DESKTOP],
);

playTest(
  "Enter acts on the row that looks chosen, and on nothing else",
  "--algorithm lcr --ids 1,2,3",
  async (viewer) => {
    const row = viewer.page.locator("#moves li", { hasText: "3 → 1" });
    await row.hover({ position: { x: 5, y: 5 } });
    await row.hover({ position: { x: 20, y: 10 } });
    assert.match((await viewer.text(".chosen")) ?? "", /^3 → 1/);
    await viewer.typeAndWait("Enter");
    assert.match((await viewer.log())[0], /^1 gets probe \(origin 3\)/);
    await viewer.pressAndWait("#finish");
    const end = await viewer.text("#clock");
    await viewer.typeAndWait("Enter");
    assert.deepEqual(
      [await viewer.text("#clock"), await viewer.page.locator(".chosen").count()],
      [end, 0],
    );
  },
  [DESKTOP],
);

playTest(
  "what a search found is taken down when the step or a box changes",
  "--algorithm lamport --ids 1,2",
  async (viewer) => {
    await viewer.move("Fire 2");
    for (const change of ["#back", "#may-lose"]) {
      await viewer.pressAndWait("#search");
      assert.match(await notice(viewer), /^No failure can follow/);
      await viewer.pressAndWait(change);
      assert.equal(await notice(viewer), "");
    }
  },
);

playTest("a failure that never terminates is shown with its loop", ENDLESS, async (viewer) => {
  await viewer.pressAndWait("#search");
  assert.equal(await viewer.text("#verdict"), "endless");
  assert.match((await viewer.text("#remarks")) ?? "", /can repeat for ever/);
  assert.ok((await viewer.words("diagram")).includes("repeats for ever"));
});

playTest(
  "after a handler hangs, the game goes on without that step",
  `${lcrWith("hangs.sh", "[ $id != 3 ] || read -r never")} --ids 1,2,3 --step-limit 10`,
  async (viewer) => {
    for (const label of ["Deliver 1 → 2", "Deliver 2 → 3"]) await viewer.move(label);
    assert.match(await notice(viewer), /^No step was taken: when process 3 .* started again\.$/);
    await viewer.pressAndWait("#undo");
    await viewer.move("Deliver 3 → 1");
    assert.deepEqual([await viewer.text("#clock"), await notice(viewer)], ["step 1 of 1", ""]);
  },
  [DESKTOP],
);

playTest(
  "Redo brings back what Undo took at an earlier step",
  "--algorithm lcr --ids 1,2,3",
  async (viewer) => {
    for (const button of ["#finish", "#back", "#back", "#undo"]) await viewer.pressAndWait(button);
    assert.equal(await viewer.text("#clock"), "step 5 of 5");
    await viewer.pressAndWait("#redo");
    assert.equal(await viewer.text("#clock"), "step 6 of 8");
    assert.ok(await viewer.page.isDisabled("#redo"));
  },
);

playTest(
  "a page that is out of date shows the game in place of saving it",
  "--algorithm lcr --ids 1,2,3",
  async (viewer) => {
    // As another tab would.
    const body = JSON.stringify({ revision: 0, at: 0, order: "finish" });
    await viewer.page.evaluate(
      async (body) => void (await fetch("order", { method: "POST", body })),
      body,
    );
    await viewer.pressAndWait("#save-trace");
    assert.match(await notice(viewer), /^Another page has played on/);
    assert.equal(await viewer.text("#clock"), "step 8 of 8");
    const download = viewer.page.waitForEvent("download");
    await viewer.press("#save-trace");
    assert.equal((await download).suggestedFilename(), "played.jsonl");
  },
  [DESKTOP],
);

playTest(
  "a kind keeps its colour while others join it",
  "--algorithm ghs --nodes 16 --shape grid",
  async (viewer) => {
    const colours = () =>
      viewer.page.evaluate(async () =>
        (await import("page/run.js")).run.kinds.map((it) => it.colour),
      );
    for (let step = 0; step < 3; step += 1) await viewer.typeAndWait(...Array(8).fill("Enter"));
    const early = await colours();
    await viewer.typeAndWait("f");
    const late = await colours();
    assert.ok(late.length > early.length && new Set(late).size === late.length);
    assert.deepEqual(late.slice(0, early.length), early);
  },
  [DESKTOP],
);

/** The probe of 3 gets no further than 2, in its second step, for as long as a file exists. */
const HELD = lcrWith("held.sh", "while [ $id$origin = 23 ] && [ -e hold ]; do sleep 0.1; done");

playTest(
  "a search shows its progress, and can be cancelled",
  `${HELD} --ids 1,2,3 --step-limit 600`,
  async (viewer) => {
    writeFileSync(join(folder, "hold"), "");
    await viewer.press("#search");
    await viewer.page.getByText(/^Searching: [1-9][\d,]* of at most 200,000 states/).waitFor();
    await Promise.all([viewer.page.waitForResponse(/cancel$/), viewer.press("#cancel")]);
    rmSync(join(folder, "hold"));
    await viewer.answered();
    assert.match(await notice(viewer), /^The search was cancelled after/);
    assert.ok(await viewer.page.isHidden("#cancel"));
  },
  [DESKTOP],
);

playTest(
  "the list of moves has most of a low screen's height",
  "--algorithm raft --ids 1,2,3",
  async (viewer) => {
    assert.ok((await viewer.height("#moves")) > 240);
  },
  [DESKTOP],
);
