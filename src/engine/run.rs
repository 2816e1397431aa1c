//! A run under way, on any engine.

use std::sync::Arc;
use std::thread;
use std::time::Instant;

use parking_lot::Mutex;

use super::budget::{self, Reservation};
use super::free::Free;
use super::lockstep::Lockstep;
use super::mailbox::Channels;
use super::remote::OtherRanks;
use super::scheduler::Scheduler;
use super::sim::Sim;
use super::threads::{OnThreads, Processes, Spawner, Threaded};
use crate::error::Error;
use crate::memory;
use crate::node::{Monitor, Node, OwnedRecorder, Recorder, Totals, Until};
use crate::plan::Plan;
use crate::protocol::{Code, States, Traffic};
use crate::report::{Process, Report};
use crate::scenario::Engine;

/// It goes as far as it is told to, and can be looked at in between. Dropping it ends its threads.
pub(crate) struct Run<'a> {
    scheduler: Box<dyn Scheduler<'a> + 'a>,
    monitor: Arc<Mutex<Monitor<'a>>>,
    began: Instant,
    _threads: Option<Reservation>,
}

/// The part of a run that is on this rank of an MPI job.
pub(crate) struct Rank<'a> {
    /// They lead to this rank's processes.
    pub(crate) channels: Arc<Channels>,
    pub(crate) others: Box<dyn OtherRanks + 'a>,
    /// Whether it makes events, for its own trace or for that of rank 0.
    pub(crate) keeps_events: bool,
}

/// Runs a plan to its end.
pub(crate) fn execute(
    plan: &Arc<Plan>,
    code: &dyn Code,
    recorder: Option<Recorder<'_>>,
) -> Result<Report, Error> {
    thread::scope(|scope| {
        let recorder = recorder.map(|it| Box::new(it) as OwnedRecorder<'_>);
        let mut run = Run::start(Arc::clone(plan), code, recorder, &scope)?;
        run.advance(Until::END);
        let report = run.finish(&Ok).map(|(report, _)| report);
        code.breakdown().map_or(report, |reason| Err(Error::invalid(reason)))
    })
}

impl<'a> Run<'a> {
    /// Starts any threads. No process has taken a step yet.
    pub(crate) fn start(
        plan: Arc<Plan>,
        code: &(dyn Code + 'a),
        recorder: Option<OwnedRecorder<'a>>,
        spawner: &dyn Spawner<'a>,
    ) -> Result<Self, Error> {
        let (began, processes) = (Instant::now(), plan.world.ids.len());
        let reservation = match plan.engine {
            Some(Engine::Sim) | None => None,
            Some(Engine::Mpi) => {
                let advice = "the mpi engine is started by a Cluster, with the mpi feature";
                return Err(Error::invalid(advice));
            }
            Some(_) => Some(budget::reserve(processes, plan.stack_bytes)?),
        };
        // At the end, the report's processes take the place of the nodes.
        let record_bytes = size_of::<Node>().max(size_of::<Process>());
        memory::require_each(processes, record_bytes + code.state_bytes() + size_of::<Traffic>())?;
        let run = Self::assemble(plan, code, recorder, spawner, None)?;
        Ok(Self { began, _threads: reservation, ..run })
    }

    /// The same, for a caller that has made sure of the room for threads. Without a `rank`, all
    /// processes are here.
    pub(crate) fn assemble(
        plan: Arc<Plan>,
        code: &(dyn Code + 'a),
        recorder: Option<OwnedRecorder<'a>>,
        spawner: &dyn Spawner<'a>,
        rank: Option<Rank<'a>>,
    ) -> Result<Self, Error> {
        let (began, world) = (Instant::now(), &plan.world);
        let keeps_events = rank.as_ref().map_or(recorder.is_some(), |rank| rank.keeps_events);
        let monitor = Arc::new(Mutex::new(Monitor::new(Arc::clone(&plan), recorder)));
        let scheduler: Box<dyn Scheduler<'a>> = match plan.engine {
            Some(Engine::Sim) | None => {
                let states = code.states(world.ids.len()).into();
                Box::new(Sim::new(Arc::clone(&monitor), states, keeps_events))
            }
            Some(engine) => {
                let (channels, others) = match rank {
                    Some(rank) => (rank.channels, Some(rank.others)),
                    None => (Arc::new(Channels::new(world.links.kind(), 0..world.size())), None),
                };
                let states = code.states(channels.indices().len()).into();
                let processes =
                    Arc::new(Processes::new(Arc::clone(&plan), states, channels, keeps_events));
                let engine: Arc<dyn Threaded> = match engine {
                    Engine::Free => Arc::new(Free::new(Arc::clone(&monitor))),
                    _ => Arc::new(Lockstep::new(
                        Arc::clone(&monitor),
                        Arc::clone(&processes),
                        others,
                    )),
                };
                Box::new(OnThreads::start(engine, processes, spawner)?)
            }
        };
        Ok(Self { scheduler, monitor, began, _threads: None })
    }

    /// Goes on as far as `until` says, unless the run terminates or is stopped before.
    pub(crate) fn advance(&mut self, until: Until) {
        self.monitor.lock().until = until;
        self.scheduler.advance();
    }

    /// Ends the run where it is. `gather` adds the totals of any other ranks to those of this one.
    pub(crate) fn finish(
        self,
        gather: &dyn Fn(Totals) -> Result<Totals, Error>,
    ) -> Result<(Report, Arc<dyn States + 'a>), Error> {
        let (own, states) = self.scheduler.end();
        let monitor = &mut *self.monitor.lock();
        monitor.take_error()?;
        let processes = monitor.plan.world.ids.len();
        let all_states = (own.traffic.len() == processes).then_some(&*states as &dyn States);
        let totals = gather(own)?;
        memory::require((processes * size_of::<Process>()) as u64, "the report")?;
        Ok((monitor.close(totals, all_states, self.began.elapsed()), states))
    }
}
