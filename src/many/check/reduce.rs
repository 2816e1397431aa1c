//! Partial-order reduction: skipping orders of moves that cannot matter, by Valmari's stubborn sets.
//!
//! Take a group of processes to which no outsider can give a new move, because each link into the
//! group already has a message at its head. Whatever the outsiders might do first, they can equally
//! do after the group's next move, so only the group's moves are tried.
//!
//! That preserves every terminated state, whether there is a cycle, and whether the system can
//! always terminate. If it can, no process is put off for ever, so every panic is found too.
//! Three more conditions preserve the other failures:
//!
//! - The group has a message waiting. So no timeout, which waits until nothing is in flight, could
//!   have fired before the group's move.
//! - None of the group's moves has an output that the judge sees, since the order of such outputs
//!   decides whether there are two leaders at once.
//! - No further fault is allowed, since a fault at one process uses up the bound for all.

use super::bounds::MAX_PROCESSES;
use super::globals::ProcessSet;
use super::system::{System, inbox_word};
use super::transition::{Action, Transition};
use crate::base::error::Error;
use crate::model::judge::Observation;
use crate::protocol::{Index, Output};

/// Leaves only the moves of the group that has the fewest.
pub(super) fn prune(
    system: &mut System<'_>,
    state: &[u32],
    moves: &mut Vec<Transition>,
) -> Result<(), Error> {
    let globals = *system.globals(state);
    if moves.len() < 2 || globals.may_have_fault(system.bounds) {
        return Ok(());
    }
    let (mut with_mail, mut watched) = (ProcessSet::default(), ProcessSet::default());
    let mut counts = [0; MAX_PROCESSES];
    for &transition in moves.iter() {
        counts[transition.index as usize] += 1;
        if matches!(transition.action, Action::Deliver(_)) {
            with_mail = with_mail | ProcessSet::only(transition.index);
        }
        if is_watched(system, state, transition)? {
            watched = watched | ProcessSet::only(transition.index);
        }
    }
    let mut needs = [ProcessSet::default(); MAX_PROCESSES];
    for index in 0..system.size {
        needs[index as usize] = could_enable(system, state, index).without(globals.gone);
    }

    let groups = with_mail.iter().map(|index| close(index, &needs));
    let best = groups
        .filter(|&group| group.without(watched) == group)
        .min_by_key(|group| group.iter().map(|index| counts[index as usize]).sum::<usize>());
    if let Some(group) = best {
        moves.retain(|transition| group.contains(transition.index));
    }
    Ok(())
}

/// Whether the judge's verdict may depend on when the move is made.
fn is_watched(
    system: &mut System<'_>,
    state: &[u32],
    transition: Transition,
) -> Result<bool, Error> {
    let Some(step) = system.step(state, transition) else { return Ok(true) };
    let reactions = system.steps.take(step)?;
    let mut observations = reactions.flat_map(|it| &system.steps.reaction(it).observations);
    Ok(observations.any(|it| !matches!(it, Observation::Output(Output::Request))))
}

/// The processes that could give a process a new move, by sending to it.
fn could_enable(system: &System<'_>, state: &[u32], index: Index) -> ProcessSet {
    let mut senders = system.setups.senders[index as usize];
    if !system.bounds.reorder {
        for queued in system.inboxes.get(state[inbox_word(index)]) {
            let on_port = &mut senders[queued.letter.port as usize];
            *on_port = on_port.without(ProcessSet::only(queued.letter.from.into()));
        }
    }
    senders[0] | senders[1]
}

/// The smallest group that holds `index` and, with each member, all that this member needs.
fn close(index: Index, needs: &[ProcessSet]) -> ProcessSet {
    let (mut group, mut newcomers) = (ProcessSet::default(), ProcessSet::only(index));
    while !newcomers.is_empty() {
        group = group | newcomers;
        let needed = newcomers.iter().fold(group, |all, index| all | needs[index as usize]);
        newcomers = needed.without(group);
    }
    group
}
