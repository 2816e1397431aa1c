//! Runs exactly as `lockstep` and `sim` have them, with the scenario's own faults and clocks.
//!
//! All that is left open is the delay of each message, the random choices, and the faults that the
//! bounds allow. The processes take their turns in order, since none can affect another within a round. A message's delay is not
//! chosen when it is sent. In each round in which it could arrive, it either does or is put off, so
//! that runs differ only once the delay has shown.

use super::Timing;
use super::due::{Due, next_due, next_in_line};
use crate::base::error::Error;
use crate::many::check::globals::Globals;
use crate::many::check::inboxes::Letter;
use crate::many::check::system::{JUDGE_WORD, Status, System, inbox_word};
use crate::many::check::transition::{Action, Transition};
use crate::protocol::Index;

pub(in crate::many::check) struct Timed;

impl Timing for Timed {
    fn moves(&self, system: &System<'_>, state: &[u32], moves: &mut Vec<Transition>) -> Status {
        let globals = system.globals(state);
        for index in 0..system.size {
            add_next_step(system, state, index, moves);
            if !moves.is_empty() {
                system.add_crashes(globals, index, moves);
                return Status::MidRound;
            }
        }
        let now = globals.round;
        let alarms = (0..system.size).filter_map(|index| system.local(state, index).alarm());
        let arrivals = (0..system.size).flat_map(|index| next_in_line(system, state, index));
        let arrivals = arrivals.map(|(_, queued)| now.saturating_add(queued.earliest.into()));
        let status = match alarms.chain(arrivals).min() {
            None => Status::Terminated,
            Some(next) if next > system.plan(state).limits.rounds => Status::AtHorizon,
            Some(next) => {
                moves.push(Transition { index: 0, action: Action::Wait(next - now) });
                Status::Running
            }
        };
        (0..system.size).for_each(|index| system.add_crashes(globals, index, moves));
        status
    }

    fn apply(
        &self,
        system: &mut System<'_>,
        state: &mut [u32],
        it: Transition,
    ) -> Result<(), Error> {
        let (globals, limits) = (*system.globals(state), system.plan(state).limits);
        match it.action {
            Action::Wait(rounds) => {
                system.set_globals(state, Globals { round: globals.round + rounds, ..globals });
                state[JUDGE_WORD] = system.judges.end_round(state[JUDGE_WORD]);
            }
            Action::CrashForGood if globals.round > limits.last_round_to_recover_from() => {
                system.set_globals(state, Globals { has_late_crash: true, ..globals });
            }
            _ => {}
        }
        Ok(())
    }

    /// A message that a cut will drop travels like any other, since it holds up those behind it.
    fn send(&self, system: &mut System<'_>, state: &mut [u32], to: Index, letter: Letter) {
        let (plan, now) = (system.plan(state), system.globals(state).round);
        let [sender, receiver] = [letter.from.into(), to].map(|index| plan.world.id(index));
        let (delay, _) = plan.network.conditions(sender, receiver, now);
        // A longer delay than fits has been refused.
        let delay = *delay.start() as u32..=*delay.end() as u32;
        state[inbox_word(to)] = system.inboxes.add(state[inbox_word(to)], letter, delay);
    }
}

/// Adds the ways in which a process's turn can go on, if it is not over.
fn add_next_step(system: &System<'_>, state: &[u32], index: Index, moves: &mut Vec<Transition>) {
    let mut add = |action| moves.push(Transition { index, action });
    let local = system.local(state, index);
    match next_due(system, state, index, true) {
        Some(Due::Script) => add(Action::Script),
        Some(Due::Message(place)) => {
            add(if local.is_paused { Action::Hold(place) } else { Action::Deliver(place) });
            if system.inboxes.get(state[inbox_word(index)])[place].latest > 0 {
                add(Action::Delay(place));
            }
            if !local.is_paused {
                system.add_mishaps(system.globals(state), index, place, moves);
            }
        }
        Some(Due::Timer) => add(Action::timeout(local.timers[0])),
        None => {}
    }
}
