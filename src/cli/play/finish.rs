//! Playing on with no faults: messages arrive in the order in which they were sent, and so fast
//! that a timeout fires only when nothing is in flight. A client does not wait for that, since a
//! token may circle for ever: its timers take their turn among the messages.

use std::collections::HashMap;

use super::game::{Game, timer_name};
use crate::base::error::Error;
use crate::model::event::EventKind;
use crate::model::judge::Verdict;
use crate::protocol::TimerKind;
use crate::running::execution::{Execution, Move};

/// Some systems never terminate, so one press takes no more steps than this.
const MOST_STEPS: usize = 1000;

impl Game {
    /// Returns a sentence for the reader, if the verdict does not say why it stopped.
    pub(super) fn finish(&mut self) -> Result<String, Error> {
        self.drop_steps_after(self.at());
        for _ in 0..MOST_STEPS {
            let Some(next) = next_move(&self.system) else { return Ok(String::new()) };
            self.take((next, None))?;
            if let Some(so_far) = settled(&self.system) {
                return Ok(format!(
                    "Finish stopped here, where {so_far}. The run is unfinished because this \
                     algorithm goes on for ever."
                ));
            }
        }
        Ok(format!("It has not terminated after {MOST_STEPS} more steps. Finish again to play on."))
    }
}

/// What the judge says so far, if an algorithm that goes on for ever, as Raft's heartbeats do, has
/// nothing more to show.
fn settled(system: &Execution<'_>) -> Option<String> {
    let is_quiet = system.plan.features.runs_for_timeouts.is_some()
        && system.packets().next().is_none()
        && !system.moves().into_iter().all(Move::is_optional);
    let ruling = is_quiet.then(|| system.monitor.judge.rule(&system.plan.world))?;
    (ruling.verdict == Verdict::Ok).then_some(ruling.explanation)
}

fn next_move(system: &Execution<'_>) -> Option<Move> {
    let (moves, world) = (system.moves(), &system.plan.world);
    // A message is due one step after the one that sent it.
    let messages = system.in_flight.values().flatten().map(|(due, packet)| {
        (*due, Move::Deliver { from: world.id(packet.from), to: world.id(packet.to), nth: 0 })
    });
    let cues = system.nodes.iter().zip(&*world.ids).flat_map(|(node, &id)| {
        let timers = node.timers().iter().enumerate().filter(|(_, it)| it.kind == TimerKind::Work);
        timers.map(move |(nth, timer)| (timer.set_in + 1, Move::Timeout { id, nth }))
    });
    if let Some((_, oldest)) = messages.chain(cues).min_by_key(|&(due, _)| due) {
        return Some(oldest).filter(|it| moves.contains(it));
    }
    let start = moves.iter().find(|it| matches!(it, Move::Start { .. })).copied();
    start.or_else(|| next_call(system, &moves)).or_else(|| soonest_timeout(system, &moves))
}

/// The call of a store's first idle client, at the process that it would choose in a run.
fn next_call(system: &Execution<'_>, moves: &[Move]) -> Option<Move> {
    let (judge, world) = (&system.monitor.judge, &system.plan.world);
    let mut calls = judge.store()?.clients.iter().filter_map(|client| {
        let id = world.id(client.process(world, &judge.roster)?);
        Some(Move::Request { client: client.number, id })
    });
    calls.find(|call| moves.contains(call))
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
