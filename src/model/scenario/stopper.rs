//! Stopping a run from outside: after some time on the wall clock, or when someone says so.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::Scenario;

/// Cancels runs from any thread or async task. Its clones all cancel the same runs.
///
/// A cancelled run still gives its report, with the verdict [`Limit`](crate::Verdict::Limit) unless
/// it had already failed for good.
///
/// ```
/// use ringleader::{Canceller, Limit, Scenario, election::Hs};
///
/// let canceller = Canceller::new();
/// let scenario = Scenario::new(1..=100).cancel_with(&canceller);
/// canceller.cancel();
/// assert_eq!(scenario.run(Hs::new)?.limit(), Some(Limit::Cancelled));
/// # Ok::<(), ringleader::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Canceller(pub(crate) Arc<AtomicBool>);

impl Canceller {
    /// One that has cancelled nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Returns at once. The runs stop within a few milliseconds, once their handlers have returned.
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }
}

/// Why a run, a search or a check is stopped from outside. Of two, the greater counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Interruption {
    Time,
    Cancelled,
}

#[derive(Clone, Default)]
pub(crate) struct Stopper {
    pub(crate) time_limit: Option<Duration>,
    deadline: Option<Instant>,
    pub(crate) canceller: Option<Canceller>,
}

impl Stopper {
    /// With its time running from now, unless that is running already. So a command that makes many
    /// runs starts it once, and they all share the deadline.
    pub(crate) fn started(&self) -> Self {
        let deadline = self.deadline.or_else(|| Instant::now().checked_add(self.time_limit?));
        Self { deadline, ..self.clone() }
    }

    /// One that stops after this long from now, or sooner if this one does.
    pub(crate) fn within(&self, time: Duration) -> Self {
        let deadline = self.deadline.into_iter().chain(Instant::now().checked_add(time)).min();
        Self { deadline, ..self.clone() }
    }

    pub(crate) fn without_time_limit(&self) -> Self {
        Self { canceller: self.canceller.clone(), ..Self::default() }
    }

    pub(crate) fn interruption(&self) -> Option<Interruption> {
        if self.canceller.as_ref().is_some_and(|it| it.0.load(Relaxed)) {
            return Some(Interruption::Cancelled);
        }
        self.deadline.filter(|&deadline| Instant::now() >= deadline).map(|_| Interruption::Time)
    }
}

impl Scenario {
    /// Stops with [`Verdict::Limit`](crate::Verdict::Limit) after this long on the wall clock. A
    /// handler that is running is waited for.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.stopper.time_limit = Some(limit);
        self
    }

    /// Lets `canceller` stop it.
    pub fn cancel_with(mut self, canceller: &Canceller) -> Self {
        self.stopper.canceller = Some(canceller.clone());
        self
    }
}
