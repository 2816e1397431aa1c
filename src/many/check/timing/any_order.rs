//! No clock: whatever can happen next may.

use super::Timing;
use crate::base::error::Error;
use crate::many::check::globals::ProcessSet;
use crate::many::check::inboxes::{Inboxes, Letter};
use crate::many::check::system::{Status, System, inbox_word};
use crate::many::check::transition::{Action, Transition};
use crate::protocol::{Index, TimerKind};

pub(in crate::many::check) struct AnyOrder;

impl Timing for AnyOrder {
    /// Deliveries come before faults, so that of two failures of one length the plainer is told.
    fn moves(&self, system: &System<'_>, state: &[u32], moves: &mut Vec<Transition>) -> Status {
        let (globals, bounds) = (system.globals(state), system.bounds);
        let may_have_fault = globals.may_have_fault(bounds);
        for index in 0..system.size {
            let inbox = state[inbox_word(index)];
            if inbox == Inboxes::EMPTY {
                continue;
            }
            for place in system.inboxes.heads(inbox) {
                moves.push(Transition { index, action: Action::Deliver(place) });
                if may_have_fault {
                    system.add_mishaps(globals, index, place, moves);
                }
            }
        }

        let are_timeouts_due = bounds.early_timeouts || moves.is_empty();
        let mut is_out_of_timeouts = false;
        for index in (0..system.size).filter(|&index| !globals.gone.contains(index)) {
            let local = system.local(state, index);
            for &timer in &local.timers {
                if timer.kind == TimerKind::Work
                    || (are_timeouts_due && globals.may_time_out(bounds))
                {
                    moves.push(Transition { index, action: Action::timeout(timer) });
                } else {
                    is_out_of_timeouts |= are_timeouts_due;
                }
            }
            // A late initiator has this move even while it is down, and then misses its start.
            if local.next_scripted.is_some() {
                moves.push(Transition { index, action: Action::Script });
            }
            if globals.away.contains(index) {
                moves.push(Transition { index, action: Action::Recover { is_start_due: false } });
            }
            if may_have_fault {
                system.add_crashes(globals, index, moves);
            }
        }

        if is_out_of_timeouts {
            Status::OutOfTimeouts
        } else if moves.iter().all(|it| it.action.is_fault()) {
            Status::Terminated
        } else {
            Status::Running
        }
    }

    #[inline]
    fn apply(&self, _: &mut System<'_>, state: &mut [u32], it: Transition) -> Result<(), Error> {
        if let Action::CrashForGood = it.action {
            state[inbox_word(it.index)] = Inboxes::EMPTY;
        }
        Ok(())
    }

    #[inline(always)]
    fn send(&self, system: &mut System<'_>, state: &mut [u32], to: Index, letter: Letter) {
        if !self.unreachable(system, state).contains(to) {
            state[inbox_word(to)] = system.inboxes.add(state[inbox_word(to)], letter, 0..=0);
        }
    }

    fn has_rounds(&self) -> bool {
        false
    }

    /// Without a clock it cannot matter when a message reaches a process that is down for good.
    #[inline]
    fn unreachable(&self, system: &System<'_>, state: &[u32]) -> ProcessSet {
        system.globals(state).gone
    }

    /// The moves are numbered.
    fn time_of(&self, _: Action, before: u64) -> u64 {
        before + 1
    }
}
