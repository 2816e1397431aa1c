//! "Find a failure": the checker goes on from where the game stands.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;
use serde::Deserialize;

use super::game::Game;
use crate::base::error::Error;
use crate::many::check::{Check, Lookahead};
use crate::model::event::Stop;
use crate::model::judge::Limit;
use crate::model::report::words::{count, thousands};
use crate::model::scenario::Canceller;

/// The game waits for the answer, so a search stays small.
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

/// How far the search under way has got. The server's threads share it, as the game's is busy.
#[derive(Default)]
pub(super) struct Progress {
    states: AtomicU64,
    canceller: Mutex<Canceller>,
}

impl Progress {
    /// A sentence for the reader.
    pub(super) fn text(&self) -> String {
        let [states, most] = [self.states.load(Relaxed), MAX_STATES].map(thousands);
        format!("Searching: {states} of at most {most} states so far.")
    }

    pub(super) fn cancel(&self) {
        self.canceller.lock().cancel();
    }
}

impl Game {
    /// Takes the steps of any failure that it finds, and returns a sentence on what it found.
    pub(super) fn search(
        &mut self,
        search: &Search,
        progress: &Arc<Progress>,
    ) -> Result<String, Error> {
        let (features, canceller) = (self.system.plan.features, Canceller::new());
        *progress.canceller.lock() = canceller.clone();
        let watched = Arc::clone(progress);
        let mut scenario = (self.scenario.clone().cancel_with(&canceller))
            .on_progress(move |states| watched.states.store(states, Relaxed));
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
        let found = check.look_ahead(&*self.code, &|| self.rebuilt(self.at()));
        progress.states.store(0, Relaxed);
        self.require_program()?;
        Ok(match found? {
            Lookahead::Failure { moves, report } => {
                let steps = count(moves.len() as u64, "step", "steps");
                self.drop_steps_after(self.at());
                moves
                    .into_iter()
                    .try_for_each(|(next, choices)| self.take((next, Some(choices))))?;
                if matches!(report.stop, Stop::Loop { .. } | Stop::Endless) {
                    self.end_in(report.stop.clone());
                }
                format!("Found a failure in {steps}: {}.", report.explanation())
            }
            Lookahead::Sound { states, is_bounded: false } => {
                format!(
                    "No failure can follow, unless more goes wrong than is ticked. It explored {}.",
                    in_words(states)
                )
            }
            Lookahead::Sound { states, is_bounded: true } => format!(
                "No failure of safety can follow within {MAX_TIMEOUTS} timeouts, unless more goes wrong \
                 than is ticked. It explored {}.",
                in_words(states)
            ),
            Lookahead::CutShort { states, limit } => {
                let ended = if limit == Limit::Cancelled { "was cancelled" } else { "gave up" };
                format!(
                    "The search {ended} after {}. It found no failure, but there may be one.",
                    in_words(states)
                )
            }
        })
    }
}
