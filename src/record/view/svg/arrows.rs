//! The messages. Where they would run together, they are faded and then thinned.

use std::collections::HashMap;
use std::io;

use super::pen::{Point, dashes, width_of};
use super::{Diagram, HALO, ROOMY_ROW, WIDTH, WORDY_ROW};
use crate::record::view::looks::{MUTED, PALETTE};
use crate::record::view::timeline::{Flight, Timeline};

const COLUMN_WIDTH: f64 = 24.0;
const ARROWHEAD: f64 = 8.0;
/// Arrows of one kind fade once they cross the picture's height this many times within a column.
const CROWD: f64 = 40.0;
/// The same where a round is narrower than an arrowhead, for steady traffic such as heartbeats.
const CROWD_WHEN_NARROW: f64 = 0.7;
/// Many lines that are fainter than this add up to a false colour.
const FAINTEST: f64 = 0.15;
/// The fractional parts of its multiples are spread evenly, so a sample by them has no stripes.
const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;

/// How far along its arrow an id stands. Opposite arrows cross half way, so it keeps clear of that.
const TAG_PLACE: f64 = 0.3;

/// The id that a message carries, and where to write it.
pub(super) struct Tag {
    middle: Point,
    origin: usize,
    kind: usize,
}

impl Diagram<'_> {
    pub(super) fn arrows(&mut self) -> io::Result<()> {
        let Timeline { flights, ids, .. } = self.timeline;
        let crowd = if self.unit_width() >= ARROWHEAD { CROWD } else { CROWD_WHEN_NARROW };
        let column = |flight: &Flight| (self.x(flight.sent as f64) / COLUMN_WIDTH) as usize;
        let groups: Vec<_> = flights.iter().map(|flight| (flight.kind, column(flight))).collect();
        let mut crossings: HashMap<_, f64> = HashMap::new();
        // A ring's hops join into lines, which are worth seeing however many there are.
        for (flight, group) in flights.iter().zip(&groups).filter(|it| it.0.way == 0) {
            *crossings.entry(group).or_default() +=
                flight.from.abs_diff(flight.to) as f64 / ids.len() as f64;
        }
        let mut drawn = 0;
        for (index, (flight, group)) in flights.iter().zip(&groups).enumerate() {
            let crossings = crossings.get(group).copied().unwrap_or(0.0);
            let is_in_sample = (index as f64 * GOLDEN_RATIO).fract() * crossings * FAINTEST < CROWD;
            if is_in_sample && !flight.is_fault() {
                self.arrow(flight, (crowd / crossings).clamp(FAINTEST, 1.0))?;
                drawn += 1;
            }
        }
        // These come last, to lie on top of any crowd.
        for flight in flights.iter().filter(|flight| flight.is_fault()) {
            self.arrow(flight, 1.0)?;
            drawn += 1;
        }
        if drawn < flights.len() {
            let notice = format!("{drawn} of {} drawn", flights.len());
            self.pen.text((WIDTH - 24.0 - width_of(&notice), self.bottom + 34.0), "", &notice)?;
        }
        Ok(())
    }

    /// They get the room that the other labels have left.
    pub(super) fn tags(&mut self) -> io::Result<()> {
        let (timeline, mut has_any) = (self.timeline, false);
        for Tag { middle: (x, y), origin, kind } in std::mem::take(&mut self.tags) {
            let (id, colour) = (&timeline.ids[origin], timeline.kinds[kind].colour);
            let look = format!(r#"font-size="11" font-weight="bold" fill="{colour}" {HALO}"#);
            has_any |= self.label((x - width_of(id) / 2.0, y + 4.0), &look, id)?;
        }
        if has_any {
            let key = "A number on an arrow is the id that the message carries";
            self.pen.text((16.0, self.bottom + 34.0), &format!(r#"fill="{MUTED}""#), key)?;
        }
        Ok(())
    }

    /// An id that is wider than a round could be taken for that of the next arrow.
    fn tag(&mut self, flight: &Flight, start: Point, end: Point) {
        let fits = |&it: &usize| width_of(&self.timeline.ids[it]) <= self.unit_width();
        if let Some(origin) = flight.origin.filter(fits).filter(|_| self.row >= WORDY_ROW) {
            let along = |from: f64, to: f64| from + TAG_PLACE * (to - from);
            let middle = (along(start.0, end.0), along(start.1, end.1));
            self.tags.push(Tag { middle, origin, kind: flight.kind });
        }
    }

    fn arrow(&mut self, flight: &Flight, opacity: f64) -> io::Result<()> {
        let is_roomy = self.row >= ROOMY_ROW;
        let (from, to, way) = (flight.from as f64, flight.to as f64, f64::from(flight.way));
        let aside = if is_roomy { 5.0 * f64::from(flight.lane) } else { 0.0 };
        let mut start = (self.x(flight.sent as f64) + aside, self.y(from));
        let mut end = (self.x(flight.ended.unwrap_or(u64::MAX) as f64) + aside, self.y(to));
        let (colour, width) =
            (self.timeline.kinds[flight.kind].colour, if is_roomy { 1.3 } else { 0.6 });
        let mut attributes = format!(r#"stroke="{colour}" stroke-width="{width}""#);
        if opacity < 1.0 {
            attributes += &format!(r#" stroke-opacity="{opacity:.2}""#);
        }
        if flight.is_dropped || flight.is_copy {
            attributes += &dashes(if flight.is_dropped { PALETTE.dropped } else { PALETTE.copy });
        }
        // The link that closes the ring leaves at one edge and comes back at the other.
        let wraps = flight.way != 0 && from + way != to;
        if flight.ended.is_none() {
            end.1 =
                self.y(if wraps { from + way / 2.0 } else { to - (to - from).clamp(-0.4, 0.4) });
            return self.pen.line(start, end, &attributes);
        }
        if opacity > 0.9 {
            self.tag(flight, start, if wraps { (end.0, self.y(from + way)) } else { end });
        }
        if wraps {
            let middle = f64::midpoint(start.0, end.0);
            self.pen.line(start, (middle, self.y(from + way / 2.0)), &attributes)?;
            start = (middle, self.y(to - way / 2.0));
        }
        if is_roomy && opacity > 0.9 && !flight.is_dropped {
            attributes += &format!(r#" marker-end="url(#k{})""#, flight.kind);
        }
        self.pen.line(start, end, &attributes)?;
        if flight.is_dropped {
            self.pen.cross(end, if is_roomy { 4.0 } else { 2.0 })?;
        } else if let Some(head) = flight.mark.and_then(|it| it.look().head).filter(|_| is_roomy) {
            self.pen.symbol(end, head)?;
        }
        Ok(())
    }
}
