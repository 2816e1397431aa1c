// Each message and each process is given the word that is true of it.

import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";

import { assertAmong, DESKTOP, draw, ringleader, viewerTest } from "./harness.js";

/** @type {(lines: string[], wanted: RegExp) => void} */
const assertSome = (lines, wanted) => assert.match(lines.join("\n"), wanted);

viewerTest("a deferred message has its own fate, and not the one that woke it", async (open) => {
  draw("elect --algorithm ghs --links 1-2:4,2-3:1,1-3:3,3-4:7,2-4:5");
  const viewer = await open("#at=2");
  assertSome(await viewer.log(), /takes up connect \(level 0\) from 4: absorbed/);
  assertAmong(await viewer.words("map"), ["connect absorbed"]);
  const second = await viewer.log();
  await viewer.seek(3);
  assertSome(await viewer.log(), /takes up test \(level 1, core 2-3:1\) from \d: rejected/);
  assert.doesNotMatch([...second, ...(await viewer.log())].join("\n"), /gets initiate [^;]*\d: /);
  const { deferred, absorbed, merged, rejected, reject, bounced } = await viewer.counts();
  assert.deepEqual(
    [deferred, absorbed, merged, rejected, reject, bounced],
    [4, 2, 2, 1, 1, undefined],
  );
});

viewerTest(
  "a trace of format 3 is drawn in the same words",
  async (open) => {
    const trace = fileURLToPath(new URL("../traces/v3/ghs.jsonl", import.meta.url));
    ringleader(`view ${trace} --output page.html`);
    const counts = await (await open("#at=9999")).counts();
    assert.equal(counts.rejected, counts.reject);
    assert.ok(counts.absorbed > 0 && !("bounced" in counts));
  },
  [DESKTOP],
);

viewerTest("a refused write is marked, counted and named in the heading", async (open) => {
  draw("elect --algorithm fenced-lease --ids 1,2,3 --pause 1@20..66");
  const viewer = await open();
  assertAmong(await viewer.words("diagram"), ["write refused"]);
  assert.equal(await viewer.text("#headlines a"), "write refused in round 67");
  await viewer.press("#headlines a >> nth=0");
  assertSome(await viewer.log(), /^3 gets write \(number 1\) from 1: refused$/m);
  const { refused, swallowed, store, standby } = await viewer.counts();
  assert.deepEqual([refused, swallowed, store, standby], [3, undefined, 1, 1]);
});

viewerTest("two decisions are labelled, each in its own colour", async (open) => {
  const bounds = "--max-restarts 1 --max-timeouts 0";
  ringleader(
    `check --algorithm paxos --nodes 3 --initiators 1,2 ${bounds} --amnesia --html page.html`,
  );
  const viewer = await open();
  assertAmong(await viewer.words("diagram"), ["decided 1", "decided 3", "proposes 2"]);
  const colours = [];
  for (const row of [0, 2]) {
    colours.push(String(await viewer.pixels("diagram", await viewer.spot(11.7, row))));
  }
  assert.equal(new Set([...colours, "255,255,255"]).size, 3);
  const counts = await viewer.counts();
  assert.deepEqual([counts["decided 1"], counts["decided 3"], counts.preempted], [1, 1, 1]);
  assert.ok(!("defeated" in counts || "candidate" in counts));
  assert.ok((await viewer.text("#options"))?.endsWith(`--amnesia ${bounds}`));
  // Its start handler then promises 1.3, which is not what amnesia left it with.
  assert.match((await viewer.text("#remarks")) ?? "", /restart, “promised” was 1.2 and is now 0.0/);
});

viewerTest("only ids are shortened", async (open) => {
  const faults = "--jump 2=+86400000@20 --drift 1=0.33333333 --run-for 60";
  draw(`elect --algorithm lease --ids 1,2,30000000003 ${faults}`);
  const viewer = await open("#at=24");
  assertAmong(await viewer.words("map"), [
    "its clock reads 86400024",
    "clock ×0.33333333",
    "…0003",
  ]);
  assertAmong(await viewer.words("diagram"), ["clock jumps +86400000", "clock ×0.33333333"]);
});

viewerTest(
  "a process that is doing something is not called idle",
  async (open) => {
    for (const [command, time, id, word] of [
      ["elect --algorithm modified-ring --ids 3,7,1,5 --initiators 7", 1, 1, "taking part"],
      ["elect --algorithm ring --ids 3,7,1,5 --initiators 7", 1, 1, "taking part"],
      ["elect --algorithm ghs --links 1-2:4,2-3:1,1-3:3", 2, 2, "searching"],
      ["elect --algorithm lease --ids 1,2,3", 10, 2, "standby"],
      ["elect --algorithm lease --ids 1,2,3", 0, 3, "store"],
      ["mutex --algorithm redlock --ids 1,2,3,4,5", 0, 5, "store"],
      ["mutex --algorithm central --ids 1,2,3", 0, 3, "coordinator"],
    ]) {
      draw(String(command));
      const viewer = await open(`#at=${time}&follow=${id}`);
      assert.equal(await viewer.text("#who"), `Process ${id}: ${word}`);
    }
  },
  [DESKTOP],
);

viewerTest("a wave is beaten by the wave, and not by the process, that meets it", async (open) => {
  draw("elect --algorithm echo --ids 20,2,11,7");
  const sentence = "11 is beaten by the wave of 20 in round 1, when 2 swallows its wave.";
  assert.equal(await (await open("#follow=11")).text("#defeat"), sentence);
});
