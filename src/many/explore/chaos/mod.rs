//! The faults that a seed draws.
//!
//! No one strategy finds every bug, so each seed picks a few kinds of fault and a mix of these:
//! bad weather on all links (`weather`), faults at random times and faults that are aimed at rare
//! steps (`strike` and `aim`), and a minority that is lost for good (`lasting`).

mod aim;
mod dice;
mod lasting;
mod strike;
mod weather;

use std::fmt;

use crate::base::error::{Error, require};
use crate::model::event::Stop;
use crate::model::plan::Plan;
use crate::model::report::Report;
use crate::model::scenario::{Fault, Settings};
pub(super) use aim::Aim;
use dice::Dice;
pub(super) use lasting::{Connected, promises_majority};
use strike::Striker;

pub(super) fn knob(name: &str, default: f64) -> f64 {
    static ALL: std::sync::OnceLock<Vec<(String, f64)>> = std::sync::OnceLock::new();
    let all = ALL.get_or_init(|| {
        std::env::vars()
            .filter_map(|(k, v)| Some((k.strip_prefix("K_")?.to_string(), v.parse().ok()?)))
            .collect()
    });
    all.iter().find(|it| it.0 == name).map_or(default, |it| it.1)
}

/// For how many of the protocol's longest waits faults go on, unless the scenario says how long it runs.
const WAITS_OF_CHAOS: u64 = 12;
/// In a window of fewer such waits, hardly a fault could outlast one.
const FEWEST_WAITS: u64 = 2;
/// A timer that is longer than so many declared waits is taken to mean "never".
const MOST_UNDECLARED: u64 = 100;
pub(super) const LONGEST_WINDOW: u64 = 1 << 60;

/// A kind of fault that [`Search::chaos`](super::Search::chaos) may draw. `Display` gives the name
/// that the command line uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Chaos {
    /// A process crashes, perhaps before all its last messages have left, and recovers.
    Crash,
    /// A process is paused.
    Pause,
    /// One link is cut, one way or both.
    Cut,
    /// The processes are split in two groups.
    Partition,
    /// A process's clock runs at a quarter to four times the true rate.
    Drift,
    /// A process's clock jumps ahead or back, and is later put right.
    Jump,
    /// Some links are slow.
    Slow,
    /// Some links lose some or all of their messages.
    Loss,
    /// Some messages arrive twice.
    Duplicate,
    /// Some messages are held up, and others overtake them.
    Reorder,
}

impl Chaos {
    /// Every kind, which is what a bare `--chaos` draws.
    pub const ALL: &[Self] = &[
        Self::Crash,
        Self::Pause,
        Self::Cut,
        Self::Partition,
        Self::Drift,
        Self::Jump,
        Self::Slow,
        Self::Loss,
        Self::Duplicate,
        Self::Reorder,
    ];
}

impl fmt::Display for Chaos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// When the faults of a search fall.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub(super) healed_by: u64,
    /// If the system comes to rest by itself, the rounds that this takes without faults.
    work: Option<u64>,
    /// The longest that the protocol waits for anything. Faults are measured against it.
    wait: u64,
}

