// The page stays readable and usable on small screens and with large runs.

/** @import { Point, Viewer } from "./viewer.js" */
import assert from "node:assert/strict";

import { distance } from "../../src/record/view/page/geometry.js";
import { assertNoneOverprints, draw, PHONE, viewerTest } from "./harness.js";

/**
 * Moves fingers in straight lines, through the browser's own handling of touch.
 * @param {Viewer} viewer
 * @param {[Point, Point][]} strokes
 */
async function swipe(viewer, ...strokes) {
  const session = await viewer.page.context().newCDPSession(viewer.page);
  for (let step = 0; step <= 8; step += 1) {
    const touchPoints = strokes.map(([from, to], id) => {
      const [x, y] = [0, 1].map((axis) => from[axis] + ((to[axis] - from[axis]) * step) / 8);
      return { id, x, y };
    });
    const type = step === 0 ? "touchStart" : "touchMove";
    await session.send("Input.dispatchTouchEvent", { type, touchPoints });
    await viewer.painted();
  }
  await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}

viewerTest("every control is on the screen", async (open) => {
  draw("elect --algorithm raft --nodes 5 --pre-vote --check-quorum --engine sim");
  const { page } = await open("#follow=1");
  const astray = await page.$$eval("nav :is(button, select, input, output)", (controls) =>
    controls
      .filter((control) => {
        const { left, top, right, bottom } = control.getBoundingClientRect();
        return left < 0 || top < 0 || right > screen.width || bottom > screen.height;
      })
      .map((control) => control.id),
  );
  assert.deepEqual(astray, []);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= screen.width));
});

viewerTest(
  "two fingers zoom a picture, and one still scrolls the page",
  async (open) => {
    draw("elect --nodes 60 --engine sim");
    const viewer = await open();
    const gap = async () => distance((await viewer.points())[0], (await viewer.points())[30]);
    const fitted = await gap();
    /** @type {(x: number, y: number) => Point} */
    const at = (x, y) => [x, y];
    await swipe(viewer, [at(170, 250), at(110, 250)], [at(230, 250), at(290, 250)]);
    assert.ok(Math.abs((await gap()) / fitted - 3) < 0.5);
    const zoomed = await gap();
    await swipe(viewer, [at(200, 350), at(200, 150)]);
    await viewer.page.waitForFunction(() => scrollY > 100);
    assert.equal(await gap(), zoomed);
  },
  [PHONE],
);

viewerTest("with 16 to 20 processes each is named, and no label overprints", async (open) => {
  for (const size of [16, 20]) {
    draw(`elect --nodes ${size} --engine sim`);
    const viewer = await open();
    for (const time of [0, 1, 4]) {
      await viewer.seek(time);
      assertNoneOverprints(await viewer.labels("map"));
    }
    await viewer.press("#last");
    for (const picture of /** @type {const} */ (["map", "diagram"])) {
      assertNoneOverprints(await viewer.labels(picture));
      const words = await viewer.words(picture);
      for (let id = 1; id <= size; id += 1) assert.ok(words.includes(String(id)), `${id}`);
    }
    const captions = (await viewer.words("map")).filter((word) => word === `follows ${size}`);
    assert.equal(captions.length, size - 1);
  }
});

viewerTest("among 200 processes a crashed one keeps its label", async (open) => {
  draw("elect --algorithm ring --nodes 200 --crash 78 --engine sim");
  const viewer = await open();
  for (const picture of /** @type {const} */ (["map", "diagram"])) {
    assert.ok((await viewer.words(picture)).includes("78"), picture);
  }
});

viewerTest("long ids are cut to digits that tell them apart, and stay legible", async (open) => {
  const ids = [1, 2, 3, 4, 5, 6].map((digit) => `1844674407370${digit}551615`);
  draw(`elect --algorithm echo --shape ring --ids ${ids}`);
  const viewer = await open("#at=9999");
  for (const picture of /** @type {const} */ (["map", "diagram"])) {
    const labels = await viewer.labels(picture);
    assertNoneOverprints(labels);
    for (const id of ids) {
      const label = labels.find(({ text }) => text === `…${id.slice(-7)}`);
      assert.ok(label && label.height >= 7, `${id} on the ${picture}`);
    }
  }
});

