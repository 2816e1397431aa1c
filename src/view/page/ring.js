// The processes on a circle, at one time. Right is clockwise.

class RingView extends View {
  constructor(canvas, player) {
    super(canvas, new Axis(size / 10), new Axis(size / 10), player);
  }

  measure() {
    const { width, height } = this.area;
    const zoom = 1 / this.across.span;
    this.middle = [this.across.toView(0.5) * width, this.down.toView(0.5) * height];
    this.radius = Math.max(Math.min(width, height) / 2 - 62, 20) * zoom;
    this.nodeRadius = Math.min(19, (TURN * this.radius) / size / 4);
    this.isRoomy = this.nodeRadius >= 8;
  }

  angle = (seat) => (seat / size - 0.25) * TURN;

  /** `seat` may be a fraction, and `outward` is the distance from the circle. */
  point(seat, outward = 0) {
    const [angle, reach] = [this.angle(seat), this.radius + outward];
    return [this.middle[0] + reach * Math.cos(angle), this.middle[1] + reach * Math.sin(angle)];
  }

  /** On the nearest point of the circle, which would otherwise slide out of view. */
  zoom(factor, x, y) {
    const { width, height } = this.area;
    this.measure();
    const [nearX, nearY] = this.point(this.seatAt(x * width, y * height));
    super.zoom(factor, clamp(nearX / width, 0, 1), clamp(nearY / height, 0, 1));
  }

  seatAt(x, y) {
    const turns = Math.atan2(y - this.middle[1], x - this.middle[0]) / TURN + 1.25;
    return Math.round(turns * size) % size;
  }

  zoomIn(factor, seat) {
    const { width, height } = this.area;
    const [angle, reach] = [this.angle(seat), this.radius * this.across.span];
    this.zoomOn(factor, 0.5 + (reach * Math.cos(angle)) / width, 0.5 + (reach * Math.sin(angle)) / height);
  }

  click(x, y) {
    const seat = this.seatAt(x, y);
    const [nodeX, nodeY] = this.point(seat);
    this.player.toggle(Math.hypot(x - nodeX, y - nodeY) <= this.nodeRadius + 12 ? seat : null);
  }

  draw(time, followed) {
    const { width, height } = this.area;
    const ctx = blank(this.canvas, width, height);
    this.measure();
    pen(ctx, "#d9dee4", run.is_ring ? 2 : 1, run.is_ring ? [] : [2, 5]);
    ctx.arc(...this.middle, this.radius, 0, TURN);
    ctx.stroke();

    const isInView = ([x, y]) => x > -80 && x < width + 80 && y > -80 && y < height + 80;
    const seats = run.ids.map((_, seat) => [seat, spanAt(seat, time)]).filter(([seat]) => isInView(this.point(seat)));
    // In a crowd, those that matter go on top.
    seats.sort((a, b) => !!LOOKS[a[1].status].isBold - !!LOOKS[b[1].status].isBold);
    for (const [seat, span] of seats) this.drawProcess(ctx, seat, span, seat === followed);

    const fates = new Map();
    for (const flight of run.flights) {
      if (flight.sent > time) break;
      const age = time - endOf(flight);
      if (age >= 1) continue;
      ctx.globalAlpha = concerns(flight, followed) ? 1 : 0.12;
      if (age < 0) this.drawFlight(ctx, flight, (time - flight.sent) / (endOf(flight) - flight.sent));
      else if (concerns(flight, followed)) this.drawFate(ctx, flight, age, fates);
    }
    ctx.globalAlpha = 1;
    const cuts = run.cuts.filter((cut) => cut.from <= time && time < (cut.until ?? Infinity));
    cuts.forEach((cut, line) => drawText(ctx, `partition ${cut.text}`, 10, 16 + 18 * line, { colour: RED, align: "left", font: "bold 13px" }));
  }

