// Runs the program, and opens its pages in a browser as a reader would.
// RINGLEADER names the program. The browser is Chromium, which CHROMIUM may name, unless FIREFOX
// names a Firefox.

/** @import { Browser, Page } from "playwright-core" */
/** @import { ChildProcess } from "node:child_process" */
/** @import { TestContext } from "node:test" */
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium, firefox } from "playwright-core";

/** @typedef {"map" | "diagram"} PictureName */
/** @typedef {import("page/geometry.js").Point} Point */
/** @typedef {import("page/geometry.js").Box & { text: string, colour: string }} Label */

export const DESKTOP = { viewport: { width: 1280, height: 600 } };
export const SMALL = { viewport: { width: 1024, height: 768 } };
export const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };
/** @typedef {typeof DESKTOP | typeof PHONE} Screen */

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

/**
 * The names that a command takes for `--algorithm`.
 * @param {string} command
 */
export function algorithmsOf(command) {
  const help = ringleader(`${command} --help`)
    .split(/\n *--algorithm </)[1]
    .split(/\n *--[a-z]/)[0];
  return [...help.matchAll(/^ *- ([a-z-]+):/gm)].map((match) => match[1]);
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
    test(`${name} (${screen.viewport.width} wide)`, { timeout: 300_000 }, async (t) => {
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
    t.after(() => program.kill());
    for await (const line of createInterface({ input: program.stdout })) {
      served = line.trim();
      if (served.startsWith("http://")) break;
    }
    const viewer = await open("", served);
    await viewer.answered();
    await body(viewer, program, t);
  };
  viewerTest(name, play, screens);
}

/** In the page: keeps on each canvas the text that it shows, and where. */
function recordLabels() {
  const context = CanvasRenderingContext2D.prototype;
  const { fillText, scale, drawImage } = context;
  /** @type {WeakMap<object, Label[]>} */
  const labels = new WeakMap();
  Object.assign(window, { labels });
  context.scale = function (x, y) {
    labels.set(this.canvas, []);
    scale.call(this, x, y);
  };
  context.fillText = function (text, left, y) {
    const { width, actualBoundingBoxAscent, actualBoundingBoxDescent } = this.measureText(text);
    const top = y - actualBoundingBoxAscent;
    const height = actualBoundingBoxAscent + actualBoundingBoxDescent;
    const colour = String(this.fillStyle);
    labels.get(this.canvas)?.push({ text, colour, left, top, width, height });
    fillText.call(this, text, left, y);
  };
  context.drawImage = function (image, /** @type {number[]} */ ...place) {
    labels.get(this.canvas)?.push(...(labels.get(image) ?? []));
    Reflect.apply(drawImage, this, [image, ...place]);
  };
}

export class Viewer {
  secondsToOpen = 0;

  /**
   * @param {Page} page
   * @param {boolean} isPhone
   */
  constructor(page, isPhone) {
    this.page = page;
    this.isPhone = isPhone;
  }

  painted() {
    return this.page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => setTimeout(done))),
    );
  }

  /** Waits until `play` has answered all that the page has asked. */
  answered() {
    return this.page.waitForSelector("#game[aria-busy=false]");
  }

  /**
   * Presses a button of `play`, and waits for the answer.
   * @param {string} label What the button's label starts with, such as "Deliver 1 → 2: request".
   */
  async move(label, within = "#moves") {
    await this.press(`${within} button[aria-label^="${label}"] >> nth=0`);
    await this.answered();
  }

  /** @param {string} selector */
  async pressAndWait(selector) {
    await this.press(selector);
    await this.answered();
  }

  /** @param {string[]} keys */
  async typeAndWait(...keys) {
    await this.type(...keys);
    await this.answered();
  }

  /** @param {string} selector */
  height(selector) {
    return this.page.$eval(selector, (it) => it.clientHeight);
  }

  /** @param {string} selector */
  text(selector) {
    return this.page.textContent(selector);
  }

  log() {
    return this.page.locator("#log li").allTextContents();
  }

  /** The legend's numbers, by name. */
  async counts(part = "#legend") {
    const chips = await this.page.$$eval(`${part} span`, (names) =>
      names.map((name) => [name.textContent, Number(name.nextElementSibling?.textContent)]),
    );
    return /** @type {Record<string, number>} */ (Object.fromEntries(chips));
  }

  /** What the followed process shows, by name. */
  async values() {
    const pairs = await this.page.$$eval("#values dt", (names) =>
      names.map((name) => [name.textContent, name.nextElementSibling?.textContent]),
    );
    return Object.fromEntries(pairs);
  }

  /** @param {number} time */
  seek(time) {
    return this.page.locator("#scrub").fill(String(time));
  }

  /** @param {number | string} id */
  follow(id) {
    return this.page.selectOption("#follow", String(id));
  }

  /**
   * With a finger on a phone, and otherwise with the mouse.
   * @param {string} selector
   * @param {Point} [point]
   */
  press(selector, point) {
    const options = point && { position: { x: point[0], y: point[1] } };
    return this.page.locator(selector)[this.isPhone ? "tap" : "click"](options);
  }

  /**
   * @param {PictureName} picture
   * @param {number} times
   */
  async zoom(picture, times) {
    for (let done = 0; done < times; done += 1) await this.press(`#${picture}-frame .zoom-in`);
  }

  /** @param {string[]} keys */
  async type(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /**
   * @param {PictureName} picture
   * @returns {Promise<Label[]>}
   */
  labels(picture) {
    return this.page.$eval(`#${picture}`, (canvas) => Reflect.get(window, "labels").get(canvas));
  }

  /** @param {PictureName} picture */
  async words(picture) {
    return (await this.labels(picture)).map((label) => label.text);
  }

  /** @param {PictureName} picture */
  image(picture) {
    const read = (/** @type {HTMLCanvasElement} */ canvas) => canvas.toDataURL();
    return this.page.$eval(`#${picture}`, read);
  }

  /** The middle of each process on the map, in the order of the ids. */
  points() {
    return this.page.evaluate(async () => (await import("page/stage.js")).map.points);
  }

  /**
   * Where the diagram has a time, which may be a fraction, on a row.
   * @param {number} time
   * @param {number} row
   */
  spot(time, row) {
    return this.page.evaluate(
      async ([time, row]) => {
        const { diagram } = await import("page/stage.js");
        return /** @type {Point} */ ([diagram.x(time), diagram.y(row)]);
      },
      [time, row],
    );
  }

  /**
   * The colour of each pixel in a square, laid over white.
   * @param {PictureName} picture
   * @param {Point} middle
   */
  pixels(picture, [x, y], side = 1) {
    return this.page.$eval(
      `#${picture}`,
      (/** @type {HTMLCanvasElement} */ canvas, [left, top, side]) => {
        const ctx = new OffscreenCanvas(side, side).getContext("2d");
        if (!ctx) throw new Error("no canvas");
        ctx.fillStyle = "white";
        ctx.fillRect(0, 0, side, side);
        ctx.drawImage(canvas, -left, -top);
        const { data } = ctx.getImageData(0, 0, side, side);
        return Array.from({ length: side * side }, (_, at) => [...data.slice(4 * at, 4 * at + 3)]);
      },
      [Math.round(x - side / 2), Math.round(y - side / 2), side],
    );
  }

  /** The part of the address after "#", once it has caught up with the view. */
  async hash(/** @type {RegExp} */ expected) {
    await this.page.waitForURL(expected);
    return new URL(this.page.url()).hash;
  }
}
