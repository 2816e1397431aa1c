//! What a check explores, and what it refuses to.

use crate::base::error::{Error, require};
use crate::model::judge::Spec;
use crate::model::scenario::{Fault, Settings};
use crate::protocol::{Code, Description, Id};

/// So that a set of processes fits in one word.
pub(super) const MAX_PROCESSES: usize = 32;
const MAX_PROCESSES_IN_ALL_ORDERS: usize = 8;

#[derive(Clone, Debug, Default)]
pub(super) struct Bounds {
    pub(super) is_timed: bool,
    pub(super) all_orders: bool,
    pub(super) reorder: bool,
    pub(super) early_timeouts: bool,
    pub(super) crashes: u32,
    pub(super) restarts: u32,
    pub(super) losses: u32,
    pub(super) duplicates: u32,
    pub(super) timeouts: Option<u32>,
    pub(super) spared: Vec<Id>,
}

impl Bounds {
    /// Refuses what a check cannot honour. The rest is for the plan to refuse.
    pub(super) fn validate(
        &self,
        description: &Description,
        settings: &Settings,
    ) -> Result<(), Error> {
        let (most, how) = match self.all_orders {
            true => (MAX_PROCESSES_IN_ALL_ORDERS, " in all orders"),
            false => (MAX_PROCESSES, ""),
        };
        require(
            settings.ids.len() <= most,
            &format!("a check takes at most {most} processes{how}; use a search for more"),
        )?;
        if let Some(&id) = self.spared.iter().find(|id| !settings.ids.contains(id)) {
            return Err(Error::UnknownId { id });
        }

        let has_link_loss = settings.faults.iter().any(|it| matches!(it, Fault::LinkLoss { .. }));
        require(
            settings.loss == 0.0 && settings.duplicate == 0.0 && !has_link_loss,
            "a check takes no probabilities; use `max_losses` and `max_duplicates`, or a search",
        )?;
        require(
            settings.max_rounds.or(settings.max_messages).or(settings.max_in_flight).is_none(),
            "a check is limited by `max_states`, not by rounds or messages",
        )?;
        require(
            self.spared.is_empty() || self.crashes > 0 || self.restarts > 0,
            "sparing a process needs `max_crashes` or `max_restarts`",
        )?;
        let is_exempt = |id: &Id| self.spared.contains(id) || settings.crashes_or_pauses(*id);
        require(
            (self.crashes == 0 && self.restarts == 0) || !settings.ids.iter().all(is_exempt),
            "every process is spared, or has a crash or a pause given, so no crash or restart would be tried",
        )?;
        require(
            !(self.is_timed && Spec::of(description.goal).is_store),
            "a store's clients may call at any moment, so its check has no clock; leave out `timed`, or use a search",
        )?;
        match self.is_timed {
            true => self.validate_timed(settings),
            false => self.validate_untimed(description, settings),
        }
    }

    fn validate_timed(&self, settings: &Settings) -> Result<(), Error> {
        let link_delays = settings.faults.iter().filter_map(|fault| match fault {
            Fault::LinkDelay { delay, .. } => Some(delay),
            _ => None,
        });
        refuse([
            (
                self.restarts > 0,
                "a `timed` check takes its restarts as a run does, so give `crash` and `recover` in \
                 place of `max_restarts`",
            ),
            (
                self.early_timeouts,
                "in a `timed` check timers run out on time, so it takes no `early_timeouts`",
            ),
            (
                self.timeouts.is_some(),
                "a `timed` check ends a run by `run_for`, not by `max_timeouts`",
            ),
            (
                settings.amnesia && !settings.has_recovery(),
                "`amnesia` strikes a process that recovers, and none does; add `recover`",
            ),
            (
                link_delays.chain(&settings.delay).any(|it| u32::try_from(*it.end()).is_err()),
                &format!("a `timed` check takes delays of up to {} rounds", u32::MAX),
            ),
        ])
    }

    fn validate_untimed(
        &self,
        description: &Description,
        settings: &Settings,
    ) -> Result<(), Error> {
        let Description { name, features, .. } = description;
        refuse([
            (
                features.reads_clock,
                &format!(
                    "{name} reads its clock, so a check without one would prove nothing; add `timed`"
                ),
            ),
            (
                settings.delay.is_some() || !settings.faults.iter().all(Fault::is_initial_crash),
                "this check has no clock, so it takes no delay, and no fault but a crash in round 0; \
                 add `timed`, or use `max_crashes` or `max_restarts`",
            ),
            (
                settings.run_for.is_some(),
                "this check has no clock, so it ends a run by `max_timeouts`; for `run_for`, add `timed`",
            ),
            (
                settings.amnesia && self.restarts == 0,
                "`amnesia` strikes a process that comes back, and none does; add `max_restarts`",
            ),
            (
                self.early_timeouts && !features.has_timeouts,
                &format!("{name} has no timeouts, so none can be early"),
            ),
            (
                self.timeouts.is_some() && !features.has_timeouts,
                &format!("{name} has no timeouts, so it takes no `max_timeouts`"),
            ),
            (
                self.timeouts.is_none()
                    && features.runs_for_timeouts.is_some()
                    && features.has_timeouts,
                &format!(
                    "{name} never terminates, so a check needs `max_timeouts` to end its runs; \
                     try 2 or 3{}",
                    if Spec::of(description.goal).is_store { "" } else { ", or add `timed`" }
                ),
            ),
        ])
    }

    /// Those that the scenario does not have, as flags.
    pub(super) fn flags(&self) -> Vec<String> {
        let some = |count: u32| Some(count).filter(|&count| count > 0);
        let counts = [
            ("max-crashes", some(self.crashes)),
            ("max-restarts", some(self.restarts)),
            ("max-losses", some(self.losses)),
            ("max-duplicates", some(self.duplicates)),
            ("max-timeouts", self.timeouts),
        ];
        let flags =
            (counts.iter().filter_map(|(flag, most)| Some(format!("--{flag} {}", (*most)?))))
                .chain(self.spared.iter().map(|id| format!("--spare {id}")))
                .chain(self.early_timeouts.then(|| "--early-timeouts".into()))
                .chain(self.is_timed.then(|| "--timed".into()));
        flags.collect()
    }

    /// Why no order may be skipped, if that is so.
    pub(super) fn bars_reduction(&self, code: &dyn Code) -> Option<&'static str> {
        let description = code.description();
        if self.is_timed {
            Some("a `timed` check tries only one order of the steps in a round as it is")
        } else if Spec::of(description.goal).is_store {
            Some("an answer at one process lets a client call at another, so every order matters")
        } else if description.has_invariants || !code.sometimes().is_empty() {
            Some("an invariant may be broken in just the order that it would skip")
        } else if self.early_timeouts && self.timeouts.is_some() {
            Some(
                "timeouts that may fire at any moment all draw on one bound, so every order matters",
            )
        } else {
            None
        }
    }
}

/// Gives the first reason that applies.
fn refuse<const N: usize>(reasons: [(bool, &str); N]) -> Result<(), Error> {
    reasons.into_iter().try_for_each(|(applies, why)| require(!applies, why))
}
