//! A lane for each client of a store, above the processes.

use std::io;

use super::pen::width_of;
use super::{Diagram, HALO, TOP};
use crate::record::view::looks::RED;
use crate::record::view::timeline::Timeline;

const LANE: f64 = 26.0;
const MOST_HEIGHT: f64 = 320.0;
/// Lanes that are narrower than this have no words.
const WORDY_LANE: f64 = 16.0;
/// The labels on the bars are smaller than the usual text.
const SMALL: f64 = 0.8;

fn lanes(timeline: &Timeline) -> usize {
    timeline.operations.iter().map(|bar| bar.lane + 1).max().unwrap_or(0)
}

/// How far the lanes push the rest of the picture down.
pub(super) fn height(timeline: &Timeline) -> f64 {
    (lanes(timeline) as f64 * LANE).min(MOST_HEIGHT)
}

/// The widest name of a lane.
pub(super) fn name_width(timeline: &Timeline) -> f64 {
    if timeline.operations.is_empty() { 0.0 } else { width_of(&name(lanes(timeline) - 1)) }
}

fn name(lane: usize) -> String {
    format!("client {}", lane + 1)
}

impl Diagram<'_> {
    pub(super) fn operations(&mut self) -> io::Result<()> {
        let timeline = self.timeline;
        let row = height(timeline) / lanes(timeline) as f64;
        let middle = |lane: usize| TOP + (lane as f64 + 0.5) * row;
        for lane in (0..lanes(timeline)).step_by((WORDY_LANE / row).ceil().max(1.0) as usize) {
            self.pen.text(
                (self.left - 12.0, middle(lane) + 4.0),
                r#"text-anchor="end""#,
                &name(lane),
            )?;
        }
        // Those that show a failure come last, so that nothing covers them.
        let (blamed, others) = timeline.operations.iter().partition::<Vec<_>, _>(|it| it.is_blamed);
        for bar in others.into_iter().chain(blamed) {
            let (left, right) = (self.x(bar.from as f64) - 1.5, self.x(bar.until as f64) + 1.5);
            let (y, width) = (middle(bar.lane), if bar.is_blamed { 2.5 } else { 1.0 });
            let dashes = if bar.is_unknown { r#" stroke-dasharray="3 2""# } else { "" };
            let look = format!(
                r#"fill="{}" stroke="{}" stroke-width="{width}"{dashes}"#,
                bar.fill, bar.edge
            );
            self.pen.rectangle((left, y - 0.35 * row), (right, y + 0.35 * row), &look)?;
            let fitting = bar.labels.iter().find(|it| SMALL * width_of(it) <= right - left);
            let look = r#"font-size="10" text-anchor="middle""#;
            let (text, look) = match fitting {
                Some(text) if row >= WORDY_LANE => (text, look.into()),
                _ if bar.is_blamed => (&bar.labels[1], format!(r#"{look} fill="{RED}" {HALO}"#)),
                _ => continue,
            };
            self.pen.text(((left + right) / 2.0, y + 3.5), &look, text)?;
        }
        Ok(())
    }
}
