//! When a run is stopped.

use super::{Fault, Settings};
use crate::base::error::Error;
use crate::base::os;
use crate::protocol::{Features, World};

/// A saturated round is always past it, and a calendar can still count two rounds on.
const LAST_ROUND: u64 = u64::MAX - 2;
/// The most that size and workload add to the default limit on messages.
const MOST_FOR_WORK: u64 = 100_000_000;

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// The last round that is run.
    pub(crate) rounds: u64,
    /// Whether that is the run's planned end, and so no limit.
    pub(crate) ends_there: bool,
    pub(crate) messages: u64,
    /// Stops a protocol that loops on timers alone.
    pub(crate) timeouts: u64,
    /// Protects memory.
    pub(crate) in_flight: u64,
}

impl Limits {
    /// `usual_rounds` applies if the scenario says nothing of how long it runs.
    pub(crate) fn new(
        settings: &Settings,
        features: &Features,
        world: &World,
        usual_rounds: Option<u64>,
    ) -> Self {
        // A store is run for as long as its clients need it.
        let waits = features.runs_for_timeouts.filter(|_| !world.demand.is_of_store());
        let run_for =
            settings.run_for.or_else(|| Some(usual_length(settings, features, world, waits?)));
        let max_rounds =
            settings.max_rounds.or(usual_rounds.filter(|_| settings.run_for.is_none()));
        let rounds = last_round(max_rounds, run_for);
        let is_sure_to_end = is_sure_to_end(settings, features, world);
        let usual_messages = if is_sure_to_end { u64::MAX } else { usual_messages(world) };
        let messages = settings.max_messages.unwrap_or(usual_messages);
        // In a large Raft, thousands stand at once, and each writes to all the others. That is no
        // runaway, as the run has a planned end. It is stopped if the memory runs short.
        let has_planned_end = is_sure_to_end && features.runs_for_timeouts.is_some();
        let usual_in_flight = match has_planned_end && os::TELLS_MEMORY_LEFT {
            true => u64::MAX,
            false => 10_000_000 + 4 * u64::from(world.size()),
        };
        Self {
            rounds,
            ends_there: run_for == Some(rounds),
            messages,
            // A visit to a lock takes two timers, and may take a single message.
            timeouts: messages.saturating_mul(2).saturating_add(1_000_000),
            in_flight: settings.max_in_flight.unwrap_or(usual_in_flight),
        }
    }

    /// The limits of a live ring that never terminates. Each wait for it has an end, so it needs only
    /// those that were asked for.
    pub(crate) fn open_ended(self, settings: &Settings) -> Self {
        let rounds = last_round(settings.max_rounds, settings.run_for);
        let messages = settings.max_messages.unwrap_or(u64::MAX);
        let (ends_there, timeouts) = (settings.run_for == Some(rounds), u64::MAX);
        Self { rounds, ends_there, messages, timeouts, ..self }
    }

    /// A timed check expects a run to have got over a crash in the first half of it, and not over a
    /// later one: no protocol has a new leader in the round after the old one crashed.
    #[cfg(feature = "check")]
    pub(crate) fn last_round_to_recover_from(&self) -> u64 {
        self.rounds / 2
    }

    /// Refuses a fault that would begin only after the planned end, and so would be put to no test.
    pub(crate) fn require_time_for(settings: &Settings) -> Result<(), Error> {
        let Some(last) = settings.run_for else { return Ok(()) };
        let fault = settings.faults.iter().find(|it| it.begins() > last);
        let start = settings.initiators.iter().find(|at| at.round > last);
        match fault.map(Fault::flag).or(start.map(|at| ("initiators", at.to_string()))) {
            None => Ok(()),
            Some((flag, value)) => Err(Error::invalid(format!(
                "`{flag}` {value} comes after the run's last round, {last}, so it would have no \
                 effect; raise `run_for`, or leave it out"
            ))),
        }
    }
}

fn last_round(max_rounds: Option<u64>, run_for: Option<u64>) -> u64 {
    max_rounds.unwrap_or(u64::MAX).min(run_for.unwrap_or(u64::MAX)).min(LAST_ROUND)
}

/// How long a protocol that never terminates must run for its last fault to show: so many of its
/// longest waits, by the slowest clock, and a round trip on the slowest link.
pub(crate) fn usual_length(
    settings: &Settings,
    features: &Features,
    world: &World,
    waits: u64,
) -> u64 {
    let (last, wait) = (settings.last_scheduled(), world.longest_wait(features));
    let slowest_link = settings.faults.iter().filter_map(|fault| match fault {
        Fault::LinkDelay { delay, .. } => Some(*delay.end()),
        _ => None,
    });
    // Only a protocol that reads its clock can notice that two clocks disagree.
    let parting =
        features.reads_clock.then(|| world.clocks.rounds_to_part(wait, last, world.size()));
    let spans = [
        parting.unwrap_or(0),
        world.clocks.on_the_slowest(waits.saturating_mul(wait)),
        slowest_link.max().unwrap_or(0).saturating_mul(2),
    ];
    spans.into_iter().fold(last, u64::saturating_add)
}

fn is_sure_to_end(settings: &Settings, features: &Features, world: &World) -> bool {
    let has_faults = !settings.faults.is_empty()
        || settings.loss + settings.duplicate > 0.0
        || settings.reorder
        || settings.timeout.is_some();
    // A token goes on circling while everyone thinks, and that may be for years.
    let thinks_for_long = *world.workload.think.end() > MOST_FOR_WORK;
    (features.always_ends || features.runs_for_timeouts.is_some())
        && !has_faults
        && !thinks_for_long
}

/// Stops a small endless run in seconds.
fn usual_messages(world: &World) -> u64 {
    let (n, workload) = (u64::from(world.size()), &world.workload);
    let per_entry = workload.think.end().saturating_mul(500).saturating_add(4 * n * n);
    let work = per_entry.saturating_mul(workload.entries.max(world.demand.expected_operations()));
    1_000_000 + 250 * n + work.min(MOST_FOR_WORK)
}
