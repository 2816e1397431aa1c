//! Making a failing scenario smaller while it fails for the same reason.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::base::error::Error;
use crate::model::event::Stop;
use crate::model::judge::{Limit, Spec, Verdict};
use crate::model::report::Report;
use crate::model::scenario::{Fault, Scenario, Settings, Shape};
use crate::protocol::Id;

/// A smaller system draws other numbers, so it gets this many seeds in which to fail.
const SEEDS_PER_CANDIDATE: u64 = 300;
/// Shrinking stops once it has cost about as much as this many messages: a few seconds.
const EFFORT: u64 = 20_000_000;
/// What a run costs besides its messages.
const EFFORT_PER_RUN: u64 = 50;
/// A run of few processes may be nearly all timeouts, each a round of its own.
const EFFORT_PER_TIMEOUT: u64 = 3;

type Run<'a> = &'a dyn Fn(&Scenario) -> Result<Report, Error>;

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
    has_enough_survivors: bool,
}

impl Reason {
    fn of(report: &Report) -> Self {
        let (all, verdict) = (report.processes(), report.verdict());
        let live = || all.iter().filter(|process| process.is_alive());
        let down: BTreeSet<Id> = all.iter().filter(|it| !it.is_alive()).map(|it| it.id()).collect();
        let names =
            |is_down| live().filter_map(|it| it.leader()).any(|id| down.contains(&id) == is_down);
        let is_about_the_end = report.ruling.moment.is_none() && verdict != Verdict::Limit;
        let needed = (Spec::of(report.goal()).survivors_needed)(all.len());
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
            has_enough_survivors: !is_about_the_end || live().count() >= needed,
        }
    }
}

struct Shrinker<'a> {
    run: Run<'a>,
    failing: Scenario,
    report: Report,
    reason: Reason,
    /// Whether the original succeeds without its faults, as a smaller case then must.
    is_sound_when_calm: bool,
    /// Whether the handlers make random choices, so that the seed matters without faults too.
    is_randomised: bool,
    effort: u64,
}

/// Returns the smaller scenario, and its report.
pub(super) fn shrink(
    failing: &Scenario,
    keeps_size: bool,
    run: Run<'_>,
) -> Result<(Scenario, Report), Error> {
    let (report, failing) = (run(failing)?, failing.clone());
    if !report.verdict().is_failure() {
        return Err(Error::not_deterministic(report.algorithm()));
    }
    let reason = Reason::of(&report);
    let mut shrinker = Shrinker {
        run,
        failing,
        report,
        reason,
        is_sound_when_calm: false,
        is_randomised: false,
        effort: 0,
    };
    let settings = shrinker.failing.settings.clone();
    shrinker.is_sound_when_calm = shrinker.succeeds_when_calm(&settings);
    // Only a run can tell whether the handlers draw.
    let course = |it: &Report| (it.verdict(), it.rounds(), it.processes().to_vec());
    let draws = (1..=4).any(|step| {
        let other = Settings { seed: settings.seed.wrapping_add(step), ..calm(&settings) };
        let [one, other] =
            [calm(&settings), other].map(|it| shrinker.try_out(&it).as_ref().map(course));
        one != other
    });
    shrinker.is_randomised = draws;

    loop {
        let current = shrinker.failing.settings.clone();
        let smaller = |seeds| {
            let fewer = (!keeps_size).then(|| fewer_processes(&current)).into_iter().flatten();
            let all = fewer.chain(fewer_faults(&current)).chain(smaller_numbers(&current, draws));
            all.filter(|candidate| *candidate != current).map(move |candidate| (candidate, seeds))
        };
        // Other seeds are dear, so they come only when the seed at hand gives nothing more.
        let adopted =
            smaller(0).chain(smaller(SEEDS_PER_CANDIDATE)).find_map(|(candidate, seeds)| {
                let seeds = if draws || is_random(&candidate) { seeds } else { 0 };
                let is_spent = shrinker.effort > EFFORT;
                (is_spent || shrinker.adopt(candidate, seeds)).then_some(!is_spent)
            });
        if adopted != Some(true) {
            return Ok((shrinker.failing, shrinker.report));
        }
    }
}

impl Shrinker<'_> {
    fn try_out(&mut self, settings: &Settings) -> Option<Report> {
        self.effort += EFFORT_PER_RUN + settings.ids.len() as u64;
        let report =
            (self.run)(&Scenario { settings: settings.clone(), ..self.failing.clone() }).ok()?;
        self.effort += report.messages() + EFFORT_PER_TIMEOUT * report.timeouts;
        Some(report)
    }

    fn succeeds_when_calm(&mut self, settings: &Settings) -> bool {
        self.try_out(&calm(settings)).is_some_and(|report| report.verdict() == Verdict::Ok)
    }

    /// Takes the candidate if it fails for the same reason, with its own seed or one of the first.
    fn adopt(&mut self, mut candidate: Settings, other_seeds: u64) -> bool {
        candidate.amnesia &= candidate.has_recovery();
        for seed in [candidate.seed].into_iter().chain(0..other_seeds) {
            candidate.seed = seed;
            let Some(report) = self.try_out(&candidate).filter(|_| self.effort <= EFFORT) else {
                break;
            };
            if Reason::of(&report) != self.reason {
                continue;
            }
            // A case that fails with no fault at all, through its ids or its seed, is another failure.
            if !self.is_sound_when_calm || self.succeeds_when_calm(&candidate) {
                (self.failing.settings, self.report) = (candidate, report);
                return true;
            } else if !self.is_randomised {
                break;
            }
        }
        false
    }
}

