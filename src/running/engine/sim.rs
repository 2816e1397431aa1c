//! The same rounds as `lockstep`, on one thread.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use prefetch_index::prefetch_index;

use super::calendar::{Calendar, Page};
use super::scheduler::{Replan, Scheduler};
use crate::base::error::Error;
use crate::driver::{Batch, Driver, Group, Monitor, Node, Totals};
use crate::protocol::{Index, LinkKind, Mail, State, States};

/// The limits are looked at after at most this many steps and messages.
const MOST_WORK_PER_LOOK: u64 = 1024;
/// Where steps are slow, there are only as many between two looks as take about this long.
const TIME_PER_LOOK: Duration = Duration::from_millis(2);

impl Page for Mail {
    #[inline]
    fn is_empty(&self) -> bool {
        self.iter().all(Vec::is_empty)
    }
}

impl Calendar<Mail> {
    /// Takes what a round has sent. The lists that the handlers have filled become those that their
    /// receivers read.
    #[inline]
    fn post(&mut self, driver: &mut Driver, usual_due: u64) {
        if !Page::is_empty(driver.mail()) {
            let page = self.page(usual_due);
            if Page::is_empty(page) {
                std::mem::swap(page, driver.mail());
            } else {
                page.iter_mut()
                    .zip(driver.mail().iter_mut())
                    .for_each(|(booked, sent)| booked.append(sent));
            }
        }
        if !driver.outbox.is_empty() {
            for (due, packet) in driver.outbox.drain(..) {
                self.page(due)[packet.port as usize].push(packet);
            }
        }
    }
}

pub(super) struct Sim<'a> {
    monitor: Arc<Mutex<Monitor<'a>>>,
    driver: Driver,
    calendar: Calendar<Mail>,
    nodes: Vec<Node>,
    states: Arc<dyn States + 'a>,
    /// The next round in which anything is due.
    due: Option<u64>,
}

/// All the processes, while rounds are being run.
struct Everyone<'e, 'a> {
    nodes: &'e mut [Node],
    states: &'e mut dyn States,
    monitor: &'e mut Monitor<'a>,
    last_look: Instant,
    work_per_look: u64,
}

impl Group for Everyone<'_, '_> {
    #[inline]
    fn node(&mut self, index: Index) -> &mut Node {
        &mut self.nodes[index as usize]
    }

    #[inline]
    fn process(&mut self, index: Index) -> (&mut Node, &mut dyn State) {
        (&mut self.nodes[index as usize], self.states.get(index as usize))
    }

    #[inline]
    fn prefetch(&self, index: Index) {
        prefetch_index(&*self.nodes, index as usize);
        self.states.prefetch(index as usize);
    }

    #[cold]
    fn check_limits(&mut self, batch: &Batch) -> Option<i64> {
        let before = std::mem::replace(&mut self.last_look, Instant::now());
        let is_quick = self.last_look - before < TIME_PER_LOOK;
        self.work_per_look =
            if is_quick { MOST_WORK_PER_LOOK.min(4 * self.work_per_look) } else { 1 };
        let room = self.monitor.plan.limits.in_flight.saturating_sub(batch.sent);
        (self.monitor.enforce_memory_limits(batch.sent) && self.monitor.enforce_time_limit())
            .then_some(self.work_per_look.min(room) as i64)
    }
}

impl<'a> Sim<'a> {
    pub(super) fn new(
        monitor: Arc<Mutex<Monitor<'a>>>,
        states: Arc<dyn States + 'a>,
        keeps_events: bool,
    ) -> Self {
        let plan = Arc::clone(&monitor.lock().plan);
        let (driver, calendar) = (Driver::new(keeps_events), Calendar::new(&plan));
        Self { monitor, driver, calendar, nodes: Node::all(&plan), states, due: Some(0) }
    }
}

impl<'a> Scheduler<'a> for Sim<'a> {
    fn advance(&mut self) {
        let (driver, calendar) = (&mut self.driver, &mut self.calendar);
        let monitor = &mut *self.monitor.lock();
        let (plan, mut mail, mut woken) = (Arc::clone(&monitor.plan), Mail::default(), Vec::new());
        let mut all = Everyone {
            nodes: &mut self.nodes,
            states: Arc::get_mut(&mut self.states).expect("the simulator shares no state"),
            monitor,
            last_look: Instant::now(),
            work_per_look: 1,
        };
        while let Some(round) = all.monitor.permit_round(self.due) {
            if round == 0 {
                woken.extend(0..plan.world.size());
            } else {
                calendar.turn_to(round, &mut mail);
                calendar.alarms.take_due(round, &mut woken);
            }
            all.monitor.issue_requests(round, |index, request| {
                all.nodes[index as usize].hand(request);
                woken.extend((!woken.contains(&index)).then_some(index));
            });
            // Each process gets its packets by port and sender. On a ring a port has only one sender.
            if plan.world.links.kind() != LinkKind::Ring {
                mail[0].sort_by_key(|packet| packet.from);
            }
            driver.play_round((&plan, round), &mut all, &mut woken, &mut *mail);
            calendar.post(driver, plan.network.usual_due(round));
            // The next round's packets go into the memory that has just been read.
            std::mem::swap(&mut mail, driver.mail());
            for &index in &woken {
                calendar.alarms.set(index, all.nodes[index as usize].alarm());
            }
            woken.clear();
            all.monitor.end_round(round, &mut driver.batch, Some(all.states));
            self.due = calendar.next_due();
        }
    }

    fn states(&self) -> &(dyn States + 'a) {
        &*self.states
    }

    fn replan(&mut self, round: u64, replan: Replan<'_>) -> Result<u64, Error> {
        let (new, calendar) = (replan(round)?, &mut self.calendar);
        let old = std::mem::replace(&mut self.monitor.lock().plan, Arc::clone(&new));
        for index in BTreeSet::from_iter(new.processes_to_replan()) {
            let node = &mut self.nodes[index as usize];
            node.replan(&old, &new);
            calendar.alarms.set(index, node.alarm());
        }
        self.due = calendar.next_due();
        Ok(round)
    }

    fn end(self: Box<Self>) -> (Totals, Arc<dyn States + 'a>) {
        let mut counts = self.driver.counts().clone();
        counts.in_flight += self.monitor.lock().in_flight();
        drop((self.driver, self.calendar));
        (
            Totals { counts, traffic: self.nodes.iter().map(|node| node.traffic).collect() },
            self.states,
        )
    }
}
