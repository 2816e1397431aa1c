//! The space-time diagram as a still picture: time runs to the right, a row for each process.

mod arrows;
mod faults;
mod legend;
mod operations;
mod pen;

use std::io::{self, Write};

use super::looks::{GREY, MUTED, PALETTE, RED, Status};
use super::lulls;
use super::timeline::{Dot, Period, Timeline};
use crate::protocol::LinkKind;
use legend::Legend;
use pen::{Pen, Point, tint, width_of};

const WIDTH: f64 = 1100.0;
const TOP: f64 = 102.0;
/// How much wider bold text is.
const BOLD: f64 = 1.1;
const HALO: &str = r#"stroke="white" stroke-width="3" paint-order="stroke""#;
/// Rows closer than this get no arrowheads, and not all get a label.
const ROOMY_ROW: f64 = 14.0;
/// Rows this far apart have room for words between them.
const WORDY_ROW: f64 = 28.0;
/// Rows this far apart have room for two lines, and it is clear to which row each belongs.
const TWO_LINE_ROW: f64 = 52.0;
/// Dots that repeat closer than this would only hide their row.
const DOT_ROOM: f64 = 20.0;

struct Diagram<'a> {
    timeline: &'a Timeline,
    pen: Pen<'a>,
    left: f64,
    /// Where the rows of the processes begin.
    top: f64,
    row: f64,
    bottom: f64,
    /// The start and the end of each label so far.
    labels: Vec<(Point, f64)>,
    /// Those of the arrows so far, which are written last.
    tags: Vec<arrows::Tag>,
}

pub(super) fn write(timeline: &Timeline, out: &mut dyn Write) -> io::Result<()> {
    let rows = timeline.ids.len() as f64;
    let row = (640.0 / rows).min(60.0);
    let left = 32.0
        + (0..timeline.ids.len())
            .map(|it| BOLD * width_of(&timeline.label(it)))
            .fold(operations::name_width(timeline), f64::max)
            .min(WIDTH / 3.0);
    let top = TOP + operations::height(timeline);
    let (bottom, legend) = (top + row * rows, Legend::new(timeline, WIDTH));
    let (labels, tags) = Default::default();
    let mut diagram = Diagram { timeline, pen: Pen(out), left, top, row, bottom, labels, tags };
    let title = format!("{}: {}", timeline.title, timeline.explanation);
    diagram.pen.open((WIDTH, bottom + 60.0 + legend.height), &title, &timeline.kinds)?;
    diagram.titles()?;
    diagram.time_axis()?;
    diagram.failure()?;
    diagram.faults()?;
    diagram.lulls()?;
    diagram.operations()?;
    diagram.name_rows()?;
    diagram.lives()?;
    diagram.arrows()?;
    diagram.milestones()?;
    diagram.dots()?;
    diagram.tags()?;
    legend.draw(&mut diagram.pen, bottom + 62.0)?;
    diagram.pen.close()
}

