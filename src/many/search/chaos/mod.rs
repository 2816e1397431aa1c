//! The faults that a seed draws.
//!
//! No one strategy finds every bug, so each seed picks a few kinds of fault and a mix of these:
//! bad weather on all links (`weather`), faults at random times and faults that are aimed at rare
//! steps (`strike` and `aim`), and a minority that is lost for good (`lasting`).

mod aim;
mod demand;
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
use crate::protocol::Features;
pub(super) use aim::Aim;
use dice::Dice;
pub(super) use lasting::Connected;
use strike::Striker;

/// For how many of the protocol's longest waits a seed's faults go on, unless the scenario says how
/// long it runs. Short runs are cheap, and some bugs need a dozen changes of leader.
const WAITS_OF_CHAOS: [u64; 2] = [12, 48];
/// The share of the seeds that aim their faults, and of those that draw some at random times too.
const AIMED: f64 = 0.85;
const BOTH: f64 = 0.3;
/// The share of the seeds that may have bad weather, and of those that favour two processes.
const STORMY: f64 = 0.7;
const FAVOURED: f64 = 0.5;
const MOST_AT_RANDOM_TIMES: u64 = 16;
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
    /// A jump moves no timer, so only a protocol that reads its clock can notice one.
    pub(crate) fn can_affect(self, features: &Features) -> bool {
        self != Self::Jump || features.reads_clock
    }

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
            (None, None) => span(wait, work, WAITS_OF_CHAOS[1]),
        };
        let healed_by = healed_by.clamp(1, LONGEST_WINDOW);
        Ok(Self { healed_by, work, wait: wait.clamp(1, healed_by) })
    }
}

/// So many waits, and at least twice the work.
fn span(wait: u64, work: Option<u64>, waits: u64) -> u64 {
    wait.saturating_mul(waits).max(work.unwrap_or(0).saturating_mul(2))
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
    menu.window.healed_by = healed_by.min(span(wait, work, dice.pick(&WAITS_OF_CHAOS)));
    // Some kinds are only weather.
    if menu.kinds.len() == 1 || dice.happens(STORMY) {
        weather::add(menu, plan, &mut dice, &mut settings);
    }
    if plan.world.demand.is_of_store() {
        demand::vary(wait, &mut dice, &mut settings);
    }

    // One kind of fault often masks another, so a seed leaves some of them out.
    let possible =
        Vec::from_iter(menu.kinds.iter().copied().filter(|&it| Striker::weight(it, plan) > 0));
    let mut kinds = Vec::new();
    for kind in dice.some_of(&possible, 0.4) {
        kinds.extend(std::iter::repeat_n(kind, Striker::weight(kind, plan)));
    }
    let mut striker = Striker::new(plan, menu.window, dice);
    settings.faults.extend(lasting::draw(menu, &mut striker));
    if menu.kinds.contains(&Chaos::Drift) && plan.world.size() > 2 && striker.dice.happens(FAVOURED)
    {
        settings.faults.extend(striker.favour_two());
    }
    if kinds.is_empty() {
        return (settings, None);
    }
    let is_aimed = striker.dice.happens(AIMED);
    if !is_aimed || striker.dice.happens(BOTH) {
        settings.faults.extend(at_random_times(&kinds, &mut striker));
    }
    (settings, is_aimed.then(|| Aim::new(kinds, striker)))
}

fn at_random_times(kinds: &[Chaos], striker: &mut Striker<'_>) -> Vec<Fault> {
    let Window { healed_by, work, .. } = striker.window;
    // Bugs hide where faults meet, so each seed crowds its own into a shorter or longer time.
    let horizon = healed_by.div_ceil(1 + striker.dice.below(4));
    let (mut faults, mut previous_end) = (Vec::new(), 0);
    for _ in 0..=striker.dice.below(MOST_AT_RANDOM_TIMES) {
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
