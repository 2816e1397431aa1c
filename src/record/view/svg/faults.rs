//! The faults, and the failure that they lead to.

use std::io;

use super::pen::{pause_tint, stroke, tint};
use super::{Diagram, HALO, TOP};
use crate::record::view::looks::{PALETTE, RED, Stroke};

impl Diagram<'_> {
    pub(super) fn failure(&mut self) -> io::Result<()> {
        let Some(failure) = &self.timeline.failure else { return Ok(()) };
        let x = self.x(failure.time as f64);
        if let Some(first) = failure.loops_to {
            let (left, look) = (self.x(first as f64), format!(r#"fill="{RED}" {HALO}"#));
            self.pen.rectangle((left, TOP), (x, self.bottom), &tint(RED, 0.06))?;
            self.pen.line((left, TOP), (left, self.bottom), &stroke(PALETTE.border))?;
            self.label((left + 4.0, TOP + 12.0), &look, "repeats for ever")?;
        }
        self.pen.rectangle((x - 7.0, TOP), (x + 7.0, self.bottom), &tint(RED, 0.13))?;
        self.heading(x - 20.0, &self.timeline.verdict)?;
        let ring = format!(r#"fill="none" stroke="{RED}" stroke-width="2.5""#);
        let radius = (self.row / 2.0).clamp(2.0, 13.0);
        let mut indices = failure.indices.iter();
        indices.try_for_each(|&index| self.pen.circle((x, self.y(index as f64)), radius, &ring))
    }

    pub(super) fn faults(&mut self) -> io::Result<()> {
        let timeline = self.timeline;
        let edge = stroke(PALETTE.border);
        for partition in &timeline.partitions {
            let (left, right) = self.stretch(partition.period);
            let mut sides = vec![partition.groups.len(); timeline.ids.len()];
            for (side, group) in partition.groups.iter().enumerate() {
                group.iter().for_each(|&index| sides[index] = side);
            }
            let mut top = self.top;
            for rows in sides.chunk_by(|a, b| a == b) {
                let bottom = top + self.row * rows.len() as f64;
                let tint = tint(PALETTE.sides[rows[0] % PALETTE.sides.len()], 0.25);
                self.pen.rectangle((left, top), (right, bottom), &tint)?;
                if top > self.top {
                    self.pen.line((left, top), (right, top), &edge)?;
                }
                top = bottom;
            }
            self.heading(left, &partition.text)?;
        }
        for overlap in &timeline.overlaps {
            let (left, right) = self.stretch(overlap.period);
            self.pen.rectangle((left, self.top), (right, self.bottom), &tint(RED, 0.1))?;
            self.label((left + 4.0, self.bottom - 4.0), &format!(r#"fill="{RED}""#), overlap.text)?;
        }
        for fault in &timeline.link_faults {
            let ((left, right), (one, other)) = (self.stretch(fault.period), fault.link);
            let (top, bottom) = (self.y(one.min(other) as f64), self.y(one.max(other) as f64));
            let colour = fault.harm.look().colour;
            let tint =
                format!(r#"fill="{colour}" fill-opacity="0.07" {}"#, stroke(fault.harm.look()));
            self.pen.rectangle((left, top), (right, bottom), &tint)?;
            // The label is on the band itself, since several faults may begin together. It goes in
            // the first gap between the band's rows that is free, or else a line lower.
            let (row, look) = (self.row, format!(r#"fill="{colour}" {HALO}"#));
            let gaps = (0..one.abs_diff(other)).map(|gap| gap as f64 * row).chain([13.0]);
            let lines = Vec::from_iter(gaps.map(|gap| top + gap + row / 2.0 + 4.0));
            self.label_at_any(left + 4.0, &lines, &look, &fault.text)?;
        }
        for fault in &timeline.process_faults {
            let ((left, right), y) = (self.stretch(fault.period), self.y(fault.index as f64));
            let (colour, below) = (fault.harm.look().colour, y + (self.row / 4.0).min(9.0));
            let stroke = stroke(Stroke { width: 2.5, ..fault.harm.look() });
            self.pen.line((left, below), (right.max(left + 4.0), below), &stroke)?;
            let look = format!(r#"font-size="11" fill="{colour}" {HALO}"#);
            self.label((left, below + 13.0), &look, &fault.text)?;
        }
        let reach = (self.row * 0.4).clamp(2.0, 12.0);
        timeline.pauses.iter().try_for_each(|pause| {
            let ((left, right), y) = (self.stretch(pause.period), self.y(pause.index as f64));
            self.pen.rectangle((left, y - reach), (right, y + reach), &pause_tint())
        })
    }
}
