//! The space-time diagram as a still picture: time runs to the right, a row for each process.

use std::collections::BTreeSet;
use std::io::{self, Write};

use super::timeline::{Flight, Status, Timeline};

const WIDTH: f64 = 1100.0;
const TOP: f64 = 84.0;
const LETTER_WIDTH: f64 = 7.6;
/// Rows closer than this get no arrowheads, and not all get a label.
const ROOMY_ROW: f64 = 14.0;
const RED: &str = "#c0392b";

struct Diagram<'a> {
    timeline: &'a Timeline,
    out: &'a mut dyn Write,
    left: f64,
    row: f64,
    bottom: f64,
}

pub(super) fn write(timeline: &Timeline, out: &mut dyn Write) -> io::Result<()> {
    let rows = timeline.ids.len() as f64;
    let longest_id = timeline.ids.iter().map(String::len).max().unwrap_or(1);
    let row = (640.0 / rows).min(44.0);
    let left = 32.0 + LETTER_WIDTH * longest_id as f64;
    let mut diagram = Diagram { timeline, out, left, row, bottom: TOP + row * rows };
    diagram.frame()?;
    diagram.lives()?;
    timeline.flights.iter().try_for_each(|flight| diagram.flight(flight))?;
    diagram.legend()?;
    writeln!(diagram.out, "</svg>")
}

/// The colour, width and dashes of a row. Each differs in more than colour.
fn look(status: Status) -> (&'static str, f64, &'static str) {
    match status {
        Status::Idle => ("#9aa3ad", 1.0, "none"),
        Status::Candidate => ("#39424e", 3.5, "none"),
        Status::Defeated => ("#9aa3ad", 1.5, "2 4"),
        Status::Follower => ("#39424e", 1.8, "none"),
        Status::Leader => ("#f2c230", 10.0, "none"),
        Status::Waiting => ("#8e6bbf", 3.5, "5 3"),
        Status::Inside => ("#5b2c9f", 12.0, "none"),
        Status::Crashed => (RED, 7.0, "1.5 4"),
    }
}

/// XML cannot hold most control characters at all.
fn escape(text: &str) -> String {
    let is_illegal = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(is_illegal, " ")
}

