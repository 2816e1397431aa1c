//! How much time a round stands for. It changes nothing in a run, only how the run is told.

use std::time::Duration;

use super::{Clock, Scenario, Settings};

/// The length of a round, if the scenario gave one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Pace(Option<Duration>);

impl Pace {
    /// The steps of a check take no particular time.
    pub(crate) fn on(self, clock: Clock) -> Self {
        Self(self.0.filter(|_| clock != Clock::Steps))
    }

    /// The time that these rounds take, such as "1.5s".
    pub(crate) fn time(self, rounds: u64) -> Option<String> {
        let nanos = self.0?.as_nanos().checked_mul(rounds.into())?;
        if nanos == 0 {
            return Some("0s".into());
        }
        (nanos <= Duration::MAX.as_nanos())
            .then(|| format!("{:?}", Duration::from_nanos_u128(nanos)))
    }

    /// The same for a mean, with at most two decimals.
    pub(crate) fn mean_time(self, rounds: f64) -> Option<String> {
        let time = Duration::try_from_secs_f64(self.0?.as_secs_f64() * rounds).ok()?;
        let text = format!("{time:.2?}");
        let (number, unit) = text.split_at(text.find(char::is_alphabetic)?);
        let number = number.trim_end_matches('0').trim_end_matches('.');
        Some(if time.is_zero() { "0s".into() } else { format!("{number}{unit}") })
    }

    /// What follows a number of rounds in a sentence: " (1.5s)", or nothing.
    pub(crate) fn aside(self, rounds: u64) -> String {
        self.time(rounds).map(|time| format!(" ({time})")).unwrap_or_default()
    }
}

impl Settings {
    pub(crate) fn pace(&self) -> Pace {
        Pace(self.round_nanos.map(Duration::from_nanos))
    }
}

impl Scenario {
    /// How much time a round stands for. Explanations then give times beside rounds. The run itself is
    /// the same, and takes no longer: on the wall clock, only a [`tick`](Self::tick) counts.
    pub fn round_length(mut self, length: Duration) -> Self {
        self.settings.round_nanos = Some(length.as_nanos().try_into().unwrap_or(u64::MAX));
        self
    }
}
