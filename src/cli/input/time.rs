//! Time in the flags: how long a round is, and when to stop.

use std::ffi::OsString;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use clap::Args;
use signal_hook::consts::SIGINT;
use signal_hook::flag;

use super::choice::values_of;
use super::flags::given;
use super::numbers::{ROUND, round, seconds};
use crate::cli::problem::Problem;
use crate::model::scenario::Stopper;
use crate::{Canceller, Scenario};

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
        given(scenario, self.round, Scenario::round_length)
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
