// A store's operations, as bars above the processes.

/** @import { Viewer } from "./viewer.js" */
import assert from "node:assert/strict";

import {
  assertAmong,
  assertNoneOverprints,
  DESKTOP,
  draw,
  playTest,
  ringleader,
  viewerTest,
} from "./harness.js";

/** The leader 3 is cut off, and goes on answering reads. */
const STALE =
  "run --algorithm raft-log --ids 2,3,1 --seed 7 --local-reads --partition 3@13.. --engine sim";

/**
 * The words in the clients' lanes, and their names.
 * @param {Viewer} viewer
 */
async function inLanes(viewer) {
  const { top } = await viewer.page.evaluate(
    async () => (await import("page/stage.js")).diagram.box,
  );
  return (await viewer.labels("diagram")).filter((label) => label.top > 20 && label.top < top);
}

/** @param {Viewer} viewer */
const inRed = async (viewer) =>
  (await inLanes(viewer))
    .filter((it) => it.colour === "#c0392b")
    .map((it) => it.text.replace(/[◂▸]/, ""));

/**
 * What the page says of the bar that has these words.
 * @param {Viewer} viewer
 * @param {RegExp} words
 */
async function tipOf(viewer, words) {
  const label = (await inLanes(viewer)).find(({ text }) => words.test(text));
  assert.ok(label, String(words));
  const [x, y] = [label.left + label.width / 2, label.top + label.height / 2];
  await viewer.pointAt("diagram", [x, y]);
  return viewer.tip();
}

viewerTest("two reads overlap one write, and the reads are marked", async (open) => {
  ringleader("check --algorithm abd --nodes 3 --no-write-back --html page.html");
  const viewer = await open();
  assert.deepEqual(await inRed(viewer), ["client 2", "client 3", "read 1", "read nothing"]);
  assertNoneOverprints(await inLanes(viewer));
  const counts = await viewer.counts();
  assert.deepEqual([counts.reads, counts["no answer"], counts["show the failure"]], [2, 1, 2]);
  assert.deepEqual(await tipOf(viewer, /^read 1$/), [
    "Client 2 asks 1 to read key 1, and gets 1",
    "Called in step 2, returned in step 6",
    "It is one of those that show the failure",
  ]);
  assert.deepEqual(await tipOf(viewer, /^write 1: no answer$/), [
    "Client 1 asks 1 to write 1 to key 1, and has no answer by the end",
    "Called in step 1",
  ]);
});

viewerTest(
  "a failure's operations are named in full, however short and among however many",
  async (open) => {
    for (const clients of [3, 40]) {
      const { history } = draw(`${STALE} --clients ${clients}`);
      /** @type {{ client: number, op: string, value?: number, result?: number, returned: number }[]} */
      const [earlier, read] = history.filter((/** @type {{ blamed?: true }} */ it) => it.blamed);
      const viewer = await open();
      const wanted = [
        `client ${earlier.client}`,
        `client ${read.client}`,
        `${earlier.op} ${earlier.value ?? earlier.result}`,
        "read nothing",
      ];
      assert.deepEqual((await inRed(viewer)).sort(), [...new Set(wanted)].sort());
      assert.equal(await viewer.text("#now"), `In round ${read.returned}`);
      assert.equal(await viewer.page.locator("#remarks a").count(), 2);
      assertNoneOverprints(await inLanes(viewer));
    }
  },
);

viewerTest("a store that passes has no red bar, and zooming names more of them", async (open) => {
  draw("run --algorithm raft-log --nodes 5 --crash leader@50");
  const viewer = await open("#at=100");
  const share = async () =>
    (await inLanes(viewer)).filter((it) => /^(read|write|swap) /.test(it.text)).length;
  assert.deepEqual(await inRed(viewer), []);
  assertAmong(await viewer.words("diagram"), ["client 1", "client 2", "client 3"]);
  const before = await share();
  await viewer.zoom("diagram", 3);
  assert.ok((await share()) > before);
  assertNoneOverprints(await inLanes(viewer));
});

playTest(
  "an answer that is still to come is no failure",
  "--algorithm abd --nodes 3",
  async (viewer) => {
    for (const label of ["Ask 1 client 1", "Ask 2 client 2", "Deliver"]) await viewer.move(label);
    assert.deepEqual([await viewer.text("#verdict"), await inRed(viewer)], ["unfinished", []]);
    assert.equal((await viewer.counts())["no answer"], 2);
    await viewer.pressAndWait("#finish");
    const { reads, writes } = await viewer.counts();
    assert.deepEqual([await viewer.text("#verdict"), reads, writes], ["ok", 2, 1]);
  },
);

playTest(
  "the checker finds a store's failure",
  "--algorithm abd --nodes 3 --no-write-back",
  async (viewer) => {
    await viewer.move("Ask 1 client 1");
    await viewer.pressAndWait("#search");
    assert.equal(await viewer.text("#verdict"), "not-linearizable");
    assertAmong(await inRed(viewer), ["read 1", "read nothing"]);
  },
);

playTest(
  "a client that gives up has a row that can be read, however many it could ask",
  "--algorithm abd --nodes 7 --operations 2",
  async (viewer) => {
    await viewer.move("Ask 1 client 1");
    const words = viewer.page.locator("#moves span", { hasText: "client 1:" });
    assert.ok((await words.evaluate((it) => it.clientWidth)) > 100);
    await viewer.move("Give up, ask 2 client 1");
    assert.match(
      (await tipOf(viewer, /^(w1\?|write 1: no answer)$/))[0],
      /and gives up with no answer$/,
    );
  },
  [DESKTOP],
);
