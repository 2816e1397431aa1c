// What is drawn of names, leases, clocks, faulty links and spanning trees.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { assertAmong, draw, folder, viewerTest } from "./harness.js";

viewerTest("the names in a graph file label the map and the rows", async (open) => {
  writeFileSync(join(folder, "towns.txt"), "Oslo Bergen\nBergen Trondheim\nTrondheim Oslo\n");
  draw("elect --algorithm echo --graph towns.txt");
  const viewer = await open("#at=1&follow=1");
  assertAmong(await viewer.words("map"), ["Oslo", "Bergen", "Trondheim"]);
  assertAmong(await viewer.words("diagram"), ["Oslo 1", "Bergen 2", "Trondheim 3"]);
  assert.equal(await viewer.text("#who"), "Process 1 (Oslo): defeated");
});

viewerTest("a slow clock is drawn, with the overlap of leases that it causes", async (open) => {
  const faults = "--cut 1-3@20.. --drift 1=0.4 --run-for 64";
  const report = draw(`elect --algorithm lease --ids 1,2,3 ${faults}`);
  const viewer = await open("#at=50&follow=1");
  assertAmong(await viewer.words("diagram"), ["clock ×0.4", "leaders overlap"]);
  assert.equal(await viewer.text("#who"), "Process 1: leader, clock ×0.4, its clock reads 20");
  await viewer.press("#last");
  const resigned = (await viewer.text("#defeat"))?.match(/^1 resigns in round (\d+)\.$/)?.[1];
  assert.equal(Number(resigned), report.elected_round + report.overlap_rounds);
});

viewerTest("slow and lossy links are labelled on the map and in the diagram", async (open) => {
  draw("elect --algorithm bully --ids 1,2,3,4 --link-delay 1>2=3 --link-loss 3-4=0.5");
  const viewer = await open();
  for (const picture of /** @type {const} */ (["map", "diagram"])) {
    assertAmong(await viewer.words(picture), ["delay 3 on 1→2", "loss 0.5 on 3–4"]);
  }
});

viewerTest("a spanning tree grows among the links' weights", async (open) => {
  draw("run --algorithm ghs --links 1-2:10,2-3:30,3-4:20.5,4-1:40");
  const viewer = await open();
  assertAmong(await viewer.words("map"), ["10", "30", "20.5", "40"]);
  const sizes = [];
  for (const time of [0, 1, 9999])
    sizes.push((await (await open(`#at=${time}`)).counts())["tree links"]);
  assert.ok(sizes[0] <= sizes[1] && sizes[1] === 2 && sizes[2] === 3, `${sizes}`);
});
