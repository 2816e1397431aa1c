//! A lane for each client of a store, above the processes.

use std::io;

use super::pen::width_of;
use super::{BOLD, Diagram, HALO, TOP, WIDTH};
use crate::record::view::looks::RED;
use crate::record::view::timeline::{Bar, Timeline};

const LANE: f64 = 26.0;
const MOST_HEIGHT: f64 = 320.0;
/// Lanes that are narrower than this have words only for a failure.
const WORDY_LANE: f64 = 16.0;
/// The labels on the bars are smaller than the usual text.
const SMALL: f64 = 0.85;

#[derive(Clone, Copy)]
struct Lane {
    middle: f64,
    height: f64,
    is_blamed: bool,
}

fn count(timeline: &Timeline) -> usize {
    timeline.operations.iter().map(|bar| bar.lane + 1).max().unwrap_or(0)
}

/// How far the lanes push the rest of the picture down.
pub(super) fn height(timeline: &Timeline) -> f64 {
    (count(timeline) as f64 * LANE).min(MOST_HEIGHT)
}

/// The widest name of a lane.
pub(super) fn name_width(timeline: &Timeline) -> f64 {
    count(timeline).checked_sub(1).map_or(0.0, |last| BOLD * width_of(&name(last)))
}

fn name(lane: usize) -> String {
    format!("client {}", lane + 1)
}

/// In a crowd of clients, those that show the failure keep their height, up to half of all.
fn lanes(timeline: &Timeline) -> Vec<Lane> {
    let (all, room) = (count(timeline), height(timeline));
    let mut blamed = vec![false; all];
    for bar in &timeline.operations {
        blamed[bar.lane] |= bar.is_blamed;
    }
    let few = blamed.iter().filter(|&&is_blamed| is_blamed).count() as f64;
    let wide = (0.5 * room / few).min(LANE).max(room / all as f64);
    let (narrow, mut bottom) = ((room - few * wide) / (all as f64 - few), TOP);
    let lane = |is_blamed| {
        let height = if is_blamed { wide } else { narrow };
        bottom += height;
        Lane { middle: bottom - height / 2.0, height, is_blamed }
    };
    blamed.into_iter().map(lane).collect()
}

/// On a bar if the words fit, and else beside it. There a pointer keeps them from being taken for the
/// label of a bar that they lie over.
fn places_for(text: &str, (left, right): (f64, f64)) -> Vec<((f64, f64), String)> {
    let width = SMALL * BOLD * width_of(text);
    if width <= right - left {
        return vec![((left, right), text.into())];
    }
    let reach = 3.0 + width + width_of("◂");
    vec![
        ((right + 3.0, right + reach), format!("◂{text}")),
        ((left - reach, left - 3.0), format!("{text}▸")),
    ]
}

impl Diagram<'_> {
    /// Those that show a failure are drawn last, and get the room for their words first.
    pub(super) fn operations(&mut self) -> io::Result<()> {
        let timeline = self.timeline;
        let (blamed, others) = timeline.operations.iter().partition::<Vec<_>, _>(|it| it.is_blamed);
        let (lanes, red) = (lanes(timeline), format!(r#"font-weight="bold" fill="{RED}""#));
        for (nth, lane) in lanes.iter().enumerate().filter(|(_, lane)| lane.is_blamed) {
            self.name_row(lane.middle, &red, &name(nth))?;
        }
        for (nth, lane) in lanes.iter().enumerate() {
            self.name_row(lane.middle, "", &name(nth))?;
        }
        for bar in others.iter().chain(&blamed) {
            let ((left, right), Lane { middle, height, .. }) = (self.ends(bar), lanes[bar.lane]);
            let reach = 0.35 * height;
            self.pen.bar((left, middle - reach), (right, middle + reach), bar.drawn_as())?;
        }
        let mut taken = Vec::from_iter(blamed.iter().map(|bar| (bar.lane, self.ends(bar))));
        let is_free = |taken: &[(usize, (f64, f64))], lane, (left, right): (f64, f64)| {
            !taken.iter().any(|&(it, ends)| it == lane && ends.0 < right && left < ends.1)
        };
        for bar in blamed {
            let ends = self.ends(bar);
            let mut places = bar.labels.iter().flat_map(|text| places_for(text, ends));
            let best = places.find(|&(it, _)| {
                it == ends || it.0 >= self.left && it.1 <= WIDTH && is_free(&taken, bar.lane, it)
            });
            if let Some((place, text)) = best {
                taken.push((bar.lane, place));
                self.caption(place, lanes[bar.lane], &format!("{red} {HALO}"), &text)?;
            }
        }
        for bar in others {
            let ((left, right), lane) = (self.ends(bar), lanes[bar.lane]);
            let fitting = bar.labels.iter().find(|it| SMALL * width_of(it) <= right - left);
            let has_room = lane.height >= WORDY_LANE && is_free(&taken, bar.lane, (left, right));
            if let Some(text) = fitting.filter(|_| has_room) {
                self.caption((left, right), lane, "", text)?;
            }
        }
        Ok(())
    }

    /// One that returns at once has some width too, but never so much that it meets the next.
    fn ends(&self, bar: &Bar) -> (f64, f64) {
        let margin = (self.unit_width() / 4.0).min(3.0);
        let right = if bar.is_open { self.x(f64::MAX) } else { self.x(bar.until as f64) + margin };
        (self.x(bar.from as f64) - margin, right)
    }

    fn caption(&mut self, ends: (f64, f64), lane: Lane, look: &str, text: &str) -> io::Result<()> {
        let look = format!(r#"font-size="11" text-anchor="middle" {look}"#);
        self.pen.text((f64::midpoint(ends.0, ends.1), lane.middle + 4.0), &look, text)
    }
}
