//! A thread for each process: what `lockstep` and `free` share.

mod spawn;

use std::ops::Range;
use std::slice;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tracing::{Dispatch, Span, dispatcher, trace};

use super::budget;
use super::mailbox::{Channels, Mailbox};
use super::scheduler::{Replan, Scheduler};
use crate::base::error::Error;
use crate::driver::{Driver, Group, Node, SpanMaker, Totals};
use crate::model::plan::Plan;
use crate::protocol::{Breach, Counts, DuePacket, Index, Packet, Request, State, States, Traffic};
use spawn::{Job, Threads};
pub(crate) use spawn::{Spawner, Unscoped};

/// How often the caller's thread looks at a run that it is waiting for.
pub(super) const WATCH_INTERVAL: Duration = Duration::from_millis(5);

/// What `lockstep` and `free` do differently.
pub(super) trait Threaded: Send + Sync {
    /// The life of one thread. It does nothing before the first `advance`, and returns soon after `close`.
    fn work(&self, worker: &mut Worker<'_>);

    /// As [`Scheduler::advance`].
    fn advance(&self);

    /// As [`Scheduler::replan`]. Each process whose script or clock may have changed gets a turn,
    /// in which it takes up the new plan.
    fn replan(&self, earliest: u64, replan: Replan<'_>) -> Result<u64, Error>;

    fn close(&self);

    /// Called once all threads have ended.
    fn after_threads(&self) {}
}

/// What the threads of a run share.
pub(super) struct Processes<'a> {
    /// Those of the processes that the channels lead to.
    pub(super) states: Arc<dyn States + 'a>,
    channels: Arc<Channels>,
    keeps_events: bool,
    spans: SpanMaker,
    supplies: Mutex<Supplies>,
    /// Each thread adds its own when it ends.
    totals: Mutex<Totals>,
}

/// What a thread fetches at the beginning of each turn.
struct Supplies {
    plan: Arc<Plan>,
    /// What clients have handed to processes whose turn has not yet begun.
    requests: Vec<(Index, Request)>,
    #[expect(clippy::vec_box, reason = "they change hands often, and are many words long")]
    buffers: Vec<Box<Buffers>>,
}

/// What a thread needs only during its turn. Few threads are awake at once, so all of them share a
/// few of these, which stay in the processor's cache.
pub(super) struct Buffers {
    pub(super) driver: Driver,
    /// What is due. The engine puts it in order.
    pub(super) inbox: Vec<DuePacket>,
    /// The inbox without its rounds, as the driver takes it. Empty between turns.
    packets: Vec<Packet>,
    /// Only this process. The driver takes a list, because `sim` has many.
    woken: Vec<Index>,
    /// For each packet that the turn has sent: when it is due, and where.
    pub(super) sent: Vec<(u64, Index)>,
}

/// All that one process's thread owns.
pub(super) struct Worker<'w> {
    pub(super) node: Node,
    /// The one that the node follows.
    plan: Arc<Plan>,
    state: &'w Mutex<dyn State + 'w>,
    pub(super) mailbox: Mailbox<'w>,
    pub(super) channels: &'w Channels,
    processes: &'w Processes<'w>,
}

/// A thread's own process, as a group of one.
struct Alone<'a>(&'a mut Node, &'a mut dyn State);

impl Group for Alone<'_> {
    fn node(&mut self, _: Index) -> &mut Node {
        self.0
    }

    fn process(&mut self, _: Index) -> (&mut Node, &mut dyn State) {
        (self.0, self.1)
    }
}

impl<'a> Processes<'a> {
    pub(super) fn new(
        plan: Arc<Plan>,
        states: Arc<dyn States + 'a>,
        channels: Arc<Channels>,
        keeps_events: bool,
    ) -> Self {
        let traffic = vec![Traffic::default(); channels.indices().len()];
        let totals = Mutex::new(Totals { counts: Counts::default(), traffic });
        let supplies = Mutex::new(Supplies { plan, requests: Vec::new(), buffers: Vec::new() });
        Self { states, channels, keeps_events, spans: SpanMaker::on_own_thread(), supplies, totals }
    }

    /// Out of line, because its large frame would cost every thread one more page of stack.
    #[inline(never)]
    fn new_buffers(&self) -> Box<Buffers> {
        let mut driver = Driver::new(self.keeps_events);
        driver.spans = self.spans.clone();
        let (inbox, packets, woken, sent) = Default::default();
        Box::new(Buffers { driver, inbox, packets, woken, sent })
    }

    /// Leaves a request for a process's next turn.
    pub(super) fn hand(&self, index: Index, request: Request) {
        self.supplies.lock().requests.push((index, request));
    }

    pub(super) fn indices(&self) -> Range<Index> {
        self.channels.indices()
    }
}

