//! Verdicts. The judge sees outputs and the faults of processes, but no message and no state.
//!
//! Runs, checks, stories and pictures all ask it what failed, who, and when. All that is particular
//! to a goal is in that goal's module: a [`Referee`] that watches a run, and a [`Spec`] that tells
//! the rest of the crate how to treat the goal.

mod agreement;
mod custom;
mod election;
mod fencing;
mod leaders;
mod lease;
mod lock;
mod outages;
mod spec;
mod store;
mod terms;
mod tree;

use std::any::Any;
use std::hash::{Hash, Hasher};

use crate::model::event::Stop;
pub(crate) use crate::model::report::{Limit, Ruling, Verdict};
use crate::model::report::{Outcome, Process};
use crate::protocol::{Description, Goal, Id, Index, World};
use outages::Outages;
pub(crate) use spec::{Extent, Interests, Observation, Rules, Spec};
use spec::{Referee, Roster, Scene};
pub(crate) use store::Store;

impl Spec {
    pub(crate) fn of(goal: Goal) -> &'static Self {
        match goal {
            Goal::AnyLeader | Goal::HighestLeader | Goal::LowestLeader => &election::SPEC,
            Goal::LeaderByTerm => &terms::SPEC,
            Goal::ExclusiveLeader => &lease::SPEC,
            Goal::FencedWrites => &fencing::SPEC,
            Goal::MutualExclusion => &lock::SPEC,
            Goal::Agreement => &agreement::SPEC,
            Goal::MinimumSpanningTree => &tree::SPEC,
            Goal::Linearizable => &store::SPEC,
            Goal::Custom => &custom::SPEC,
        }
    }
}

/// Whether a protocol's processes, or the judge of its goal, ask what a link weighs.
pub(crate) fn reads_weights(description: &Description) -> bool {
    description.features.knows_weights || Spec::of(description.goal).needs_weights
}

/// How a run came to its end.
#[derive(Clone)]
pub(crate) struct Ending {
    pub(crate) stop: Stop,
    pub(crate) last_round: u64,
    /// Who panicked first, and what it said.
    pub(crate) panic: Option<(Index, String)>,
    /// Whether no message was delivered, and no timer ran out.
    pub(crate) was_idle: bool,
    /// A fault on the leader that struck nobody, as a flag.
    pub(crate) missed: Option<String>,
}

/// It must be told its observations in an order that puts causes before their effects.
#[derive(Clone)]
pub(crate) struct Judge {
    rules: Rules,
    round: u64,
    pub(crate) roster: Roster,
    referee: Box<dyn Referee>,
    outages: Outages,
}

impl Judge {
    pub(crate) fn new(rules: Rules, world: &World) -> Self {
        let referee = (Spec::of(rules.goal).referee)(&rules, world);
        Self { rules, round: 0, roster: Roster::default(), referee, outages: Outages::default() }
    }

    fn scene<'a>(&'a self, world: &'a World) -> Scene<'a> {
        Scene { world, rules: &self.rules, roster: &self.roster, round: self.round }
    }

    pub(crate) fn observe(&mut self, world: &World, round: u64, index: Index, seen: Observation) {
        if round > self.round {
            self.outages.note(self.round, self.leader(world).is_some());
        }
        // What happens in one round is simultaneous, and its order must not matter.
        if !self.rules.clock.has_rounds() || round != self.round {
            self.end_moment();
        }
        // Threads read the wall clock a little before they report.
        self.round = self.round.max(round);
        self.roster.observe(index, seen);
        let scene = Scene { world, rules: &self.rules, roster: &self.roster, round: self.round };
        self.referee.observe(&scene, index, seen);
    }

    /// Says that what is observed next is later than all that has been observed so far.
    pub(crate) fn end_moment(&mut self) {
        self.referee.end_moment();
    }

    /// The running process that leads now.
    pub(crate) fn leader(&self, world: &World) -> Option<Id> {
        self.referee.leader(&self.scene(world)).map(|index| world.id(index))
    }

    /// The clients and their history, if the goal has them.
    pub(crate) fn store(&self) -> Option<&Store> {
        (&*self.referee as &dyn Any).downcast_ref()
    }

    /// The verdict if nothing more happens.
    pub(crate) fn rule(&self, world: &World) -> Ruling {
        self.referee.rule(&self.scene(world))
    }

