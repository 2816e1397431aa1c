//! A picture's time. It is the trace's own, except on `free`: there one tick of the wall clock holds
//! many steps, so a picture counts the steps.

use std::fmt;

use super::timeline::Period;
use crate::model::scenario::Clock;

pub(super) struct Time {
    pub(super) now: u64,
    clock: Clock,
    /// On `free`: the latest tick seen, at each step.
    ticks: Vec<u64>,
}

impl Time {
    pub(super) fn new(clock: Clock) -> Self {
        Self { now: 0, clock, ticks: Vec::new() }
    }

    pub(super) fn unit(&self) -> &'static str {
        if self.clock == Clock::Rounds { "round" } else { "step" }
    }

    pub(super) fn begin_step(&mut self, round: u64) {
        self.now = round;
        if self.clock == Clock::Ticks {
            self.now = self.ticks.len() as u64;
            self.ticks.push(round.max(self.ticks.last().copied().unwrap_or(0)));
        }
    }

    /// For a run that was stopped after rounds in which nothing happened.
    pub(super) fn run_on_to(&mut self, round: u64) {
        if self.clock == Clock::Rounds {
            self.now = self.now.max(round);
        }
    }

    /// The first time that is not before a round of the trace.
    fn start_of(&self, round: u64) -> u64 {
        match self.clock {
            Clock::Ticks => self.ticks.partition_point(|&tick| tick < round) as u64,
            Clock::Rounds | Clock::Steps => round,
        }
    }

    /// `None` if it begins after the run's end.
    pub(super) fn period(&self, from: u64, until: Option<u64>) -> Option<Period> {
        let (from, until) = (self.start_of(from), until.map(|round| self.start_of(round)));
        (from <= self.now).then_some(Period { from, until })
    }
}

/// "round 3".
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.unit(), self.now)
    }
}
