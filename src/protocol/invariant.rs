//! Claims about the states of all processes together.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Id, Parameter, Protocol, Record, World};

/// A claim about the states of all processes: one that holds at every moment, at the end, or
/// [sometimes](Self::sometimes).
///
/// A `Check` looks at it in every state, and an engine with rounds after every round. Where it
/// fails, or panics, the verdict is [`Violated`](crate::Verdict::Violated).
/// [`Engine::Free`](crate::Engine::Free) looks after each turn of a thread, and for that it lets only
/// one thread take a turn at a time. Several MPI ranks cannot see each other's states, so they refuse
/// a protocol with invariants.
///
/// A protocol lists its own in [`invariants`](super::Protocol::invariants), and a test passes more
/// to [`run_with_invariants`](crate::Scenario::run_with_invariants).
pub struct Invariant<P> {
    name: &'static str,
    when: When,
    holds: Arc<Holds<P>>,
}

#[derive(Clone, Copy, PartialEq)]
enum When {
    Always,
    AtEnd,
    Sometimes,
}

type Holds<P> = dyn Fn(&Snapshot<'_, P>) -> bool + Send + Sync;

impl<P> Invariant<P> {
    /// The short form of [`always`](Self::always), for a claim that needs only the
    /// [processes](Snapshot::processes).
    pub fn new(
        name: &'static str,
        holds: impl Fn(&[(Id, &P)]) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self::always(name, move |snapshot| holds(snapshot.processes))
    }

    /// A claim that holds at every moment.
    pub fn always(
        name: &'static str,
        holds: impl Fn(&Snapshot<'_, P>) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { name, when: When::Always, holds: Arc::new(holds) }
    }

    /// A claim that holds when the run has terminated, or has run for as long as was planned.
    pub fn at_end(
        name: &'static str,
        holds: impl Fn(&Snapshot<'_, P>) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { name, when: When::AtEnd, holds: Arc::new(holds) }
    }

    /// A claim that holds at some moment of some run of a check or a search. It shows that they got
    /// as far as the case that you care about. They count how often it was
    /// [reached](crate::Findings::reached), and are [inconclusive](crate::Verdict::Inconclusive) if it
    /// never was. A single run ignores it.
    ///
    /// ```
    /// use ringleader::{Chaos, Invariant, Scenario, Search, Verdict, election::Raft};
    ///
    /// let claim = Invariant::<Raft>::sometimes("a fifth term begins", |all| {
    ///     all.processes().iter().any(|(_, raft)| raft.term() >= 5)
    /// });
    /// let calm = Search::new(Scenario::new(1..=3), 20);
    /// let findings = calm.run_with_invariants(Raft::new, [claim.clone()])?;
    /// assert_eq!(findings.verdict(), Verdict::Inconclusive);
    ///
    /// let findings = calm.chaos(Chaos::ALL).run_with_invariants(Raft::new, [claim])?;
    /// assert_eq!(findings.verdict(), Verdict::Ok);
    /// # Ok::<(), ringleader::Error>(())
    /// ```
    pub fn sometimes(
        name: &'static str,
        holds: impl Fn(&Snapshot<'_, P>) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { name, when: When::Sometimes, holds: Arc::new(holds) }
    }

    pub(super) fn is_sometimes(&self) -> bool {
        self.when == When::Sometimes
    }

    pub(super) fn is_met(&self, snapshot: &Snapshot<'_, P>) -> Result<bool, String> {
        catch_unwind(AssertUnwindSafe(|| (self.holds)(snapshot))).map_err(|payload| {
            format!("the claim \"{}\" itself panics: {}", self.name, panic_text(&*payload))
        })
    }

    pub(super) fn name(&self) -> &'static str {
        self.name
    }

    pub(super) fn breach(&self, snapshot: &Snapshot<'_, P>, is_end: bool) -> Option<Breach> {
        let at_end = self.when == When::AtEnd;
        let is_due = self.when == When::Always || (at_end && is_end);
        Breach::find(self.name, at_end, &|| !is_due || (self.holds)(snapshot))
    }
}

impl<P> Clone for Invariant<P> {
    fn clone(&self) -> Self {
        Self { holds: Arc::clone(&self.holds), ..*self }
    }
}

impl<P> fmt::Debug for Invariant<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Invariant({:?})", self.name)
    }
}

/// The whole system at one moment, as an [`Invariant`] sees it.
pub struct Snapshot<'a, P> {
    pub(super) world: &'a World,
    pub(super) processes: &'a [(Id, &'a P)],
    /// By index: whether a process is up, and its records.
    pub(super) past: &'a [(bool, &'a [Record])],
}

impl<'a, P: Protocol> Snapshot<'a, P> {
    /// The processes that are up and have taken a step, in the order listed.
    pub fn processes(&self) -> &'a [(Id, &'a P)] {
        self.processes
    }

    /// Every id in the order listed, those of crashed processes included.
    pub fn members(&self) -> &'a [Id] {
        &self.world.ids
    }

    /// Whether a process is up: it has not crashed, or has started again since.
    ///
    /// # Panics
    ///
    /// If no process has that id.
    #[track_caller]
    pub fn is_up(&self, id: Id) -> bool {
        self.past[self.world.index_of_member(id) as usize].0
    }

    /// All that a process has [recorded](super::Context::record), oldest first, whether it is up or not.
    ///
    /// # Panics
    ///
    /// If no process has that id, or one of its records is no `T`.
    #[track_caller]
    pub fn records<T: DeserializeOwned>(&self, id: Id) -> Vec<T> {
        self.past[self.world.index_of_member(id) as usize].1.iter().map(Record::read).collect()
    }

    /// Each pair of linked processes once, with the weight of their link. That is 1 unless the
    /// protocol [knows the weights](super::Features::knows_weights).
    pub fn links(&self) -> Vec<(Id, Id, f64)> {
        self.world.weighted_links()
    }

    /// As [`Context::is_enabled`](super::Context::is_enabled).
    #[track_caller]
    pub fn is_enabled(&self, switch: Parameter) -> bool {
        self.world.is_enabled(&P::FEATURES, switch)
    }

    /// As [`Context::parameter`](super::Context::parameter).
    #[track_caller]
    pub fn parameter(&self, number: Parameter) -> Option<u64> {
        self.world.parameter(&P::FEATURES, number)
    }
}

impl<P> fmt::Debug for Snapshot<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("members", &self.world.ids).finish_non_exhaustive()
    }
}

/// An invariant that failed. Traces store it, so the names are a format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Breach {
    pub(crate) name: String,
    /// What it said, if it panicked instead of answering.
    pub(crate) panic: Option<String>,
    /// Whether it is a claim about the end of a run.
    #[serde(default)]
    pub(crate) at_end: bool,
}

impl Breach {
    fn find(name: &str, at_end: bool, holds: &dyn Fn() -> bool) -> Option<Self> {
        let panic = match catch_unwind(AssertUnwindSafe(holds)) {
            Ok(true) => return None,
            Ok(false) => None,
            Err(payload) => Some(panic_text(&*payload).into()),
        };
        Some(Self { name: name.into(), panic, at_end })
    }

    pub(crate) fn sentence(&self, unit: &str, time: u64) -> String {
        let Self { name, panic, at_end } = self;
        let when = format!("{}in {unit} {time}", if *at_end { "at the end, " } else { "" });
        match panic {
            None => format!("the invariant \"{name}\" fails {when}"),
            Some(text) => format!("the invariant \"{name}\" itself panics {when}: {text}"),
        }
    }
}

/// What was given to `panic!`.
pub(crate) fn panic_text(payload: &(dyn Any + Send)) -> &str {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message")
}
