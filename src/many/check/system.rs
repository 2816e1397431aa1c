//! A state of the whole system, and what a move does to it under any timing.
//!
//! A state is a row of numbers: the [`Globals`], the judge, and each process's own state and inbox.
//! A move changes a few of them, mostly by looking up what the same change gave before.

use super::bounds::Bounds;
use super::globals::{Globals, ProcessSet};
use super::inboxes::Inboxes;
use super::intern::SharedInterner;
use super::judges::Judges;
use super::local::{Local, LocalStep};
use super::processes::Processes;
use super::setup::Setups;
use super::steps::Steps;
use super::transition::{Action, Transition};
use crate::driver::Input;
use crate::model::event::Stop;
use crate::model::plan::Plan;
use crate::model::scenario::Scripted;
use crate::protocol::{Index, TimerKind};

pub(super) const JUDGE_WORD: usize = 1;
const GLOBALS_WORD: usize = 0;

#[inline]
pub(super) fn local_word(index: Index) -> usize {
    2 + 2 * index as usize
}

#[inline]
pub(super) fn inbox_word(index: Index) -> usize {
    3 + 2 * index as usize
}

/// Where a run stands in some state.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Status {
    Running,
    /// In a timed check, more is to happen in this round. The state is not judged until it has.
    MidRound,
    /// Nothing more happens, unless it is a fault.
    Terminated,
    /// In a timed check, the last round is over.
    AtHorizon,
    /// A timeout could fire, but for the bound on them. What would follow is unknown.
    OutOfTimeouts,
}

impl Status {
    /// Whether the check follows a run no further, unless there is a fault.
    pub(super) fn is_end(self) -> bool {
        !matches!(self, Self::Running | Self::MidRound)
    }
}

/// The tables that give a state's numbers their meaning. Each thread has a clone.
#[derive(Clone)]
pub(super) struct System<'a> {
    pub(super) setups: &'a Setups<'a>,
    pub(super) bounds: &'a Bounds,
    pub(super) size: Index,
    pub(super) steps: Steps<'a>,
    pub(super) inboxes: Inboxes,
    pub(super) judges: Judges,
    globals: SharedInterner<Globals>,
}

impl<'a> System<'a> {
    /// With `has_unordered_links`, the order of the messages on a link is no part of a state.
    pub(super) fn new(
        setups: &'a Setups<'a>,
        processes: Processes<'a>,
        has_unordered_links: bool,
    ) -> Self {
        Self {
            setups,
            bounds: setups.bounds,
            size: setups.plan(0).world.size(),
            inboxes: Inboxes::new(has_unordered_links.then(|| processes.message_keys.clone())),
            steps: Steps::new(setups, processes),
            judges: Judges::new(),
            globals: SharedInterner::new(),
        }
    }

    /// Learns the numbers that other threads have given out, so as to read their states.
    pub(super) fn catch_up(&mut self) {
        self.steps.catch_up();
        self.inboxes.catch_up();
        self.globals.catch_up();
    }

    /// The number of words in a state.
    pub(super) fn width(&self) -> usize {
        local_word(self.size)
    }

    #[inline]
    pub(super) fn globals(&self, state: &[u32]) -> &Globals {
        &self.globals.copy.get(state[GLOBALS_WORD])[0]
    }

    pub(super) fn set_globals(&mut self, state: &mut [u32], globals: Globals) {
        state[GLOBALS_WORD] = self.globals.intern(&[globals]);
    }

    #[inline]
    pub(super) fn local(&self, state: &[u32], index: Index) -> &Local {
        &self.steps.locals[state[local_word(index)] as usize]
    }