viewerTest("a grid is drawn as a grid", async (open) => {
  draw("elect --algorithm floodmax --nodes 16 --shape grid");
  const viewer = await open();
  const points = await viewer.points();
  const link = distance(points[5], points[6]);
  points.forEach((a, first) => {
    points.slice(0, first).forEach((b, second) => {
      const isLinked = first - second === 4 || (first - second === 1 && first % 4 > 0);
      const share = distance(a, b) / link;
      assert.ok(isLinked ? Math.abs(share - 1) < 0.2 : share > 1.25, `${first} and ${second}`);
    });
  });
  assertNoneOverprints(await viewer.labels("map"));
});

viewerTest("on a graph each process is named, and stands clear of the others", async (open) => {
  for (const [shape, least] of Object.entries({ random: 40, line: 35 })) {
    draw(`elect --algorithm echo --nodes 20 --shape ${shape}`);
    const viewer = await open("#at=2");
    const [points, words] = [await viewer.points(), await viewer.words("map")];
    for (let id = 1; id <= 20; id += 1) assert.ok(words.includes(String(id)), `${id}`);
    const gaps = points.flatMap((a, index) => points.slice(0, index).map((b) => distance(a, b)));
    assert.ok(Math.min(...gaps) > least, shape);
    assertNoneOverprints(await viewer.labels("map"));
  }
});

viewerTest("dense Bully is no block of colour, and kinds can be hidden", async (open) => {
  draw("elect --algorithm bully --nodes 200 --order ascending --crash 200 --engine sim");
  const viewer = await open("#at=9999");
  /** From 0 for white to 1 for black, where the first answers cross. */
  const darkness = async () => {
    const values = (await viewer.pixels("diagram", await viewer.spot(1.5, 70), 20)).flat();
    return 1 - values.reduce((sum, value) => sum + value) / values.length / 255;
  };
  const all = await darkness();
  assert.ok(all < 0.3, `${all}`);
  await viewer.follow(190);
  assert.ok((await darkness()) < all / 2);
  await viewer.type("Escape");
  await viewer.press("#counts button:has-text('election')");
  await viewer.press("#counts button:has-text('ok')");
  assert.ok((await darkness()) < all / 2);
  await viewer.seek(1);
  assert.ok((await viewer.log()).every((line) => !line.includes("sends ok")));
});

viewerTest("a kind's symbol is the same in every run", async (open) => {
  const symbols = [];
  for (const initiator of [1, 3]) {
    draw(`elect --algorithm bully --ids 1,2,3 --initiators ${initiator}`);
    const { page } = await open();
    const read = (/** @type {HTMLCanvasElement} */ canvas) => canvas.toDataURL();
    symbols.push(await page.$eval("#counts button:has-text('coordinator') canvas", read));
  }
  assert.equal(symbols[0], symbols[1]);
});

viewerTest("1,024 processes open, name their leader and zoom to detail", async (open, t) => {
  draw("elect --nodes 1024 --order bit-reversal --engine sim");
  const viewer = await open();
  t.diagnostic(`opened in ${viewer.secondsToOpen.toFixed(2)} s`);
  assert.ok((await viewer.words("diagram")).includes("1024"));
  await viewer.type("End");
  const { probe, reply, announce, follower } = await viewer.counts();
  assert.deepEqual([probe, reply, announce, follower], [22528, 10240, 1024, 1023]);
  assert.deepEqual(await viewer.words("map"), ["1024", "leader"]);
  await viewer.zoom("map", 7);
  assert.ok((await viewer.words("map")).includes("follows 1024"));
});
