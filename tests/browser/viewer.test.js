// The viewer page in Chromium. RINGLEADER names the program, and CHROMIUM may name the browser.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const folder = mkdtempSync(join(tmpdir(), "ringleader-"));
let browser;

before(async () => {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

function ringleader(command) {
  const { status, stdout, stderr } = spawnSync(process.env.RINGLEADER, command.split(" "), { cwd: folder, encoding: "utf8" });
  assert.ok(status === 0 || status === 1, stderr);
  return stdout;
}

/** Opens page.html, and afterwards checks that it logged no error and asked for nothing else. */
async function withPage(use) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 850 } });
  const url = pathToFileURL(join(folder, "page.html")).href;
  const complaints = [];
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("request", (request) => request.url() === url || complaints.push(request.url()));
  const began = performance.now();
  await page.goto(url);
  await page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))));
  await use(page, (performance.now() - began) / 1000);
  assert.deepEqual(complaints, []);
  await page.close();
}

/** The counts and the statuses, by name. */
const panel = (page) => page.$$eval("footer tr", (rows) =>
  Object.fromEntries(rows.map((row) => [row.cells[1].textContent, Number(row.cells[2].textContent)])));
const log = (page) => page.locator("#log li").allTextContents();
const picture = (page, id) => page.$eval(id, (canvas) => canvas.toDataURL());

test("HS steps from its start to its verdict, by keyboard and by mouse", async () => {
  ringleader("elect --ids 3,7,1,5,2 --html page.html");
  await withPage(async (page) => {
    assert.equal(await page.textContent("#verdict"), "ok");
    assert.equal(await page.textContent("#clock"), "round 0 of 24");
    const atStart = { probe: 10, reply: 0, announce: 0, "in flight": 10, swallowed: 0, candidate: 5, defeated: 0, follower: 0, leader: 0 };
    assert.deepEqual(await panel(page), atStart);
    const pictures = [await picture(page, "#ring"), await picture(page, "#diagram")];

    await page.keyboard.press("ArrowRight");
    assert.deepEqual(await panel(page), { ...atStart, reply: 5, "in flight": 5, swallowed: 5, candidate: 2, defeated: 3 });
    assert.ok((await log(page)).includes("7 gets Probe { origin: 3, phase: 0, hops_left: 1 } from 3: swallowed"));
    assert.notEqual(await picture(page, "#ring"), pictures[0]);
    assert.notEqual(await picture(page, "#diagram"), pictures[1]);

    await page.click("#forward");
    assert.equal(await page.textContent("#clock"), "round 2 of 24");
    await page.locator("#scrub").fill("19");
    assert.ok((await log(page)).includes("7 names 7 leader"));
    await page.click("#back");
    assert.equal((await panel(page)).leader, 0);
    await page.keyboard.press("End");
    assert.deepEqual(await panel(page), { probe: 36, reply: 19, announce: 5, "in flight": 0, swallowed: 6, candidate: 0, defeated: 0, follower: 4, leader: 1 });
  });
});

test("it plays to the end, and pauses", async () => {
  ringleader("elect --nodes 8 --engine free --html page.html");
  await withPage(async (page) => {
    await page.keyboard.press("Space");
    assert.equal(await page.textContent("#play"), "Pause");
    await page.click("#play");
    assert.equal(await page.textContent("#play"), "Play");
    await page.selectOption("#speed", "100");
    await page.click("#play");
    await page.getByText(/^step (\d+) of \1$/).waitFor();
    assert.equal((await panel(page)).follower, 7);
  });
});

test("a click on a process follows its messages", async () => {
  ringleader("elect --ids 3,7,1,5,2 --html page.html");
  await withPage(async (page) => {
    const everyone = await log(page);
    const [x, y] = await page.evaluate("player.ring.point(3)");
    await page.click("#ring", { position: { x, y } });
    assert.equal(await page.textContent("#now"), "In round 0, following 5");
    const followed = await log(page);
    assert.ok(followed.length < everyone.length && followed.every((line) => /^5 | to 5$/.test(line)));
    await page.keyboard.press("Escape");
    assert.deepEqual(await log(page), everyone);
  });
});

test("crashes, drops and critical sections are shown", async () => {
  const report = JSON.parse(ringleader("elect --algorithm bully --nodes 5 --crash 5 --partition 1@2..4 --json --html page.html"));
  await withPage(async (page) => {
    await page.click("#last");
    const shown = await panel(page);
    assert.deepEqual([shown.crashed, shown.dropped, shown.election], [1, report.dropped, report.sent.election]);
  });
  ringleader("check --algorithm lamport --nodes 2 --reorder --html page.html");
  await withPage(async (page) => {
    await page.click("#last");
    assert.deepEqual([await page.textContent("#verdict"), (await panel(page)).inside], ["overlap", 2]);
  });
});

test("large ids are exact, and markup stays text", async () => {
  ringleader("elect --ids 18446744073709551615,9007199254740993 --trace run.jsonl");
  const [trace, markup] = [join(folder, "run.jsonl"), "</script><!--<img src=x>"];
  writeFileSync(trace, readFileSync(trace, "utf8").replaceAll("Probe {", markup).replaceAll('"probe"', `"${markup}"`));
  ringleader("view run.jsonl --output page.html");
  await withPage(async (page) => {
    assert.ok((await log(page)).some((line) => line.startsWith(`9007199254740993 sends ${markup}`) && line.endsWith("to 18446744073709551615")));
    assert.equal((await panel(page))[markup], 4);
    assert.equal(await page.locator("img").count(), 0);
  });
});

test("1,024 processes open, step and zoom to detail", async (t) => {
  ringleader("elect --nodes 1024 --order bit-reversal --engine sim --html page.html");
  await withPage(async (page, seconds) => {
    t.diagnostic(`opened in ${seconds.toFixed(2)} s`);
    await page.keyboard.press("End");
    const shown = await panel(page);
    assert.deepEqual([shown.probe, shown.reply, shown.announce, shown.follower], [22528, 10240, 1024, 1023]);
    assert.equal(await page.evaluate("player.ring.isRoomy"), false);
    for (let step = 0; step < 7; step += 1) await page.keyboard.press("+");
    await page.keyboard.press("ArrowLeft");
    assert.ok(await page.evaluate("player.ring.isRoomy && player.diagram.row > 20"));
  });
});
