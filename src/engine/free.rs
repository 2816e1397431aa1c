//! A thread for each process and no barrier: the OS decides the order.
//!
//! A turn reports to the monitor before its packets leave, so the monitor sees every cause before
//! its effects. The same report counts what the turn used up and what it made, so the count of
//! things to do reaches 0 exactly when the run is over.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::bell::Bell;
use super::mailbox::Channels;
use super::threads::{self, Desk, Gate, Worker};
use crate::error::Error;
use crate::memory;
use crate::node::{Monitor, Totals};
use crate::plan::Plan;
use crate::protocol::{DuePacket, States};

/// A message is an effect, then in the outbox, then on a channel. Each of the lists may be half
/// empty, and the network may double it.
const COPIES_IN_A_TURN: u64 = 10;
const TURNS_PER_LOOK: u64 = 16;

struct Free<'a, 'b> {
    plan: &'b Plan,
    bells: Vec<Bell>,
    began: OnceLock<Instant>,
    tally: Mutex<Tally<'a, 'b>>,
}

struct Tally<'a, 'b> {
    monitor: &'b mut Monitor<'a>,
    /// Those that have begun, and have not been reported.
    turns: u64,
    in_flight: u64,
    /// Packets in flight and alarms, a first turn counting as an alarm at 0.
    to_do: u64,
    /// Those of them that fall after the last tick allowed. Nobody waits for these.
    too_late: u64,
}

pub(super) fn run(
    plan: &Plan,
    states: &dyn States,
    monitor: &mut Monitor<'_>,
) -> Result<Totals, Error> {
    let (size, keeps_events) = (plan.world.size(), monitor.is_recording());
    let tally =
        Mutex::new(Tally { monitor, turns: 0, in_flight: 0, to_do: size.into(), too_late: 0 });
    let bells = (0..size).map(|_| Bell::default()).collect();
    let free = Free { plan, bells, began: OnceLock::new(), tally };
    let channels = Channels::new(plan.world.links.kind(), 0..plan.world.size());
    let work = |worker: &mut Worker<'_, '_>| free.work(worker);
    let mut totals = threads::run(plan, states, keeps_events, &channels, &free.bells, &work)?;
    totals.counts.in_flight += channels.unread();
    Ok(totals)
}

impl Free<'_, '_> {
    fn began(&self) -> Instant {
        *self.began.get_or_init(Instant::now)
    }

    fn now(&self) -> u64 {
        (self.began().elapsed().as_nanos() / self.plan.tick.as_nanos()) as u64
    }

    fn instant_of(&self, tick: u64) -> Option<Instant> {
        let nanos = u64::try_from(self.plan.tick.as_nanos() * u128::from(tick)).ok()?;
        self.began().checked_add(Duration::from_nanos(nanos))
    }

    /// Says whether a turn may begin. The OS may take any number of threads off their cores in
    /// mid-turn, so there must be room for each of those to send a message on every link.
    fn admit(&self, now: u64) -> bool {
        let world = &self.plan.world;
        let links = (2 * world.links.count()).div_ceil(world.size().into());
        let bytes_a_turn = links * COPIES_IN_A_TURN * size_of::<DuePacket>() as u64;

        let tally = &mut *self.tally.lock();
        tally.turns += 1;
        if tally.turns.is_multiple_of(TURNS_PER_LOOK)
            && let Err(error) = memory::require(tally.turns * bytes_a_turn, "what is being sent")
        {
            tally.monitor.abort(error);
        }
        tally.monitor.settle(now) && tally.monitor.proceed_to(now)
    }

    /// Accounts for a turn that took `packets` and replaced `old_alarm`. Says whether the run goes on.
    fn report(
        &self,
        desk: &mut Desk<'_>,
        now: u64,
        packets: u64,
        (old_alarm, alarm): (Option<u64>, Option<u64>),
    ) -> bool {
        let is_too_late = |due: &u64| *due > self.plan.limits.rounds;
        let made = || desk.driver.outbox.iter().map(|&(due, _)| due).chain(alarm);
        let (to_do, too_late) = (made().count() as u64, made().filter(is_too_late).count() as u64);

        let tally = &mut *self.tally.lock();
        tally.turns -= 1;
        tally.in_flight = tally.in_flight + desk.driver.outbox.len() as u64 - packets;
        tally.to_do = tally.to_do + to_do - packets - u64::from(old_alarm.is_some());
        tally.too_late =
            tally.too_late + too_late - u64::from(old_alarm.filter(is_too_late).is_some());
        tally.monitor.absorb(&mut desk.driver.batch);
        tally.monitor.settle(now)
            && tally.monitor.has_room_for(tally.in_flight)
            && tally.to_do > 0
            && (tally.to_do > tally.too_late || tally.monitor.proceed_to(u64::MAX))
    }

    fn work(&self, worker: &mut Worker<'_, '_>) {
        let bell = &self.bells[worker.node.index() as usize];
        let mut alarm = Some(0);
        let (mut deadline, mut receivers) = (None, Vec::new());
        while bell.wait(deadline) {
            let now = self.now();
            if !self.admit(now) {
                return self.bells.close();
            }
            let mut desk = worker.take_desk(now);
            let due = desk.inbox.len();
            desk.inbox.sort_by_key(|&(due, _)| due);
            worker.play(now, &mut desk);
            let old_alarm = std::mem::replace(&mut alarm, worker.node.alarm());
            let goes_on = self.report(&mut desk, now, due as u64, (old_alarm, alarm));
            if !goes_on {
                self.bells.close();
            }
            for packet in desk.driver.outbox.drain(..) {
                receivers.push(packet.1.to);
                worker.channels.send(packet);
            }
            // A ring may cost this thread its core, so the turn is given back first.
            worker.leave_desk(desk);
            receivers.drain(..).for_each(|index| self.bells[index as usize].ring());
            let next_packet = worker.mailbox.held.first().map(|&(due, _)| due);
            deadline =
                alarm.into_iter().chain(next_packet).min().and_then(|due| self.instant_of(due));
        }
    }
}
