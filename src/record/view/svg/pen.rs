//! SVG elements, and the symbols that the diagram and its legend share.

use std::f64::consts::TAU;
use std::io::{self, Write};

use crate::record::view::looks::{BarKind, INK, PALETTE, RED, Shape, Status, Stroke};
use crate::record::view::timeline::Kind;

pub(super) type Point = (f64, f64);

const SYMBOL_RADIUS: f64 = 3.8;
const LETTER_WIDTH: f64 = 7.6;

/// Enough for text of the usual size in any sans-serif font.
pub(super) fn width_of(text: &str) -> f64 {
    LETTER_WIDTH * text.chars().count() as f64
}

/// Nothing for a solid line.
pub(super) fn dashes(lengths: &[f64]) -> String {
    match Vec::from_iter(lengths.iter().map(f64::to_string)).join(" ") {
        list if list.is_empty() => list,
        list => format!(r#" stroke-dasharray="{list}""#),
    }
}

pub(super) fn stroke(Stroke { colour, width, dashes: lengths }: Stroke) -> String {
    format!(r#"stroke="{colour}" stroke-width="{width:.2}"{}"#, dashes(lengths))
}

pub(super) fn tint(colour: &str, opacity: f64) -> String {
    format!(r#"fill="{colour}" opacity="{opacity}""#)
}

pub(super) fn pause_tint() -> String {
    tint(PALETTE.pause, 0.35)
}

/// A regular polygon, or a circle if it has no corners.
fn figure((x, y): Point, radius: f64, (corners, angle): (u8, f64), attributes: &str) -> String {
    if corners == 0 {
        return format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" {attributes}/>"#);
    }
    let corner = |nth| {
        let (sin, cos) = (angle + TAU * f64::from(nth) / f64::from(corners)).sin_cos();
        format!("{:.1},{:.1}", x + 1.2 * radius * cos, y + 1.2 * radius * sin)
    };
    let points = Vec::from_iter((0..corners).map(corner)).join(" ");
    format!(r#"<polygon points="{points}" {attributes}/>"#)
}

/// XML cannot hold most control characters at all.
fn escape(text: &str) -> String {
    let is_illegal = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(is_illegal, " ")
}

pub(super) struct Pen<'a>(pub(super) &'a mut dyn Write);

impl Pen<'_> {
    pub(super) fn open(
        &mut self,
        (width, height): Point,
        title: &str,
        kinds: &[Kind],
    ) -> io::Result<()> {
        writeln!(
            self.0,
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height:.0}" width="{width}" height="{height:.0}" font-family="sans-serif" font-size="12" fill="{INK}" role="img">
<title>{}</title>
<rect width="100%" height="100%" fill="white"/>"#,
            escape(title)
        )?;
        kinds.iter().enumerate().try_for_each(|(index, Kind { colour, corners, .. })| {
            let head = figure((4.0, 4.0), 2.7, (*corners, 0.0), &format!(r#"fill="{colour}""#));
            writeln!(
                self.0,
                r#"<marker id="k{index}" refX="7.5" refY="4" markerWidth="8" markerHeight="8" orient="auto">{head}</marker>"#,
            )
        })
    }

    pub(super) fn close(&mut self) -> io::Result<()> {
        writeln!(self.0, "</svg>")
    }

    pub(super) fn text(&mut self, (x, y): Point, attributes: &str, text: &str) -> io::Result<()> {
        writeln!(self.0, r#"<text x="{x:.1}" y="{y:.1}" {attributes}>{}</text>"#, escape(text))
    }

    pub(super) fn line(&mut self, (x, y): Point, to: Point, attributes: &str) -> io::Result<()> {
        writeln!(self.0, r#"<path d="M{x:.1} {y:.1}L{:.1} {:.1}" {attributes}/>"#, to.0, to.1)
    }

    /// Between two opposite corners.
    pub(super) fn rectangle(&mut self, a: Point, b: Point, attributes: &str) -> io::Result<()> {
        let (x, y) = (a.0.min(b.0), a.1.min(b.1));
        let (width, height) = ((a.0 - b.0).abs(), (a.1 - b.1).abs());
        writeln!(
            self.0,
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.2}" {attributes}/>"#
        )
    }

    pub(super) fn bar(&mut self, a: Point, b: Point, kind: BarKind) -> io::Result<()> {
        let look = kind.look();
        self.rectangle(a, b, &format!(r#"fill="{}" {}"#, look.fill, stroke(look.edge)))
    }

    pub(super) fn circle(&mut self, at: Point, radius: f64, attributes: &str) -> io::Result<()> {
        writeln!(self.0, "{}", figure(at, radius, (0, 0.0), attributes))
    }

    pub(super) fn span(
        &mut self,
        (x, y): Point,
        until: f64,
        (status, colour): (Status, Option<&'static str>),
        scale: f64,
    ) -> io::Result<()> {
        let row = status.look().row;
        let row = Stroke { colour: colour.unwrap_or(row.colour), width: row.width * scale, ..row };
        let shortest = if status == Status::Inside { 6.0 } else { 2.0 };
        self.line((x, y), (until.max(x + shortest), y), &stroke(row))
    }

    pub(super) fn cross(&mut self, (x, y): Point, reach: f64) -> io::Result<()> {
        let stroke = format!(r#"stroke="{RED}" stroke-width="{}""#, reach / 2.0);
        [-reach, reach]
            .into_iter()
            .try_for_each(|side| self.line((x - reach, y - side), (x + reach, y + side), &stroke))
    }

    pub(super) fn symbol(&mut self, at: Point, shape: Shape) -> io::Result<()> {
        let attributes = format!(r#"fill="{}" {}"#, shape.fill, stroke(shape.edge));
        let figure = figure(at, SYMBOL_RADIUS, (shape.corners, shape.angle), &attributes);
        writeln!(self.0, "{figure}")
    }
}