impl Window {
    /// `calm` is the report of the plan's run, without any faults drawn, and `longest_timer` is that run's.
    pub(super) fn new(
        given: Option<u64>,
        plan: &Plan,
        calm: &Report,
        longest_timer: u64,
    ) -> Result<Self, Error> {
        let work = calm.rounds().filter(|_| calm.stop == Stop::Finished);
        let declared = plan.world.longest_wait(&plan.features);
        // A protocol may wait for longer than it has declared. Half allows for a random timeout, which
        // is commonly up to twice the declared one.
        let wait = (longest_timer / 2).clamp(declared, declared.saturating_mul(MOST_UNDECLARED));
        let healed_by = match (given, plan.scenario.settings.run_for) {
            (Some(rounds), _) => rounds,
            (None, Some(last)) => {
                let needed = declared.saturating_mul(3 * FEWEST_WAITS);
                let ever_waits = plan.features.has_timeouts || !plan.features.lengths.is_empty();
                let why = format!(
                    "faults get a third of the run, so hardly one could outlast the {declared} rounds \
                     that {} may wait; raise `run_for` to {needed}, or leave it out",
                    plan.algorithm
                );
                require(last >= needed || !ever_waits, &why)?;
                last / 3
            }
            (None, None) => wait
                .saturating_mul(knob("WAITS", WAITS_OF_CHAOS as f64) as u64)
                .max(work.unwrap_or(0).saturating_mul(2)),
        };
        let healed_by = healed_by.clamp(1, LONGEST_WINDOW);
        Ok(Self { healed_by, work, wait: wait.clamp(1, healed_by) })
    }
}

/// What a search may draw from.
#[derive(Clone, Copy)]
pub(super) struct Menu<'a> {
    pub(super) kinds: &'a [Chaos],
    pub(super) window: Window,
    /// Whether single links may stay cut.
    pub(super) has_lasting_cuts: bool,
}

/// The plan's settings with the faults that its seed draws in advance, and what is to aim the rest.
pub(super) fn draw<'a>(mut menu: Menu<'_>, plan: &'a Plan) -> (Settings, Option<Aim<'a>>) {
    let mut settings = plan.scenario.settings.clone();
    let mut dice = Dice::new(settings.seed);
    let Window { healed_by, wait, work } = menu.window;
    let shortest = (wait * knob("MINW", 12.0) as u64).max(2 * work.unwrap_or(0)).min(healed_by);
    menu.window.healed_by = (healed_by >> dice.below(knob("SC", 1.0) as u64)).max(shortest);
    weather::add(menu, plan, &mut dice, &mut settings);

    // One kind of fault often masks another, so a seed leaves some of them out.
    let kinds =
        Vec::from_iter(menu.kinds.iter().copied().filter(|&it| Striker::weight(it, plan) > 0));
    let mut kinds = dice.some_of(&kinds, knob("KIND", 0.5));
    kinds = kinds.into_iter().flat_map(|it| vec![it; Striker::weight(it, plan)]).collect();
    let mut striker = Striker::new(plan, menu.window, dice);
    settings.faults.extend(lasting::draw(menu, &mut striker));
    if kinds.is_empty() {
        return (settings, None);
    }
    let is_aimed = striker.dice.happens(knob("AIM", 0.7));
    if !is_aimed || striker.dice.happens(knob("BOTH", 0.3)) {
        settings.faults.extend(at_random_times(&kinds, &mut striker));
    }
    (settings, is_aimed.then(|| Aim::new(kinds, striker)))
}

fn at_random_times(kinds: &[Chaos], striker: &mut Striker<'_>) -> Vec<Fault> {
    let Window { healed_by, work, .. } = striker.window;
    // Bugs hide where faults meet, so each seed crowds its own into a shorter or longer time.
    let horizon = healed_by.div_ceil(1 + striker.dice.below(4));
    let (mut faults, mut previous_end) = (Vec::new(), 0);
    for _ in 0..=striker.dice.below(knob("TIMED", 16.0) as u64) {
        let dice = &mut striker.dice;
        // A fault that strikes a system at rest tests little. So it falls within the work, or within
        // what is left of that when the previous fault has healed.
        let from = match work {
            Some(work) => {
                let resumed = dice.pick(&[0, previous_end]);
                (resumed + dice.below(work.min(healed_by) + 1)).min(healed_by - 1)
            }
            None => dice.below(horizon),
        };
        let (kind, length) = (dice.pick(kinds), dice.length(healed_by - from));
        let victim = dice.below(striker.plan.world.size().into()) as u32;
        previous_end = from + length;
        faults.extend(striker.strike(kind, victim, from, length));
    }
    faults
}
