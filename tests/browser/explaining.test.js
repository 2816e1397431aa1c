// The page says why: state, defeats, failures, and what became of each message.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { DESKTOP, draw, folder, ringleader, viewerTest } from "./harness.js";

const RED = "#c0392b";
const OLD_TRACES = fileURLToPath(new URL("../traces/v1", import.meta.url));

viewerTest("a process shows its state at the chosen moment", async (open) => {
  draw("elect --algorithm bully --ids 1,2,3 --crash 3");
  const viewer = await open("#follow=1");
  assert.deepEqual(await viewer.values(), { follows: "nobody", "waits for": "ok" });
  await viewer.press("#last");
  assert.deepEqual(await viewer.values(), { follows: "2", "waits for": "nothing" });
  assert.equal(await viewer.text("#who"), "Process 1: follows 2");
});

viewerTest("following a loser says what beat it, and when", async (open) => {
  const sentences = {
    hs: "5 is beaten in round 4, when 7 swallows its probe.",
    lcr: "5 is beaten in round 3, when 7 swallows its probe.",
    franklin: "5 is beaten by 7 in round 4.",
    peterson: "5 is beaten by 7 in round 7, when process 1 compares them.",
  };
  for (const [algorithm, sentence] of Object.entries(sentences)) {
    draw(`elect --algorithm ${algorithm} --ids 3,7,1,5,2`);
    const viewer = await open("#follow=5");
    assert.equal(await viewer.text("#defeat"), sentence);
    await viewer.press("#defeat a");
    assert.ok(sentence.includes((await viewer.text("#clock"))?.split(" of")[0] ?? "?"));
    // That a process is out says nothing of the probe that it happened to get last.
    assert.ok((await viewer.log()).every((line) => !line.includes(": defeated")));
    await viewer.follow(7);
    assert.equal(await viewer.text("#defeat"), "");
  }
});

viewerTest("in Peterson's election the winner only relays, in old traces too", async (open) => {
  const report = draw("elect --algorithm peterson --nodes 8 --trace run.jsonl");
  const statuses = async () => {
    const viewer = await open(`#follow=${report.leader}`);
    const seen = new Set();
    for (let round = 0; round <= report.elected_round; round += 2) {
      await viewer.seek(round);
      seen.add((await viewer.text("#who"))?.split(": ")[1]);
    }
    return [...seen];
  };
  assert.deepEqual(await statuses(), ["phase 0", "relay", "leader"]);

  // Format 1 has no states.
  const trace = join(folder, "run.jsonl");
  const lines = readFileSync(trace, "utf8").trim().split("\n");
  const kept = lines.map((line) => JSON.parse(line)).filter((line) => line.event !== "state");
  [kept[0].version, kept.at(-1).events] = [1, kept.length - 2];
  writeFileSync(trace, kept.map((line) => JSON.stringify(line)).join("\n"));
  ringleader("view run.jsonl --output page.html");
  assert.deepEqual(await statuses(), ["phase 0", "relay", "leader"]);
});

viewerTest("a failure opens at its moment, with its processes marked", async (open) => {
  ringleader("check --algorithm lamport --nodes 2 --reorder --html page.html");
  const viewer = await open();
  const moment = (await viewer.text("#explanation"))?.match(/both inside in (step \d+)/)?.[1];
  assert.equal(await viewer.text("#now"), `In ${moment}`);
  assert.match((await viewer.text("#moment")) ?? "", /^overlap in step \d+, involving \d, \d$/);
  assert.equal((await viewer.counts()).inside, 2);
  const inRed = async (/** @type {"map" | "diagram"} */ picture) =>
    (await viewer.labels(picture)).filter((it) => it.colour === RED).map((it) => it.text);
  assert.deepEqual((await inRed("diagram")).sort(), ["1", "2", "overlap", "visits overlap"]);
  assert.deepEqual(await inRed("map"), ["inside", "inside"]);

  assert.match((await viewer.page.locator("#story .now").last().textContent()) ?? "", /enters/);
  await viewer.press("#story a[href='#at=2'] >> nth=0");
  assert.equal(await viewer.text("#now"), "In step 2");
  assert.deepEqual(await inRed("map"), []);
});

viewerTest(
  "a failure in the middle of a run opens there, and its story ends there",
  async (open) => {
    const faults = "--duplicate 0.5 --delay 1..3 --seed 1";
    const report = draw(`mutex --algorithm token-ring --nodes 4 --entries 3 --hold 3 ${faults}`);
    assert.match(report.explanation, /^4 and 1 were both inside in round 6/);
    const viewer = await open();
    assert.equal(await viewer.text("#clock"), `round 6 of ${report.rounds}`);
    assert.match((await viewer.text("#story li:last-child")) ?? "", /^round 6 /);
    assert.match(
      (await viewer.page.locator("#story .now").allTextContents()).join(),
      / 1 gets token .* from 4; enters/,
    );
  },
);

viewerTest("a check's own crash and restart are drawn and told", async (open) => {
  const bounds = "--max-timeouts 2 --max-restarts 1 --amnesia";
  ringleader(`check --algorithm raft --nodes 3 ${bounds} --html page.html`);
  const viewer = await open();
  assert.match((await viewer.text("#moment")) ?? "", /^multiple-leaders in step \d+, involving/);
  assert.equal((await viewer.counts()).leader, 2);
  await viewer.press("#story a:has-text('crashes')");
  assert.match((await viewer.log()).join(), /\d crashes/);
  assert.ok("crashed" in (await viewer.counts()));
});

