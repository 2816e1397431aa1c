//! When a run failed and what led to it, as the judge and the story tell.

use super::looks::{BarKind, Status};
use super::timeline::{Failure, Remark, Timeline, index_of};
use crate::model::event::{Event, EventKind};
use crate::model::judge::{Judge, Limit, Ruling, Verdict};
use crate::protocol::{Goal, Names, World};
use crate::record::story::Story;

const MOST_REMARKS: usize = 3;

pub(super) struct Witness {
    story: Story,
    now: u64,
    /// The first time at whose end safety was broken, as by two leaders, and the story until
    /// then. The ruling has a moment too, but on `free` that is a tick, which holds many steps.
    clash: Option<(u64, Story)>,
}

impl Witness {
    pub(super) fn new(goal: Goal, names: &Names) -> Self {
        Self { story: Story::new(goal, names), now: 0, clash: None }
    }

    /// The event's round is the picture's time, and the judge has already seen it.
    pub(super) fn hear(&mut self, event: &Event, judge: &Judge) {
        if event.round > self.now && self.clash.is_none() && judge.has_broken_safety() {
            self.clash = Some((self.now, self.story.clone()));
        }
        self.now = event.round;
        self.story.hear(event);
    }

    /// A run that was only stopped early has none. Of the remarks, it keeps the latest that came
    /// before the failure.
    pub(super) fn failure(
        self,
        ruling: &Ruling,
        world: &World,
        timeline: &Timeline,
        mut remarks: Vec<Remark>,
    ) -> Option<Failure> {
        let (time, story) = match (ruling.verdict, ruling.moment, self.clash) {
            (Verdict::Ok | Verdict::Inconclusive, ..) => return None,
            (Verdict::Limit, ..) if ruling.limit != Some(Limit::Endless) => return None,
            (Verdict::Violated | Verdict::Panicked, Some(_), _) | (_, Some(_), None) => {
                (self.now, self.story)
            }
            (_, Some(_), Some(clash)) => clash,
            (_, None, _) => (timeline.end, self.story),
        };
        let blamed = Vec::from_iter(timeline.operations.iter().filter(|bar| bar.is_blamed));
        // The few operations that tell a failure need not be the first that went wrong.
        let returned = blamed.iter().filter(|bar| bar.kind != BarKind::Unknown);
        let time = returned.map(|bar| bar.until).fold(time, u64::max);
        let indices = ruling.involved.iter().filter_map(|&id| index_of(world, id));
        remarks.retain(|remark| remark.time <= time);
        remarks.drain(..remarks.len().saturating_sub(MOST_REMARKS));
        remarks.extend(blamed.iter().map(|bar| bar.remark(timeline.unit)));
        Some(Failure {
            time,
            is_sudden: ruling.moment.is_some(),
            since: (blamed.iter().map(|bar| bar.from).min())
                .or_else(|| indices.clone().filter_map(|it| held_since(timeline, it, time)).min())
                .unwrap_or(time),
            loops_to: None,
            indices: indices.collect(),
            story: story.finish(),
            // An invariant is about states, which the steps do not show.
            states: if ruling.verdict == Verdict::Violated {
                last_states(timeline)
            } else {
                Vec::new()
            },
            remarks,
        })
    }
}

/// When a process last began to lead, to be inside or to have decided, up to this time.
fn held_since(timeline: &Timeline, index: usize, time: u64) -> Option<u64> {
    let holds = |status| matches!(status, Status::Leader | Status::Inside | Status::Decided);
    let mut spans = timeline.lives[index].iter();
    spans.rfind(|span| span.from <= time && holds(span.status)).map(|span| span.from)
}

/// What each live process shows at the end, as sentences.
fn last_states(timeline: &Timeline) -> Vec<String> {
    let Timeline { ids, lives, states, .. } = timeline;
    let is_live =
        |&index: &usize| lives[index].last().is_some_and(|it| it.status != Status::Crashed);
    let sentence = |index: usize| {
        let values = states[index].last()?.values.clone();
        Some(format!("{} {}", timeline.label(index), EventKind::State { values }))
    };
    (0..ids.len()).filter(is_live).filter_map(sentence).collect()
}
