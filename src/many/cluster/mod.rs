//! Runs and searches across machines, on MPI.

mod exchange;
mod rounds;
mod session;

use std::io::Write;
use std::sync::Arc;
use std::{fmt, thread};

use mpi::environment::{self, Threading};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::error::{Error, require};
use crate::driver::{OwnedRecorder, Recorder, Totals, Until, wants_steps};
use crate::many::findings::Findings;
use crate::many::search::{Attempts, Search, Tally, Team, hunt};
use crate::model::plan::Plan;
use crate::model::report::Report;
use crate::model::scenario::{Engine, Scenario};
use crate::protocol::{Abilities, Code, Codec, Description, Id, Protocol, Typed};
use crate::record::trace;
use crate::running::engine::{self, Channels, Rank, Run};
use exchange::{Exchange, NUMBERS, cannot_cross};
use rounds::{Ranks, arc};
use session::Session;

/// A search's ranks meet after this many seeds each at most, to learn whether one has failed.
const MOST_SEEDS_BETWEEN_MEETINGS: u64 = 4096;

/// This program as one rank of an MPI job. It needs the `mpi` feature.
///
/// Every rank makes the same calls in the same order, and gets the same result. The scenario that
/// counts is rank 0's, so only that rank need read any input; the others' lend just their hooks
/// and stack size. An error or a panic on one rank is an error on all. It may be used and dropped
/// on any thread.
///
/// ```no_run
/// use ringleader::{Cluster, Scenario, election::Hs};
///
/// let cluster = Cluster::join()?;
/// let report = cluster.run(&Scenario::new(1..=60_000), Hs::new)?;
/// if cluster.rank() == 0 {
///     println!("{}", report.explanation());
/// }
/// # Ok::<(), ringleader::Error>(())
/// ```
pub struct Cluster {
    exchange: Exchange,
    /// Dropping it ends MPI.
    _session: Session,
}

impl Cluster {
    /// Starts MPI, which a program can do once. Without a launcher such as `mpirun` it has one rank.
    ///
    /// # Errors
    ///
    /// If MPI was started before or cannot serve threads, or a rank has another version of this crate.
    pub fn join() -> Result<Self, Error> {
        let cluster = Self::start()?;
        cluster.greet().map(|()| cluster)
    }

    /// The half of joining that involves no other rank.
    pub(crate) fn start() -> Result<Self, Error> {
        let session = Session::start()?;
        Ok(Self { exchange: Exchange::new(), _session: session })
    }

    pub(crate) fn greet(&self) -> Result<(), Error> {
        self.agreed(concat!("version ", env!("CARGO_PKG_VERSION")), || {
            let reason = "its MPI library takes calls from only one thread".into();
            let has_threads = environment::threading_support() >= Threading::Serialized;
            has_threads.then_some(()).ok_or(Error::Rank { rank: self.rank(), reason })
        })
    }

    /// Which rank this is, from 0.
    pub fn rank(&self) -> usize {
        self.exchange.rank
    }

    /// How many ranks the job has.
    pub fn ranks(&self) -> usize {
        self.exchange.ranks
    }

    /// Like [`Scenario::run`], on [`Engine::Mpi`]: each rank has a thread for each process of one
    /// arc of the ids, and the barrier spans them all. Messages cross in the `postcard` encoding.
    ///
    /// # Errors
    ///
    /// If the run cannot start on some rank, or a message cannot be encoded.
    pub fn run<P>(&self, scenario: &Scenario, new: impl Fn(Id) -> P + Sync) -> Result<Report, Error>
    where
        P: Protocol<Message: Serialize + DeserializeOwned>,
    {
        self.perform(scenario, &Typed::new(&new).able(Abilities::NONE.portable()), None)
    }