    pub(super) fn plan(&self, state: &[u32]) -> &'a Plan {
        self.setups.plan(self.globals(state).order)
    }

    /// The state before anyone has started.
    pub(super) fn blank(&mut self, plan: &Plan, globals: Globals) -> Vec<u32> {
        let mut state = vec![Inboxes::EMPTY; self.width()];
        self.set_globals(&mut state, globals);
        state[JUDGE_WORD] = self.judges.intern(globals.order, plan.judge());
        for index in 0..self.size {
            state[local_word(index)] =
                self.steps.table().processes.fresh(globals.order, plan, index);
        }
        self.steps.catch_up();
        state
    }

    /// Adds what the network may do to a message that could be delivered.
    #[inline]
    pub(super) fn add_mishaps(
        &self,
        globals: &Globals,
        index: Index,
        place: usize,
        moves: &mut Vec<Transition>,
    ) {
        if globals.may_lose(self.bounds) {
            moves.push(Transition { index, action: Action::Lose(place) });
        }
        if globals.may_duplicate(self.bounds) {
            moves.push(Transition { index, action: Action::Duplicate(place) });
        }
    }

    /// Adds the crashes that may strike a process.
    #[inline(always)]
    pub(super) fn add_crashes(&self, globals: &Globals, index: Index, moves: &mut Vec<Transition>) {
        if globals.may_crash(self.bounds)
            && !(globals.gone | globals.away).contains(index)
            && !self.setups.is_spared(globals.order, index)
        {
            if globals.crashes < self.bounds.crashes {
                moves.push(Transition { index, action: Action::CrashForGood });
            }
            if globals.restarts < self.bounds.restarts {
                moves.push(Transition { index, action: Action::CrashForNow });
            }
        }
    }

    /// The step that the move's process takes, if it takes one.
    #[inline(always)]
    pub(super) fn step(&self, state: &[u32], transition: Transition) -> Option<LocalStep> {
        let Transition { index, action } = transition;
        let input = match action {
            Action::Deliver(place) => {
                Input::Receive(self.inboxes.get(state[inbox_word(index)])[place].letter)
            }
            Action::Timeout { place, .. } => Input::Timeout(place),
            Action::Request(number) => Input::Request(number),
            Action::Script => Input::Script,
            Action::CrashForGood | Action::CrashForNow => Input::Scripted(Scripted::Crash),
            Action::Recover { is_start_due } => Input::Restart { is_start_due },
            Action::Lose(_)
            | Action::Duplicate(_)
            | Action::Delay(_)
            | Action::Hold(_)
            | Action::Wait(_) => return None,
        };
        Some(LocalStep { local: state[local_word(index)], input, round: self.globals(state).round })
    }

    /// Does what a move does to the inboxes, and counts it against the bounds.
    #[inline(always)]
    pub(super) fn apply(&mut self, state: &mut [u32], Transition { index, action }: Transition) {
        let inbox = &mut state[inbox_word(index)];
        match action {
            Action::Deliver(place) => return *inbox = self.inboxes.remove(*inbox, place),
            Action::Lose(place) => *inbox = self.inboxes.remove(*inbox, place),
            Action::Duplicate(place) => *inbox = self.inboxes.duplicate(*inbox, place),
            Action::Delay(place) => *inbox = self.inboxes.delay(*inbox, place),
            Action::Hold(place) => *inbox = self.inboxes.hold(*inbox, place),
            Action::Wait(rounds) => {
                for word in (0..self.size).map(inbox_word) {
                    state[word] = self.inboxes.wait(state[word], rounds);
                }
            }
            _ => {}
        }
        let mut globals = *self.globals(state);
        match action {
            Action::Lose(_) => globals.losses += 1,
            Action::Duplicate(_) => globals.duplicates += 1,
            Action::Timeout { kind: TimerKind::Timeout, .. } if self.bounds.timeouts.is_some() => {
                globals.timeouts += 1;
            }
            Action::CrashForGood => globals.crash_for_good(index),
            Action::CrashForNow => globals.crash_for_now(index),
            Action::Recover { .. } => globals.away = globals.away.without(ProcessSet::only(index)),
            _ => return,
        }
        self.set_globals(state, globals);
    }

    /// If a run fails in this state, how it ends.
    #[inline]
    pub(super) fn failure(&mut self, state: &[u32], status: Status) -> Option<Stop> {
        let plan = self.plan(state);
        let judge = match status {
            Status::MidRound => {
                return (state[JUDGE_WORD] == Judges::FAILED).then_some(Stop::Violation);
            }
            _ if plan.clock.has_rounds() => self.judges.end_round(state[JUDGE_WORD]),
            _ => state[JUDGE_WORD],
        };
        let end = match status {
            Status::Terminated => Some(Stop::Finished),
            Status::AtHorizon if self.globals(state).has_late_crash => None,
            Status::AtHorizon if plan.limits.ends_there => Some(Stop::RunFor(plan.limits.rounds)),
            Status::AtHorizon => return Some(Stop::MaxRounds(plan.limits.rounds)),
            _ => None,
        };
        if judge == Judges::FAILED {
            return Some(if status == Status::Terminated {
                Stop::Finished
            } else {
                Stop::Violation
            });
        }
        if plan.has_invariants {
            let locals = Vec::from_iter((0..self.size).map(|index| state[local_word(index)]));
            let breach = self.steps.table().processes.first_breach(plan, &locals, end.is_some());
            if let Some(breach) = breach {
                return Some(Stop::Violated(breach));
            }
        }
        end.filter(|_| !self.judges.approves(judge, plan))
    }

    /// Roughly.
    pub(super) fn bytes(&self) -> usize {
        self.steps.bytes() + self.inboxes.bytes() + self.judges.bytes() + self.globals.bytes()
    }
}
