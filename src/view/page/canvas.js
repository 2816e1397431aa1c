// What both pictures share: symbols, and a canvas that can be zoomed, dragged and clicked.

const [INK, GREY, RED, GOLD, PURPLE] = ["#1c232b", "#9aa3ad", "#c0392b", "#f2c230", "#5b2c9f"];
const TURN = 2 * Math.PI;
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** A status as a node (corners, fill, edge, ink) and as a row (colour, width, dashes). */
const LOOKS = {
  idle: { corners: 0, fill: "white", edge: GREY, ink: INK, row: [GREY, 1, []] },
  candidate: { corners: 6, fill: "#39424e", edge: INK, ink: "white", row: ["#39424e", 3.5, []], isBold: true },
  defeated: { corners: 0, fill: "#eef0f3", edge: GREY, ink: "#6b7480", row: [GREY, 1.5, [2, 4]], isDashed: true },
  follower: { corners: 0, fill: "#fdf3cf", edge: INK, ink: INK, row: ["#39424e", 1.8, []] },
  leader: { corners: 16, fill: GOLD, edge: INK, ink: INK, row: [GOLD, 10, []], isBold: true },
  waiting: { corners: 4, fill: "#efe8f9", edge: PURPLE, ink: INK, row: ["#8e6bbf", 3.5, [5, 3]], isDashed: true },
  inside: { corners: 4, fill: PURPLE, edge: INK, ink: "white", row: [PURPLE, 12, []], isBold: true },
  crashed: { corners: 0, fill: "#fbe9e7", edge: RED, ink: INK, row: [RED, 7, [1.5, 4]], isBold: true },
};

function pen(ctx, colour, width = 1, dashes = []) {
  ctx.strokeStyle = colour;
  ctx.lineWidth = width;
  ctx.setLineDash(dashes);
  ctx.beginPath();
}

/** No corners is a circle, and 16 a star. */
function outline(ctx, x, y, radius, corners, angle = Math.PI / 4) {
  if (corners === 0) return ctx.arc(x, y, radius, 0, TURN);
  for (let corner = 0; corner < corners; corner += 1) {
    const reach = radius * (corners === 16 ? [1.35, 0.95][corner % 2] : 1.2);
    const direction = angle + (corner * TURN) / corners;
    ctx.lineTo(x + reach * Math.cos(direction), y + reach * Math.sin(direction));
  }
  ctx.closePath();
}

function drawNode(ctx, x, y, radius, status) {
  const look = LOOKS[status];
  pen(ctx, look.edge, Math.min(1.5, radius / 3), look.isDashed && radius > 4 ? [3, 2] : []);
  outline(ctx, x, y, radius, look.corners, look.corners === 4 ? Math.PI / 4 : 0);
  ctx.fillStyle = look.fill;
  ctx.fill();
  ctx.stroke();
  if (status === "crashed") drawCross(ctx, x, y, radius * 0.85);
}

/** Kinds differ in shape as well as colour. */
function drawMessage(ctx, x, y, radius, kind, heading = 0) {
  pen(ctx, "white");
  outline(ctx, x, y, radius, [3, 0, 4, 5, 6][kind % 5], heading);
  ctx.fillStyle = run.kinds[kind].colour;
  ctx.fill();
}

function drawCross(ctx, x, y, reach) {
  pen(ctx, RED, 2);
  for (const side of [-reach, reach]) {
    ctx.moveTo(x - reach, y - side);
    ctx.lineTo(x + reach, y + side);
  }
  ctx.stroke();
}

function drawDot(ctx, x, y, fill) {
  pen(ctx, INK);
  ctx.arc(x, y, 3.8, 0, TURN);
  ctx.fillStyle = fill;
  ctx.fill();
  ctx.stroke();
}

function drawText(ctx, text, x, y, { colour = INK, align = "center", font = "12px", halo = false } = {}) {
  Object.assign(ctx, { font: `${font} system-ui, sans-serif`, fillStyle: colour, textAlign: align, textBaseline: "middle" });
  if (halo) {
    pen(ctx, "white", 3);
    ctx.strokeText(text, x, y);
  }
  ctx.fillText(text, x, y);
}

/** Sizes a canvas for the screen's pixels, clears it, and returns its context. */
function blank(canvas, width, height) {
  canvas.width = Math.max(1, width * devicePixelRatio);
  canvas.height = Math.max(1, height * devicePixelRatio);
  const ctx = canvas.getContext("2d");
  ctx.scale(devicePixelRatio, devicePixelRatio);
  return ctx;
}

/** One direction of a view: it shows the part from `start` to `start + span` of 0..1. */
class Axis {
  constructor(mostZoom) {
    this.leastSpan = 1 / Math.max(mostZoom, 1);
    this.fit();
  }

  fit() {
    [this.start, this.span] = [0, 1];
  }

  /** `anchor`, a share of the view, stays where it is. */
  zoom(factor, anchor) {
    const place = this.fromView(anchor);
    this.span = clamp(this.span / factor, this.leastSpan, 1);
    this.show(place, anchor);
  }

  show(place, at) {
    this.start = clamp(place - at * this.span, 0, 1 - this.span);
  }

  toView = (place) => (place - this.start) / this.span;
  fromView = (share) => this.start + share * this.span;
}

/** Subclasses give `draw` and `click`, and may give the `area` that the axes span. */
class View {
  constructor(canvas, across, down, player) {
    Object.assign(this, { canvas, across, down, player });
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const [x, y] = this.shares(event);
      const factor = Math.exp(-clamp(event.deltaY || event.deltaX, -120, 120) / 300);
      this.zoom(factor, x, y, event.shiftKey);
      player.refresh();
    }, { passive: false });
    canvas.addEventListener("pointerdown", (event) => {
      const [x, y] = this.shares(event);
      this.grip = { x: across.fromView(x), y: down.fromView(y), event, hasMoved: false };
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      const grip = this.grip;
      if (!grip) return;
      grip.hasMoved ||= Math.hypot(event.x - grip.event.x, event.y - grip.event.y) > 4;
      if (!grip.hasMoved) return;
      const [x, y] = this.shares(event);
      across.show(grip.x, x);
      down.show(grip.y, y);
      player.refresh();
    });
    canvas.addEventListener("pointerup", (event) => {
      if (this.grip && !this.grip.hasMoved) this.click(event.offsetX, event.offsetY);
      this.grip = null;
    });
  }

  get area() {
    return { left: 0, top: 0, width: this.canvas.clientWidth, height: this.canvas.clientHeight };
  }

  shares(event) {
    const { left, top, width, height } = this.area;
    return [(event.offsetX - left) / width, (event.offsetY - top) / height];
  }

  zoom(factor, x, y) {
    this.across.zoom(factor, x);
    this.down.zoom(factor, y);
  }

  /** Zooms on a place in 0..1 by 0..1, and brings it to the middle. */
  zoomOn(factor, x, y) {
    this.zoom(factor, 0.5, 0.5);
    this.across.show(x, 0.5);
    this.down.show(y, 0.5);
  }

  fit() {
    this.across.fit();
    this.down.fit();
  }
}
