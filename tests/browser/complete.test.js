// Nothing that a reader needs is left out for want of room.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import {
  assertAmong,
  DESKTOP,
  draw,
  ENDLESS,
  folder,
  ringleader,
  SMALL,
  viewerTest,
} from "./harness.js";

viewerTest(
  "each phase has its label, also where they follow closely",
  async (open) => {
    draw("elect --ids 8,6,5,7,3,4,2,1");
    assertAmong(await (await open()).words("diagram"), ["phase 1", "phase 2", "phase 3"]);
  },
  [SMALL],
);

viewerTest("a lease's deadline is shown, and how late a pause made it", async (open) => {
  draw("elect --algorithm fenced-lease --ids 1,2,3 --pause 1@20..66 --run-for 80");
  const viewer = await open("#at=19&follow=1");
  assertAmong(await viewer.words("diagram"), ["deadline (5) due"]);
  assert.match((await viewer.text("#timers")) ?? "", /Timer deadline \(5\) is due in round 36/);
  await viewer.seek(66);
  assert.match((await viewer.log()).join(), /deadline \(5\) run out, 30 rounds late; resigns/);
  const sentence = "1 resigns in round 66, 30 rounds after its timer deadline (5) was due.";
  assert.equal(await viewer.text("#defeat"), sentence);
});

viewerTest("a failure opens on both reigns, from where the first began", async (open) => {
  draw("elect --algorithm lease --ids 1,2,3 --pause 1@5..69");
  const viewer = await open();
  assert.equal(await viewer.text("#now"), "In round 40");
  const box = await viewer.page.evaluate(async () => (await import("page/stage.js")).diagram.box);
  const [[first], [second]] = [await viewer.spot(4, 0), await viewer.spot(40, 0)];
  assert.ok(box.left < first && second < box.left + box.width && second - first > box.width / 2);
});

viewerTest("a failure that never terminates shows its loop", async (open) => {
  ringleader(`check ${ENDLESS} --html page.html`);
  const viewer = await open();
  assert.deepEqual(
    [await viewer.text("#verdict"), await viewer.text("#clock")],
    ["endless", "step 7 of 7"],
  );
  assert.match((await viewer.text("#remarks")) ?? "", /the same as after step 4, /);
  assertAmong(await viewer.words("diagram"), ["repeats for ever"]);
});

viewerTest(
  "the weights of a tree among 20 cities are written, rounded",
  async (open) => {
    const weightOf = (/** @type {number} */ nth) => 100 + 17 * nth + 1 / 3;
    const pairs = Array.from({ length: 20 }, (_, nth) => [
      ...(nth % 5 < 4 ? [[nth, nth + 1]] : []),
      ...(nth < 15 ? [[nth, nth + 5]] : []),
    ]).flat();
    const lines = pairs.map(([a, b], nth) => `Town${a} Town${b} ${weightOf(nth)}\n`);
    writeFileSync(join(folder, "towns.txt"), lines.join(""));
    draw("elect --algorithm ghs --graph towns.txt");
    const labels = await (await open("#at=9999")).labels("map");
    const weights = labels.filter(({ text }) => /^\d{3}/.test(text));
    assert.ok(weights.every(({ text }) => text.length === 3));
    assert.equal(weights.filter(({ colour }) => colour === "#1c232b").length, 19);
    assert.ok(weights.length > 25, `${weights.length} of ${pairs.length}`);
  },
  [DESKTOP],
);

viewerTest(
  "long names that differ only at their ends, or in the middle, stay apart",
  async (open) => {
    for (const [ends, shown] of [
      [
        ["a-east", "a-west"],
        ["databas…a-east", "databas…a-west"],
      ],
      [["1-in-the-first-zone", "2-in-the-first-zone"], ["database-replica-1-in-the-first-zone"]],
    ]) {
      writeFileSync(
        join(folder, "hosts.txt"),
        ends.map((end) => `database-replica-${end}`).join(" "),
      );
      draw("elect --algorithm echo --graph hosts.txt");
      assertAmong(
        await (await open()).words("diagram"),
        shown.map((name, nth) => `${name} ${nth + 1}`),
      );
    }
  },
  [DESKTOP],
);

viewerTest("several remarks leave the story its room", async (open) => {
  const faults = "--crash 2@19,3@21 --recover 2@20,3@22 --amnesia --run-for 64";
  draw(`elect --algorithm lease --ids 1,2,3 ${faults}`);
  const viewer = await open();
  assert.equal(await viewer.page.locator("#remarks a").count(), 2);
  // The store knows again that it is the store as soon as it starts.
  assert.match((await viewer.text("#remarks")) ?? "", /3 restarts .* restart, “holder” was 1 and/);
  assert.ok((await viewer.height("#story")) > 80 && (await viewer.height("#remarks")) > 50);
});
