//! The faults, and the failure that they lead to.

use std::io;

use super::pen::{PAUSE_TINT, RED};
use super::{Diagram, HALO, TOP};
use crate::record::view::timeline::Harm;

const SIDE_TINTS: [&str; 4] = ["#56b4e9", "#e69f00", "#009e73", "#cc79a7"];

fn colour(harm: Harm) -> &'static str {
    match harm {
        Harm::Cut | Harm::Loss => RED,
        Harm::Delay => "#8a5f00",
        Harm::Clock => "#5b2c9f",
    }
}

impl Diagram<'_> {
    pub(super) fn failure(&mut self) -> io::Result<()> {
        let Some(failure) = &self.timeline.failure else { return Ok(()) };
        let (x, tint) = (self.x(failure.time as f64), format!(r#"fill="{RED}" opacity="0.13""#));
        self.pen.rectangle((x - 7.0, TOP), (x + 7.0, self.bottom), &tint)?;
        self.heading(x - 20.0, &self.timeline.verdict)?;
        let ring = format!(r#"fill="none" stroke="{RED}" stroke-width="2.5""#);
        let radius = (self.row / 2.0).clamp(2.0, 13.0);
        let mut indices = failure.indices.iter();
        indices.try_for_each(|&index| self.pen.circle((x, self.y(index as f64)), radius, &ring))
    }

    pub(super) fn faults(&mut self) -> io::Result<()> {
        let timeline = self.timeline;
        let edge = format!(r#"stroke="{RED}" stroke-width="1.5" stroke-dasharray="5 4""#);
        for partition in &timeline.partitions {
            let (left, right) = self.stretch(partition.period);
            let mut sides = vec![partition.groups.len(); timeline.ids.len()];
            for (side, group) in partition.groups.iter().enumerate() {
                group.iter().for_each(|&index| sides[index] = side);
            }
            let mut top = TOP;
            for rows in sides.chunk_by(|a, b| a == b) {
                let bottom = top + self.row * rows.len() as f64;
                let tint = SIDE_TINTS[rows[0] % SIDE_TINTS.len()];
                let tint = format!(r#"fill="{tint}" opacity="0.25""#);
                self.pen.rectangle((left, top), (right, bottom), &tint)?;
                if top > TOP {
                    self.pen.line((left, top), (right, top), &edge)?;
                }
                top = bottom;
            }
            self.heading(left, &partition.text)?;
        }
        for overlap in &timeline.overlaps {
            let (left, right) = self.stretch(overlap.period);
            self.pen.rectangle(
                (left, TOP),
                (right, self.bottom),
                &format!(r#"fill="{RED}" opacity="0.1""#),
            )?;
            self.label((left + 4.0, self.bottom - 4.0), &format!(r#"fill="{RED}""#), overlap.text)?;
        }
        for fault in &timeline.link_faults {
            let ((left, right), (one, other)) = (self.stretch(fault.period), fault.link);
            let (top, bottom) = (self.y(one.min(other) as f64), self.y(one.max(other) as f64));
            let colour = colour(fault.harm);
            let tint =
                format!(r#"fill="{colour}" fill-opacity="0.07" {}"#, edge.replace(RED, colour));
            self.pen.rectangle((left, top), (right, bottom), &tint)?;
            // The label is on the band itself, since several faults may begin together. It goes in
            // the first gap between the band's rows that is free, or else a line lower.
            let (row, look) = (self.row, format!(r#"fill="{colour}" {HALO}"#));
            for gap in (0..one.abs_diff(other)).map(|gap| gap as f64 * row).chain([13.0]) {
                if self.label((left + 4.0, top + gap + row / 2.0 + 4.0), &look, &fault.text)? {
                    break;
                }
            }
        }
        for fault in &timeline.process_faults {
            let ((left, right), y) = (self.stretch(fault.period), self.y(fault.index as f64));
            let (colour, below) = (colour(fault.harm), y + (self.row / 4.0).min(9.0));
            let stroke = format!(r#"stroke="{colour}" stroke-width="2.5" stroke-dasharray="6 2""#);
            self.pen.line((left, below), (right.max(left + 4.0), below), &stroke)?;
            self.label(
                (left, below + 13.0),
                &format!(r#"font-size="11" fill="{colour}" {HALO}"#),
                &fault.text,
            )?;
        }
        let reach = (self.row * 0.4).clamp(2.0, 12.0);
        timeline.pauses.iter().try_for_each(|pause| {
            let ((left, right), y) = (self.stretch(pause.period), self.y(pause.index as f64));
            self.pen.rectangle((left, y - reach), (right, y + reach), PAUSE_TINT)
        })
    }
}
