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
        if let Some([a, b]) = self.leaders.rivals() {
            let [(first, since), (second, round)] = if a.1 <= b.1 { [a, b] } else { [b, a] };
            let (one, other) = (world.name(first), world.name(second));
            let sentence = format!(
                "{one} and {other} both led in {}: {other} took over while {one} still led, as it had since {}",
                scene.time(round),
                scene.time(since)
            );
            return scene.blame(Verdict::MultipleLeaders, sentence, &[first, second]).at(round);
        }
        let Some((index, _)) = self.leaders.sole() else {
            return self.leaders.no_leader(scene, "no live process holds itself leader");
        };
        let leader = world.name(index);
        if scene.is_paused(index) {
            return self.leaders.no_leader(scene, &format!("the leader, {leader}, is paused"));
        }
        Ruling::new(Verdict::Ok, format!("{leader} leads, and two never led at once"))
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
    let mut rows = vec![leaders::row(report, "no single one at the end")];
    rows.extend(report.leaderless_rounds().map(gap));
    rows
}
