//! SVG elements, and the symbols that the diagram and its legend share.

use std::io::{self, Write};

use crate::record::view::timeline::{DotKind, Kind, Status};

pub(super) type Point = (f64, f64);

pub(super) const INK: &str = "#1c232b";
pub(super) const RED: &str = "#c0392b";
pub(super) const PAUSE_TINT: &str = r##"fill="#7b8794" opacity="0.35""##;
pub(super) const DROPPED_DASHES: &str = r#" stroke-dasharray="5 3""#;
pub(super) const COPY_DASHES: &str = r#" stroke-dasharray="1.5 2.5""#;
const LETTER_WIDTH: f64 = 7.6;

/// Enough for text of the usual size in any sans-serif font.
pub(super) fn width_of(text: &str) -> f64 {
    LETTER_WIDTH * text.chars().count() as f64
}

/// The colour, width and dashes of a row. Each differs in more than colour.
fn look(status: Status) -> (&'static str, f64, &'static str) {
    match status {
        Status::Idle => ("#9aa3ad", 1.0, "none"),
        Status::PreCandidate => ("#39424e", 3.5, "3 2"),
        Status::Candidate => ("#39424e", 3.5, "none"),
        Status::Relay => ("#39424e", 1.8, "7 3"),
        Status::Defeated => ("#9aa3ad", 1.5, "2 4"),
        Status::Follower => ("#39424e", 1.8, "none"),
        Status::Leader => ("#f2c230", 10.0, "none"),
        Status::Waiting => ("#8e6bbf", 3.5, "5 3"),
        Status::Inside => ("#5b2c9f", 12.0, "none"),
        Status::Proposer => ("#39424e", 3.5, "none"),
        Status::Decided => ("#14774f", 7.0, "none"),
        Status::Crashed => (RED, 7.0, "1.5 4"),
    }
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
        kinds.iter().enumerate().try_for_each(|(index, Kind { colour, .. })| {
            writeln!(
                self.0,
                r#"<marker id="k{index}" refX="6" refY="2.5" markerWidth="6" markerHeight="5" orient="auto"><path d="M0 0L6 2.5L0 5z" fill="{colour}"/></marker>"#,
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

    pub(super) fn circle(
        &mut self,
        (x, y): Point,
        radius: f64,
        attributes: &str,
    ) -> io::Result<()> {
        writeln!(self.0, r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" {attributes}/>"#)
    }

    pub(super) fn span(
        &mut self,
        (x, y): Point,
        until: f64,
        status: Status,
        scale: f64,
    ) -> io::Result<()> {
        let (colour, width, dashes) = look(status);
        let width = width * scale;
        let attributes =
            format!(r#"stroke="{colour}" stroke-width="{width:.2}" stroke-dasharray="{dashes}""#);
        let shortest = if status == Status::Inside { 6.0 } else { 2.0 };
        self.line((x, y), (until.max(x + shortest), y), &attributes)
    }

    pub(super) fn cross(&mut self, (x, y): Point, reach: f64) -> io::Result<()> {
        let stroke = format!(r#"stroke="{RED}" stroke-width="{}""#, reach / 2.0);
        [-reach, reach]
            .into_iter()
            .try_for_each(|side| self.line((x - reach, y - side), (x + reach, y + side), &stroke))
    }

    pub(super) fn swallowed(&mut self, at: Point) -> io::Result<()> {
        self.circle(at, 3.8, "")
    }

    pub(super) fn dot(&mut self, (x, y): Point, kind: DotKind) -> io::Result<()> {
        let hollow = format!(r#"fill="white" stroke="{INK}""#);
        match kind {
            DotKind::Timeout => self.circle((x, y), 3.8, &hollow),
            DotKind::Write => self.rectangle((x - 3.5, y - 3.5), (x + 3.5, y + 3.5), &hollow),
            DotKind::Record => {
                writeln!(self.0, r#"<path d="M{x:.1} {y:.1}m0-4.5l4 7h-8z" {hollow}/>"#)
            }
            DotKind::RandomChoice => {
                writeln!(self.0, r#"<path d="M{x:.1} {y:.1}m0-4l4 4l-4 4l-4-4z" {hollow}/>"#)
            }
        }
    }
}