/// With no fault of any kind.
fn calm(settings: &Settings) -> Settings {
    let (faults, loss, duplicate, delay, reorder, timeout, amnesia) = Default::default();
    Settings { faults, loss, duplicate, delay, reorder, timeout, amnesia, ..settings.clone() }
}

fn is_random(settings: &Settings) -> bool {
    let ranges = [&settings.delay, &settings.hold, &settings.think];
    let varies = ranges.into_iter().flatten().any(|range| range.start() < range.end());
    let has_chance = settings.reorder || settings.loss > 0.0 || settings.duplicate > 0.0;
    varies || has_chance || settings.shape == Some(Shape::Random)
}

fn edited(settings: &Settings, edit: impl FnOnce(&mut Settings)) -> Settings {
    let mut copy = settings.clone();
    edit(&mut copy);
    copy
}

/// The largest steps come first. The last leaves as many, numbered from 1 in their order of size.
fn fewer_processes(settings: &Settings) -> impl Iterator<Item = Settings> {
    let halving = |&size: &usize| Some(size / 2);
    let sizes = std::iter::successors(halving(&settings.ids.len()), halving);
    let without = |gone: &[Id]| {
        let gone: BTreeSet<Id> = gone.iter().copied().collect();
        settings.renumbered(|id| (!gone.contains(&id)).then_some(id))
    };
    let renumbered = || {
        let mut sorted = settings.ids.to_vec();
        sorted.sort_unstable();
        settings.renumbered(|id| Some(sorted.partition_point(|&other| other <= id) as Id))
    };
    let fewer = sizes.take_while(|&size| size > 0).flat_map(|size| settings.ids.chunks(size));
    fewer.map(without).chain(std::iter::once_with(renumbered))
}

/// A recovery goes only with its crash, since staying down would be a new fault.
fn fewer_faults(settings: &Settings) -> impl Iterator<Item = Settings> {
    let without = |index: usize| {
        edited(settings, |it| match it.faults[index] {
            Fault::Recover(_) => {}
            Fault::Crash(crash) => {
                it.faults.remove(index);
                let recoveries =
                    it.faults.iter().zip(0..).filter_map(|(fault, index)| match fault {
                        Fault::Recover(at) if at.id == crash.id && at.round > crash.round => {
                            Some((at.round, index))
                        }
                        _ => None,
                    });
                if let Some((_, index)) = recoveries.min() {
                    it.faults.remove(index);
                }
            }
            _ => _ = it.faults.remove(index),
        })
    };
    let initiators = 0..settings.initiators.len();
    let fewer_initiators =
        initiators.map(|index| edited(settings, |it| _ = it.initiators.remove(index)));
    (0..settings.faults.len()).map(without).chain(fewer_initiators)
}

fn smaller_numbers(settings: &Settings, draws: bool) -> impl Iterator<Item = Settings> {
    fn halve(range: &mut Option<RangeInclusive<u64>>) {
        *range = range.take().map(|range| range.start().div_ceil(2)..=range.end().div_ceil(2));
    }
    /// Brings all faults forward by a part of the time before the first.
    fn hasten(settings: &mut Settings, divisor: u64) {
        let first = settings.faults.iter_mut().flat_map(Fault::moments).map(|round| *round).min();
        let by = first.unwrap_or(0) / divisor;
        settings.faults.iter_mut().flat_map(Fault::moments).for_each(|round| *round -= by);
    }
    let edits: [fn(&mut Settings); 15] = [
        |it| it.loss = 0.0,
        |it| it.duplicate = 0.0,
        |it| it.reorder = false,
        |it| it.amnesia = false,
        |it| it.timeout = None,
        |it| it.entries = None,
        |it| it.entries = it.entries.map(|entries| entries.div_ceil(2)),
        |it| it.delay = None,
        |it| it.hold = None,
        |it| it.think = None,
        |it| halve(&mut it.delay),
        |it| halve(&mut it.hold),
        |it| halve(&mut it.think),
        |it| hasten(it, 2),
        |it| hasten(it, 8),
    ];
    let unseeded = (!draws && !is_random(settings)).then(|| edited(settings, |it| it.seed = 0));
    edits.into_iter().map(|edit| edited(settings, edit)).chain(unseeded)
}
