//! Making a failing scenario smaller while it fails for the same reason.

use std::collections::BTreeSet;

use super::chaos::Connected;
use super::smaller::{self, Candidates, is_random};
use super::trial::{Grade, Trial, Trials};
use crate::model::event::Stop;
use crate::model::judge::{Limit, Spec, Verdict};
use crate::model::scenario::{Fault, Scenario, Settings};
use crate::protocol::Id;

/// A smaller system draws other numbers, so it gets this many seeds in which to fail.
const SEEDS_PER_CANDIDATE: u64 = 300;
/// Shrinking stops once it has cost about as much as this many messages. For a protocol in Rust that
/// comes before any limit on time, so the result is the same on every machine.
const EFFORT: u64 = 4_000_000;
/// What a run costs besides its messages.
const EFFORT_PER_RUN: u64 = 50;
/// A run of few processes may be nearly all timeouts, each a round of its own.
const EFFORT_PER_TIMEOUT: u64 = 3;

/// Why a run failed, as far as its report tells. The same verdict has many easy causes, such as a
/// winner that simply dies, and a smaller case must not slip into one of those.
#[derive(PartialEq)]
struct Reason {
    verdict: Verdict,
    limit: Option<Limit>,
    /// A panic's message without its numbers, or an invariant's name.
    text: Option<String>,
    /// Whether a live process names a crashed leader, and whether one names a live leader.
    names: Option<(bool, bool)>,
    /// Whether the goal was within reach of those that were left.
    has_enough_survivors: bool,
}

impl Reason {
    fn of(Trial { scenario, report, .. }: &Trial) -> Self {
        let (all, verdict) = (report.processes(), report.verdict());
        let live = || all.iter().filter(|process| process.is_alive());
        let down: BTreeSet<Id> = all.iter().filter(|it| !it.is_alive()).map(|it| it.id()).collect();
        let names =
            |is_down| live().filter_map(|it| it.leader()).any(|id| down.contains(&id) == is_down);
        let is_about_the_end = report.ruling.moment.is_none() && verdict != Verdict::Limit;
        let has_enough = || match Spec::of(report.goal()).promises_majority {
            true => Connected::at_end(&scenario.settings.after(&report.aimed)).has_majority(),
            false => live().next().is_some(),
        };
        Self {
            verdict,
            limit: report.limit(),
            text: match &report.stop {
                _ if verdict == Verdict::Panicked => {
                    Some(report.explanation().replace(char::is_numeric, ""))
                }
                Stop::Violated(breach) => {
                    Some(format!("{} {}", breach.name, breach.panic.is_some()))
                }
                _ => None,
            },
            names: is_about_the_end.then(|| (names(true), names(false))),
            has_enough_survivors: !is_about_the_end || has_enough(),
        }
    }
}

struct Shrinker<'a> {
    trials: Trials<'a>,
    on_smaller: &'a dyn Fn(&Trial),
    best: Trial,
    reason: Reason,
    /// Whether the original succeeds without its faults, as a smaller case then must.
    is_sound_when_calm: bool,
    /// Whether the handlers make random choices, so that the seed matters without faults too.
    is_randomised: bool,
    effort: u64,
}

type Way = fn(&Settings) -> Candidates<'_>;

