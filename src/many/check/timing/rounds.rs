//! The rounds of `lockstep` and `sim`, with crashes, restarts and losses in any round.
//!
//! A round begins with its crashes and recoveries. All times count from the present round, so a run can come back to a state.

use super::Timing;
use super::due::{Due, next_due};
use crate::base::error::Error;
use crate::driver::Input;
use crate::many::check::globals::Globals;
use crate::many::check::inboxes::{Inboxes, Letter};
use crate::many::check::local::{LocalStep, RunningTimer};
use crate::many::check::system::{Status, System, inbox_word, local_word};
use crate::many::check::transition::{Action, Transition};
use crate::model::judge::Spec;
use crate::protocol::{Index, TimerKind};

pub(in crate::many::check) struct Rounds;

impl Timing for Rounds {
    fn moves(&self, system: &System<'_>, state: &[u32], moves: &mut Vec<Transition>) -> Status {
        let (globals, status) = (system.globals(state), add_due_steps(system, state, moves));
        for index in globals.next_to_crash..system.size {
            if globals.away.contains(index) {
                let is_start_due = system.local(state, index).next_scripted == Some(0);
                moves.push(Transition { index, action: Action::Recover { is_start_due } });
            }
            system.add_crashes(globals, index, moves);
        }
        status
    }

    fn apply(
        &self,
        system: &mut System<'_>,
        state: &mut [u32],
        it: Transition,
    ) -> Result<(), Error> {
        let next_to_crash = match it.action {
            Action::Wait(rounds) => bring_alarms_closer(system, state, rounds).map(|()| 0)?,
            // A crash that cuts a step short comes when the others have had their chance.
            Action::CrashForGood | Action::CrashForNow | Action::Recover { .. } => {
                system.globals(state).next_to_crash.max(it.index + 1)
            }
            _ => system.size,
        };
        system.set_globals(state, Globals { next_to_crash, ..*system.globals(state) });
        Ok(())
    }

    fn send(&self, system: &mut System<'_>, state: &mut [u32], to: Index, letter: Letter) {
        let delay = 1..=system.setups.longest_delay as u32;
        state[inbox_word(to)] = system.inboxes.add(state[inbox_word(to)], letter, delay);
    }

    /// The crashes of round 0 are part of the setup.
    fn first_globals(&self, system: &System<'_>, globals: Globals) -> Globals {
        Globals { next_to_crash: system.size, ..globals }
    }
}

fn bring_alarms_closer(
    system: &mut System<'_>,
    state: &mut [u32],
    rounds: u64,
) -> Result<(), Error> {
    let gone = system.globals(state).gone;
    for index in (0..system.size).filter(|&index| !gone.contains(index)) {
        if system.local(state, index).alarm().is_some() {
            let local = state[local_word(index)];
            let step = LocalStep { local, input: Input::Wait(rounds), round: 0 };
            let reaction = system.steps.take(step)?.start;
            state[local_word(index)] = system.steps.reaction(reaction).local;
        }
    }
    Ok(())
}

/// Adds the steps that are due or, if there are none, the move to the next round.
fn add_due_steps(system: &System<'_>, state: &[u32], moves: &mut Vec<Transition>) -> Status {
    let gone = system.globals(state).gone;
    let due = (0..system.size)
        .filter_map(|index| Some((next_due(system, state, index, !gone.contains(index))?, index)));
    let Some(first) = due.clone().min() else { return add_next_round(system, state, moves) };
    // No process can affect another within a round, so one order of their steps is enough. But two
    // that enter a lock in one round overlap, and that shows only in an order in which neither has left.
    let tries_all = Spec::of(system.setups.plan(0).goal).counts_brief_moments;
    let (globals, bounds, mut status) = (system.globals(state), system.bounds, Status::Running);
    for (due, index) in due.filter(|&it| tries_all || it == first) {
        let mut add = |action| moves.push(Transition { index, action });
        match due {
            Due::Script => add(Action::Script),
            Due::Message(place) => {
                add(Action::Deliver(place));
                system.add_mishaps(globals, index, place, moves);
                if system.inboxes.get(state[inbox_word(index)])[place].latest > 0 {
                    moves.push(Transition { index, action: Action::Delay(place) });
                }
            }
            Due::Timer => match system.local(state, index).timers[0] {
                RunningTimer { kind: TimerKind::Timeout, .. } if !globals.may_time_out(bounds) => {
                    status = Status::OutOfTimeouts;
                }
                timer => add(Action::timeout(timer)),
            },
        }
    }
    status
}

fn add_next_round(system: &System<'_>, state: &[u32], moves: &mut Vec<Transition>) -> Status {
    let (globals, bounds) = (system.globals(state), system.bounds);
    let mut wait = |rounds| moves.push(Transition { index: 0, action: Action::Wait(rounds) });
    let present = (0..system.size).filter(|&index| !globals.gone.contains(index));
    let has_messages = (0..system.size).any(|index| state[inbox_word(index)] != Inboxes::EMPTY);
    let alarm = present.filter_map(|index| system.local(state, index).alarm()).min();
    let is_anyone_away = !globals.away.is_empty();
    match if has_messages { Some(1) } else { alarm } {
        // Idle rounds can be skipped unless a process may come back in one of them, since a crash
        // for good has the same effect in any.
        Some(_) if is_anyone_away || globals.restarts < bounds.restarts => wait(1),
        Some(rounds) => wait(rounds),
        None => {
            // Nothing is due, but a later round may still bring a crash or a recovery.
            if globals.next_to_crash > 0 && (is_anyone_away || globals.may_crash(bounds)) {
                wait(1);
            }
            if !is_anyone_away {
                return Status::Terminated;
            }
        }
    }
    Status::Running
}
