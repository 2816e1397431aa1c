// The space-time diagram: time runs to the right, with a row for each process.

class DiagramView extends View {
  constructor(canvas, player) {
    super(canvas, new Axis(run.end / 8), new Axis(size / 12), player);
    this.margin = 20 + 7.5 * Math.max(...run.ids.map((id) => id.length));
    // Playing only moves the cursor, so the rest is drawn once for each zoom.
    this.still = document.createElement("canvas");
  }

  get area() {
    const [left, top] = [this.margin, 26];
    return { left, top, width: this.canvas.clientWidth - left - 12, height: this.canvas.clientHeight - top - 26 };
  }

  /** A little room on both sides of the run. */
  length = run.end * 1.02 + 0.75;
  placeOf = (time) => (time + 0.25 + run.end / 100) / this.length;
  timeAt = (share) => this.across.fromView(share) * this.length - 0.25 - run.end / 100;
  x = (time) => this.box.left + this.across.toView(this.placeOf(time)) * this.box.width;
  y = (seat) => this.box.top + this.down.toView((seat + 0.5) / size) * this.box.height;

  zoom(factor, x, y, isTimeOnly) {
    this.across.zoom(factor, x);
    if (!isTimeOnly) this.down.zoom(factor, y);
  }

  zoomIn(factor, seat, time) {
    this.zoomOn(factor, this.placeOf(time), (seat + 0.5) / size);
  }

  keepInView(time) {
    const share = this.across.toView(this.placeOf(time));
    if (share < 0 || share > 1) this.across.show(this.placeOf(time), 0.2);
  }

  /** On a label it follows that process, and elsewhere it goes to that time. */
  click(x, y) {
    const { left, top, width, height } = this.area;
    if (x < left) this.player.toggle(clamp(Math.floor(this.down.fromView((y - top) / height) * size), 0, size - 1));
    else this.player.seek(Math.round(this.timeAt((x - left) / width)));
  }

  draw(time, followed) {
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    this.box = this.area;
    const key = [width, height, followed, this.across.start, this.across.span, this.down.start, this.down.span].join();
    if (key !== this.key) this.drawStill(blank(this.still, width, height), followed);
    this.key = key;

    const ctx = blank(this.canvas, width, height);
    ctx.drawImage(this.still, 0, 0, width, height);
    const { left, top, height: rows } = this.box;
    const x = this.x(time);
    ctx.fillStyle = "#ffffff88";
    ctx.fillRect(Math.max(x + 5, left), top, width, rows);
    if (x < left) return;
    pen(ctx, "#0072b2", 1.5);
    ctx.moveTo(x, top - 4);
    ctx.lineTo(x, top + rows + 4);
    ctx.stroke();
  }

  drawStill(ctx, followed) {
    const { left, top, width, height } = this.box;
    this.row = height / size / this.down.span;
    const seats = run.ids.map((_, seat) => seat).filter((seat) => this.y(seat) >= top && this.y(seat) <= top + height);
    const every = Math.ceil(15 / this.row);
    for (const seat of seats) {
      const isCrowdedOut = seat % every !== 0 || (followed !== null && Math.abs(seat - followed) < every);
      const font = seat === followed ? "bold 13px" : "12px";
      if (seat === followed || !isCrowdedOut) drawText(ctx, run.ids[seat], left - 6, this.y(seat), { align: "right", font });
    }
    this.drawTimeAxis(ctx);
    for (const cut of run.cuts) {
      const [from, until] = [Math.max(this.x(cut.from), left), Math.min(this.x(cut.until ?? 2 * this.length), left + width)];
      if (until <= from) continue;
      ctx.fillStyle = `${RED}14`;
      ctx.fillRect(from, top, until - from, height);
      drawText(ctx, `partition ${cut.text}`, from, top - 10, { colour: RED, align: "left" });
    }

    ctx.beginPath();
    ctx.rect(left, top, width, height);
    ctx.clip();
    for (const seat of seats) this.drawLife(ctx, seat);
    const [first, last] = [this.timeAt(0), this.timeAt(1)];
    const flights = run.flights.filter((flight) => flight.sent <= last && endOf(flight) >= first);
    ctx.globalAlpha = 0.13;
    this.drawFlights(ctx, flights.filter((flight) => !concerns(flight, followed)));
    ctx.globalAlpha = 1;
    this.drawFlights(ctx, flights.filter((flight) => concerns(flight, followed)));
    for (const mark of run.marks) {
      if (mark.is_timeout && this.row >= 8) drawDot(ctx, this.x(mark.time), this.y(mark.seat), "white");
    }
  }