    /// Like [`run`](Self::run), and rank 0 writes the trace to its `writer`. The other ranks
    /// write nothing, and may give [`io::sink`](std::io::sink).
    ///
    /// # Errors
    ///
    /// As for `run`, or if the writer fails.
    pub fn record<P>(
        &self,
        scenario: &Scenario,
        new: impl Fn(Id) -> P + Sync,
        mut writer: impl Write + Send,
    ) -> Result<Report, Error>
    where
        P: Protocol<Message: Serialize + DeserializeOwned>,
    {
        self.perform(
            scenario,
            &Typed::new(&new).able(Abilities::NONE.portable()),
            Some(&mut writer),
        )
    }

    /// Like [`Search::run`], with the seeds shared among the ranks. The findings are those of one
    /// machine.
    ///
    /// # Errors
    ///
    /// If the scenario cannot be run on some rank.
    pub fn search<P: Protocol + 'static>(
        &self,
        search: &Search,
        new: impl Fn(Id) -> P + Send + Sync + 'static,
    ) -> Result<Findings, Error> {
        self.search_for(search, Arc::new(Typed::new(new)))
    }

    pub(crate) fn search_for(
        &self,
        search: &Search,
        code: Arc<dyn Code>,
    ) -> Result<Findings, Error> {
        self.agreed(&search.purpose(&*code), || {
            let mut search = search.clone();
            search.scenario = self.first_machines(&search.scenario)?;
            hunt(&search, code, self)
        })
    }

    /// Does `work`, once it is clear that every rank has come to do the same.
    pub(crate) fn agreed<T>(
        &self,
        purpose: &str,
        work: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.exchange.task(|| {
            let all = self.exchange.swap([0; NUMBERS], &vec![purpose.into(); self.ranks()])?;
            match all.iter().position(|share| share.bytes != all[0].bytes) {
                None => work(),
                Some(rank) => {
                    let [first, other] =
                        [0, rank].map(|it| String::from_utf8_lossy(&all[it].bytes));
                    Err(Error::invalid(format!(
                        "rank {rank} has {other}, but rank 0 has {first}; start every rank alike"
                    )))
                }
            }
        })
    }

    /// `work` on each of `0..count`, shared among the ranks.
    #[cfg(feature = "cli")]
    pub(crate) fn map<T: Serialize + DeserializeOwned>(
        &self,
        count: u64,
        work: impl FnMut(u64) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        self.exchange.task(|| {
            let own = (self.rank() as u64..count).step_by(self.ranks()).map(work);
            let all = self.exchange.gather(&own.collect::<Result<Vec<T>, _>>()?)?;
            let mut all: Vec<_> = all.into_iter().map(Vec::into_iter).collect();
            Ok((0..count as usize).filter_map(|index| all[index % self.ranks()].next()).collect())
        })
    }

    /// The last meeting, at which a rank can give an error's text, and whether it is the machine's.
    #[cfg(feature = "cli")]
    pub(crate) fn leave(
        &self,
        failure: Option<(bool, String)>,
    ) -> Result<(), exchange::SharedError> {
        self.exchange.leave(failure)
    }

    pub(crate) fn perform(
        &self,
        scenario: &Scenario,
        code: &dyn Code,
        writer: Option<&mut (dyn Write + Send)>,
    ) -> Result<Report, Error> {
        let Description { name, has_invariants, .. } = code.description();
        let codec = code.codec().ok_or_else(|| {
            let advice =
                "derive Serialize and Deserialize, and declare it with Algorithm::portable";
            Error::invalid(format!("the messages of {name} cannot cross machines: {advice}"))
        })?;
        self.agreed(&format!("a run of {name}"), || {
            let has_rounds = matches!(scenario.engine, Engine::Lockstep | Engine::Mpi);
            require(has_rounds, "a cluster runs in lockstep, so it takes no other `engine`")?;
            require(
                self.ranks() == 1 || !has_invariants,
                &format!("{name} has invariants, and no rank would see all the states to judge them; use one machine"),
            )?;
            let plan = Arc::new(Plan::new(code, &self.first_machines(scenario)?, Some(Engine::Mpi))?);
            match writer.filter(|_| self.rank() == 0) {
                Some(writer) => {
                    trace::write(&plan, writer, |recorder| self.execute(&plan, (code, codec), Some(recorder)))
                }
                None => self.execute(&plan, (code, codec), None),
            }
        })
    }

    fn execute(
        &self,
        plan: &Arc<Plan>,
        (code, codec): (&dyn Code, Codec),
        recorder: Option<Recorder<'_>>,
    ) -> Result<Report, Error> {
        let (processes, exchange) = (plan.world.size(), &self.exchange);
        let arc = |rank: usize| arc(processes, rank, self.ranks());
        let machines = exchange.gather(&environment::processor_name().unwrap_or_default())?;
        let here = (0..self.ranks()).filter(|&rank| machines[rank] == machines[self.rank()]);
        engine::require_threads(here.map(|rank| arc(rank).len()).sum())?;
        let _reservation = engine::reserve(arc(self.rank()).len(), plan.stack_bytes)?;
        // No rank starts a thread before this, so each has measured the same room.
        let rank_0_wants_events = exchange.gather(&(recorder.is_some() || wants_steps()))?[0];
        let keeps_events = recorder.is_some() || (self.rank() != 0 && rank_0_wants_events);

        let channels = Arc::new(Channels::new(plan.world.links.kind(), arc(self.rank())));
        let others = Box::new(Ranks {
            exchange,
            channels: Arc::clone(&channels),
            codec,
            processes,
            followed: plan.scenario.followed,
        });
        let gather = |own: Totals| {
            let mut all = Totals::default();
            for Totals { counts, traffic } in exchange.gather(&own)? {
                all.counts.add(&counts);
                all.traffic.extend(traffic);
            }
            Ok(all)
        };
        thread::scope(|scope| {
            let recorder = recorder.map(|it| Box::new(it) as OwnedRecorder<'_>);
            let rank = Some(Rank { channels, others, keeps_events });
            let mut run = Run::assemble(Arc::clone(plan), code, recorder, &scope, rank)?;
            run.advance(code, Until::END);
            Ok(Report { ranks: Some(self.ranks()), ..run.finish(&gather)?.0 })
        })
    }
}

