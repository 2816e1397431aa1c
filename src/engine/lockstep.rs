//! A thread for each process, and a barrier between rounds.

use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use tracing::trace;

use super::barrier::{Barrier, Schedule};
use super::border::{Border, RoundTally};
use super::calendar::{Calendar, Page};
use super::mailbox::Channels;
use super::threads::{self, Gate, Worker};
use crate::error::Error;
use crate::node::{Monitor, Totals};
use crate::os;
use crate::plan::Plan;
use crate::protocol::{Index, States};

/// How often the barrier is asked whether a round has stalled.
const PATIENCE: Duration = Duration::from_millis(5);

struct Lockstep<'a, 'b> {
    barrier: Barrier<Rounds<'a, 'b>>,
    /// By lane of the barrier: the core that its threads keep to, if that can be chosen.
    cores: Vec<Option<usize>>,
    /// The processes at this barrier, which numbers them from 0.
    indices: Range<Index>,
    now: &'b AtomicU64,
}

/// What the barrier's lock guards.
struct Rounds<'a, 'b> {
    monitor: &'b mut Monitor<'a>,
    /// Those of all processes, unless some are beyond the border.
    states: Option<&'b dyn States>,
    /// Who has a packet due in which round.
    calendar: Calendar<Vec<Index>>,
    /// The calendar's round, for threads to read without the lock. It changes only between
    /// rounds, and the bell that wakes a thread orders the read after that.
    now: &'b AtomicU64,
    indices: Range<Index>,
    /// How many packets were in flight when the round began.
    in_flight: u64,
    /// The round under way. There is none before round 0, and after the last.
    open: Option<RoundTally>,
    border: Option<&'b mut dyn Border>,
}

impl Page for Vec<Index> {
    fn is_empty(&self) -> bool {
        self.is_empty()
    }
}

pub(super) fn run(
    plan: &Plan,
    states: &dyn States,
    monitor: &mut Monitor<'_>,
) -> Result<Totals, Error> {
    let channels = Channels::new(plan.world.links.kind(), 0..plan.world.size());
    run_arc(plan, states, monitor.is_recording(), monitor, &channels, None)
}

/// Runs the processes that `channels` lead to. Any others are beyond the `border`.
pub(crate) fn run_arc(
    plan: &Plan,
    states: &dyn States,
    keeps_events: bool,
    monitor: &mut Monitor<'_>,
    channels: &Channels,
    border: Option<&mut dyn Border>,
) -> Result<Totals, Error> {
    let (indices, now, calendar) = (channels.indices(), &AtomicU64::new(0), Calendar::new(plan));
    let border = border.map(|it| it as _);
    let rounds = Rounds {
        monitor,
        states: (indices.len() == plan.world.ids.len()).then_some(states),
        calendar,
        now,
        indices: indices.clone(),
        in_flight: 0,
        open: None,
        border,
    };
    let cores = cores_for(indices.len());
    let barrier = Barrier::new(indices.len() as Index, cores.len(), rounds);
    let lockstep = Lockstep { barrier, cores, indices, now };
    let work = |worker: &mut Worker<'_, '_>| lockstep.work(worker);
    let mut totals = threads::run(plan, states, keeps_events, channels, &lockstep, &work)?;
    // A round cut short for lack of room has not been settled, and packets may yet cross the border.
    lockstep.barrier.into_schedule().settle();
    totals.counts.in_flight += channels.unread();
    Ok(totals)
}

/// One entry for each core that this many threads can use, of those that the program is allowed.
fn cores_for(threads: usize) -> Vec<Option<usize>> {
    let allowed = std::thread::available_parallelism().map_or(1, NonZero::get);
    let cores = os::allowed_cores().into_iter().map(Some).chain(std::iter::repeat(None));
    cores.take(allowed.min(threads).max(1)).collect()
}

impl Lockstep<'_, '_> {
    fn work(&self, worker: &mut Worker<'_, '_>) {
        let party = worker.node.index() - self.indices.start;
        self.cores[self.barrier.lane_of(party)].inspect(|&core| os::keep_to_cores(&[core]));
        let mut alarm = None;
        while self.barrier.wait(party) {
            let now = self.now.load(Relaxed);
            let mut desk = worker.take_desk(now);
            let due = desk.inbox.len();
            // Senders race, so put their packets in an order that does not depend on who won.
            desk.inbox.sort_by_key(|(_, packet)| (packet.port, packet.from));
            worker.play(now, &mut desk);
            let growth = desk.driver.outbox.len() as i64 - due as i64;
            for packet in desk.driver.outbox.drain(..) {
                if self.indices.contains(&packet.1.to) {
                    desk.bookings.push((packet.0, packet.1.to - self.indices.start));
                }
                worker.channels.send(packet);
            }
            let old_alarm = std::mem::replace(&mut alarm, worker.node.alarm());
            self.barrier.arrive(party, |rounds| {
                rounds.calendar.move_alarm(party, old_alarm, alarm);
                for (round, receiver) in desk.bookings.drain(..) {
                    rounds.calendar.page(round).push(receiver);
                }
                let open = rounds.open.get_or_insert_default();
                open.batch.absorb(&mut desk.driver.batch);
                open.in_flight += growth;
                worker.leave_desk(desk);
                rounds.monitor.has_room_for(rounds.in_flight.saturating_add_signed(open.in_flight))
            });
        }
    }
}

impl Gate for Lockstep<'_, '_> {
    /// The caller's thread has nothing else to do, so it stays to watch for handlers that block.
    fn open(&self) {
        self.barrier.open();
        while self.barrier.end.wait(Some(Instant::now() + PATIENCE)) {
            self.barrier.hurry();
        }
    }

    fn close(&self) {
        self.barrier.close();
    }

    fn lanes(&self) -> usize {
        self.cores.len()
    }

    fn lane_of(&self, party: u32) -> usize {
        self.barrier.lane_of(party)
    }
}

impl Rounds<'_, '_> {
    /// Ends the round under way, if any, and returns the next one, if the run goes on.
    fn settle(&mut self) -> Option<u64> {
        let mut round = self.open.take()?;
        round.next_round = self.calendar.next_round();
        if let Some(border) = &mut self.border {
            round.stop = self.monitor.stop();
            if let Err(error) = border.cross(&mut round) {
                self.monitor.abort(error);
            }
            if let Some(stop) = round.stop {
                self.monitor.halt(stop);
            }
            for (due, receiver) in round.arrivals {
                self.calendar.page(due).push(receiver - self.indices.start);
            }
        }
        self.in_flight = self.in_flight.saturating_add_signed(round.in_flight);
        self.monitor.absorb(&mut round.batch);
        self.monitor.proceed_with(self.in_flight);
        self.states.into_iter().for_each(|states| self.monitor.inspect(states));
        let goes_on = self.monitor.settle(self.calendar.now);
        round.next_round.filter(|&next| goes_on && self.monitor.proceed_to(next))
    }
}

impl Schedule for Rounds<'_, '_> {
    /// Goes on through the rounds in which only processes beyond the border have a turn.
    fn next_round(&mut self, parties: &mut Vec<Index>) {
        while parties.is_empty() {
            if self.open.is_none() {
                parties.extend(0..self.indices.len() as Index);
            } else if let Some(round) = self.settle() {
                self.calendar.turn_to(round, parties);
                self.calendar.ringing(parties);
                parties.sort_unstable();
                parties.dedup();
                self.now.store(round, Relaxed);
            } else {
                return;
            }
            self.open = Some(RoundTally::default());
            trace!(target: "ringleader", round = self.calendar.now, awake = parties.len(), "round");
        }
    }
}
