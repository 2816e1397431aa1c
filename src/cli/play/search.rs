//! "Find a failure": the checker goes on from where the game stands.

use serde::Deserialize;

use super::game::Game;
use crate::base::error::Error;
use crate::many::check::{Check, Lookahead};
use crate::model::judge::Verdict;
use crate::model::report::words::count;

/// The page waits for the answer, so a search must be over in seconds.
const MAX_STATES: u64 = 200_000;
/// For an algorithm that never terminates.
const MAX_TIMEOUTS: u32 = 2;

/// What the checker may do, besides delivering messages in order.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Search {
    reorder: bool,
    lose: bool,
    crash: bool,
    early_timeouts: bool,
}

impl Game {
    /// Takes the steps of any failure that it finds, and returns a sentence on what it found.
    pub(super) fn search(&mut self, search: &Search) -> Result<String, Error> {
        let (features, mut scenario) = (self.system.plan.features, self.scenario.clone());
        // The search restarts nobody, so a check would refuse amnesia as having no effect.
        scenario.settings.amnesia = false;
        let mut check = Check::new(if search.reorder { scenario.reorder() } else { scenario })
            .max_states(MAX_STATES)
            .max_losses(search.lose.into())
            .max_crashes(search.crash.into());
        if features.has_timeouts && search.early_timeouts {
            check = check.early_timeouts();
        }
        if features.runs_for_timeouts.is_some() {
            check = check.max_timeouts(MAX_TIMEOUTS);
        }
        let in_words = |states| count(states, "state", "states");
        Ok(match check.look_ahead(&*self.code, &|| self.rebuilt(self.at()))? {
            Lookahead::Failure { moves, report } => {
                let steps = count(moves.len() as u64, "step", "steps");
                moves
                    .into_iter()
                    .try_for_each(|(next, choices)| self.take((next, Some(choices))))?;
                match report.verdict() {
                    Verdict::Limit => {
                        format!("Found a failure in {steps}: from here no run terminates.")
                    }
                    _ => format!("Found a failure in {steps}: {}.", report.explanation()),
                }
            }
            Lookahead::Sound { states, is_bounded: false } => {
                format!(
                    "No failure can follow, unless more goes wrong than is ticked below. It explored {}.",
                    in_words(states)
                )
            }
            Lookahead::Sound { states, is_bounded: true } => format!(
                "No failure of safety can follow within {MAX_TIMEOUTS} timeouts, unless more goes wrong \
                 than is ticked below. It explored {}.",
                in_words(states)
            ),
            Lookahead::CutShort { states } => {
                format!(
                    "The search gave up after {}. It found no failure, but there may be one.",
                    in_words(states)
                )
            }
        })
    }
}
