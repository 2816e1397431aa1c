//! Playing on with no faults: messages arrive in the order in which they were sent, and so fast
//! that a timer runs out only when nothing is in flight.

use std::collections::HashMap;

use super::game::{Game, timer_name};
use crate::base::error::Error;
use crate::model::event::EventKind;
use crate::model::judge::Verdict;
use crate::running::execution::{Execution, Move};

/// Some systems never terminate, so one press takes no more steps than this.
const MOST_STEPS: usize = 1000;

impl Game {
    /// Returns a sentence for the reader, if the verdict does not say why it stopped.
    pub(super) fn finish(&mut self) -> Result<String, Error> {
        for _ in 0..MOST_STEPS {
            if has_settled(&self.system) {
                return Ok(
                    "The goal is met. This algorithm never terminates, so it was stopped here."
                        .into(),
                );
            }
            let Some(next) = next_move(&self.system) else { return Ok(String::new()) };
            self.take((next, None))?;
        }
        Ok(format!("It has not terminated after {MOST_STEPS} more steps. Finish again to play on."))
    }
}

/// Whether an algorithm that goes on for ever, as Raft's heartbeats do, has nothing more to show.
fn has_settled(system: &Execution<'_>) -> bool {
    system.plan.features.runs_for_timeouts.is_some()
        && system.packets().next().is_none()
        && !system.moves().into_iter().all(Move::is_optional)
        && system.monitor.judge.rule(&system.plan.world).verdict == Verdict::Ok
}

fn next_move(system: &Execution<'_>) -> Option<Move> {
    let (moves, world) = (system.moves(), &system.plan.world);
    let oldest = system.in_flight.values().flatten().min_by_key(|(due, _)| *due);
    if let Some((_, packet)) = oldest {
        let (from, to) = (world.id(packet.from), world.id(packet.to));
        return Some(Move::Deliver { from, to, nth: 0 }).filter(|it| moves.contains(it));
    }
    let start = moves.iter().find(|it| matches!(it, Move::Start { .. })).copied();
    start.or_else(|| soonest_timeout(system, &moves))
}

/// An execution has no clock. This gives it one that moves only when a timer runs out, so that a
/// short timer comes before a long one, however many steps were taken between setting them.
fn soonest_timeout(system: &Execution<'_>, moves: &[Move]) -> Option<Move> {
    let (mut clock, mut dues) = (0_u64, HashMap::new());
    for event in &system.events {
        match &event.kind {
            EventKind::SetTimer { timer, rounds } => {
                dues.insert((event.process, timer.as_str()), clock.saturating_add(*rounds));
            }
            EventKind::Timeout { timer } => {
                clock =
                    dues.get(&(event.process, timer.as_str())).map_or(clock, |&due| due.max(clock));
            }
            _ => {}
        }
    }
    let timeouts = moves.iter().filter_map(|&next| match next {
        Move::Timeout { id, nth } => {
            Some((*dues.get(&(id, &*timer_name(system, id, nth)?))?, next))
        }
        _ => None,
    });
    timeouts.min_by_key(|&(due, _)| due).map(|(_, next)| next)
}
