//! Time in the flags: how long a round is, lengths such as `150ms`, and when to stop.

use std::ffi::OsString;
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;

use clap::Args;
use signal_hook::consts::SIGINT;
use signal_hook::flag;

use super::choice::values_of;
use super::flags::given;
use super::values::number;
use crate::cli::problem::Problem;
use crate::model::scenario::Stopper;
use crate::{Canceller, Scenario};

/// Each flag's value is read on its own, and may come before `--round`. So that is read first.
static ROUND: OnceLock<Duration> = OnceLock::new();

#[derive(Args)]
#[command(next_help_heading = "Run")]
pub struct Round {
    /// How long a round is, such as 100ms; any number of rounds may then be given as a time, such as 15s
    #[arg(long, value_name = "DURATION", value_parser = round)]
    round: Option<Duration>,
}

impl Round {
    /// Call it before the arguments are parsed.
    pub fn read_ahead(arguments: &[OsString]) -> Result<(), Problem> {
        let Some(text) = values_of("--round", arguments).pop() else { return Ok(()) };
        let length = round(&text).map_err(|why| Problem::input(format!("--round: {why}")))?;
        ROUND.get_or_init(|| length);
        Ok(())
    }

    pub fn apply(&self, scenario: Scenario) -> Scenario {
        given(scenario, self.round, Scenario::round)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct TimeLimit {
    /// Stop with the verdict 'limit' after this long on the wall clock, and print the result so far, as Ctrl-C does
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
}

impl TimeLimit {
    /// From now on Ctrl-C cancels the scenario, and a second one ends the program.
    pub fn apply(&self, scenario: Scenario) -> Scenario {
        given(scenario.cancel_with(&CTRL_C), self.time_limit, Scenario::time_limit)
    }

    /// The same, for a command that has no scenario of its own.
    pub fn stopper(&self) -> Stopper {
        self.apply(Scenario::new([])).stopper
    }
}

static CTRL_C: LazyLock<Canceller> = LazyLock::new(|| {
    let canceller = Canceller::new();
    // They act in this order, so the first signal finds the flag unset. If the system refuses them,
    // Ctrl-C ends the program as usual.
    let _ = flag::register_conditional_default(SIGINT, Arc::clone(&canceller.0))
        .and_then(|_| flag::register(SIGINT, Arc::clone(&canceller.0)));
    canceller
});

fn round(text: &str) -> Result<Duration, String> {
    let length = humantime::parse_duration(text.trim()).ok().filter(|it| !it.is_zero());
    length
        .ok_or_else(|| format!("'{text}' is not a time above 0 with its unit, such as 100ms or 2s"))
}

/// A number of rounds, or a time that is a whole number of them.
pub fn length(text: &str) -> Result<u64, String> {
    length_in(ROUND.get().copied(), text.trim())
}

fn length_in(round: Option<Duration>, text: &str) -> Result<u64, String> {
    let (time, round) = match (number(text), humantime::parse_duration(text), round) {
        (Err(_), Ok(time), Some(round)) => (time, round),
        (Err(_), Ok(_), None) => {
            return Err(format!(
                "'{text}' is a time, so say how long a round is, as in --round 1ms"
            ));
        }
        (Err(why), Err(_), Some(_)) => return Err(format!("{why}, nor a time such as 150ms")),
        (rounds, ..) => return rounds,
    };
    if time.as_nanos() % round.as_nanos() != 0 {
        return Err(format!("{text} is not a whole number of rounds of {round:?}"));
    }
    u64::try_from(time.as_nanos() / round.as_nanos()).map_err(|_| format!("{text} is too long"))
}

/// A [`length`] with a sign, such as `+40` or `-5s`.
pub fn shift(text: &str) -> Result<i64, String> {
    let text = text.trim();
    let size = length(text.strip_prefix(['+', '-']).unwrap_or(text));
    let size = i128::from(size.map_err(|why| format!("{why}; write a jump as +40 or -5"))?);
    i64::try_from(if text.starts_with('-') { -size } else { size })
        .map_err(|_| format!("{text} is too far"))
}

/// On the wall clock: a number of seconds, or a time with its unit.
pub fn seconds(text: &str) -> Result<Duration, String> {
    let plain = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    let time = plain.or_else(|| humantime::parse_duration(text).ok()).filter(|it| !it.is_zero());
    time.ok_or_else(|| format!("'{text}' is not a number of seconds above 0, such as 30 or 0.5"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_a_whole_number_of_rounds_or_is_refused() {
        let read = |text| length_in(Some(Duration::from_millis(100)), text);
        for (text, rounds) in [("7", 7), ("0s", 0), ("300ms", 3), ("1.5s", 15), ("2m 1s", 1210)] {
            assert_eq!(read(text), Ok(rounds));
        }
        for (text, why) in [("250ms", "rounds of 100ms"), ("1.5", "nor a time"), ("-1s", "nor a")] {
            assert!(read(text).unwrap_err().contains(why), "{text}");
        }
        assert!(length_in(None, "1s").unwrap_err().contains("--round"));
        assert!(length_in(Some(Duration::from_nanos(1)), "999years").unwrap_err().contains("long"));
    }
}
