//! A thread for each process and no barrier: the OS decides the order.
//!
//! A turn reports to the monitor before its packets leave, so the monitor sees every cause before
//! its effects. The same report counts what the turn used up and what it made, so nothing is left
//! to do exactly when the run is over.
//!
//! An invariant speaks of all processes at one moment. So if a protocol has any, its threads take their
//! turns one at a time, in the order that the OS gives them, and each turn ends with a look at all states.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::scheduler::Replan;
use super::signal::Signal;
use super::threads::{Threaded, WATCH_INTERVAL, Worker};
use crate::base::error::Error;
use crate::base::memory;
use crate::driver::{Awaited, Driver, Monitor, Node, Until};
use crate::model::event::Stop;
use crate::model::judge::Spec;
use crate::protocol::{Breach, DuePacket, Index};

/// A message is an effect, then in the outbox, then on a channel. Each of the lists may be half
/// empty, and the network may double it.
const COPIES_IN_A_TURN: u64 = 10;
const TURNS_PER_LOOK: u64 = 16;

pub(super) struct Free<'a> {
    /// Locked after the `tally`.
    monitor: Arc<Mutex<Monitor<'a>>>,
    tally: Mutex<Tally>,
    /// Only with invariants. It is held throughout a turn, and counts those who have not had their first.
    unstarted: Option<Mutex<u32>>,
    /// By process.
    signals: Vec<Signal>,
    /// Notified when the run has gone as far as its caller wants.
    caller: Signal,
    began: OnceLock<Instant>,
    tick: Duration,
    has_clients: bool,
}

struct Tally {
    /// Those that have begun, and have not been reported.
    turns: u64,
    /// By tick: how many packets and alarms are due then. A turn that is owed counts as due at 0.
    to_do: BTreeMap<u64, u64>,
    /// By process: whether it owes its first turn, or one in which it takes up a new plan.
    owes_turn: Vec<bool>,
    /// The requests that turns under way have taken, by id, each with its process.
    requests: BTreeMap<u64, Index>,
}

impl Tally {
    fn add(&mut self, due: u64) {
        *self.to_do.entry(due).or_default() += 1;
    }

    fn remove(&mut self, due: u64) {
        let left = self.to_do.entry(due).or_default();
        *left -= 1;
        if *left == 0 {
            self.to_do.remove(&due);
        }
    }

    fn is_far_enough(&self, monitor: &mut Monitor<'_>) -> bool {
        monitor.permit_round(self.to_do.keys().next().copied()).is_none()
    }
}

impl<'a> Free<'a> {
    pub(super) fn new(monitor: Arc<Mutex<Monitor<'a>>>) -> Self {
        let plan = Arc::clone(&monitor.lock().plan);
        let size = plan.world.size();
        Self {
            monitor,
            tally: Mutex::new(Tally {
                turns: 0,
                to_do: [(0, size.into())].into(),
                owes_turn: vec![true; size as usize],
                requests: BTreeMap::new(),
            }),
            unstarted: plan.has_invariants.then(|| Mutex::new(size)),
            signals: (0..size).map(|_| Signal::default()).collect(),
            caller: Signal::default(),
            began: OnceLock::new(),
            tick: plan.tick,
            has_clients: Spec::of(plan.goal).is_store,
        }
    }

    fn began(&self) -> Instant {
        *self.began.get_or_init(Instant::now)
    }

    fn now(&self) -> u64 {
        (self.began().elapsed().as_nanos() / self.tick.as_nanos()) as u64
    }

    fn instant_of(&self, tick: u64) -> Option<Instant> {
        let nanos = u64::try_from(self.tick.as_nanos() * u128::from(tick)).ok()?;
        self.began().checked_add(Duration::from_nanos(nanos))
    }

    /// A wait for a certain tick lasts until then, even if nothing is due before.
    fn is_wait_over(&self) -> bool {
        let (tally, monitor) = (&*self.tally.lock(), &mut *self.monitor.lock());
        let Until { round, awaited } = monitor.until();
        let is_early =
            awaited == Awaited::Nothing && self.now() < round && round < monitor.plan.limits.rounds;
        !monitor.enforce_time_limit()
            || !monitor.goes_on()
            || (tally.is_far_enough(monitor) && !is_early)
    }

    /// The tick of a turn that may begin now, unless the run has been stopped. If the turn was
    /// owed, it has `taken` that. The node is handed the requests that are due.
    fn admit(&self, node: &mut Node, taken: &mut Vec<u64>) -> Option<u64> {
        let index = node.index() as usize;
        let (tally, monitor) = (&mut *self.tally.lock(), &mut *self.monitor.lock());
        tally.turns += 1;
        taken.splice(.., std::mem::take(&mut tally.owes_turn[index]).then_some(0));
        // The OS may take any number of threads off their cores in mid-turn, so there must be room
        // for each of those to send a message on every link.
        if tally.turns.is_multiple_of(TURNS_PER_LOOK) {
            let world = &monitor.plan.world;
            let links = (2 * world.links.count()).div_ceil(world.size().into());
            let bytes = tally.turns * links * COPIES_IN_A_TURN * size_of::<DuePacket>() as u64;
            if let Err(error) = memory::require(bytes, "what is being sent") {
                monitor.abort(error);
            }
        }
        let now = self.now();
        let calls = self.has_clients.then(|| monitor.calls_due(now)).into_iter().flatten();
        for (process, request) in calls.filter(|it| it.0 as usize == index) {
            if *tally.requests.entry(request.id).or_insert(process) == process {
                node.hand(request);
            }
        }
        (monitor.enforce_time_limit() && monitor.goes_on() && monitor.enforce_round_limit(now))
            .then_some(now)
    }

