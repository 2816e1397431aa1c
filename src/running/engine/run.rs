//! A run under way, on any engine.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;
use std::thread;
use std::time::Instant;

use parking_lot::{Mutex, MutexGuard};

use super::budget::{self, Reservation};
use super::free::Free;
use super::lockstep::Lockstep;
use super::mailbox::Channels;
use super::remote::OtherRanks;
use super::scheduler::Scheduler;
use super::sim::Sim;
use super::threads::{OnThreads, Processes, Spawner, Threaded};
use crate::base::error::{Error, require};
use crate::base::memory;
use crate::driver::{Awaited, Monitor, Node, OwnedRecorder, Recorder, Totals, Until};
use crate::model::event::Stop;
use crate::model::plan::Plan;
use crate::model::report::{Process, Report};
use crate::model::scenario::{Engine, Scenario, Settings};
use crate::protocol::{Code, States, Traffic};

/// It goes as far as it is told to, and can be looked at in between. Dropping it ends its threads.
pub(crate) struct Run<'a> {
    scheduler: Box<dyn Scheduler<'a> + 'a>,
    monitor: Arc<Mutex<Monitor<'a>>>,
    /// The last round that has passed. On `free`, more may have passed since.
    now: u64,
    began: Instant,
    _reservation: Option<Reservation>,
}

/// The part of a run that is on this rank of an MPI job.
pub(crate) struct Rank<'a> {
    /// They lead to this rank's processes.
    pub(crate) channels: Arc<Channels>,
    pub(crate) others: Box<dyn OtherRanks + 'a>,
    /// Whether it makes events, for its own trace or for that of rank 0.
    pub(crate) keeps_events: bool,
}

/// Runs a scenario to its end, on its engine.
pub(crate) fn run(scenario: &Scenario, code: &dyn Code) -> Result<Report, Error> {
    execute(&Arc::new(Plan::new(code, scenario, Some(scenario.engine))?), code, None)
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
        run.advance(code, Until::END);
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
        let node_bytes = size_of::<Node>().max(size_of::<Process>());
        memory::require_each(processes, node_bytes + code.state_bytes() + size_of::<Traffic>())?;
        let run = Self::assemble(plan, code, recorder, spawner, None)?;
        Ok(Self { began, _reservation: reservation, ..run })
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
        Ok(Self { scheduler, monitor, now: 0, began, _reservation: None })
    }

    pub(crate) fn now(&self) -> u64 {
        self.now
    }

    pub(crate) fn monitor(&self) -> MutexGuard<'_, Monitor<'a>> {
        self.monitor.lock()
    }

    pub(crate) fn plan(&self) -> Arc<Plan> {
        Arc::clone(&self.monitor().plan)
    }

    pub(crate) fn states(&self) -> &(dyn States + 'a) {
        self.scheduler.states()
    }

    /// Goes on as far as `until` says, unless the run terminates or is stopped before. On the way it
    /// aims the faults that are to strike the leader. Says whether it has seen `until.awaited`.
    pub(crate) fn advance(&mut self, code: &dyn Code, until: Until) -> bool {
        while let Some(begins) = self.plan().scenario.settings.next_leader_fault()
            && begins <= until.round
        {
            if let Break(has_seen) = self.strike_leader(code, begins, until) {
                return has_seen;
            }
        }
        self.play_until(until)
    }

    /// Plays until the round `begins` is next and there is a leader, and then applies the next fault that
    /// is meant for the leader. If `until` is reached first, it breaks with what `advance` is to return.
    fn strike_leader(&mut self, code: &dyn Code, begins: u64, until: Until) -> ControlFlow<bool> {
        let round_before = Until { round: begins.saturating_sub(1), ..until };
        let next_leader = Until { awaited: until.awaited.max(Awaited::Leader), ..until };
        if self.play_until(round_before) {
            return Break(true);
        }
        if !self.monitor().has_seen(Awaited::Leader)
            && self.play_until(next_leader)
            && until.awaited != Awaited::Nothing
        {
            return Break(true);
        }
        let leader = self.monitor().leader();
        let Some(leader) = leader.filter(|_| self.now < until.round && self.monitor().goes_on())
        else {
            return Break(false);
        };
        if !self.has_round_left() {
            return Break(self.play_until(until));
        }
        // The fault may not fit the one who leads, as when it cuts a link to itself. It is then skipped.
        let aimed = self
            .change(code, &|settings, round| settings.aim(Some((leader, round))))
            .or_else(|_| self.change(code, &|settings, _| settings.aim(None)));
        match aimed {
            Ok(round) => _ = self.play_until(Until::round(round)),
            Err(error) => {
                self.monitor().abort(error);
                return Break(false);
            }
        }
        if until.awaited == Awaited::Step { Break(true) } else { Continue(()) }
    }

    /// Whether its limit on rounds allows another.
    pub(crate) fn has_round_left(&self) -> bool {
        self.now < self.plan().limits.rounds
    }

    fn play_until(&mut self, until: Until) -> bool {
        let mut monitor = self.monitor.lock();
        monitor.set_until(until);
        // Between rounds, a rank that stopped by its own clock could not tell the others.
        let is_rank = monitor.plan.engine == Some(Engine::Mpi);
        if (is_rank || monitor.enforce_time_limit()) && monitor.goes_on() {
            MutexGuard::unlocked(&mut monitor, || self.scheduler.advance());
        }
        let has_seen = monitor.has_seen(until.awaited);
        // Time passes even if nothing is due.
        let waited_until = match monitor.stop() {
            Some(Stop::RunFor(last) | Stop::MaxRounds(last)) => last,
            _ if has_seen || !monitor.goes_on() || until.round > monitor.plan.limits.rounds => 0,
            _ => until.round,
        };
        self.now = self.now.max(monitor.last_played).max(waited_until);
        has_seen
    }

    /// Changes the run's settings for the rounds that have not begun. `change` is told the first of
    /// those, which is also returned. If the new settings are refused, the run keeps the old ones.
    pub(crate) fn change(
        &mut self,
        code: &dyn Code,
        change: &dyn Fn(&mut Settings, u64),
    ) -> Result<u64, Error> {
        let old = self.plan();
        let last = old.rules().time(old.limits.rounds);
        require(
            self.has_round_left(),
            &format!("nothing can happen after {last}, the run's last"),
        )?;
        self.scheduler.replan(self.now + 1, &mut |round| {
            let mut settings = old.scenario.settings.clone();
            change(&mut settings, round);
            old.changed(code, settings).map(Arc::new)
        })
    }

    /// Ends the run where it is. `gather` adds the totals of any other ranks to those of this one.
    pub(crate) fn finish(
        self,
        gather: &dyn Fn(Totals) -> Result<Totals, Error>,
    ) -> Result<(Report, Arc<dyn States + 'a>), Error> {
        let (own, states) = self.scheduler.end();
        let monitor = &mut *self.monitor.lock();
        monitor.take_error()?;
        while monitor.plan.scenario.settings.next_leader_fault().is_some() {
            Arc::make_mut(&mut monitor.plan).scenario.settings.aim(None);
        }
        let processes = monitor.plan.world.ids.len();
        let all_states = (own.traffic.len() == processes).then_some(&*states as &dyn States);
        let totals = gather(own)?;
        memory::require((processes * size_of::<Process>()) as u64, "the report")?;
        Ok((monitor.close(totals, all_states, self.began.elapsed()), states))
    }
}
