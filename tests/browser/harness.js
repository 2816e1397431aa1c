// Runs the program, and opens its pages in a browser as a reader would.
// RINGLEADER names the program. The browser is Chromium, which CHROMIUM may name, unless FIREFOX
// names a Firefox.

/** @import { Browser } from "playwright-core" */
/** @import { ChildProcess } from "node:child_process" */
/** @import { TestContext } from "node:test" */
/** @import { Label } from "./viewer.js" */
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium, firefox } from "playwright-core";

import { overlaps } from "../../src/record/view/page/geometry.js";
import { recordLabels, Viewer } from "./viewer.js";

export const DESKTOP = { viewport: { width: 1280, height: 600 } };
export const SMALL = { viewport: { width: 1024, height: 768 } };
export const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };
/** @typedef {typeof DESKTOP | typeof PHONE} Screen */

/** In milliseconds. Only a test that fails waits so long, but a busy machine must not fail one. */
const PATIENCE = 120_000;

const OFFLINE = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

const OFFLINE_FIREFOX = {
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.dns.disabled": true,
};

export const folder = mkdtempSync(join(tmpdir(), "ringleader-"));
/** @type {Browser} */
let browser;

/** Only Chromium can be made to act as a phone. */
const SCREENS = process.env.FIREFOX ? [DESKTOP] : [DESKTOP, PHONE];

before(async () => {
  if (process.env.FIREFOX) {
    browser = await firefox.launch({
      channel: "moz-firefox",
      executablePath: process.env.FIREFOX,
      firefoxUserPrefs: OFFLINE_FIREFOX,
    });
    return;
  }
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath, args: OFFLINE });
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

/** @param {string} command */
export function ringleader(command) {
  assert.ok(process.env.RINGLEADER, "RINGLEADER must name the program");
  const options = /** @type {const} */ ({ cwd: folder, encoding: "utf8" });
  const result = spawnSync(resolve(process.env.RINGLEADER), command.split(" "), options);
  assert.ok(result.status === 0 || result.status === 1, result.stderr ?? result.error);
  return result.stdout;
}

/**
 * Writes the page of a run, and returns its report.
 * @param {string} command
 */
export const draw = (command) => JSON.parse(ringleader(`${command} --json --html page.html`));

/**
 * Writes a program for LCR that runs a line of the shell before it handles a probe. Returns its flag.
 * @type {(name: string, mistake: string) => string}
 */
export function lcrWith(name, mistake) {
  const lcr = readFileSync(new URL("../wire/lcr.sh", import.meta.url), "utf8");
  const script = `#!/bin/sh\n${lcr.replace("${1:-:}", () => `'${mistake}'`)}`;
  writeFileSync(join(folder, name), script, { mode: 0o755 });
  return `--exec ./${name}`;
}

/** Nobody knows the highest id, 3, for its own, so that probe circles for ever. */
export const ENDLESS = `${lcrWith("endless.sh", "[ $origin != 3 ] || id=0")} --ids 1,2,3`;

/** @type {(words: string[], wanted: string[]) => void} */
export const assertAmong = (words, wanted) =>
  assert.deepEqual(
    wanted.filter((it) => !words.includes(it)),
    [],
  );

/** @param {Label[]} labels */
export function assertNoneOverprints(labels) {
  labels.forEach((label, nth) => {
    const other = labels.slice(0, nth).find((it) => overlaps(it, label));
    assert.equal(other?.text, undefined, `"${label.text}" prints over it`);
  });
}

/**
 * The names that a command takes for `--algorithm`.
 * @param {string} command
 */
export function algorithmsOf(command) {
  const help = ringleader(`${command} --help`).split("Algorithms:\n")[1].split("\n\n")[0];
  return [...help.matchAll(/^ {2}([a-z-]+) /gm)].map((match) => match[1]);
}

/** @type {Map<Screen, Viewer>} A new tab takes far longer than a new page in an old one. */
const viewers = new Map();
/** @type {string[]} Errors, and requests for anything but the page itself. */
const complaints = [];
const address = pathToFileURL(join(folder, "page.html")).href;
/** The address of the latest `play`. */
let served = address;
let visits = 0;

/** @param {Screen} screen */
async function newViewer(screen) {
  const page = await browser.newPage(screen);
  page.setDefaultTimeout(PATIENCE);
  await page.addInitScript(recordLabels);
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("request", (request) => {
    const isOwn = [address, served, "data:"].some((start) => request.url().startsWith(start));
    if (!isOwn) complaints.push(request.url());
  });
  return new Viewer(page, screen === PHONE);
}

/**
 * A test that runs on each screen, and fails if the page complains. `open` loads the page that was
 * last drawn, in place of the one before.
 * @param {string} name
 * @param {(open: (hash?: string, page?: string) => Promise<Viewer>, t: TestContext) => Promise<void>} body
 * @param {Screen[]} screens
 */
export function viewerTest(name, body, screens = SCREENS) {
  for (const screen of screens.filter((it) => it !== PHONE || SCREENS.includes(it))) {
    test(`${name} (${screen.viewport.width} wide)`, { timeout: 5 * PATIENCE }, async (t) => {
      const viewer = viewers.get(screen) ?? (await newViewer(screen));
      viewers.set(screen, viewer);
      complaints.length = 0;
      await body(async (hash = "", page = address) => {
        const began = performance.now();
        // The query makes it a new page, whatever the hash.
        await viewer.page.goto(`${page}?${(visits += 1)}${hash}`);
        await viewer.painted();
        viewer.secondsToOpen = (performance.now() - began) / 1000;
        return viewer;
      }, t);
      assert.deepEqual(complaints, []);
    });
  }
}

/**
 * As `viewerTest`, on the page that `play` serves with these arguments. The body also gets the program.
 * @param {string} name
 * @param {string} command
 * @param {(viewer: Viewer, program: ChildProcess, t: TestContext) => Promise<void>} body
 * @param {Screen[]} [screens]
 */
export function playTest(name, command, body, screens) {
  /** @type {Parameters<typeof viewerTest>[1]} */
  const play = async (open, t) => {
    const words = ["play", ...command.split(" ")];
    const program = spawn(resolve(process.env.RINGLEADER ?? ""), words, { cwd: folder });
    /** @type {Viewer | undefined} */
    let viewer = undefined;
    t.after(async () => {
      // A page that outlived its program would complain in the next test.
      await viewer?.page.goto("about:blank").catch(() => {});
      program.kill();
    });
    for await (const line of createInterface({ input: program.stdout })) {
      served = line.trim();
      if (served.startsWith("http://")) break;
    }
    viewer = await open("", served);
    await viewer.answered();
    await body(viewer, program, t);
  };
  viewerTest(name, play, screens);
}
