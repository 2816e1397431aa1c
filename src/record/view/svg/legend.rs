//! The legend, with only what occurs.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use super::pen::{Pen, Point, dashes, pause_tint, width_of};
use crate::record::view::looks::{BarKind, INK, PALETTE, Shape, Status};
use crate::record::view::timeline::Bar;
use crate::record::view::timeline::Timeline;

const LEFT: f64 = 16.0;
const LINE_HEIGHT: f64 = 24.0;

#[derive(Clone, Copy)]
enum Sample {
    Kind(usize),
    Copy,
    Dropped,
    Unfinished,
    Symbol(Shape),
    Paused,
    Bar(BarKind),
    Row(Status, Option<&'static str>),
}

pub(super) struct Legend<'a> {
    timeline: &'a Timeline,
    /// Each with its place, counted from the legend's top.
    entries: Vec<(Point, Sample, &'a str)>,
    pub(super) height: f64,
}

impl<'a> Legend<'a> {
    /// The messages come first, and the rows and the bars begin a new line.
    pub(super) fn new(timeline: &'a Timeline, width: f64) -> Self {
        let Timeline { kinds, flights, looks, standings, pauses, .. } = timeline;
        let extras = [
            (flights.iter().any(|it| it.is_copy), Sample::Copy, "copy"),
            (flights.iter().any(|it| it.is_dropped), Sample::Dropped, "dropped"),
            (flights.iter().any(|it| it.ended.is_none()), Sample::Unfinished, "still in flight"),
        ];
        let heads = flights.iter().filter_map(|it| Some((&*it.fate, it.mark?.look().head?)));
        let dots = looks.dots.values().map(|look| (look.name, look.shape));
        let symbols = BTreeMap::from_iter(heads).into_iter().chain(dots);
        let symbols = symbols.map(|(word, shape)| (Sample::Symbol(shape), word));
        let kinds = kinds.iter().enumerate().map(|(index, it)| (Sample::Kind(index), &*it.name));
        let extras = extras.into_iter().filter(|it| it.0).map(|(_, sample, word)| (sample, word));
        let rows = standings.iter().map(|it| (Sample::Row(it.status, it.colour), &*it.name));

        let mut legend = Self { timeline, entries: Vec::new(), height: 0.0 };
        legend.flow(kinds.chain(extras).chain(symbols), width);
        let paused = pauses.first().map(|_| (Sample::Paused, "paused"));
        let bars = BTreeSet::from_iter(timeline.operations.iter().map(Bar::drawn_as));
        let bars = bars.into_iter().map(|kind| (Sample::Bar(kind), kind.look().name));
        legend.flow(rows.chain(paused).chain(bars), width);
        legend
    }

    fn flow(&mut self, entries: impl Iterator<Item = (Sample, &'a str)>, width: f64) {
        let mut x = LEFT;
        for (sample, word) in entries {
            let room = 54.0 + width_of(word);
            if x > LEFT && x + room > width {
                (x, self.height) = (LEFT, self.height + LINE_HEIGHT);
            }
            self.entries.push(((x, self.height), sample, word));
            x += room;
        }
        self.height += LINE_HEIGHT;
    }

    pub(super) fn draw(&self, pen: &mut Pen<'_>, top: f64) -> io::Result<()> {
        let plain = format!(r#"stroke="{INK}" stroke-width="1.3""#);
        for &((x, y), sample, word) in &self.entries {
            let y = top + y;
            let (left, middle, right) = ((x, y), (x + 14.0, y), (x + 28.0, y));
            pen.text((x + 34.0, y + 4.0), "", word)?;
            match sample {
                Sample::Kind(index) => {
                    let colour = self.timeline.kinds[index].colour;
                    let head = format!(r#"marker-end="url(#k{index})""#);
                    let look = format!(r#"stroke="{colour}" stroke-width="1.6" {head}"#);
                    pen.line(left, right, &look)
                }
                Sample::Copy => pen.line(left, right, &format!("{plain}{}", dashes(PALETTE.copy))),
                Sample::Dropped => pen.cross(middle, 4.0),
                // Aslant, or it would look like a row.
                Sample::Unfinished => pen.line((x, y - 5.0), (right.0, y + 5.0), &plain),
                Sample::Symbol(shape) => pen.symbol(middle, shape),
                Sample::Paused => pen.rectangle((x, y - 8.0), (right.0, y + 8.0), &pause_tint()),
                Sample::Bar(kind) => pen.bar((x, y - 7.0), (right.0, y + 7.0), kind),
                Sample::Row(status, colour) => pen.span(left, right.0, (status, colour), 1.0),
            }?;
        }
        Ok(())
    }
}
