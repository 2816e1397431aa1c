//! What a goal's module must provide, and what it is given.
#![cfg_attr(not(feature = "cli"), allow(dead_code, reason = "much of a spec is for printing"))]

use std::any::Any;
use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

use serde_json::Value;

use crate::model::report::words::{Rows, thousands};
use crate::model::report::{Outcome, Process, Report, Ruling, Verdict};
use crate::model::scenario::{Clock, Pace};
use crate::protocol::{Cost, Goal, Index, Output, Request, World};

/// All that the rest of the crate knows of a goal. A module gives what differs from [`Spec::new`].
pub(crate) struct Spec {
    /// Makes the referee of one run.
    pub(super) referee: fn(&Rules, &World) -> Box<dyn Referee>,

    /// The command that runs its algorithms. `run` takes those of every goal.
    pub(crate) command: &'static str,
    /// Its fields in the output of `--json`.
    pub(crate) fields: fn(&Report) -> Fields,
    /// Its lines in a printed report.
    pub(crate) rows: fn(&Report) -> Rows,
    /// Sets a run beside what the textbook expects.
    pub(crate) against_textbook: fn(&Report, Cost) -> String,
    /// What an `ok` from a search leaves out.
    pub(crate) search_note: Option<&'static str>,
    /// Follows "no run" to say why a check or a search is inconclusive.
    pub(crate) aim: &'static str,

    /// Whether nothing but the protocol's invariants judges it, so that it must have some.
    pub(crate) needs_invariants: bool,
    /// Whether its referee needs the links' weights, even if the protocol does not read them.
    pub(crate) needs_weights: bool,
    /// Whether each process has a client that a scenario's `entries`, `hold` and `think` drive.
    pub(crate) has_clients: bool,
    /// Whether clients hand its processes requests, as a scenario's `clients`, `operations` and `keys` say.
    pub(crate) is_store: bool,
    /// Outputs that a timer sets off as a matter of routine. Stories and pictures leave that timer out.
    pub(crate) routine_outputs: &'static [Output],
    /// Whether pictures show a process as a candidate from the moment that it starts.
    pub(crate) starts_as_candidate: bool,

    /// Whether the goal is to be met as long as a majority can all reach each other, and not without
    /// one. A failure is not shrunk to a case that has lost its majority.
    pub(crate) promises_majority: bool,
    /// Whether safety must not depend on timing. A check then lets timeouts fire at any moment.
    pub(crate) ignores_timing: bool,
    /// Whether an output that is undone within the same round still counts. A check must then try
    /// every order of the steps within a round.
    pub(crate) counts_brief_moments: bool,
    /// What an `ok` from a check assumes on account of this goal.
    pub(crate) assumptions: fn(&Rules) -> Vec<String>,
}

