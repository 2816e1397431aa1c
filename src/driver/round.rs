//! The order of things within a round, which is the same on every engine.

use super::{Batch, Driver, Node, Outbox, Turn};
use crate::model::plan::Plan;
use crate::protocol::{Index, Packet, State};

/// In a large run nearly every packet's receiver is out of the processor's cache. This many
/// deliveries take longer than fetching one.
const READ_AHEAD: usize = 16;

/// The processes that one thread steps: all of them on `sim`, and otherwise its own.
pub(crate) trait Group {
    fn get(&mut self, index: Index) -> (&mut Node, &mut dyn State);

    /// Begins to fetch a process into the processor's cache.
    fn prefetch(&self, _index: Index) {}

    /// Looks at the limits in mid-round. Says after how many more steps and messages it wants to
    /// look again, unless the run must stop.
    fn check_limits(&mut self, _batch: &mut Batch) -> Option<i64> {
        Some(i64::MAX)
    }
}

impl<O: Outbox> Driver<O> {
    /// Plays one round for a group. Each process follows its script, takes its packets, and then
    /// fires its timers, so that an answer that comes in the last round of a timeout is still in time.
    /// No process can affect another within a round, so the group takes these three steps together.
    ///
    /// `listed` has those whose alarm is due, or who have not yet had a turn. All others whose alarm
    /// may have changed are added to it. The `inboxes` are delivered in order, and emptied.
    pub(crate) fn play_round(
        &mut self,
        (plan, now): (&Plan, u64),
        group: &mut impl Group,
        listed: &mut Vec<Index>,
        inboxes: &mut [Vec<Packet>],
    ) {
        let has_cut = plan.network.has_cut_in(now);
        self.effects.sends_directly = !(self.makes_events || plan.network.varies || has_cut);
        // Each says whether the run may go on, since a limit can be reached in mid-round.
        let _ = self.follow_scripts((plan, now), group, listed)
            && inboxes
                .iter_mut()
                .all(|packets| self.deliver_all((plan, now), group, listed, packets, has_cut))
            && self.fire_timers((plan, now), group, listed);
        let due = now.saturating_add(*plan.network.delay.start());
        self.outbox.post_all(due, &mut self.effects.mail);
        // The next round's packets go into the memory that has just been read.
        for (inbox, mail) in inboxes.iter_mut().zip(&mut self.effects.mail) {
            inbox.clear();
            std::mem::swap(inbox, mail);
        }
    }

    #[inline(always)]
    fn follow_scripts(
        &mut self,
        at: (&Plan, u64),
        group: &mut impl Group,
        listed: &[Index],
    ) -> bool {
        listed.iter().all(|&index| {
            self.visit(at, group, index, |turn| {
                turn.node.is_listed_for_timers = true;
                turn.follow_script();
            })
        })
    }

    #[inline(always)]
    fn fire_timers(&mut self, at: (&Plan, u64), group: &mut impl Group, listed: &[Index]) -> bool {
        listed.iter().all(|&index| {
            self.visit(at, group, index, |turn| {
                turn.node.is_listed_for_timers = false;
                turn.fire_timers();
            })
        })
    }

    #[inline(always)]
    fn deliver_all(
        &mut self,
        (plan, now): (&Plan, u64),
        group: &mut impl Group,
        listed: &mut Vec<Index>,
        packets: &mut [Packet],
        has_cut: bool,
    ) -> bool {
        let mut left = packets;
        while let Some(packet) = left.split_off_first_mut() {
            left.get(READ_AHEAD).inspect(|coming| group.prefetch(coming.to));
            self.batch.in_flight -= 1;
            let goes_on = self.visit(
                (plan, now),
                group,
                packet.to,
                #[inline(always)]
                |turn| {
                    turn.deliver(packet, has_cut);
                    if turn.node.agenda.is_some()
                        && !std::mem::replace(&mut turn.node.is_listed_for_timers, true)
                    {
                        listed.push(turn.node.index);
                    }
                },
            );
            if !goes_on {
                return false;
            }
        }
        true
    }

    /// Lets one process act, and says whether the run may go on.
    #[inline(always)]
    fn visit(
        &mut self,
        (plan, now): (&Plan, u64),
        group: &mut impl Group,
        index: Index,
        act: impl FnOnce(&mut Turn<'_, O>),
    ) -> bool {
        let (node, state) = group.get(index);
        act(&mut self.turn(plan, node, state, now));
        self.work_until_limit_check > 0
            || group
                .check_limits(&mut self.batch)
                .map(|work| self.work_until_limit_check = work)
                .is_some()
    }
}
