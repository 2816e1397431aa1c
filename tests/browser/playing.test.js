// Moving through a run: the clock, the keys, following, and the address.

import assert from "node:assert/strict";

import { DESKTOP, draw, viewerTest } from "./harness.js";

viewerTest("HS steps from its start to its verdict", async (open) => {
  const report = draw("elect --ids 3,7,1,5,2");
  const viewer = await open();
  assert.equal(await viewer.text("#verdict"), "ok");
  assert.equal(await viewer.text("#clock"), "round 0 of 24");
  const traffic = { probe: 10, reply: 0, announce: 0, total: 10, "in flight": 10 };
  const atStart = {
    ...traffic,
    swallowed: 0,
    bounced: 0,
    candidate: 5,
    defeated: 0,
    follower: 0,
    leader: 0,
  };
  assert.deepEqual(await viewer.counts(), atStart);
  const images = [await viewer.image("map"), await viewer.image("diagram")];

  await viewer.type("ArrowRight");
  const news = {
    reply: 5,
    total: 15,
    "in flight": 5,
    swallowed: 5,
    bounced: 5,
    candidate: 2,
    defeated: 3,
  };
  assert.deepEqual(await viewer.counts(), { ...atStart, ...news });
  const swallowing = "7 gets probe (origin 3, phase 0, hops left 1) from 3: swallowed";
  assert.ok((await viewer.log()).includes(swallowing));
  assert.notEqual(await viewer.image("map"), images[0]);
  assert.notEqual(await viewer.image("diagram"), images[1]);

  await viewer.press("#forward");
  assert.equal(await viewer.text("#clock"), "round 2 of 24");
  assert.equal(await viewer.text("#outcome"), `7 elected in round ${report.elected_round}`);
  await viewer.press("#outcome a");
  assert.equal((await viewer.counts()).leader, 1);
  await viewer.press("#back");
  assert.equal((await viewer.counts()).leader, 0);
  await viewer.press("#last");
  const end = {
    total: report.messages,
    "in flight": 0,
    swallowed: 6,
    bounced: 10,
    candidate: 0,
    follower: 4,
  };
  assert.deepEqual(await viewer.counts(), { ...atStart, ...report.sent, ...end, leader: 1 });
});

viewerTest("it plays to the end, and pauses", async (open) => {
  draw("elect --nodes 8 --engine free");
  const viewer = await open();
  await viewer.type("Space");
  assert.equal(await viewer.text("#play"), "Pause");
  await viewer.press("#play");
  assert.equal(await viewer.text("#play"), "Play");
  await viewer.page.selectOption("#speed", "500");
  await viewer.press("#play");
  await viewer.page.getByText(/^step (\d+) of \1$/).waitFor();
  assert.equal((await viewer.counts()).follower, 7);
});

viewerTest("a run that was stopped ends where it was stopped", async (open) => {
  draw("elect --nodes 4 --delay 9..9 --max-rounds 5");
  assert.equal(await (await open()).text("#clock"), "round 0 of 5");
});

viewerTest("a long wait takes little of the diagram and the slider", async (open) => {
  draw("elect --algorithm timeslice --ids 1000000003,1000000001,1000000002");
  const viewer = await open();
  const [before, after] = [await viewer.spot(3000000003, 0), await viewer.spot(3000000004, 0)];
  assert.ok(after[0] - before[0] > 20);
  assert.ok((await viewer.words("diagram")).includes("3000000001 quiet rounds"));
  await viewer.type("ArrowRight");
  assert.equal(await viewer.text("#now"), "In round 3000000003");
  await viewer.seek(Number(await viewer.page.inputValue("#scrub")) + 1);
  assert.equal(await viewer.text("#now"), "In round 3000000004");
});

viewerTest("a press on a process follows its messages", async (open) => {
  draw("elect --ids 3,10,1,5,2");
  const viewer = await open();
  const everyone = await viewer.log();
  await viewer.press("#map", (await viewer.points())[3]);
  assert.equal(await viewer.text("#now"), "In round 0, following 5");
  const followed = await viewer.log();
  assert.equal(followed.length, 3);
  assert.ok(followed.every((line) => /^5 | to 5$/.test(line)));
  await viewer.type("Escape");
  assert.deepEqual(await viewer.log(), everyone);
  const listed = await viewer.page.locator("#follow option").allTextContents();
  assert.deepEqual(listed, ["everyone", "1", "2", "3", "5", "10"]);
});

