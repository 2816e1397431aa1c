//! One step of one process, with states and messages as numbers.

use super::inboxes::Letter;
use crate::driver::Input;
use crate::model::judge::Observation;
use crate::protocol::{Index, TimerKind};

/// All that decides a step, apart from its random choices.
#[derive(Clone, Copy)]
pub(super) struct LocalStep {
    /// The number of the process's state.
    pub(super) local: u32,
    pub(super) input: Input<Letter, u32>,
    pub(super) round: u64,
}

/// A step as three numbers, which are quick to hash and to compare. One is looked up for every move.
pub(super) type StepKey = (u64, u64, u64);

impl LocalStep {
    #[inline(always)]
    pub(super) fn key(self) -> StepKey {
        let (case, detail) = match self.input {
            Input::Boot => (0, 0),
            Input::Script => (1, 0),
            Input::Scripted(scripted) => (2, scripted as u64),
            Input::Restart { is_start_due } => (3, is_start_due.into()),
            Input::Receive(letter) => (4, letter.word()),
            Input::Lose(letter) => (5, letter.word()),
            Input::Copy(letter) => (6, letter.word()),
            Input::Request(number) => (7, number.into()),
            Input::Timeout(place) => (8, place.into()),
            Input::Wait(rounds) => (9, rounds),
        };
        (case << 32 | u64::from(self.local), detail, self.round)
    }
}

/// One way in which a step can go. A step has several if it makes random choices.
#[derive(Clone, PartialEq)]
pub(super) struct Reaction {
    /// The process's next state.
    pub(super) local: u32,
    /// Each with its receiver.
    pub(super) sends: Vec<(Index, Letter)>,
    pub(super) observations: Vec<Observation>,
    pub(super) has_panicked: bool,
}

/// What the search needs to know of one state of one process.
#[derive(Clone)]
pub(super) struct Local {
    /// Which arrangement of the ids it belongs to.
    pub(super) order: u32,
    pub(super) index: Index,
    pub(super) is_paused: bool,
    /// The round of the next line in its script.
    pub(super) next_scripted: Option<u64>,
    /// The soonest first. Without a clock, they are in the order of their names.
    pub(super) timers: Vec<RunningTimer>,
}

#[derive(Clone, Copy)]
pub(super) struct RunningTimer {
    pub(super) kind: TimerKind,
    pub(super) due: u64,
    /// Among the node's timers.
    pub(super) place: u32,
}

impl Local {
    /// The timer that runs out next. None does during a pause.
    pub(super) fn next_timer(&self) -> Option<RunningTimer> {
        self.timers.first().copied().filter(|_| !self.is_paused)
    }

    /// The next round in which it has something to do without being sent anything.
    pub(super) fn alarm(&self) -> Option<u64> {
        self.next_scripted.into_iter().chain(self.next_timer().map(|timer| timer.due)).min()
    }
}