    /// Whether something has happened that a check never allows, such as two leaders at once.
    pub(crate) fn has_broken_safety(&self) -> bool {
        self.referee.has_broken_safety()
    }

    pub(crate) fn reached(&self, extent: Extent) -> Interests {
        self.referee.reached(extent)
    }

    /// The goal's part of the report of a run whose last round is `end`.
    pub(crate) fn outcome(&self, world: &World, end: u64) -> Outcome {
        let mut outages = self.outages.clone();
        outages.note(self.round, self.leader(world).is_some());
        let ends_in_outage = outages.is_under_way();
        Outcome {
            outages: outages.until(end),
            ends_in_outage,
            ..self.referee.outcome(&self.scene(world), end)
        }
    }

    /// Fills in what the judge knows of one process.
    pub(crate) fn describe(&self, index: Index, process: &mut Process) {
        process.is_alive = !self.roster.down.contains(&index);
        self.referee.describe(index, process);
    }

    /// The verdict on a run that has ended.
    pub(crate) fn conclude(&self, world: &World, ending: &Ending) -> Ruling {
        let (unit, last_round) = (self.rules.clock.unit(), ending.last_round);
        if let Some((index, text)) = &ending.panic {
            let sentence = format!("process {} panicked: {text}", world.name(*index));
            return self.scene(world).blame(Verdict::Panicked, sentence, &[*index]).at(last_round);
        }
        let mut ruling = self.rule(world);
        if ending.was_idle && Spec::of(self.rules.goal).needs_a_step(world) {
            let sentence = "no invariant failed, but no message was delivered and no timer ran out";
            ruling = Ruling::new(Verdict::Inconclusive, sentence);
        }
        if let (Verdict::Ok, Some(fault)) = (ruling.verdict, &ending.missed) {
            let sentence =
                format!("nothing failed, but \"{fault}\" found no leader that it could strike");
            ruling = Ruling::new(Verdict::Inconclusive, sentence);
        }
        let last = || self.rules.time(last_round);
        let stopped = |at: String, raised_by: &str| {
            format!("stopped unfinished at the limit of {at}, which `{raised_by}` raises")
        };
        let (limit, sentence) = match ending.stop {
            Stop::Violated(ref breach) => {
                let sentence = breach.sentence(unit, last_round);
                return Ruling::new(Verdict::Violated, sentence).at(last_round);
            }
            // That has happened, however the run would have gone on.
            _ if ruling.moment.is_some() => return ruling,
            Stop::RunFor(rounds) if ruling.verdict != Verdict::Ok => {
                ruling.explanation +=
                    &format!(", when the run ended in {}", self.rules.time(rounds));
                return ruling;
            }
            Stop::Finished | Stop::Violation | Stop::Panic | Stop::RunFor(_) => return ruling,
            Stop::MaxRounds(most) => {
                let rounds = format!("{most} {unit}s{}", self.rules.pace.aside(most));
                (Limit::Rounds, stopped(rounds, "max_rounds"))
            }
            Stop::MaxMessages(most) => {
                (Limit::Messages, stopped(format!("{most} messages"), "max_messages"))
            }
            Stop::MaxTimeouts(most) => {
                (Limit::Timeouts, stopped(format!("{most} timeouts"), "max_messages"))
            }
            Stop::MaxInFlight(most) => {
                (Limit::InFlight, stopped(format!("{most} messages in flight"), "max_in_flight"))
            }
            Stop::TimeLimit => {
                let why = "at the limit that `time_limit` sets";
                (Limit::Time, format!("stopped unfinished in {}, {why}", last()))
            }
            Stop::Cancelled => (Limit::Cancelled, format!("cancelled in {}", last())),
            Stop::Endless => (Limit::Endless, format!("after {} no schedule ends", last())),
            Stop::Loop { trapped, .. } => {
                (Limit::Endless, format!("after {} no schedule ends", self.rules.time(trapped)))
            }
            Stop::Unfinished => {
                let sentence =
                    format!("nothing has gone wrong by {}, and the run is not over", last());
                (Limit::Unfinished, sentence)
            }
        };
        Ruling::limited(limit, sentence)
    }
}

/// Only what can still change a verdict, so that a check merges states with different pasts.
impl Hash for Judge {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.roster.hash(state);
        self.referee.write_to(state);
    }
}
