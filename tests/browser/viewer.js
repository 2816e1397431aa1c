// One open page: what a reader can do with it, and see on it.

/** @import { Page } from "playwright-core" */

/** @typedef {"map" | "diagram"} PictureName */
/** @typedef {import("page/geometry.js").Point} Point */
/** @typedef {import("page/geometry.js").Box & { text: string, colour: string }} Label */

/** In the page: keeps on each canvas the text that it shows, and where. */
export function recordLabels() {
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

  /** @type {(picture: PictureName, point: Point) => Promise<void>} */
  pointAt(picture, [x, y]) {
    if (this.isPhone) return this.press(`#${picture}`, [x, y]);
    return this.page.hover(`#${picture}`, { position: { x, y } });
  }

  tip() {
    return this.page.locator("#tip div").allTextContents();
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
