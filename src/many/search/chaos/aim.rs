//! Faults that are aimed at rare steps, such as the one in which a process takes the lead.
//!
//! A fault at a random time nearly always meets a heartbeat. So the run is watched, and its steps
//! are sorted by what they do. A seed picks some of those sorts, and for each a way to strike the
//! process that takes such a step. It does so again and again, since many bugs need the same mishap
//! to befall several leaders in a row.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};
use std::mem::discriminant;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Chaos, Striker};
use crate::model::scenario::{Fault, StepHook};
use crate::protocol::{Effect, Index};

const MOST_STRIKES: u64 = 100;

pub(in crate::many::search) struct Aim<'a> {
    striker: Striker<'a>,
    kinds: Vec<Chaos>,
    /// The steps that have not been looked at. `None` once there is nothing more to aim.
    steps: Arc<Mutex<Option<Vec<Step>>>>,
    sorts: Vec<Sort>,
    /// About this share of the sorts are struck.
    share: f64,
    /// How likely a strike is, when its sort of step has not been seen for a while.
    eagerness: f64,
    strikes_left: u64,
}

#[derive(Clone, Copy)]
struct Step {
    by: Index,
    sort: u64,
    /// Where its last message goes.
    to: Option<Index>,
    has_output: bool,
}

struct Sort {
    key: u64,
    last_seen: Option<u64>,
    response: Option<Response>,
}

/// How a seed strikes one sort of step.
#[derive(Clone, Copy)]
struct Response {
    kind: Chaos,
    /// Whether the victim is the receiver of the step's message.
    is_on_receiver: bool,
    /// Half of its faults come late, by up to so many rounds.
    lag: u64,
    /// The most rounds that one lasts.
    length: u64,
}

impl<'a> Aim<'a> {
    pub(super) fn new(kinds: Vec<Chaos>, mut striker: Striker<'a>) -> Self {
        let dice = &mut striker.dice;
        let share = dice.pick(&[0.25, 0.5, 1.0]);
        let eagerness = dice.pick(&[0.5, 1.0]);
        let strikes_left = 1 + dice.below(MOST_STRIKES);
        let steps = Arc::new(Mutex::new(Some(Vec::new())));
        Self { striker, kinds, steps, sorts: Vec::new(), share, eagerness, strikes_left }
    }

    /// What the run must tell of its steps.
    pub(in crate::many::search) fn hook(&self) -> StepHook {
        let steps = Arc::clone(&self.steps);
        Arc::new(move |by, effects| {
            if let Some(steps) = &mut *steps.lock() {
                steps.extend(Step::of(by, effects));
            }
        })
    }

    pub(in crate::many::search) fn is_over(&self) -> bool {
        self.steps.lock().is_none()
    }

    /// The faults to add now that this round has been run.
    pub(in crate::many::search) fn after(&mut self, round: u64) -> Vec<Fault> {
        let mut faults = Vec::new();
        let Some(mut steps) = self.steps.lock().take() else { return faults };
        if round + 1 >= self.striker.window.healed_by {
            return faults;
        }
        // Of several steps of one sort in a round, only the first can be struck.
        self.striker.dice.shuffle(&mut steps);
        for step in steps.drain(..) {
            if let Some(response) = self.response_to(step, round).filter(|_| self.strikes_left > 0)
            {
                self.strikes_left -= 1;
                faults.extend(self.strike(step, response, round + 1));
            }
        }
        *self.steps.lock() = (self.strikes_left > 0).then_some(steps);
        faults
    }

    /// The more often a sort of step comes, the less likely each is to be struck. So a rare sort
    /// gets about as many faults as a common one.
    fn response_to(&mut self, step: Step, round: u64) -> Option<Response> {
        let place = self.sorts.iter().position(|it| it.key == step.sort).unwrap_or_else(|| {
            // Goals speak of outputs, so the steps that make one matter most.
            let share = self.share * if step.has_output { 2.0 } else { 1.0 };
            let response = self.striker.dice.happens(share.min(1.0)).then(|| self.draw_response());
            self.sorts.push(Sort { key: step.sort, last_seen: None, response });
            self.sorts.len() - 1
        });
        let Sort { last_seen, response, .. } = &mut self.sorts[place];
        let wait = self.striker.window.wait as f64;
        let rarity =
            last_seen.replace(round).map_or(1.0, |last| ((round - last) as f64 / wait).min(1.0));
        response.filter(|_| self.striker.dice.happens(self.eagerness * rarity * rarity.sqrt()))
    }

    fn draw_response(&mut self) -> Response {
        let Striker { dice, window, plan, .. } = &mut self.striker;
        let (wait, hop) = (window.wait, window.wait.min(*plan.network.delay.end()));
        let kind = dice.pick(&self.kinds);
        // A process that is back at once still meets the messages of its last life.
        let is_brief = dice.happens(if kind == Chaos::Crash { 0.5 } else { 0.1 });
        Response {
            kind,
            is_on_receiver: dice.happens(0.2),
            lag: dice.pick(&[0, 2 * hop, 4 * hop, wait]),
            length: if is_brief { hop } else { wait.saturating_mul(dice.pick(&[1, 2, 4, 6])) },
        }
    }

    fn strike(&mut self, step: Step, response: Response, earliest: u64) -> Vec<Fault> {
        let Response { kind, is_on_receiver, lag, length } = response;
        let Striker { dice, window, .. } = &mut self.striker;
        let lag = if dice.happens(0.5) { 0 } else { dice.below(lag + 1) };
        let from = (earliest + lag).min(window.healed_by - 1);
        let length = length - dice.below(length.div_ceil(2));
        let victim = step.to.filter(|_| is_on_receiver).unwrap_or(step.by);
        self.striker.strike(kind, victim, from, length)
    }
}

impl Step {
    /// Two steps are of one sort if they send the same kinds of message, and ask for the same kinds
    /// of other things, in the same order.
    fn of(by: Index, effects: &VecDeque<Effect>) -> Option<Self> {
        let (mut key, mut to) = (Key::default(), None);
        let mut has_output = false;
        for effect in effects {
            match effect {
                // Whether a run is logged must not change it.
                Effect::Note(_) | Effect::Mark(_) => continue,
                Effect::Send(packet) => {
                    to = Some(packet.to);
                    packet.message.kind().hash(&mut key);
                }
                Effect::Output(output) => {
                    has_output = true;
                    discriminant(output).hash(&mut key)
                }
                _ => {}
            }
            discriminant(effect).hash(&mut key);
        }
        (key.0 != 0).then_some(Self { by, sort: key.0, to, has_output })
    }
}

/// A quick hash, since every step is hashed.
#[derive(Default)]
struct Key(u64);

impl Hasher for Key {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_isize(byte.into()));
    }

    fn write_isize(&mut self, number: isize) {
        self.0 = (self.0.rotate_left(5) ^ (number as u64 + 1)).wrapping_mul(0x517c_c1b7_2722_0a95);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