impl Diagram<'_> {
    fn x(&self, time: f64) -> f64 {
        let length = self.timeline.end as f64 + 0.5;
        self.left + time.min(length) / length * (WIDTH - 24.0 - self.left)
    }

    fn y(&self, seat: f64) -> f64 {
        TOP + (seat + 0.5) * self.row
    }

    fn text(&mut self, (x, y): (f64, f64), attributes: &str, text: &str) -> io::Result<()> {
        writeln!(self.out, r#"<text x="{x:.1}" y="{y:.1}" {attributes}>{}</text>"#, escape(text))
    }

    fn line(&mut self, from: (f64, f64), to: (f64, f64), attributes: &str) -> io::Result<()> {
        writeln!(
            self.out,
            r#"<path d="M{:.1} {:.1}L{:.1} {:.1}" {attributes}/>"#,
            from.0, from.1, to.0, to.1
        )
    }

    fn span(
        &mut self,
        (from, until): (f64, f64),
        y: f64,
        status: Status,
        scale: f64,
    ) -> io::Result<()> {
        let (colour, width, dashes) = look(status);
        let attributes = format!(
            r#"stroke="{colour}" stroke-width="{:.2}" stroke-dasharray="{dashes}""#,
            width * scale
        );
        self.line((from, y), (until.max(from + 2.0), y), &attributes)
    }

    fn cross(&mut self, (x, y): (f64, f64)) -> io::Result<()> {
        writeln!(
            self.out,
            r#"<path d="M{x:.1} {y:.1}m-4-4l8 8m0-8l-8 8" stroke="{RED}" stroke-width="2"/>"#
        )
    }

    fn dot(&mut self, (x, y): (f64, f64), fill: &str) -> io::Result<()> {
        writeln!(
            self.out,
            r##"<circle cx="{x:.1}" cy="{y:.1}" r="3.8" fill="{fill}" stroke="#1c232b"/>"##
        )
    }

    fn frame(&mut self) -> io::Result<()> {
        let (timeline, bottom) = (self.timeline, self.bottom);
        let height = bottom + 108.0;
        writeln!(
            self.out,
            r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height:.0}" width="{WIDTH}" height="{height:.0}" font-family="sans-serif" font-size="12" fill="#1c232b">
<rect width="100%" height="100%" fill="white"/>"##
        )?;
        for (index, kind) in timeline.kinds.iter().enumerate() {
            writeln!(
                self.out,
                r#"<marker id="k{index}" refX="6" refY="2.5" markerWidth="6" markerHeight="5" orient="auto"><path d="M0 0L6 2.5L0 5z" fill="{}"/></marker>"#,
                kind.colour
            )?;
        }
        self.text((16.0, 28.0), r#"font-size="18" font-weight="bold""#, &timeline.title)?;
        let verdict = format!("{}: {}", timeline.verdict, timeline.explanation);
        let size = (1.8 * WIDTH / verdict.len() as f64).min(14.0);
        self.text((16.0, 50.0), &format!(r#"font-size="{size:.1}""#), &verdict)?;

        for cut in &timeline.cuts {
            let (x, until) =
                (self.x(cut.from as f64), self.x(cut.until.unwrap_or(u64::MAX) as f64));
            let (width, height) = (until - x, bottom - TOP);
            writeln!(
                self.out,
                r#"<rect x="{x:.1}" y="{TOP}" width="{:.1}" height="{height:.1}" fill="{RED}" opacity="0.08"/>"#,
                width.max(0.0)
            )?;
            self.text(
                (x, TOP - 6.0),
                &format!(r#"fill="{RED}""#),
                &format!("partition {}", cut.text),
            )?;
        }
        let strides = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
        let most_ticks = 60 / u64::from(timeline.end.max(10).ilog10() + 2);
        let stride = strides
            .into_iter()
            .find(|stride| timeline.end / stride <= most_ticks)
            .unwrap_or(u64::MAX);
        for time in (0..=timeline.end / stride).map(|tick| tick * stride) {
            let x = self.x(time as f64);
            self.line((x, TOP), (x, bottom), r##"stroke="#e6e9ed""##)?;
            self.text((x, bottom + 16.0), r#"text-anchor="middle""#, &time.to_string())?;
        }
        self.text((WIDTH / 2.0, bottom + 34.0), r#"text-anchor="middle""#, timeline.unit)
    }

    fn lives(&mut self) -> io::Result<()> {
        let (timeline, scale) = (self.timeline, (self.row / 24.0).min(1.0));
        for (seat, id) in timeline.ids.iter().enumerate() {
            let y = self.y(seat as f64);
            if seat.is_multiple_of((ROOMY_ROW / self.row).ceil() as usize) {
                self.text((self.left - 12.0, y + 4.0), r#"text-anchor="end""#, id)?;
            }
            for (span, until) in timeline.spans(seat) {
                let stands_out =
                    matches!(span.status, Status::Leader | Status::Inside | Status::Candidate);
                let scale = if stands_out { scale.max(0.3) } else { scale };
                self.span((self.x(span.from as f64), self.x(until)), y, span.status, scale)?;
            }
        }
        for mark in timeline.marks.iter().filter(|mark| mark.is_timeout) {
            self.dot((self.x(mark.time as f64), self.y(mark.seat as f64)), "white")?;
        }
        Ok(())
    }

    fn flight(&mut self, flight: &Flight) -> io::Result<()> {
        let is_roomy = self.row >= ROOMY_ROW;
        let (from, to, way) = (flight.from as f64, flight.to as f64, f64::from(flight.way));
        let aside = if is_roomy { 5.0 * f64::from(flight.lane) } else { 0.0 };
        let mut start = (self.x(flight.sent as f64) + aside, self.y(from));
        let end = (self.x(flight.ended.unwrap_or(u64::MAX) as f64) + aside, self.y(to));
        let mut attributes = format!(
            r#"stroke="{}" stroke-width="{}""#,
            self.timeline.kinds[flight.kind].colour,
            if is_roomy { 1.3 } else { 0.6 }
        );
        if flight.is_dropped || flight.ended.is_none() {
            attributes += r#" stroke-dasharray="4 3""#;
        }
        // The link that closes the ring leaves at one edge and comes back at the other.
        if flight.way != 0 && from + way != to {
            let middle = f64::midpoint(start.0, end.0);
            self.line(start, (middle, self.y(from + way / 2.0)), &attributes)?;
            start = (middle, self.y(to - way / 2.0));
        }
        if is_roomy && !flight.is_dropped && flight.ended.is_some() {
            attributes += &format!(r#" marker-end="url(#k{})""#, flight.kind);
        }
        self.line(start, end, &attributes)?;
        if flight.is_dropped {
            self.cross(end)?;
        } else if is_roomy && flight.fate == "swallowed" {
            self.dot(end, "#1c232b")?;
        }
        Ok(())
    }

    /// One line for the messages and one for the rows, with only what occurs.
    fn legend(&mut self) -> io::Result<()> {
        let timeline = self.timeline;
        let mut place = (16.0, self.bottom + 62.0);
        for (index, kind) in timeline.kinds.iter().enumerate() {
            let (x, y) = self.label(&mut place, &kind.name)?;
            let attributes = format!(
                r#"stroke="{}" stroke-width="1.6" marker-end="url(#k{index})""#,
                kind.colour
            );
            self.line((x - 14.0, y), (x + 14.0, y), &attributes)?;
        }
        if timeline.flights.iter().any(|flight| flight.is_dropped) {
            self.label(&mut place, "dropped").and_then(|at| self.cross(at))?;
        }
        if timeline.flights.iter().any(|flight| flight.ended.is_none()) {
            let (x, y) = self.label(&mut place, "still in flight")?;
            self.line(
                (x - 14.0, y),
                (x + 14.0, y),
                r##"stroke="#39424e" stroke-dasharray="4 3""##,
            )?;
        }
        if self.row >= ROOMY_ROW && timeline.flights.iter().any(|flight| flight.fate == "swallowed")
        {
            self.label(&mut place, "swallowed").and_then(|at| self.dot(at, "#1c232b"))?;
        }
        if timeline.marks.iter().any(|mark| mark.is_timeout) {
            self.label(&mut place, "timeout").and_then(|at| self.dot(at, "white"))?;
        }
        place = (16.0, self.bottom + 86.0);
        for status in
            timeline.lives.iter().flatten().map(|span| span.status).collect::<BTreeSet<_>>()
        {
            let (x, y) = self.label(&mut place, status.into())?;
            self.span((x - 14.0, x + 14.0), y, status, 1.0)?;
        }
        Ok(())
    }

    /// Writes a legend's word, moves `place` on, and returns the middle of its sample.
    fn label(&mut self, place: &mut (f64, f64), word: &str) -> io::Result<(f64, f64)> {
        let (x, y) = *place;
        self.text((x + 34.0, y + 4.0), "", word)?;
        place.0 += 54.0 + LETTER_WIDTH * word.chars().count() as f64;
        Ok((x + 14.0, y))
    }
}