  drawProcess(ctx, seat, span, isFollowed) {
    const [x, y] = this.point(seat);
    const [look, id] = [LOOKS[span.status], run.ids[seat]];
    const isRare = span.status === "leader" || span.status === "inside";
    const radius = Math.max(this.nodeRadius, isRare ? 8 : look.isBold ? 3 : 1);
    if (isFollowed) {
      pen(ctx, "#0072b2", 3);
      ctx.arc(x, y, radius + 9, 0, TURN);
      ctx.stroke();
    }
    drawNode(ctx, x, y, radius, span.status);
    const fits = this.isRoomy && id.length * 7 < radius * 2.2;
    if (fits) drawText(ctx, id, x, y + 1, { colour: look.ink, font: `bold ${radius > 14 && id.length < 3 ? 15 : 11}px`, halo: span.status === "crashed" });

    const words = { idle: "", follower: `follows ${span.detail}`, candidate: span.detail ? `phase ${span.detail}` : "candidate" };
    const lines = [];
    if (!fits && (this.isRoomy || isRare || isFollowed)) lines.push(id);
    if ((this.nodeRadius > 14 || isRare) && id.length < 8) lines.push(words[span.status] ?? span.status);
    const angle = this.angle(seat);
    const [labelX, labelY] = this.point(seat, radius + 17 + 16 * Math.abs(Math.cos(angle)));
    const margin = Math.min(Math.max(...lines.map((line) => line.length)) * 3.6 + 4, this.area.width / 2);
    const textX = this.across.span < 1 ? labelX : clamp(labelX, margin, this.area.width - margin);
    // Where the edge pushes it back onto the process, it goes below.
    const isPushed = Math.abs(textX - labelX) > 1 && Math.abs(labelY - y) < radius + 6;
    const top = isPushed ? y + radius + 12 : labelY - 6.5 * (lines.length - 1);
    lines.forEach((line, index) => drawText(ctx, line, textX, top + 13 * index, { colour: "#454f5b", halo: true }));
  }

  /** Where a message is and which way it points, `share` of the way along. */
  place(flight, share) {
    const clearance = this.nodeRadius * 1.2 + 9;
    if (run.is_ring) {
      const gap = Math.min(0.35, clearance / ((TURN * this.radius) / size));
      const seat = flight.from + flight.way * (gap + share * (1 - 2 * gap));
      return [...this.point(seat, flight.way * 10), this.angle(seat) + (flight.way * TURN) / 4];
    }
    const [[fromX, fromY], [toX, toY]] = [this.point(flight.from), this.point(flight.to)];
    const [heading, length] = [Math.atan2(toY - fromY, toX - fromX), Math.hypot(toX - fromX, toY - fromY)];
    const gap = Math.min(clearance + 14, length / 3);
    const [along, cos, sin] = [gap + share * (length - 2 * gap), Math.cos(heading), Math.sin(heading)];
    // Each keeps to its right, so that a message and its answer do not cover each other.
    return [fromX + along * cos - 5 * sin, fromY + along * sin + 5 * cos, heading];
  }

  drawFlight(ctx, flight, share) {
    const [x, y, heading] = this.place(flight, share);
    if (!run.is_ring && this.isRoomy) {
      pen(ctx, `${run.kinds[flight.kind].colour}55`, 1.5);
      for (const end of [0, 1]) ctx.lineTo(...this.place(flight, end).slice(0, 2));
      ctx.stroke();
    }
    drawMessage(ctx, x, y, this.isRoomy ? 7 : 3.5, flight.kind, heading);
    if (this.isRoomy && flight.origin !== null && run.ids[flight.origin].length < 8) {
      const [textX, textY] = [x + 16 * Math.sin(heading), y - 16 * Math.cos(heading)];
      drawText(ctx, run.ids[flight.origin], textX, textY, { font: "bold 12px", halo: true });
    }
  }

  /** What has just become of a message. `fates` counts the lines already at each process. */
  drawFate(ctx, flight, age, fates) {
    ctx.globalAlpha = 1 - age * age;
    const [x, y] = this.place(flight, 1);
    if (flight.is_dropped) drawCross(ctx, x, y, this.isRoomy ? 6 : 3);
    if (!this.isRoomy || !["swallowed", "bounced"].includes(flight.fate)) return;
    const line = fates.get(flight.to) ?? 0;
    fates.set(flight.to, line + 1);
    const whose = flight.origin === null ? "" : ` ${run.ids[flight.origin]}`;
    const [textX, textY] = this.point(flight.to, -this.nodeRadius - 30 - 26 * Math.abs(Math.cos(this.angle(flight.to))));
    const isSwallowed = flight.fate === "swallowed";
    if (this.nodeRadius > 14) {
      drawText(ctx, flight.fate + whose, textX, textY + 14 * line - 4, { colour: isSwallowed ? RED : "#8a5f00", halo: true });
    } else if (isSwallowed) drawDot(ctx, x, y, INK);
  }
}