pub(crate) type Fields = Vec<(&'static str, Value)>;

impl Spec {
    pub(super) const fn new(referee: fn(&Rules, &World) -> Box<dyn Referee>) -> Self {
        Self {
            referee,
            command: "run",
            fields: |_| Vec::new(),
            rows: |_| Vec::new(),
            against_textbook: share_of_formula,
            search_note: None,
            aim: "elected anyone",
            needs_invariants: false,
            needs_weights: false,
            has_clients: false,
            is_store: false,
            routine_outputs: &[],
            starts_as_candidate: false,
            promises_majority: false,
            ignores_timing: false,
            counts_brief_moments: false,
            assumptions: |_| Vec::new(),
        }
    }

    /// Whether a run must get beyond its starts to be `ok`. Invariants tend to hold at first, and so
    /// they would pass several processes that do nothing. Every other goal asks for some output.
    pub(crate) fn needs_a_step(&self, world: &World) -> bool {
        self.needs_invariants && world.size() > 1
    }
}

fn share_of_formula(report: &Report, Cost { formula, messages }: Cost) -> String {
    if messages.is_nan() || messages <= 0.0 {
        return formula.into();
    }
    let share = 100.0 * report.messages() as f64 / messages;
    let share = if share > 0.0 && share < 1.0 { "under 1".into() } else { format!("{share:.0}") };
    format!("{formula} = {}; this run took {share}% of that", thousands(messages.round() as u64))
}

/// For a run that goes on after its election, and whose total is therefore no share of a formula.
pub(super) fn formula_alone(_: &Report, cost: Cost) -> String {
    cost.formula.into()
}

/// Watches one run on behalf of one goal.
///
/// It must implement `Clone` and `Hash`. A check takes two referees with the same hash to be the
/// same, so hash all that can still change the verdict, and no time or count that cannot.
pub(super) trait Referee: Checkable + Any + Send + Sync {
    fn observe(&mut self, scene: &Scene<'_>, index: Index, seen: Observation);

    /// What is observed from now on is later than what was observed before.
    fn end_moment(&mut self) {}

    /// Whether something has happened that a check never allows. A check stops there.
    fn has_broken_safety(&self) -> bool {
        false
    }

    /// The verdict if nothing more happens. Give a failure that nothing can mend its [`Ruling::at`].
    fn rule(&self, scene: &Scene<'_>) -> Ruling;

    /// The running process that leads now, if the goal has leaders. It is asked after many rounds, so
    /// it must not go through all processes.
    fn leader(&self, _scene: &Scene<'_>) -> Option<Index> {
        None
    }

    /// What an `ok` of a search or a check counts. The first is the least that must happen for safety
    /// to be put to any test. The names must be the same at every moment.
    fn reached(&self, _extent: Extent) -> Interests {
        Vec::new()
    }

    /// Its part of the report of a run whose last round is `end`.
    fn outcome(&self, _scene: &Scene<'_>, _end: u64) -> Outcome {
        Outcome::default()
    }

    /// Its part of what the report says of one process.
    fn describe(&self, _index: Index, _process: &mut Process) {}
}

/// Things of interest, such as "the leader changed", and whether each has happened.
pub(crate) type Interests = Vec<(&'static str, bool)>;

/// How much of the past a referee may draw on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    Run,
    /// Only what it hashes, since a check merges states with different pasts.
    #[cfg_attr(not(feature = "check"), allow(dead_code, reason = "only a check has states"))]
    State,
}

/// `Clone` and `Hash`, in a form that a trait object can have.
pub(super) trait Checkable {
    fn copy(&self) -> Box<dyn Referee>;
    fn write_to(&self, hasher: &mut dyn Hasher);
}

impl<T: Referee + Clone + Hash> Checkable for T {
    fn copy(&self) -> Box<dyn Referee> {
        Box::new(self.clone())
    }

    fn write_to(&self, mut hasher: &mut dyn Hasher) {
        self.hash(&mut hasher);
    }
}

impl Clone for Box<dyn Referee> {
    fn clone(&self) -> Self {
        (**self).copy()
    }
}

/// What the judge is told of a process.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Observation {
    Output(Output),
    Request(Request),
    Crash,
    Recover,
    Pause,
    Resume,
}

/// What a run is held to.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub(crate) goal: Goal,
    pub(crate) clock: Clock,
    pub(crate) pace: Pace,
    /// The visits that each client of a lock owes.
    pub(crate) entries: u64,
    /// How many processes need not be clients.
    pub(crate) servers: u32,
}

impl Rules {
    /// "round 7", "round 7 (700ms)", or "step 7".
    pub(crate) fn time(&self, round: u64) -> String {
        format!("{} {round}{}", self.clock.unit(), self.pace.aside(round))
    }
}

/// Which processes are not running.
#[derive(Clone, Default, Hash)]
pub(crate) struct Roster {
    pub(crate) down: BTreeSet<Index>,
    pub(crate) paused: BTreeSet<Index>,
}

impl Roster {
    pub(crate) fn is_running(&self, index: Index) -> bool {
        !self.down.contains(&index) && !self.paused.contains(&index)
    }

    pub(super) fn observe(&mut self, index: Index, seen: Observation) {
        match seen {
            Observation::Crash => _ = (self.down.insert(index), self.paused.remove(&index)),
            Observation::Recover => _ = self.down.remove(&index),
            Observation::Pause => _ = self.paused.insert(index),
            Observation::Resume => _ = self.paused.remove(&index),
            Observation::Output(_) | Observation::Request(_) => {}
        }
    }
}

/// The run as it stands, with the latest observation already taken into account.
pub(super) struct Scene<'a> {
    pub(super) world: &'a World,
    pub(super) rules: &'a Rules,
    pub(super) roster: &'a Roster,
    /// That of the latest observation.
    pub(super) round: u64,
}

impl Scene<'_> {
    /// The processes that have not crashed. A paused one is among them.
    pub(super) fn live(&self) -> impl Iterator<Item = Index> {
        (0..self.world.size()).filter(|index| !self.roster.down.contains(index))
    }

    pub(super) fn live_where(&self, holds: &dyn Fn(Index) -> bool) -> Vec<Index> {
        self.live().filter(|&index| holds(index)).collect()
    }

    /// A ruling that names these processes as at fault.
    pub(super) fn blame(&self, verdict: Verdict, sentence: String, culprits: &[Index]) -> Ruling {
        Ruling::new(verdict, sentence).about(culprits.iter().map(|&index| self.world.id(index)))
    }

    pub(super) fn is_paused(&self, index: Index) -> bool {
        self.roster.paused.contains(&index)
    }

    pub(super) fn time(&self, round: u64) -> String {
        self.rules.time(round)
    }
}