viewerTest("a press on the edge of the leader's star follows the leader", async (open) => {
  draw("elect --nodes 300 --order ascending --engine sim");
  const viewer = await open("#at=9999");
  const [x, y] = (await viewer.points())[299];
  await viewer.press("#map", [x + 7, y]);
  assert.equal(await viewer.text("#who"), "Process 300: leader");
});

viewerTest(
  "the keys are the page's after a list was clicked, and the list's after Tab",
  async (open) => {
    draw("elect --ids 3,7,1,5,2");
    const viewer = await open();
    await viewer.page.focus("#speed");
    await viewer.type("ArrowRight", "ArrowDown");
    assert.equal(await viewer.text("#now"), "In round 1, following 3");
    assert.equal(await viewer.page.inputValue("#speed"), "1");
    await viewer.type("Tab", "ArrowDown", "ArrowRight");
    assert.equal(await viewer.text("#now"), "In round 2, following 5");
  },
  [DESKTOP],
);

viewerTest("keys pan, and following brings a process into view", async (open) => {
  draw("elect --nodes 200 --order ascending --engine sim");
  const viewer = await open();
  await viewer.zoom("map", 4);
  await viewer.zoom("diagram", 4);
  const rows = await viewer.words("diagram");
  assert.ok(!(await viewer.words("map")).includes("117") && !rows.includes("117"));
  await viewer.follow(117);
  assert.ok((await viewer.words("map")).includes("117"));
  assert.ok((await viewer.words("diagram")).includes("117"));

  const before = await viewer.spot(0, 116);
  await viewer.type("Shift+ArrowDown", "Shift+ArrowRight");
  const after = await viewer.spot(0, 116);
  assert.ok(after[0] < before[0] && after[1] < before[1]);
  assert.equal(await viewer.text("#now"), "In round 0, following 117");
});

viewerTest("the address opens the same view", async (open) => {
  draw("elect --nodes 40 --engine sim");
  const viewer = await open();
  await viewer.seek(12);
  await viewer.follow(9);
  await viewer.zoom("map", 2);
  await viewer.zoom("diagram", 2);
  await viewer.press("#counts button:has-text('reply')");
  const hash = await viewer.hash(/#at=12&follow=9&hide=reply&map=.+&diagram=/);
  const places = async () => [...(await viewer.points())[0], ...(await viewer.spot(12, 5))];
  const [log, expected] = [await viewer.log(), await places()];
  await open(hash);
  assert.equal(await viewer.text("#now"), "In round 12, following 9");
  assert.deepEqual(await viewer.log(), log);
  (await places()).forEach((value, at) => assert.ok(Math.abs(value - expected[at]) < 0.5));

  await viewer.page.evaluate(() => (location.hash = "at=-3&follow=nobody&map=x_1e999&diagram=9"));
  await viewer.hash(/#at=0$/);
  assert.equal(await viewer.text("#now"), "In round 0");
});

viewerTest("the address keeps up while the run plays", async (open) => {
  draw("elect --nodes 200 --engine sim");
  const viewer = await open();
  await viewer.press("#play");
  await viewer.hash(/#at=[1-9]/);
  assert.equal(await viewer.text("#play"), "Pause");
});

viewerTest("zooming one picture leaves the other alone", async (open) => {
  draw("elect --nodes 40 --engine sim");
  const viewer = await open();
  const images = async () => [await viewer.image("map"), await viewer.image("diagram")];
  const fitted = await images();
  await viewer.type("+");
  const zoomed = await images();
  assert.ok(zoomed[0] === fitted[0] && zoomed[1] !== fitted[1]);
  await viewer.zoom("map", 1);
  assert.ok((await images())[0] !== zoomed[0] && (await images())[1] === zoomed[1]);
  await viewer.type("0");
  assert.ok((await images())[0] === fitted[0] && (await images())[1] === zoomed[1]);
});

viewerTest("the log keeps the trace's order, and starts from its top", async (open) => {
  draw("elect --algorithm bully --nodes 3 --order ascending --crash 3 --recover 3@1");
  const lines = (await (await open("#at=1")).log()).filter((line) => line.startsWith("3 "));
  assert.equal(lines[0], "3 recovers");
  assert.match(lines[1], /^3 starts/);
  assert.match(lines[2], /^3 gets election from 1; sends ok to 1/);

  draw("elect --nodes 60 --engine sim");
  const viewer = await open("#at=1");
  assert.equal((await viewer.log()).length, 120);
  await viewer.page.$eval("#log", (log) => log.scrollTo(0, 200));
  assert.equal(await viewer.page.$eval("#log", (log) => log.scrollTop), 200);
  await viewer.type("ArrowRight");
  assert.equal(await viewer.page.$eval("#log", (log) => log.scrollTop), 0);
});
