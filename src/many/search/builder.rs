//! Many seeded runs on the simulator: what a user asks for. `hunt` carries it out.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::hunt::{self, Alone};
use super::{Chaos, chaos};
use crate::base::error::{Error, require};
use crate::many::findings::Findings;
use crate::model::report::Report;
use crate::model::scenario::{Engine, Scenario};
use crate::protocol::{Code, Id, Invariant, Protocol, Typed};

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
#[derive(Clone)]
#[must_use]
pub struct Search {
    pub(crate) scenario: Scenario,
    pub(super) options: Options,
    pub(super) on_failure: Option<Arc<FailureHook>>,
}

type FailureHook = dyn Fn(&Scenario, &Report) + Send + Sync;

#[derive(Clone, Debug, Default)]
pub(super) struct Options {
    /// Without a number, it goes on until its time is up.
    pub(super) seeds: Option<u64>,
    pub(super) shuffles_ids: bool,
    pub(super) id_range: Option<RangeInclusive<Id>>,
    pub(super) chaos: Option<Vec<Chaos>>,
    pub(super) chaos_for: Option<u64>,
    pub(super) has_lasting_cuts: bool,
    pub(super) is_safety_only: bool,
    pub(super) keeps_size: bool,
    pub(super) skips_shrinking: bool,
}

impl Search {
    /// Tries this many seeds, counting up from the scenario's own. If the scenario's
    /// [`time_limit`](Scenario::time_limit) comes first, the verdict is [`Limit`](crate::Verdict::Limit).
    pub fn new(scenario: Scenario, seeds: u64) -> Self {
        let mut search = Self::until_time_limit(scenario);
        search.options.seeds = Some(seeds);
        search
    }

    /// Tries as many seeds as fit into the scenario's [`time_limit`](Scenario::time_limit), or else
    /// into ten seconds.
    pub fn until_time_limit(scenario: Scenario) -> Self {
        Self {
            scenario: scenario.engine(Engine::Sim),
            options: Options::default(),
            on_failure: None,
        }
    }

    /// Lets each seed also choose the order of the ids, as [`Order::Random`](crate::Order) does.
    /// That moves them in a ring or a shape, and not among [`links`](Scenario::links), which name ids.
    pub fn shuffle_ids(mut self) -> Self {
        self.options.shuffles_ids = true;
        self
    }

    /// Lets each seed also pick the ids from this range, as [`Order::ids_from`](crate::Order::ids_from)
    /// does. The lowest stands in for the scenario's lowest, and so on upwards.
    pub fn id_range(mut self, range: RangeInclusive<Id>) -> Self {
        self.options.id_range = Some(range);
        self
    }

    /// Lets each seed also draw faults of these kinds, such as [`Chaos::ALL`]. Each seed picks its own
    /// mix, and most aim their faults at rare steps. The faults heal by the round that
    /// [`chaos_for`](Self::chaos_for) gives, except that copies go on to the end. Where the goal promises
    /// progress to a majority, some seeds also leave a minority down or partitioned off for good.
    pub fn chaos(mut self, kinds: &[Chaos]) -> Self {
        let in_order = Chaos::ALL.iter().copied().filter(|kind| kinds.contains(kind));
        self.options.chaos = Some(in_order.collect());
        self
    }

    /// The round by which the faults of [`chaos`](Self::chaos) have healed. The default is 48
    /// times the timeout or the protocol's longest [length](crate::Features::lengths), and at least
    /// twice the time that a run without them takes to terminate. Most seeds stop sooner. With [`run_for`](Scenario::run_for)
    /// it is a third of that, which is refused unless it is two such lengths or more.
    pub fn chaos_for(mut self, rounds: u64) -> Self {
        self.options.chaos_for = Some(rounds);
        self
    }

    /// Keeps the processes as they are while a failure is shrunk, for a protocol that was built
    /// for just these.
    pub fn fixed_size(mut self) -> Self {
        self.options.keeps_size = true;
        self
    }

    /// Lets [`chaos`](Self::chaos) also cut single links for good, as long as a majority can all reach
    /// each other. The goal must promise progress to a majority.
    pub fn lasting(mut self) -> Self {
        self.options.has_lasting_cuts = true;
        self
    }

    /// Ignores how a run ends. Only what can never be mended is a failure, such as two leaders of one
    /// term, a broken invariant or a panic.
    pub fn safety_only(mut self) -> Self {
        self.options.is_safety_only = true;
        self
    }

    /// Reports the first failure as it was found.
    pub fn no_shrink(mut self) -> Self {
        self.options.skips_shrinking = true;
        self
    }

    /// Calls `hook` with the failing scenario and its report as soon as one is found, and again with
    /// each smaller case that it is shrunk to.
    pub fn on_failure(mut self, hook: impl Fn(&Scenario, &Report) + Send + Sync + 'static) -> Self {
        self.on_failure = Some(Arc::new(hook));
        self
    }

    /// Searches. With a number of seeds, the result does not depend on the number of cores. A
    /// handler's panic is reported as the failure, and prints nothing. Shrinking takes ten seconds at
    /// most, and the time limit or a [`Canceller`](crate::Canceller) ends it with the best case so far.
    ///
    /// A [`Failure`](crate::Failure) keeps `new` to record itself with, so make it a function or a `move` closure.
    ///
    /// # Errors
    ///
    /// If the scenario cannot be run, or a run takes another course when it is repeated.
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
        hunt::hunt(self, code, &Alone)
    }

    /// What it looks for, besides its scenario.
    #[cfg(feature = "mpi")]
    pub(crate) fn purpose(&self, code: &dyn Code) -> String {
        format!("a search of {} with {:?}", code.description().name, self.options)
    }

    /// Refuses options that do not go together.
    pub(super) fn validate(&self) -> Result<(), Error> {
        let Options { seeds, chaos, chaos_for, has_lasting_cuts, .. } = &self.options;
        require(*seeds != Some(0), "a search needs at least 1 seed")?;
        require(chaos.as_ref().is_none_or(|it| !it.is_empty()), "chaos needs a kind of fault")?;
        require(chaos.is_some() || !has_lasting_cuts, "`lasting` needs `chaos`")?;
        let Some(rounds) = *chaos_for else { return Ok(()) };
        require(chaos.is_some(), "`chaos_for` needs `chaos`")?;
        require(
            (1..=chaos::LONGEST_WINDOW).contains(&rounds),
            "`chaos_for` is from 1 to 2^60 rounds",
        )?;
        require(
            self.scenario.settings.run_for.is_none_or(|last| rounds <= last),
            "the faults would not have healed when the run ends; lower `chaos_for`, or raise `run_for`",
        )
    }
}

impl fmt::Debug for Search {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Search({}, {:?})", self.scenario, self.options)
    }
}