    /// Clients have no thread. Whoever ends a turn wakes the processes that have calls due, and is to
    /// look again in the tick that this returns.
    fn wake_for_calls(&self) -> Option<u64> {
        let (monitor, now) = (self.monitor.lock(), self.now());
        monitor.calls_due(now).for_each(|(index, _)| self.signals[index as usize].notify());
        Some(monitor.next_call()?.max(now + 1))
    }

    /// Accounts for a turn that took the packets which were due in the ticks `taken`, and replaced
    /// one alarm by another. It may have ended in a `breach`. Says whether the run goes on.
    fn report(
        &self,
        driver: &mut Driver,
        (index, now): (Index, u64),
        taken: &[u64],
        [old, new]: [Option<u64>; 2],
        breach: Option<Breach>,
    ) -> bool {
        let (tally, monitor) = (&mut *self.tally.lock(), &mut *self.monitor.lock());
        tally.turns -= 1;
        driver.outbox.iter().map(|&(due, _)| due).chain(new).for_each(|due| tally.add(due));
        taken.iter().copied().chain(old).for_each(|due| tally.remove(due));
        monitor.absorb(&mut driver.batch);
        if let Some(breach) = breach {
            monitor.halt(Stop::Violated(breach));
        }
        monitor.forget_call_of_holder(|(.., it)| tally.requests.get(&it.id) == Some(&index));
        tally.requests.retain(|_, process| *process != index);
        if !monitor.settle(now)
            || !monitor.enforce_memory_limits(monitor.in_flight())
            || tally.is_far_enough(monitor)
        {
            self.caller.notify();
        }
        monitor.goes_on()
    }
}

impl Threaded for Free<'_> {
    fn work(&self, worker: &mut Worker<'_>) {
        let index = worker.node.index() as usize;
        let (mut alarm, mut deadline) = (None, None);
        let (mut taken, mut receivers) = (Vec::new(), Vec::new());
        let mut is_first = true;
        while self.signals[index].wait(deadline) {
            // As on the other engines, invariants are looked at once everyone has started, and
            // nothing else happens before that.
            let mut unstarted = self.unstarted.as_ref().map(Mutex::lock);
            if !is_first && unstarted.as_deref().is_some_and(|&left| left > 0) {
                deadline = None;
                continue;
            }
            let Some(now) = self.admit(&mut worker.node, &mut taken) else { return self.close() };
            let mut buffers = worker.collect_packets(now);
            buffers.inbox.sort_by_key(|&(due, _)| due);
            if let (true, Some(left)) = (std::mem::take(&mut is_first), &mut unstarted) {
                worker.mailbox.early.splice(..0, buffers.inbox.drain(..));
                **left -= 1;
                if **left == 0 {
                    self.signals.iter().for_each(Signal::notify);
                }
            }
            taken.extend(buffers.inbox.iter().map(|&(due, _)| due));
            worker.play(now, &mut buffers);
            let old_alarm = std::mem::replace(&mut alarm, worker.node.alarm());
            let is_inspected =
                unstarted.as_deref() == Some(&0) && buffers.driver.batch.panic.is_none();
            let breach = is_inspected.then(|| worker.first_breach()).flatten();
            if !self.report(
                &mut buffers.driver,
                (worker.node.index(), now),
                &taken,
                [old_alarm, alarm],
                breach,
            ) {
                self.close();
            }
            drop(unstarted);
            worker.send_packets(&mut buffers);
            receivers.extend(buffers.sent.iter().map(|&(_, receiver)| receiver));
            // Waking another thread may cost this one its core, so the buffers go back first.
            worker.give_back(buffers);
            receivers.drain(..).for_each(|index| self.signals[index as usize].notify());
            let next_packet = worker.mailbox.early.first().map(|&(due, _)| due);
            let next_call = self.has_clients.then(|| self.wake_for_calls()).flatten();
            let dues = alarm.into_iter().chain(next_packet).chain(next_call);
            deadline = dues.min().and_then(|due| self.instant_of(due));
        }
    }

    fn advance(&self) {
        if self.began.set(Instant::now()).is_ok() {
            self.signals.iter().for_each(Signal::notify);
        }
        // The program that holds the ring may have made a call, or given the clients more to do.
        if self.has_clients {
            self.signals[0].notify();
        }
        while !self.is_wait_over() && self.caller.wait(Some(Instant::now() + WATCH_INTERVAL)) {}
        if !self.monitor.lock().goes_on() {
            self.close();
        }
    }

    /// No turn is admitted meanwhile, so every turn of the round that it picks has the new plan.
    fn replan(&self, earliest: u64, replan: Replan<'_>) -> Result<u64, Error> {
        let tally = &mut *self.tally.lock();
        let round = earliest.max(self.now() + 1);
        let plan = replan(round)?;
        for index in plan.processes_to_replan() {
            if !std::mem::replace(&mut tally.owes_turn[index as usize], true) {
                tally.add(0);
            }
            self.signals[index as usize].notify();
        }
        self.monitor.lock().plan = plan;
        Ok(round)
    }

    fn close(&self) {
        self.signals.iter().chain([&self.caller]).for_each(Signal::close);
    }
}
