//! Many seeded runs on the simulator.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::chaos::Window;
use super::cores::on_each_core;
use super::{Chaos, Failure, Findings, Record, chaos, shrink, without_hooks};
use crate::base::error::{Error, require};
use crate::base::random::shuffle;
use crate::driver::{Recorder, quietly};
use crate::model::judge::{Spec, Verdict};
use crate::model::plan::Plan;
use crate::model::report::Report;
use crate::model::scenario::{Engine, Scenario};
use crate::protocol::{Code, Id, Invariant, Protocol, Typed};
use crate::record::{story, trace};
use crate::running::engine::execute;

/// Runs a scenario under many seeds, on [`Engine::Sim`] and on all cores, and shrinks the first
/// that fails to fewer processes and fewer faults that fail for the same reason.
///
/// A seed changes only what is random, so give it something that is: a range of
/// [`delay`](Scenario::delay), say, or [`chaos`](Self::chaos).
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
    pub(crate) scenario: Scenario,
    seeds: u64,
    shuffles_ids: bool,
    id_range: Option<RangeInclusive<Id>>,
    chaos: Option<Vec<Chaos>>,
    chaos_for: Option<u64>,
    keeps_size: bool,
}

/// The attempts `from`, `from + stride` and so on, below `until`.
pub(crate) struct Attempts {
    pub(crate) from: u64,
    pub(crate) until: u64,
    pub(crate) stride: u64,
}

/// The lowest attempt that fails.
type First = Result<Option<u64>, Error>;

/// Finds the first failure among a number of seeds, given a way to try some of them here.
type Share<'a> = &'a dyn Fn(u64, &dyn Fn(Attempts) -> First) -> First;

fn plan(code: &dyn Code, scenario: &Scenario) -> Result<Arc<Plan>, Error> {
    Plan::new(code, scenario, Some(Engine::Sim)).map(Arc::new)
}

fn run(code: &dyn Code, scenario: &Scenario) -> Result<Report, Error> {
    quietly(|| execute(&plan(code, scenario)?, code, None))
}

impl Search {
    /// Tries this many seeds, counting up from the scenario's own.
    pub fn new(scenario: Scenario, seeds: u64) -> Self {
        let scenario = scenario.engine(Engine::Sim);
        Self {
            scenario,
            seeds,
            shuffles_ids: false,
            id_range: None,
            chaos: None,
            chaos_for: None,
            keeps_size: false,
        }
    }

    /// Lets each seed also choose the order of the ids, as [`Order::Random`](crate::Order) does.
    /// That moves them in a ring or a shape, and not among [`links`](Scenario::links), which name ids.
    pub fn shuffle_ids(mut self) -> Self {
        self.shuffles_ids = true;
        self
    }

    /// Lets each seed also pick the ids from this range, as [`Order::ids_from`](crate::Order::ids_from)
    /// does. The lowest stands in for the scenario's lowest, and so on upwards.
    pub fn id_range(mut self, range: RangeInclusive<Id>) -> Self {
        self.id_range = Some(range);
        self
    }

    /// Lets each seed also draw up to ten faults of these kinds, such as [`Chaos::ALL`]. They have
    /// all healed by the round that [`chaos_for`](Self::chaos_for) gives.
    pub fn chaos(mut self, kinds: &[Chaos]) -> Self {
        let mut kinds = kinds.to_vec();
        kinds.sort_unstable();
        kinds.dedup();
        self.chaos = Some(kinds);
        self
    }

    /// The round by which the faults of [`chaos`](Self::chaos) have all healed. The default is twelve
    /// times the timeout or the protocol's longest [length](crate::Features::lengths), and at least
    /// twice the time that a run without them takes to terminate. With [`run_for`](Scenario::run_for)
    /// it is a third of that, which is refused unless it is two such lengths or more.
    pub fn chaos_for(mut self, rounds: u64) -> Self {
        self.chaos_for = Some(rounds);
        self
    }