impl Diagram<'_> {
    fn x(&self, time: f64) -> f64 {
        let place = |time| lulls::place(&self.timeline.lulls, time);
        (place(time) / place(self.timeline.horizon())).min(1.0) * (WIDTH - 24.0 - self.left)
            + self.left
    }

    fn unit_width(&self) -> f64 {
        2.0 * (self.x(0.5) - self.x(0.0))
    }

    fn lines_of_words(&self) -> usize {
        if self.row >= TWO_LINE_ROW { 2 } else { 1 }
    }

    fn y(&self, index: f64) -> f64 {
        self.top + (index + 0.5) * self.row
    }

    fn stretch(&self, Period { from, until }: Period) -> (f64, f64) {
        let until = until.map_or(f64::MAX, |until| until as f64);
        (self.x(from as f64), self.x(until.min(self.timeline.horizon())))
    }

    /// Writes unless that would print over an earlier label, and says whether it did.
    fn label(&mut self, (x, y): Point, attributes: &str, text: &str) -> io::Result<bool> {
        let x = x.min(WIDTH - width_of(text)).max(0.0);
        let end = x + width_of(text);
        let is_in_the_way = |&((left, line), right): &(Point, f64)| {
            (line - y).abs() < 12.0 && left < end && x < right
        };
        if self.labels.iter().any(is_in_the_way) {
            return Ok(false);
        }
        self.labels.push(((x, y), end));
        self.pen.text((x, y), attributes, text).map(|()| true)
    }

    /// Writes on the first of these lines that has room.
    fn label_at_any(
        &mut self,
        x: f64,
        lines: &[f64],
        attributes: &str,
        text: &str,
    ) -> io::Result<()> {
        for &y in lines {
            if self.label((x, y), attributes, text)? {
                break;
            }
        }
        Ok(())
    }

    fn titles(&mut self) -> io::Result<()> {
        let timeline = self.timeline;
        self.pen.text((16.0, 28.0), r#"font-size="18" font-weight="bold""#, &timeline.title)?;
        let size = |text: &str, most: f64| (1.7 * WIDTH / text.len() as f64).min(most);
        let muted = format!(r#"font-size="{:.1}" fill="{MUTED}""#, size(&timeline.options, 12.0));
        self.pen.text((16.0, 47.0), &muted, &timeline.options)?;
        let mut verdict = format!("{}: {}", timeline.verdict, timeline.explanation);
        timeline.headlines.iter().for_each(|it| verdict += &format!("; {}", it.text));
        let look = format!(r#"font-size="{:.1}""#, size(&verdict, 14.0));
        self.pen.text((16.0, 68.0), &look, &verdict)
    }

    fn time_axis(&mut self) -> io::Result<()> {
        let (Timeline { lulls, end, unit, .. }, bottom) = (self.timeline, self.bottom);
        let length = lulls::place(lulls, *end as f64) as u64;
        let mut strides = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
        let most_ticks = 60 / u64::from(end.max(&10).ilog10() + 2);
        let stride = strides.find(|stride| length / stride <= most_ticks).unwrap_or(u64::MAX);
        let firsts = [0].into_iter().chain(lulls.iter().map(|lull| lull.until));
        for (first, last) in firsts.zip(lulls.iter().map(|lull| lull.from).chain([*end])) {
            for time in (first.div_ceil(stride)..=last / stride).map(|tick| tick * stride) {
                let (x, text) = (self.x(time as f64), time.to_string());
                self.pen.line((x, TOP), (x, bottom), &format!(r#"stroke="{}""#, PALETTE.grid))?;
                self.label((x - width_of(&text) / 2.0, bottom + 16.0), "", &text)?;
            }
        }
        self.pen.text((WIDTH / 2.0, bottom + 34.0), r#"text-anchor="middle""#, unit)
    }

    fn lulls(&mut self) -> io::Result<()> {
        self.timeline.lulls.iter().try_for_each(|lull| {
            let (left, right) = self.stretch(Period { from: lull.from, until: Some(lull.until) });
            self.pen.rectangle((left, TOP), (right, self.bottom), &tint(GREY, 0.2))?;
            let text = format!("{} quiet {}s", lull.until - lull.from, self.timeline.unit);
            self.label((left, TOP - 6.0), "", &text).map(drop)
        })
    }

    fn heading(&mut self, x: f64, text: &str) -> io::Result<()> {
        self.label((x, TOP - 6.0), &format!(r#"fill="{RED}""#), text).map(drop)
    }

    /// Where not all fit, the leaders, the crashed and those at fault come first.
    fn name_rows(&mut self) -> io::Result<()> {
        let timeline = self.timeline;
        let mut notable = Vec::from_iter(timeline.elected.map(|elected| elected.index));
        for status in [Status::Leader, Status::Crashed] {
            for (index, life) in timeline.lives.iter().enumerate() {
                if life.iter().any(|span| span.status == status) {
                    notable.push(index);
                }
            }
        }
        if let Some(failure) = &timeline.failure {
            notable.extend(&failure.indices);
        }
        for index in notable {
            self.name_row(self.y(index as f64), r#"font-weight="bold""#, &timeline.label(index))?;
        }
        for index in (0..timeline.ids.len()).step_by((ROOMY_ROW / self.row).ceil() as usize) {
            self.name_row(self.y(index as f64), "", &timeline.label(index))?;
        }
        Ok(())
    }

    /// Writes to the left of a row or a lane. A name with any attributes is taken to be bold.
    fn name_row(&mut self, y: f64, attributes: &str, name: &str) -> io::Result<()> {
        let width = width_of(name) * if attributes.is_empty() { 1.0 } else { BOLD };
        self.label((self.left - 12.0 - width, y + 4.0), attributes, name).map(drop)
    }

    fn lives(&mut self) -> io::Result<()> {
        let (timeline, scale) = (self.timeline, (self.row / 24.0).min(1.0));
        for index in 0..timeline.ids.len() {
            for (span, period) in timeline.spans(index) {
                let ((left, right), y) = (self.stretch(period), self.y(index as f64));
                // A ring soon has few candidates. Elsewhere they would be a black block.
                let stands_out = match span.status {
                    Status::Candidate => timeline.topology == LinkKind::Ring,
                    status => status.look().rank > 0,
                };
                let scale = if stands_out { scale.max(0.3) } else { scale };
                self.pen.span((left, y), right, (span.status, span.colour), scale)?;
            }
        }
        Ok(())
    }

    /// Terms and phases go on each row where there is room, and otherwise phases go above them all.
    fn milestones(&mut self) -> io::Result<()> {
        let timeline = self.timeline;
        let muted = format!(r#"fill="{MUTED}""#);
        if self.row < WORDY_ROW {
            // The later phases are the longer ones, so they get the room first.
            for phase in timeline.phases.iter().rev() {
                let x = self.x(phase.time as f64);
                let dashed = format!(r#"stroke="{MUTED}" stroke-dasharray="2 3""#);
                self.pen.line((x, TOP - 3.0), (x, self.bottom), &dashed)?;
                self.label((x, TOP - 6.0), &muted, &format!("phase {}", phase.number))?;
            }
            return Ok(());
        }
        for milestone in &timeline.milestones {
            let (x, y) = (self.x(milestone.time as f64), self.y(milestone.index as f64));
            let look = if milestone.is_bold { r#"font-weight="bold""# } else { &muted };
            let look = format!(r#"font-size="11" {look} {HALO}"#);
            self.pen.line((x, y - 8.0), (x, y), &format!(r#"stroke="{MUTED}""#))?;
            let lines = &[y - 9.0, y + 17.0][..self.lines_of_words()];
            self.label_at_any(x, lines, &look, &milestone.text)?;
        }
        Ok(())
    }

    fn dots(&mut self) -> io::Result<()> {
        let unit = self.unit_width();
        let has_room = |dot: &&Dot| dot.room.is_none_or(|room| room as f64 * unit >= DOT_ROOM);
        let dots = self.timeline.dots.iter().filter(has_room);
        let (routine, rare): (Vec<_>, Vec<_>) = dots.partition(|dot| dot.kind.look().is_routine);
        // The rare ones get the room for their labels first.
        for dot in rare.iter().chain(&routine) {
            let (x, y) = (self.x(dot.time as f64), self.y(dot.index as f64));
            let shape = dot.kind.look().shape;
            self.pen.symbol((x, y), shape)?;
            if self.row >= WORDY_ROW && !dot.label.is_empty() {
                let look = format!(r#"font-size="10" fill="{}" {HALO}"#, shape.edge.colour);
                let lines = if dot.kind.look().is_routine { 1 } else { self.lines_of_words() };
                self.label_at_any(x + 2.0, &[y + 16.0, y - 10.0][..lines], &look, &dot.label)?;
            }
        }
        Ok(())
    }
}
