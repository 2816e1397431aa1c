//! Leaders by term, as in Raft: no term has two, and in the end a majority follows one.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use serde_json::json;

use super::leaders::{self, Leaders, Stopwatch};
use super::spec::{Extent, Fields, Interests, Observation, Referee, Scene, Spec, formula_alone};
use crate::model::report::words::{Rows, count};
use crate::model::report::{Outcome, Process, Report, Ruling, Verdict};
use crate::protocol::{Id, Index, Output};

pub(super) static SPEC: Spec = Spec {
    command: "elect",
    fields,
    rows,
    against_textbook: formula_alone,
    promises_majority: true,
    ignores_timing: true,
    ..Spec::new(|_, world| Box::new(Terms::new(world.ids.len())))
};

/// A term, and its leader.
type Reign = (u64, Id);

#[derive(Clone, Default)]
pub(super) struct Terms {
    leaders: Leaders,
    /// By process: the term that it is in.
    terms: Vec<u64>,
    /// By process: the reign that it supports. A paused process supports none.
    supports: Vec<Option<Reign>>,
    supporters: BTreeMap<Reign, usize>,
    /// The latest reign that more than half supported. No other can have a majority.
    favourite: Option<Reign>,
    /// By term: who first claimed it, and in which round.
    claims: BTreeMap<u64, (Index, u64)>,
    /// The first claim to a term that already had a leader: the term, who, and the round.
    clash: Option<(u64, Index, u64)>,
    highest: u64,
    leaderless: Stopwatch,
}

impl Terms {
    pub(super) fn has_changed_leader(&self) -> bool {
        let mut leaders = self.claims.values().map(|&(leader, _)| leader);
        leaders.next().is_some_and(|first| leaders.any(|it| it != first))
    }

    pub(super) fn new(processes: usize) -> Self {
        Self {
            leaders: Leaders::new(processes),
            terms: vec![0; processes],
            supports: vec![None; processes],
            leaderless: Stopwatch::RUNNING,
            ..Self::default()
        }
    }

    /// For a protocol that may name a leader and never a term.
    pub(super) fn leader_with_or_without_terms(&self, scene: &Scene<'_>) -> Option<Index> {
        if self.highest == 0 { self.leaders.latest(scene) } else { self.leader(scene) }
    }

    fn has_majority(&self, reign: Reign) -> bool {
        2 * self.supporters[&reign] > self.terms.len()
    }

    /// The reign that a majority supports, the leader among them, and that leader's index.
    fn reign(&self, scene: &Scene<'_>) -> Option<(Reign, Index)> {
        let reign = self.favourite.filter(|&it| self.has_majority(it))?;
        let leader = scene.world.index(reign.1)?;
        (self.supports[leader as usize] == Some(reign)).then_some((reign, leader))
    }
}

impl Referee for Terms {
    fn observe(&mut self, scene: &Scene<'_>, index: Index, seen: Observation) {
        self.leaders.observe(scene, index, seen);
        let term = match seen {
            Observation::Output(Output::Term(term)) => term,
            Observation::Crash => 0,
            _ => self.terms[index as usize],
        };
        (self.terms[index as usize], self.highest) = (term, self.highest.max(term));

        let leader = self.leaders.named[index as usize];
        let support = leader.filter(|_| !scene.is_paused(index)).map(|leader| (term, leader));
        if let Some(old) = std::mem::replace(&mut self.supports[index as usize], support) {
            self.supporters.entry(old).and_modify(|count| *count -= 1);
        }
        if let Some(reign) = support {
            *self.supporters.entry(reign).or_default() += 1;
            self.favourite = Some(reign).filter(|&it| self.has_majority(it)).or(self.favourite);
        }
        if leader == Some(scene.world.id(index))
            && self.claims.entry(term).or_insert((index, scene.round)).0 != index
        {
            self.clash.get_or_insert((term, index, scene.round));
        }
        self.leaderless.set(scene.round, self.reign(scene).is_none());
    }

    fn end_moment(&mut self) {
        self.leaders.end_moment();
    }

    fn has_broken_safety(&self) -> bool {
        self.clash.is_some()
    }

    fn rule(&self, scene: &Scene<'_>) -> Ruling {
        let world = scene.world;
        if let Some((term, second, round)) = self.clash {
            let (first, since) = self.claims[&term];
            let (one, other) = (world.name(first), world.name(second));
            let sentence = format!(
                "{one} and {other} both led term {term}: {one} from {}, and {other} from {}",
                scene.time(since),
                scene.time(round)
            );
            return scene.blame(Verdict::MultipleLeaders, sentence, &[first, second]).at(round);
        }
        let Some((reign, leader)) = self.reign(scene) else {
            let sentence =
                format!("no majority follows a live leader: {}", self.leaders.camps(scene));
            return self.leaders.no_leader(scene, &sentence);
        };
        let (leader, term) = (world.name(leader), reign.0);
        let (followers, all) = (self.supporters[&reign], self.terms.len());
        let sentence = format!(
            "{leader} leads term {term} with {followers} of {all} behind it, and no term had two leaders"
        );
        Ruling::new(Verdict::Ok, sentence)
    }

    fn leader(&self, scene: &Scene<'_>) -> Option<Index> {
        self.reign(scene).map(|(_, leader)| leader)
    }

    fn reached(&self, _: Extent) -> Interests {
        vec![
            ("a process led", !self.claims.is_empty()),
            ("the leader changed", self.has_changed_leader()),
        ]
    }

    fn outcome(&self, scene: &Scene<'_>, end: u64) -> Outcome {
        let leader = self.leader(scene);
        let since = leader.map(|leader| self.leaders.claimants[&leader]);
        Outcome {
            terms: Some(self.highest),
            leader_changes: Some(self.claims.len().saturating_sub(1) as u64),
            leaderless_rounds: Some(self.leaderless.read(end)),
            ..self.leaders.outcome(leader.map(|it| scene.world.id(it)), since, end)
        }
    }

    fn describe(&self, index: Index, process: &mut Process) {
        process.leader = self.leaders.named[index as usize];
    }
}

impl Hash for Terms {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.terms, &self.leaders.named, self.clash.is_some(), self.claims.len()).hash(state);
        self.claims.iter().for_each(|(term, (leader, _))| (term, leader).hash(state));
    }
}

fn fields(report: &Report) -> Fields {
    let mut fields = leaders::fields(report);
    fields.push(("terms", json!(report.terms())));
    fields.push(("leader_changes", json!(report.leader_changes())));
    fields
}

fn rows(report: &Report) -> Rows {
    let terms = || {
        let changes = count(report.leader_changes()?, "change", "changes");
        let leaderless = leaders::rounds(report, report.leaderless_rounds()?);
        let text =
            format!("{}, with {changes} of leader, and {leaderless} without one", report.terms()?);
        Some(("terms", text))
    };
    let mut rows = vec![leaders::row(report, "none that a majority follows")];
    rows.extend(terms());
    rows
}
