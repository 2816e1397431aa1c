//! The order of things within a round, which is the same on every engine.

use super::{Batch, Driver, Node};
use crate::model::plan::Plan;
use crate::protocol::{Index, Packet, State};

/// In a large run nearly every packet's receiver is out of the processor's cache. This many
/// deliveries take longer than fetching one.
const READ_AHEAD: usize = 16;
/// The processor fetches the receivers of this many deliveries together without being asked.
const OVERLAPPED: usize = 4;

/// The processes that one thread steps: all of them on `sim`, and otherwise its own.
pub(crate) trait Group {
    fn node(&mut self, index: Index) -> &mut Node;

    fn process(&mut self, index: Index) -> (&mut Node, &mut dyn State);

    /// Begins to fetch a process into the processor's cache.
    fn prefetch(&self, _index: Index) {}

    /// Looks at the limits in mid-round. Says after how many more steps and messages it wants to
    /// look again, unless the run must stop.
    fn check_limits(&mut self, _batch: &Batch) -> Option<i64> {
        Some(i64::MAX)
    }
}

impl Driver {
    /// Plays one round for a group. Each process follows its script, takes its packets, and then
    /// fires its timers, so that an answer that comes in the last round of a timeout is still in time.
    /// No process can affect another within a round, so the group takes these three steps together.
    ///
    /// Only the `woken` have their scripts and timers looked at, so it must have all whose alarm is due,
    /// or who have not yet had a turn. A packet adds its receiver, unless that has no agenda. The
    /// `inboxes` are delivered in order, and emptied.
    /// `None` if a limit has stopped the run in mid-round.
    #[inline(always)]
    pub(crate) fn play_round(
        &mut self,
        (plan, now): (&Plan, u64),
        group: &mut impl Group,
        woken: &mut Vec<Index>,
        inboxes: &mut [Vec<Packet>],
    ) -> Option<()> {
        self.effects.round = now;
        self.effects.is_plain_round =
            !(self.effects.is_watched || plan.network.varies || plan.network.has_cut_in(now));
        // The first packets have no earlier delivery to fetch their receivers.
        for inbox in inboxes.iter().filter(|inbox| inbox.len() > OVERLAPPED) {
            let first = &inbox[OVERLAPPED..inbox.len().min(READ_AHEAD + 1)];
            first.iter().for_each(|packet| group.prefetch(packet.to));
        }
        for &index in woken.iter() {
            group.node(index).is_woken = true;
            self.turn(plan, group.process(index)).follow_script();
            self.check_limits(group)?;
        }
        self.deliver_all(plan, group, woken, inboxes)?;
        for &index in woken.iter() {
            let node = group.node(index);
            node.is_woken = false;
            if node.has_timer_due(now) {
                self.turn(plan, group.process(index)).fire_timers();
                self.check_limits(group)?;
            }
        }
        Some(())
    }

    #[inline(never)]
    fn deliver_all(
        &mut self,
        plan: &Plan,
        group: &mut impl Group,
        woken: &mut Vec<Index>,
        inboxes: &mut [Vec<Packet>],
    ) -> Option<()> {
        for inbox in inboxes {
            let mut packets = inbox.iter_mut();
            while let Some(packet) = packets.next() {
                if let Some(coming) = packets.as_slice().get(READ_AHEAD) {
                    group.prefetch(coming.to);
                }
                self.batch.arrived += 1;
                let (node, state) = group.process(packet.to);
                self.turn(plan, (node, state)).deliver(packet);
                if node.agenda.is_some() && !node.is_woken {
                    node.is_woken = true;
                    woken.push(node.index);
                }
                self.check_limits(group)?;
            }
            inbox.clear();
        }
        Some(())
    }

    #[inline(always)]
    fn check_limits(&mut self, group: &mut impl Group) -> Option<()> {
        if self.work_until_limit_check <= 0 {
            self.work_until_limit_check = group.check_limits(&self.batch)?;
        }
        Some(())
    }
}
