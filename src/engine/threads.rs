//! A thread for each process: what `lockstep` and `free` share.

mod spawn;

use parking_lot::Mutex;
use tracing::{Dispatch, dispatcher, trace};

use super::budget;
use super::mailbox::{Channels, Mailbox};
use crate::error::Error;
use crate::node::{Driver, Node, Totals};
use crate::plan::Plan;
use crate::protocol::{DuePacket, Index, State, States};
use crate::report::{Counts, Traffic};
use spawn::Crew;
pub(super) use spawn::Gate;

/// All that one process's thread owns.
pub(super) struct Worker<'a, 'b> {
    pub(super) node: Node,
    state: &'b Mutex<dyn State + 'b>,
    pub(super) mailbox: Mailbox<'b>,
    pub(super) channels: &'b Channels,
    has_booted: bool,
    spare_desks: &'b SpareDesks<'a>,
    new_desk: &'b (dyn Fn() -> Box<Desk<'a>> + Sync),
}

/// What a thread needs only while it is awake. Few are at once, so all of them share a few of
/// these, which stay in the cache.
pub(super) struct Desk<'a> {
    pub(super) driver: Driver<'a>,
    /// What is due. The engine puts it in order.
    pub(super) inbox: Vec<DuePacket>,
    /// For `lockstep`: when each packet that was sent is due, and where.
    pub(super) bookings: Vec<(u64, Index)>,
}

/// Each lane has its own, so that they stay in the cache of that lane's core.
#[derive(Default)]
#[repr(align(128))]
#[expect(clippy::vec_box, reason = "a desk changes hands often, and is many words long")]
struct SpareDesks<'a>(Mutex<Vec<Box<Desk<'a>>>>);

impl<'a> Worker<'a, '_> {
    /// Takes the packets that are due out of the mailbox.
    pub(super) fn take_desk(&mut self, now: u64) -> Box<Desk<'a>> {
        let spare = self.spare_desks.0.lock().pop();
        let mut desk = spare.unwrap_or_else(self.new_desk);
        self.mailbox.collect(now, &mut desk.inbox);
        desk
    }

    /// Follows the script, empties the inbox, and fires timers.
    pub(super) fn play(&mut self, now: u64, desk: &mut Desk<'a>) {
        let Desk { driver, inbox, .. } = desk;
        let mut state = self.state.lock();
        let mut turn = driver.turn(&mut self.node, &mut *state, now);
        if !std::mem::replace(&mut self.has_booted, true) {
            turn.boot();
        }
        turn.follow_script();
        inbox.drain(..).for_each(|(_, mut packet)| turn.deliver(&mut packet));
        turn.fire_timers();
    }

    pub(super) fn leave_desk(&self, desk: Box<Desk<'a>>) {
        self.spare_desks.0.lock().push(desk);
    }
}

/// `work` is the life of one thread. It must do nothing before the gate opens, and return soon
/// after it closes. The totals leave out what is still in the channels.
pub(super) fn run(
    plan: &Plan,
    states: &dyn States,
    keeps_events: bool,
    channels: &Channels,
    gate: &dyn Gate,
    work: &(dyn Fn(&mut Worker<'_, '_>) + Sync),
) -> Result<Totals, Error> {
    let indices = channels.indices();
    let id = |party: Index| plan.world.id(indices.start + party);
    let traffic = vec![Traffic::default(); indices.len()];
    let totals = Mutex::new(Totals { counts: Counts::default(), traffic });
    let spare_desks = Vec::from_iter((0..gate.lanes()).map(|_| SpareDesks::default()));
    let new_desk = || {
        let (inbox, bookings) = Default::default();
        Box::new(Desk { driver: Driver::new(plan, keeps_events), inbox, bookings })
    };
    // A subscriber set with `with_default` does not reach new threads by itself.
    let dispatch = dispatcher::get_default(Dispatch::clone);
    let live = |party: Index| {
        let _subscriber = dispatcher::set_default(&dispatch);
        let (index, process) = (indices.start + party, id(party));
        trace!(target: "ringleader", process, "thread started");
        let mut worker = Worker {
            node: Node::new(plan, index),
            state: states.shared(party as usize),
            mailbox: channels.mailbox(index),
            channels,
            has_booted: false,
            spare_desks: &spare_desks[gate.lane_of(party)],
            new_desk: &new_desk,
        };
        work(&mut worker);
        trace!(target: "ringleader", process, "thread finished");
        let mut totals = totals.lock();
        totals.counts.in_flight += worker.mailbox.held.len() as u64;
        totals.traffic[party as usize] = worker.node.traffic;
    };
    let crew = Crew {
        threads: indices.len() as Index,
        stacks: budget::stacks_for(indices.len()),
        stack_bytes: plan.stack_bytes,
        name: &|party| format!("process-{}", id(party)),
        gate,
    };
    crew.run(&live).map_err(|(party, source)| Error::Spawn { id: id(party), source })?;

    let mut totals = totals.into_inner();
    for desk in spare_desks.into_iter().flat_map(|lane| lane.0.into_inner()) {
        totals.counts.add(&desk.driver.counts);
    }
    Ok(totals)
}