  drawTimeAxis(ctx) {
    const { left, top, width, height } = this.box;
    const [first, last] = [Math.max(this.timeAt(0), 0), Math.min(this.timeAt(1), run.end)];
    const wanted = Math.max(((last - first) * (28 + 8 * String(run.end).length)) / width, 1);
    const power = 10 ** Math.floor(Math.log10(wanted));
    const stride = [1, 2, 5, 10].map((digit) => digit * power).find((candidate) => candidate >= wanted);
    for (let tick = 0; tick < 200; tick += 1) {
      const time = (Math.ceil(first / stride) + tick) * stride;
      if (!(time <= last)) break;
      pen(ctx, "#e6e9ed");
      ctx.moveTo(this.x(time), top);
      ctx.lineTo(this.x(time), top + height);
      ctx.stroke();
      drawText(ctx, String(time), this.x(time), top + height + 13, { colour: "#56606c" });
    }
    drawText(ctx, `${run.unit} →`, left + width, 13, { colour: "#56606c", align: "right" });
  }

  drawLife(ctx, seat) {
    const { left, width: room } = this.box;
    run.lives[seat].forEach((span, index, life) => {
      const look = LOOKS[span.status];
      const [colour, width, dashes] = look.row;
      const scale = clamp(this.row / 24, look.isBold ? 0.3 : 0, 1);
      const from = Math.max(this.x(span.from), left - 10);
      const until = Math.min(this.x(life[index + 1]?.from ?? this.length), left + room + 10);
      if (until < from) return;
      pen(ctx, colour, width * scale, this.row < 4 ? [] : dashes);
      ctx.moveTo(from, this.y(seat));
      ctx.lineTo(Math.max(until, from + 2), this.y(seat));
      ctx.stroke();
    });
  }

  drawFlights(ctx, flights) {
    const { top, height } = this.box;
    const isRoomy = this.row >= 12 && this.x(1) - this.x(0) >= 3;
    for (const flight of flights) {
      const aside = isRoomy ? 5 * flight.lane : 0;
      let start = [this.x(flight.sent) + aside, this.y(flight.from)];
      const end = [this.x(endOf(flight)) + aside, this.y(flight.to)];
      if (Math.max(start[1], end[1]) < top - this.row || Math.min(start[1], end[1]) > top + height + this.row) continue;
      const colour = run.kinds[flight.kind].colour;
      pen(ctx, colour, isRoomy ? 1.4 : 1, flight.is_dropped || flight.ended === null ? [4, 3] : []);
      ctx.moveTo(...start);
      // The link that closes the ring leaves at one edge and comes back at the other.
      if (flight.way !== 0 && flight.from + flight.way !== flight.to) {
        const middle = (start[0] + end[0]) / 2;
        ctx.lineTo(middle, this.y(flight.from + flight.way / 2));
        start = [middle, this.y(flight.to - flight.way / 2)];
        ctx.moveTo(...start);
      }
      ctx.lineTo(...end);
      ctx.stroke();
      if (flight.is_dropped) drawCross(ctx, ...end, isRoomy ? 4 : 2);
      else if (isRoomy && flight.fate === "swallowed") drawDot(ctx, ...end, INK);
      else if (isRoomy && flight.ended !== null) {
        const heading = Math.atan2(end[1] - start[1], end[0] - start[0]);
        drawMessage(ctx, end[0] - 5 * Math.cos(heading), end[1] - 5 * Math.sin(heading), 3.6, flight.kind, heading);
      }
    }
  }
}
