//! What a lease promises: no round ends with two leaders, and in the end there is one.

use std::hash::{Hash, Hasher};

use super::leaders::{self, Leaders, Stopwatch};
use super::spec::{Extent, Interests, Observation, Referee, Scene, Spec, formula_alone};
use crate::model::report::words::Rows;
use crate::model::report::{Outcome, Process, Report, Ruling, Verdict};
use crate::protocol::Index;

pub(super) static SPEC: Spec = Spec {
    command: "elect",
    fields: leaders::fields,
    rows,
    against_textbook: formula_alone,
    ..Spec::new(|_, world| Box::new(Lease::new(world.ids.len())))
};

#[derive(Clone)]
pub(super) struct Lease {
    pub(super) leaders: Leaders,
    /// The rounds that have ended with no leader, or with none that is not paused.
    leaderless: Stopwatch,
}

impl Lease {
    pub(super) fn new(processes: usize) -> Self {
        Self { leaders: Leaders::new(processes), leaderless: Stopwatch::RUNNING }
    }
}

impl Referee for Lease {
    fn observe(&mut self, scene: &Scene<'_>, index: Index, seen: Observation) {
        self.leaders.observe(scene, index, seen);
        let is_leaderless = self.leaders.claimants.keys().all(|&it| scene.is_paused(it));
        self.leaderless.set(scene.round, is_leaderless);
    }

    fn end_moment(&mut self) {
        self.leaders.end_moment();
    }

    /// A paused leader counts, since it will act on its belief when it wakes.
    fn has_broken_safety(&self) -> bool {
        self.leaders.rivals().is_some()
    }

    fn rule(&self, scene: &Scene<'_>) -> Ruling {
        let world = scene.world;
        if let Some(mut rivals) = self.leaders.rivals() {
            rivals.sort_by_key(|&(_, since)| since);
            let [(first, since), (second, round)] = rivals;
            let (one, other) = (world.name(first), world.name(second));
            let sentence = format!(
                "{one} and {other} both led in {}: {other} took over while {one} still led, as it had since {}",
                scene.time(round),
                scene.time(since)
            );
            let ruling = Ruling::new(Verdict::MultipleLeaders, sentence);
            return ruling.about([world.id(first), world.id(second)]).at(round);
        }
        match self.leaders.sole() {
            None => self.leaders.no_leader(scene, "no live process holds itself leader"),
            Some((index, _)) if scene.is_paused(index) => self
                .leaders
                .no_leader(scene, format!("the leader, {}, is paused", world.name(index))),
            Some((index, _)) => Ruling::new(
                Verdict::Ok,
                format!("{} leads, and two never led at once", world.name(index)),
            ),
        }
    }

    fn leader(&self, scene: &Scene<'_>) -> Option<Index> {
        self.leaders.latest(scene)
    }

    fn reached(&self, extent: Extent) -> Interests {
        self.leaders.reached(extent)
    }

    fn outcome(&self, scene: &Scene<'_>, end: u64) -> Outcome {
        let (leader, since) = self.leaders.acting(scene).unzip();
        Outcome {
            leaderless_rounds: Some(self.leaderless.read(end)),
            ..self.leaders.outcome(leader.map(|it| scene.world.id(it)), since, end)
        }
    }

    fn describe(&self, index: Index, process: &mut Process) {
        process.leader = self.leaders.named[index as usize];
    }
}

impl Hash for Lease {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (Vec::from_iter(self.leaders.claimants.keys()), self.has_broken_safety()).hash(state);
    }
}

pub(super) fn rows(report: &Report) -> Rows {
    let gap = |rounds| ("gaps", format!("{} without a leader", leaders::rounds(report, rounds)));
    let leader = leaders::row(report, "no single one at the end");
    [leader].into_iter().chain(report.leaderless_rounds().map(gap)).collect()
}
