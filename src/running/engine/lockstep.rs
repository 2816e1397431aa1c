//! A thread for each process, and a barrier between rounds.

use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use parking_lot::Mutex;
use tracing::trace;

use super::barrier::{Barrier, Schedule};
use super::calendar::{Calendar, Page};
use super::remote::{OtherRanks, RoundTally};
use super::scheduler::Replan;
use super::threads::{Processes, Threaded, WATCH_INTERVAL, Worker};
use crate::base::error::Error;
use crate::driver::Monitor;
use crate::protocol::Index;

pub(super) struct Lockstep<'a> {
    barrier: Barrier<Rounds<'a>>,
    now: Arc<AtomicU64>,
}

/// What the barrier's lock guards. The barrier numbers the processes of this rank from 0.
struct Rounds<'a> {
    monitor: Arc<Mutex<Monitor<'a>>>,
    processes: Arc<Processes<'a>>,
    other_ranks: Option<Box<dyn OtherRanks + 'a>>,
    /// Who has a packet due in which round.
    calendar: Calendar<Vec<Index>>,
    /// The calendar's round, for threads to read without the lock. It changes only between
    /// rounds, and the signal that wakes a thread orders the read after that.
    now: Arc<AtomicU64>,
    /// Of the round under way, if one is.
    tally: Option<RoundTally>,
    /// Between rounds, the next in which anything is due on any rank.
    due: Option<u64>,
}

impl Page for Vec<Index> {
    fn is_empty(&self) -> bool {
        self.is_empty()
    }
}

impl<'a> Lockstep<'a> {
    pub(super) fn new(
        monitor: Arc<Mutex<Monitor<'a>>>,
        processes: Arc<Processes<'a>>,
        other_ranks: Option<Box<dyn OtherRanks + 'a>>,
    ) -> Self {
        let (calendar, now) = (Calendar::new(&monitor.lock().plan), Arc::<AtomicU64>::default());
        let threads = processes.indices().len();
        let rounds = Rounds {
            monitor,
            processes,
            other_ranks,
            calendar,
            now: Arc::clone(&now),
            tally: None,
            due: Some(0),
        };
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self { barrier: Barrier::new(threads as Index, cores.min(threads).max(1), rounds), now }
    }
}

impl Threaded for Lockstep<'_> {
    fn work(&self, worker: &mut Worker<'_>) {
        let here = worker.channels.indices();
        let party = worker.node.index() - here.start;
        while self.barrier.wait(party) {
            let now = self.now.load(Relaxed);
            let mut buffers = worker.collect_packets(now);
            // Senders race, so put their packets in an order that does not depend on who won.
            buffers.inbox.sort_by_key(|(_, packet)| (packet.port, packet.from));
            worker.play(now, &mut buffers);
            worker.send_packets(&mut buffers);
            self.barrier.arrive(party, |rounds| {
                rounds.calendar.alarms.set(party, worker.node.alarm());
                for &(round, receiver) in buffers.sent.iter().filter(|it| here.contains(&it.1)) {
                    rounds.calendar.page(round).push(receiver - here.start);
                }
                let batch = &mut rounds.tally.get_or_insert_default().batch;
                batch.absorb(&mut buffers.driver.batch);
                worker.give_back(buffers);
                rounds.monitor.lock().enforce_memory_limits(batch.sent)
            });
        }
    }

    /// The caller's thread has nothing else to do, so it stays to watch for handlers that block.
    fn advance(&self) {
        self.barrier.open();
        while self.barrier.idle.wait(Some(Instant::now() + WATCH_INTERVAL))
            && self.barrier.wake_more_if_stalled()
        {
            // Other ranks hear of a stop at the end of a round, so one must be under way.
            let goes_on =
                |it: &mut Rounds<'_>| it.tally.is_none() || it.monitor.lock().enforce_time_limit();
            if !self.barrier.with_schedule(goes_on) {
                return self.close();
            }
        }
    }

    fn replan(&self, round: u64, replan: Replan<'_>) -> Result<u64, Error> {
        let plan = replan(round)?;
        self.barrier.with_schedule(|rounds| {
            let here = rounds.processes.indices();
            for index in plan.processes_to_replan() {
                rounds.due = Some(rounds.due.map_or(round, |due| due.min(round)));
                rounds
                    .calendar
                    .page(round)
                    .extend(here.contains(&index).then(|| index - here.start));
            }
            rounds.monitor.lock().plan = plan;
        });
        Ok(round)
    }

    fn close(&self) {
        self.barrier.close();
    }

    /// A round that was cut short has not been ended, and the other ranks are waiting for that.
    fn after_threads(&self) {
        self.barrier.with_schedule(|rounds| rounds.end_round(&mut rounds.monitor.clone().lock()));
    }
}

impl Rounds<'_> {
    /// Ends the round under way, if any.
    fn end_round(&mut self, monitor: &mut Monitor<'_>) {
        let Some(mut tally) = self.tally.take() else { return };
        tally.next_due = self.calendar.next_due();
        if let Some(other_ranks) = &mut self.other_ranks {
            tally.stop = monitor.stop();
            if let Err(error) = other_ranks.exchange(&mut tally) {
                monitor.abort(error);
            }
            if let Some(stop) = tally.stop {
                monitor.halt(stop);
            }
            for (due, receiver) in tally.arrivals {
                self.calendar.page(due).push(receiver - self.processes.indices().start);
            }
        }
        self.due = tally.next_due;
        let has_all = self.processes.indices().len() == monitor.plan.world.ids.len();
        let states = has_all.then_some(&*self.processes.states);
        monitor.end_round(self.calendar.now, &mut tally.batch, states.map(|it| it as _));
    }
}

impl Schedule for Rounds<'_> {
    /// Goes on through the rounds in which only the processes of other ranks have a turn.
    fn begin_round(&mut self, parties: &mut Vec<Index>) {
        let monitor = Arc::clone(&self.monitor);
        let monitor = &mut *monitor.lock();
        while parties.is_empty() {
            self.end_round(monitor);
            let Some(round) = monitor.permit_round(self.due) else { return };
            if round == 0 {
                parties.extend(0..self.processes.indices().len() as Index);
            } else {
                self.calendar.turn_to(round, parties);
                self.calendar.alarms.take_due(round, parties);
                let here = self.processes.indices();
                monitor.issue_requests(round, |index, request| {
                    if here.contains(&index) {
                        self.processes.hand(index, request);
                        parties.push(index - here.start);
                    }
                });
                parties.sort_unstable();
                parties.dedup();
                self.now.store(round, Relaxed);
            }
            self.tally = Some(RoundTally::default());
            trace!(target: "ringleader", round, awake = parties.len(), "round");
        }
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;

    struct FailsAfterOneRound(bool);

    impl Schedule for FailsAfterOneRound {
        fn begin_round(&mut self, parties: &mut Vec<Index>) {
            assert!(!std::mem::replace(&mut self.0, true), "as a trace's writer might");
            parties.push(0);
        }
    }

    #[test]
    fn a_round_whose_end_panics_is_not_taken_for_ended() {
        let barrier = Barrier::new(1, 1, FailsAfterOneRound(false));
        barrier.open();
        assert!(catch_unwind(AssertUnwindSafe(|| barrier.arrive(0, |_| true))).is_err());
        assert!(barrier.wake_more_if_stalled());
    }
}
