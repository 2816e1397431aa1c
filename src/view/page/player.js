// The clock, the controls and the panels.

const byId = (id) => document.getElementById(id);
const LOG_LINES = 200;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** Adds a row with a symbol and a name to a table, and returns the cell for its count. */
function addRow(table, name, drawSymbol = () => {}) {
  const [symbol, count] = [element("canvas"), element("td")];
  drawSymbol(blank(symbol, 20, 20));
  byId(table).append(element("tr", element("td", symbol), element("td", name), count));
  return count;
}

class Player {
  time = 0;
  followed = null;
  isPlaying = false;

  constructor() {
    this.ring = new RingView(byId("ring"), this);
    this.diagram = new DiagramView(byId("diagram"), this);
    this.fillPage();
    this.listen();
    this.draw();
  }

  fillPage() {
    document.title = byId("title").textContent = run.title;
    byId("verdict").textContent = run.verdict;
    byId("verdict").classList.toggle("ok", run.verdict === "ok");
    byId("explanation").textContent = run.explanation;
    byId("scrub").max = run.end;
    const speeds = [0.5, 1, 2, 5, 20, 100, 500];
    const usual = speeds.find((speed) => speed >= 1 && moments.length / speed <= 60) ?? 500;
    byId("speed").append(...speeds.map((speed) => new Option(`${speed}/s`, speed, false, speed === usual)));
    byId("follow").append(...run.ids.map((id, seat) => new Option(id, seat)));

    this.kindCells = run.kinds.map((kind, index) => addRow("counts", kind.name, (ctx) => drawMessage(ctx, 10, 10, 6, index)));
    this.totalCells = { inFlight: addRow("counts", "in flight") };
    const all = countsAt(run.end);
    if (all.swallowed) this.totalCells.swallowed = addRow("counts", "swallowed", (ctx) => drawDot(ctx, 10, 10, INK));
    if (all.dropped) this.totalCells.dropped = addRow("counts", "dropped", (ctx) => drawCross(ctx, 10, 10, 4));
    const seen = new Set(run.lives.flat().map((span) => span.status));
    this.statusCells = Object.keys(LOOKS).filter((status) => seen.has(status))
      .map((status) => [status, addRow("statuses", status, (ctx) => drawNode(ctx, 10, 10, 7, status))]);
    if (run.marks.some((mark) => mark.is_timeout)) {
      this.totalCells.timeouts = addRow("statuses", "timeouts", (ctx) => drawDot(ctx, 10, 10, "white"));
    }
  }

  listen() {
    const actions = [
      ["first", ["Home"], () => this.seek(0)],
      ["back", ["ArrowLeft"], () => this.step(-1)],
      ["play", [" "], () => this.play(!this.isPlaying)],
      ["forward", ["ArrowRight"], () => this.step(1)],
      ["last", ["End"], () => this.seek(run.end)],
      ["zoom-in", ["+", "="], () => this.zoom(2)],
      ["zoom-out", ["-"], () => this.zoom(0.5)],
      ["fit", ["0"], () => this.fit()],
      [null, ["ArrowDown"], () => this.follow(((this.followed ?? -1) + 1) % size)],
      [null, ["ArrowUp"], () => this.follow(((this.followed ?? 0) + size - 1) % size)],
      [null, ["Escape"], () => this.follow(null)],
    ];
    for (const [id, , act] of actions) byId(id)?.addEventListener("click", act);
    document.addEventListener("keydown", (event) => {
      const action = actions.find(([, keys]) => keys.includes(event.key));
      // A list needs the keys itself, and the browser its shortcuts.
      if (!action || event.target.matches("select, #log") || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action[2]();
    });
    byId("scrub").addEventListener("input", (event) => this.seek(Number(event.target.value)));
    byId("follow").addEventListener("change", ({ target }) => this.follow(target.value === "" ? null : Number(target.value)));
    new ResizeObserver(() => this.refresh()).observe(document.querySelector("main"));
  }

  seek(time) {
    this.isPlaying = false;
    this.time = clamp(time, 0, run.end);
    this.diagram.keepInView(this.time);
    this.draw();
  }

  step(way) {
    const index = indexAt(moments, this.time);
    const isBetween = moments[index] < this.time;
    this.seek(moments[clamp(index + (way < 0 && isBetween ? 0 : way), 0, moments.length - 1)]);
  }

  play(isPlaying) {
    if (isPlaying && this.time >= run.end) this.time = 0;
    this.isPlaying = isPlaying;
    this.lastFrame = performance.now();
    this.draw();
    this.refresh();
  }

  /** The speed counts moments, so that an idle stretch passes as quickly as a busy round. */
  advance() {
    const seconds = (performance.now() - this.lastFrame) / 1000;
    this.lastFrame = performance.now();
    const gapAfter = (index) => (moments[index + 1] ?? Infinity) - moments[index];
    const index = indexAt(moments, this.time);
    const place = index + (this.time - moments[index]) / gapAfter(index) + seconds * byId("speed").value;
    const whole = Math.floor(place);
    this.isPlaying = whole < moments.length - 1;
    this.time = this.isPlaying ? moments[whole] + (place - whole) * gapAfter(whole) : run.end;
    this.diagram.keepInView(this.time);
  }

  follow(seat) {
    this.followed = seat;
    byId("follow").value = seat ?? "";
    this.draw();
  }

  toggle(seat) {
    this.follow(seat === this.followed ? null : seat);
  }

  /** On the followed process, or else on a message that is under way. */
  zoom(factor) {
    const flight = run.flights.find((it) => it.sent <= this.time && this.time < endOf(it));
    const seat = this.followed ?? flight?.from ?? 0;
    this.ring.zoomIn(factor, seat);
    this.diagram.zoomIn(factor, seat, this.time);
    this.refresh();
  }

  fit() {
    this.ring.fit();
    this.diagram.fit();
    this.refresh();
  }

  /** Draws at the next frame, and at every frame while playing. */
  refresh() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      if (this.isPlaying) this.advance();
      this.draw();
      if (this.isPlaying) this.refresh();
    });
  }

  draw() {
    this.ring.draw(this.time, this.followed);
    this.diagram.draw(this.time, this.followed);
    byId("play").textContent = this.isPlaying ? "Pause" : "Play";
    const now = Math.floor(this.time);
    const key = [now, this.followed].join();
    if (key !== this.panelKey) this.fillPanels(now);
    this.panelKey = key;
  }

  fillPanels(now) {
    byId("scrub").value = now;
    byId("clock").textContent = `${run.unit} ${now} of ${run.end}`;
    const counts = countsAt(now);
    counts.timeouts = run.marks.filter((mark) => mark.is_timeout && mark.time <= now).length;
    this.kindCells.forEach((cell, kind) => { cell.textContent = counts.kinds[kind]; });
    for (const [name, cell] of Object.entries(this.totalCells)) cell.textContent = counts[name];
    const statuses = run.ids.map((_, seat) => spanAt(seat, now).status);
    for (const [status, cell] of this.statusCells) cell.textContent = statuses.filter((it) => it === status).length;

    const whose = this.followed === null ? "" : `, following ${run.ids[this.followed]}`;
    byId("now").textContent = `In ${run.unit} ${now}${whose}`;
    const sentences = sentencesAt(now, this.followed);
    if (sentences.length > LOG_LINES) sentences.splice(LOG_LINES, Infinity, `and ${sentences.length - LOG_LINES} more: follow a process to see its own`);
    byId("log").replaceChildren(...(sentences.length ? sentences : ["nothing happens"]).map((text) => element("li", text)));
  }
}

const player = new Player();