impl Worker<'_> {
    /// Borrows buffers, and moves the packets that are due into their inbox.
    pub(super) fn collect_packets(&mut self, now: u64) -> Box<Buffers> {
        let mut supplies = self.processes.supplies.lock();
        if !Arc::ptr_eq(&self.plan, &supplies.plan) {
            self.node.replan(&self.plan, &supplies.plan);
            self.plan = Arc::clone(&supplies.plan);
        }
        let index = self.node.index();
        supplies.requests.extract_if(.., |it| it.0 == index).for_each(|(_, it)| self.node.hand(it));
        let buffers = supplies.buffers.pop();
        drop(supplies);
        let mut buffers = buffers.unwrap_or_else(|| self.processes.new_buffers());
        self.mailbox.collect(now, &mut buffers.inbox);
        buffers
    }

    /// Takes the process's turn, which empties the inbox.
    pub(super) fn play(&mut self, now: u64, buffers: &mut Buffers) {
        let Buffers { driver, inbox, packets, woken, .. } = buffers;
        packets.extend(inbox.drain(..).map(|(_, packet)| packet));
        woken.splice(.., [self.node.index()]);
        let mut alone = Alone(&mut self.node, &mut *self.state.lock());
        driver.play_round((&self.plan, now), &mut alone, woken, slice::from_mut(packets));
        let due = self.plan.network.usual_due(now);
        driver.move_mail_to_outbox(due);
    }

    /// The first invariant that fails, if all processes are on this machine and none is in a turn.
    pub(super) fn first_breach(&self) -> Option<Breach> {
        self.processes.states.breach_in_mid_run(&self.plan.world)
    }

    /// Puts what the turn has sent on the channels.
    pub(super) fn send_packets(&self, Buffers { driver, sent, .. }: &mut Buffers) {
        sent.clear();
        for (due, packet) in driver.outbox.drain(..) {
            sent.push((due, packet.to));
            self.channels.send((due, packet));
        }
    }

    pub(super) fn give_back(&self, buffers: Box<Buffers>) {
        self.processes.supplies.lock().buffers.push(buffers);
    }
}

/// The run of an engine with threads. Dropping it ends them.
pub(super) struct OnThreads<'a> {
    threads: Threads<'a>,
    engine: Arc<dyn Threaded + 'a>,
    processes: Arc<Processes<'a>>,
}

struct ProcessJob<'a> {
    engine: Arc<dyn Threaded + 'a>,
    processes: Arc<Processes<'a>>,
    /// A subscriber set with `with_default` does not reach new threads by itself.
    subscriber: Dispatch,
    /// Nor does the span that the caller is in.
    span: Span,
    first_plan: Arc<Plan>,
}

impl ProcessJob<'_> {
    fn index(&self, thread: u32) -> Index {
        self.processes.indices().start + thread
    }
}

impl Job for ProcessJob<'_> {
    fn name(&self, thread: u32) -> String {
        format!("process-{}", self.first_plan.world.id(self.index(thread)))
    }

    fn run(&self, thread: u32) {
        let _subscriber = dispatcher::set_default(&self.subscriber);
        let _span = self.span.enter();
        let (processes, index) = (&*self.processes, self.index(thread));
        let process = self.first_plan.world.id(index);
        trace!(target: "ringleader", process, "thread started");
        let mut worker = Worker {
            node: Node::new(&self.first_plan, index),
            plan: Arc::clone(&self.first_plan),
            state: processes.states.shared(thread as usize),
            mailbox: processes.channels.mailbox(index),
            channels: &processes.channels,
            processes,
        };
        self.engine.work(&mut worker);
        trace!(target: "ringleader", process, "thread finished");
        let mut totals = processes.totals.lock();
        totals.counts.in_flight += worker.mailbox.early.len() as u64;
        totals.traffic[thread as usize] = worker.node.traffic;
    }

    fn stop(&self) {
        self.engine.close();
    }
}

impl<'a> OnThreads<'a> {
    pub(super) fn start(
        engine: Arc<dyn Threaded + 'a>,
        processes: Arc<Processes<'a>>,
        spawner: &dyn Spawner<'a>,
    ) -> Result<Self, Error> {
        let (plan, indices) = (Arc::clone(&processes.supplies.lock().plan), processes.indices());
        let job = ProcessJob {
            engine: Arc::clone(&engine),
            processes: Arc::clone(&processes),
            subscriber: dispatcher::get_default(Dispatch::clone),
            span: Span::current(),
            first_plan: Arc::clone(&plan),
        };
        let stacks = (budget::stacks_for(indices.len()), plan.stack_bytes);
        let threads = Threads::start(Arc::new(job), indices.len() as u32, stacks, spawner);
        let threads = threads.map_err(|(thread, source)| Error::Spawn {
            id: plan.world.id(indices.start + thread),
            source,
        })?;
        Ok(Self { threads, engine, processes })
    }
}

impl<'a> Scheduler<'a> for OnThreads<'a> {
    fn advance(&mut self) {
        self.engine.advance();
        self.threads.pass_on_panic();
    }

    fn states(&self) -> &(dyn States + 'a) {
        &*self.processes.states
    }

    fn replan(&mut self, earliest: u64, replan: Replan<'_>) -> Result<u64, Error> {
        self.engine.replan(earliest, &mut |round| {
            let plan = replan(round)?;
            self.processes.supplies.lock().plan = Arc::clone(&plan);
            Ok(plan)
        })
    }

    fn end(self: Box<Self>) -> (Totals, Arc<dyn States + 'a>) {
        let Self { threads, engine, processes } = *self;
        threads.join();
        engine.after_threads();
        let mut totals = std::mem::take(&mut *processes.totals.lock());
        for buffers in &processes.supplies.lock().buffers {
            totals.counts.add(buffers.driver.counts());
        }
        totals.counts.in_flight += processes.channels.unread();
        (totals, Arc::clone(&processes.states))
    }
}