    /// Keeps the processes as they are while a failure is shrunk, for a protocol that was built
    /// for just these.
    pub fn fixed_size(mut self) -> Self {
        self.keeps_size = true;
        self
    }

    /// Searches. The result does not depend on the number of cores. A handler's panic is reported
    /// as the failure, and prints nothing.
    ///
    /// A [`Failure`] keeps `new` to record itself with, so make it a function or a `move` closure.
    ///
    /// # Errors
    ///
    /// If the scenario cannot be run, or a seed that has failed passes when it is run again.
    pub fn run<P: Protocol + 'static>(
        &self,
        new: impl Fn(Id) -> P + Send + Sync + 'static,
    ) -> Result<Findings, Error> {
        self.alone(Arc::new(Typed::new(new)))
    }

    /// Like [`run`](Self::run), with invariants beside the protocol's own.
    ///
    /// # Errors
    ///
    /// As for `run`.
    pub fn run_with_invariants<P: Protocol + 'static>(
        &self,
        new: impl Fn(Id) -> P + Send + Sync + 'static,
        invariants: impl IntoIterator<Item = Invariant<P>>,
    ) -> Result<Findings, Error> {
        self.alone(Arc::new(Typed::new(new).with(invariants)))
    }

    pub(crate) fn alone(&self, code: Arc<dyn Code>) -> Result<Findings, Error> {
        self.shared(code, &|until, try_here| try_here(Attempts { from: 0, until, stride: 1 }))
    }

    /// What it looks for, besides its scenario.
    #[cfg(feature = "mpi")]
    pub(crate) fn purpose(&self, code: &dyn Code) -> String {
        let Self { seeds, shuffles_ids, chaos, chaos_for, keeps_size, .. } = self;
        let (name, ways) = (code.description().name, (shuffles_ids, chaos, chaos_for, keeps_size));
        format!("a search of {name} over {seeds} seeds {ways:?} {:?}", self.id_range)
    }

    pub(crate) fn shared(&self, code: Arc<dyn Code>, share: Share<'_>) -> Result<Findings, Error> {
        require(self.seeds > 0, "a search needs at least 1 seed")?;
        require(
            self.chaos.as_ref().is_none_or(|it| !it.is_empty()),
            "chaos needs a kind of fault",
        )?;
        if let Some(rounds) = self.chaos_for {
            require(self.chaos.is_some(), "`chaos_for` needs `chaos`")?;
            require(
                (1..=chaos::LONGEST_WINDOW).contains(&rounds),
                "`chaos_for` is from 1 to 2^60 rounds",
            )?;
            let is_in_time = self.scenario.settings.run_for.is_none_or(|last| rounds <= last);
            require(
                is_in_time,
                "the faults would not have healed when the run ends; lower `chaos_for`, or raise `run_for`",
            )?;
        }
        let window = self.chaos.is_some().then(|| self.window(&*code)).transpose()?;
        let healed_by = window.map(|it| it.healed_by);
        let Some(first) = share(self.seeds, &|it| self.first_failure(&*code, window, it))? else {
            let unreached = self.unreached(&*code, window)?;
            return Ok(Findings { unreached, ..Findings::of_search(self.seeds, healed_by, None) });
        };
        let unshrunk = self.attempt(first, &*code, window)?;
        let (scenario, report) = shrink::shrink(&unshrunk, self.keeps_size, &|it| run(&*code, it))?;
        let plan = plan(&*code, &scenario)?;
        let again = move |plan: &Arc<Plan>, recorder: Recorder<'_>| {
            quietly(|| execute(plan, &*code, Some(recorder)))
        };
        let (report, story) =
            story::tell((plan.goal, &plan.world.names), true, report.ruling.moment, |it| {
                again(&plan, it)
            })?;
        // The seed has failed once, so this must never be taken for a pass.
        if !report.verdict().is_failure() {
            return Err(Error::not_deterministic(plan.algorithm));
        }
        let record: Arc<Record> =
            Arc::new(move |writer| trace::write(&plan, writer, |it| again(&plan, it)));
        let failure = Failure { scenario, unshrunk: Some(unshrunk), report, story, record };
        Ok(Findings::of_search(first + 1, healed_by, Some(failure)))
    }

    fn window(&self, code: &dyn Code) -> Result<Window, Error> {
        let calm = self.calm_attempt(0)?;
        Window::new(self.chaos_for, &*plan(code, &calm)?, &run(code, &calm)?)
    }

    /// Once no seed has failed: what none achieved, unless one is `ok`. Nearly always the first is.
    fn unreached(
        &self,
        code: &dyn Code,
        window: Option<Window>,
    ) -> Result<Option<&'static str>, Error> {
        for number in 0..self.seeds {
            match run(code, &self.attempt(number, code, window)?)?.verdict() {
                Verdict::Ok => return Ok(None),
                Verdict::Inconclusive => {}
                _ => return Err(Error::not_deterministic(code.description().name)),
            }
        }
        Ok(Some(Spec::of(code.description().goal).aim))
    }

    /// An attempt before its faults are drawn.
    fn calm_attempt(&self, number: u64) -> Result<Scenario, Error> {
        let seed = self.scenario.settings.seed.wrapping_add(number);
        let mut scenario = without_hooks(&self.scenario).seed(seed);
        if let Some(range) = &self.id_range {
            scenario = scenario.with_ids_from(range)?;
        }
        if self.shuffles_ids {
            let ids = Arc::make_mut(&mut scenario.settings.ids);
            ids.sort_unstable();
            shuffle(ids, seed);
        }
        // Amnesia is refused without a recovery, and this seed may draw none.
        if self.chaos.as_ref().is_some_and(|kinds| kinds.contains(&Chaos::Crash)) {
            scenario.settings.amnesia &= scenario.settings.has_recovery();
        }
        Ok(scenario)
    }

    fn attempt(
        &self,
        number: u64,
        code: &dyn Code,
        window: Option<Window>,
    ) -> Result<Scenario, Error> {
        let mut scenario = self.calm_attempt(number)?;
        if let Some((kinds, window)) = self.chaos.as_ref().zip(window) {
            let drawn = chaos::schedule(kinds, window, &*plan(code, &scenario)?);
            let settings = &mut scenario.settings;
            settings.faults.extend(drawn);
            settings.amnesia |= self.scenario.settings.amnesia && settings.has_recovery();
        }
        Ok(scenario)
    }

    /// An attempt that cannot be run counts as one that fails, so that the lowest decides the result
    /// however the attempts are shared out. Its error comes again when it is run to be shrunk.
    fn first_failure(&self, code: &dyn Code, window: Option<Window>, attempts: Attempts) -> First {
        let (next, end) = (AtomicU64::new(attempts.from), AtomicU64::new(attempts.until));
        // Gives the attempt at which the machine's limits stopped it, since that may not come again.
        let work = || loop {
            let number = next.fetch_add(attempts.stride, Relaxed);
            if number >= end.load(Relaxed) {
                return None;
            }
            let verdict =
                self.attempt(number, code, window).and_then(|it| Ok(run(code, &it)?.verdict()));
            if !verdict.as_ref().is_ok_and(|it| !it.is_failure()) {
                end.fetch_min(number, Relaxed);
            }
            if let Err(error) = verdict {
                return error.is_of_machine().then_some((number, error));
            }
            if let Some(hook) = &self.scenario.on_progress {
                hook(number + 1);
            }
        };
        let stops = on_each_core(work);
        let first = end.into_inner();
        match stops.into_iter().flatten().find(|&(number, _)| number == first) {
            Some((_, error)) => Err(error),
            None => Ok(Some(first).filter(|&first| first < attempts.until)),
        }
    }
}
