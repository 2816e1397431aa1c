//! Many seeded runs on the simulator.

use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{panic, thread};

use super::{Failure, Findings, Outcome, shrink, story, without_hooks};
use crate::draw::shuffle;
use crate::engine::execute;
use crate::error::{Error, require};
use crate::protocol::{Id, Protocol};
use crate::report::Verdict;
use crate::scenario::{Engine, Plan, Scenario};

/// Runs a scenario under many seeds, on [`Engine::Sim`] and on all cores, and shrinks the first
/// that fails to fewer processes and fewer faults with the same verdict.
///
/// A seed changes only what the scenario leaves to chance, so give it some: a range of
/// [`delay`](Scenario::delay), say.
///
/// ```
/// use ringleader::{Scenario, Search, Verdict, mutex::Lamport};
///
/// let scenario = Scenario::new(1..=6).entries(3).hold(10..=10).delay(1..=20).reorder();
/// let findings = Search::new(scenario, 200).run(Lamport::new)?;
/// assert_eq!(findings.verdict(), Verdict::Overlap);
///
/// let shrunk = findings.failure().unwrap().scenario();
/// assert_eq!(shrunk.run(Lamport::new)?.processes().len(), 2);
/// # Ok::<(), ringleader::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Search {
    scenario: Scenario,
    seeds: u64,
    shuffles_ids: bool,
}

impl Search {
    /// Tries this many seeds, counting up from the scenario's own.
    pub fn new(scenario: Scenario, seeds: u64) -> Self {
        Self { scenario: scenario.engine(Engine::Sim), seeds, shuffles_ids: false }
    }

    /// Lets each seed also choose the order of the ids, as [`Order::Random`](crate::Order) does.
    pub fn shuffle_ids(mut self) -> Self {
        self.shuffles_ids = true;
        self
    }

    /// Searches. The result does not depend on the number of cores.
    ///
    /// A [`Failure`] keeps `new` to record itself with, so make it a function or a `move` closure.
    ///
    /// # Errors
    ///
    /// If the scenario cannot be run.
    pub fn run<P: Protocol>(
        &self,
        new: impl Fn(Id) -> P + Send + Sync + 'static,
    ) -> Result<Findings, Error> {
        require(self.seeds > 0, "a search needs at least 1 seed")?;
        let Some(first) = self.first_failure(&new)? else {
            return Ok(Findings { explored: self.seeds, unit: "seeds", outcome: Outcome::Sound });
        };
        let (scenario, verdict) = shrink::shrink(self.attempt(first), &|it| it.run(&new))?;
        let plan = Plan::new::<P>(&scenario, Some(Engine::Sim))?;
        let (report, story) =
            story::tell(true, Some(verdict), |recorder| execute(&plan, &new, Some(recorder)))?;
        let again = scenario.clone();
        let record: Arc<super::Record> = Arc::new(move |writer| again.record(&new, writer));
        let outcome = Outcome::Failed(Box::new(Failure { scenario, report, story, record }));
        Ok(Findings { explored: first + 1, unit: "seeds", outcome })
    }

    fn attempt(&self, number: u64) -> Scenario {
        let seed = self.scenario.settings.seed.wrapping_add(number);
        let mut scenario = without_hooks(&self.scenario).seed(seed);
        if self.shuffles_ids {
            let ids = Arc::make_mut(&mut scenario.settings.ids);
            ids.sort_unstable();
            shuffle(ids, seed);
        }
        scenario
    }

    /// The lowest attempt that fails.
    fn first_failure<P: Protocol>(
        &self,
        new: &(impl Fn(Id) -> P + Sync),
    ) -> Result<Option<u64>, Error> {
        let (next, end) = (AtomicU64::new(0), AtomicU64::new(self.seeds));
        let work = || loop {
            let number = next.fetch_add(1, Relaxed);
            if number >= end.load(Relaxed) {
                return Ok(());
            }
            let verdict = self.attempt(number).run(new).map(|report| report.verdict());
            if !matches!(verdict, Ok(Verdict::Ok)) {
                end.fetch_min(number, Relaxed);
            }
            verdict?;
            if let Some(hook) = &self.scenario.on_progress {
                hook(number + 1);
            }
        };
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        thread::scope(|scope| {
            // This thread works too, so a helper that cannot be spawned only costs time.
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
            let helpers: Vec<_> = (1..cores).filter_map(spawn).collect();
            let own: Result<(), Error> = work();
            let join = |helper: thread::ScopedJoinHandle<'_, _>| {
                helper.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
            };
            helpers.into_iter().map(join).fold(own, Result::and)
        })?;
        Ok(Some(end.into_inner()).filter(|&first| first < self.seeds))
    }
}