impl Team for Cluster {
    fn share(
        &self,
        seeds: u64,
        make: &dyn Fn(Attempts) -> Result<Tally, Error>,
    ) -> Result<Tally, Error> {
        let (rank, stride) = (self.rank() as u64, self.ranks() as u64);
        let (mut tally, mut from, mut each) = (Tally::default(), 0, 16);
        while from < seeds && !tally.is_final() {
            let until = from.saturating_add(each * stride).min(seeds);
            let own = make(Attempts { from: from.saturating_add(rank), until, stride })?;
            tally = self.exchange.gather(&own)?.into_iter().fold(tally, Tally::plus);
            (from, each) = (until, (each * 2).min(MOST_SEEDS_BETWEEN_MEETINGS));
        }
        Ok(tally)
    }

    /// This scenario with the settings of rank 0's.
    fn first_machines(&self, scenario: &Scenario) -> Result<Scenario, Error> {
        let own = (self.rank() == 0).then(|| serde_json::to_vec(&scenario.settings));
        let own = own.transpose().map_err(cannot_cross)?.unwrap_or_default();
        let mut payloads = vec![own; self.ranks()];
        payloads[0].clear();
        let shares = self.exchange.swap([0; NUMBERS], &payloads)?;
        let mut scenario = scenario.clone();
        if self.rank() != 0 {
            // The ranks are of one version, so only a NaN or an infinity fails to cross as JSON.
            scenario.settings = serde_json::from_slice(&shares[0].bytes)
                .map_err(|_| Error::invalid("a probability is a number from 0 to 1"))?;
        }
        Ok(scenario)
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // A failure is news only to the ranks that go on, and they have just been told.
        let _ = self.exchange.leave(thread::panicking().then(|| (true, "it panicked".into())));
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Cluster(rank {} of {})", self.rank(), self.ranks())
    }
}