/// The smallest case that it finds before the effort is spent, or the scenario's stopper stops it.
pub(super) fn shrink(
    trials: Trials<'_>,
    found: Trial,
    keeps_size: bool,
    on_smaller: &dyn Fn(&Trial),
) -> Trial {
    let (reason, settings) = (Reason::of(&found), found.scenario.settings.clone());
    let mut shrinker = Shrinker {
        trials,
        on_smaller,
        best: found,
        reason,
        is_sound_when_calm: false,
        is_randomised: false,
        effort: 0,
    };
    // Only a run can tell whether the handlers draw.
    let mut course = |step| {
        let seed = settings.seed.wrapping_add(step);
        let report = shrinker.try_out(Settings { seed, ..calm(&settings) })?.report;
        Some((report.verdict(), report.rounds(), report.processes().to_vec()))
    };
    let first = course(0);
    shrinker.is_randomised = (1..=4).any(|step| course(step) != first);
    shrinker.is_sound_when_calm = first.is_some_and(|(verdict, ..)| verdict == Verdict::Ok);

    // Earlier faults make a shorter run, and so every later candidate cheaper.
    let mut ways: Vec<Way> = vec![smaller::earlier_faults];
    ways.extend((!keeps_size).then_some(smaller::fewer_processes as Way));
    ways.extend([smaller::fewer_faults, smaller::smaller_numbers, smaller::shorter_faults]);
    let mut round =
        |ways: &[Way], seeds| ways.iter().filter(|&&way| shrinker.go(way, seeds)).count() > 0;
    // Other seeds are dear, so they come only when the seed at hand gives nothing more.
    while round(&ways, 0) || ways.iter().any(|&way| round(&[way], SEEDS_PER_CANDIDATE)) {}
    shrinker.best
}

impl Shrinker<'_> {
    /// Goes once through the candidates of one way, and says whether it has adopted any.
    fn go(&mut self, way: Way, other_seeds: u64) -> bool {
        let (mut passed_over, mut has_adopted) = (0, false);
        loop {
            let current = self.best.scenario.settings.clone();
            let mut candidates = way(&current).skip(passed_over);
            let adopted = candidates.position(|it| self.is_spent() || self.adopt(it, other_seeds));
            match adopted.filter(|_| !self.is_spent()) {
                Some(place) => (passed_over, has_adopted) = (passed_over + place, true),
                None => return has_adopted,
            }
        }
    }

    fn is_spent(&self) -> bool {
        self.effort > EFFORT || self.best.scenario.stopper.interruption().is_some()
    }

    fn try_out(&mut self, settings: Settings) -> Option<Trial> {
        if self.is_spent() {
            return None;
        }
        self.effort += EFFORT_PER_RUN + settings.ids.len() as u64;
        let trial = self.trials.plain(&Scenario { settings, ..self.best.scenario.clone() }).ok()?;
        self.effort += trial.report.messages() + EFFORT_PER_TIMEOUT * trial.report.timeouts;
        Some(trial).filter(|it| it.result != Grade::Interrupted)
    }

    /// Takes the candidate if it fails for the same reason, with its own seed or one of the first.
    fn adopt(&mut self, mut candidate: Settings, other_seeds: u64) -> bool {
        tidy(&mut candidate);
        let current = &self.best.scenario.settings;
        // The seed alone is changed only if it plays no part.
        let has_chance = self.is_randomised || is_random(&candidate);
        if candidate == *current || (has_chance && candidate.seed != current.seed) {
            return false;
        }
        for seed in [candidate.seed].into_iter().chain(0..if has_chance { other_seeds } else { 0 })
        {
            candidate.seed = seed;
            let Some(trial) = self.try_out(candidate.clone()) else { break };
            if trial.result != Grade::Failed || Reason::of(&trial) != self.reason {
                continue;
            }
            // A case that fails with no fault at all, through its ids or its seed, is another failure.
            let is_ok = |it: Trial| it.report.verdict() == Verdict::Ok;
            if !self.is_sound_when_calm || self.try_out(calm(&candidate)).is_some_and(is_ok) {
                (self.on_smaller)(&trial);
                self.best = trial;
                return true;
            } else if !self.is_randomised {
                break;
            }
        }
        false
    }
}

/// Takes away the options that have nothing left to act on, and would be refused.
fn tidy(settings: &mut Settings) {
    settings.amnesia &= settings.has_recovery();
    settings.reorder &= settings.delay.as_ref().is_none_or(|it| it.start() < it.end())
        || settings.faults.iter().any(|it| matches!(it, Fault::LinkDelay { .. }));
}

/// With no fault of any kind.
fn calm(settings: &Settings) -> Settings {
    let (faults, loss, duplicate, delay, reorder, timeout, amnesia) = Default::default();
    Settings { faults, loss, duplicate, delay, reorder, timeout, amnesia, ..settings.clone() }
}