viewerTest("copies and drops are counted as in the report", async (open) => {
  const report = draw("elect --algorithm bully --nodes 6 --crash 6 --duplicate 0.3 --loss 0.1");
  const { total, copies, dropped, crashed } = await (await open("#at=9999")).counts();
  assert.ok(report.duplicated > 0);
  assert.deepEqual(
    [total, copies, dropped, crashed],
    [report.messages, report.duplicated, report.dropped, 1],
  );
});

viewerTest("a message tells its text, and when it left and arrived", async (open) => {
  const probe = "probe (origin 1)";
  const cases = {
    "--delay 2..2": "Left in round 0, arrived in round 2: swallowed",
    "--delay 2..2 --loss 1": "Left in round 0, and was lost in round 2",
    "--delay 9..9 --max-rounds 1": "Left in round 0, and was still in flight at the end",
  };
  const ends = [];
  for (const [faults, journey] of Object.entries(cases)) {
    draw(`elect --algorithm lcr --ids 1,2,3 ${faults}`);
    const viewer = await open();
    await viewer.pointAt("diagram", await viewer.spot(0.3, 0.125));
    assert.deepEqual(await viewer.tip(), [probe, "From 1 to 2", journey]);
    const pixels = await viewer.pixels("diagram", await viewer.spot(1.4, 0.7), 16);
    ends.push(pixels.filter(([red, , blue]) => blue > red + 40).length);
  }
  const [whole, dashed, unfinished] = ends;
  assert.ok(whole > dashed && dashed > 0 && unfinished === 0, `${ends}`);
});

viewerTest("a visit of no length is shown", async (open) => {
  draw("mutex --algorithm central --nodes 3 --hold 0");
  const viewer = await open("#at=2");
  assert.equal((await viewer.counts()).inside, 1);
  await viewer.type("ArrowRight");
  assert.equal((await viewer.counts()).inside, 0);
});

viewerTest("each side of a partition has a tint of its own", async (open) => {
  draw("elect --algorithm bully --ids 1,2,3,4 --initiators 1@9 --partition 1,3/2,4@2..8");
  const viewer = await open("#at=7");
  assert.ok((await viewer.words("map")).includes("partition 1,3/2,4"));
  const tint = async (/** @type {"map" | "diagram"} */ picture, /** @type {number} */ index) => {
    const [x, y] = (await viewer.points())[index];
    const point = picture === "map" ? [x - 19, y - 19] : await viewer.spot(4.5, index + 0.25);
    return String(await viewer.pixels(picture, [point[0], point[1]]));
  };
  for (const picture of /** @type {const} */ (["map", "diagram"])) {
    const tints = await Promise.all([0, 1, 2, 3].map((index) => tint(picture, index)));
    assert.deepEqual(tints.slice(2), tints.slice(0, 2));
    assert.equal(new Set([...tints, "255,255,255"]).size, 3);
  }
  await viewer.seek(8);
  assert.equal(await tint("map", 0), "255,255,255");
});

viewerTest("terms, pauses, cuts and draws are drawn", async (open) => {
  const faults = "--pause 2@10..30 --cut 1-2@5..20 --one-way-cut 3-1@40..60";
  const report = draw(`elect --algorithm raft --ids 1,2,3 --run-for 150 ${faults}`);
  const viewer = await open();
  assert.equal(await viewer.text("#clock"), "round 0 of 150");
  assert.equal((await viewer.counts())["random choices"], 3);
  assert.equal((await viewer.words("map")).filter((word) => /^draws \d+$/.test(word)).length, 3);
  await viewer.seek(15);
  assert.equal((await viewer.counts()).paused, 1);
  const words = await viewer.words("map");
  assert.ok(words.includes("paused") && words.includes("cut 1–2"), `${words}`);
  await viewer.seek(45);
  assert.equal((await viewer.counts()).paused, 0);
  assert.ok((await viewer.words("map")).includes("cut 3→1"));
  await viewer.press("#last");
  await viewer.follow(report.leader);
  assert.equal(await viewer.text("#who"), `Process ${report.leader}: leader, term ${report.terms}`);
  assert.ok((await viewer.words("diagram")).includes(`term ${report.terms}`));
});

viewerTest(
  "every trace of format 1 draws, with all its messages",
  async (open) => {
    for (const name of readdirSync(OLD_TRACES)) {
      ringleader(`view ${join(OLD_TRACES, name)} --output page.html`);
      const sent = readFileSync(join(OLD_TRACES, name), "utf8").split('"event":"send"').length - 1;
      assert.equal((await (await open("#at=9999")).counts()).total, sent, name);
    }
  },
  [DESKTOP],
);

viewerTest("large ids are exact, and markup stays text", async (open) => {
  ringleader("elect --ids 18446744073709551615,9007199254740993 --trace run.jsonl");
  const [trace, markup] = [join(folder, "run.jsonl"), "</script><!--<img src=x>"];
  const marked = readFileSync(trace, "utf8")
    .replaceAll("Probe {", markup)
    .replaceAll('"probe"', `"${markup}"`)
    .replaceAll('"replies"', `"${markup}"`);
  writeFileSync(trace, marked);
  ringleader("view run.jsonl --output page.html");
  const viewer = await open("#follow=9007199254740993");
  const line = (await viewer.log()).find((it) => it.startsWith("9007199254740993 ")) ?? "";
  assert.ok(line.includes(`sends ${markup}`) && line.endsWith("18446744073709551615"), line);
  assert.equal((await viewer.counts())[markup], 4);
  assert.ok(markup in (await viewer.values()));
  assert.equal(await viewer.page.locator("img").count(), 0);
});
