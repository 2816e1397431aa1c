//! Who holds whom to be the leader: what all the goals with leaders keep track of.

use std::collections::BTreeMap;

use serde_json::json;

use super::spec::{Extent, Fields, Interests, Observation, Scene};
use crate::model::report::words::{count, thousands};
use crate::model::report::{Outcome, Report, Ruling, Verdict};
use crate::protocol::{Id, Index, MOST_LISTED, Output};

#[derive(Clone, Default)]
pub(super) struct Leaders {
    /// By process.
    pub(super) named: Vec<Option<Id>>,
    /// The live processes that name themselves, and the round since which they do.
    pub(super) claimants: BTreeMap<Index, u64>,
    /// The most claimants at the end of any earlier moment.
    earlier_peak: usize,
    /// The first two claimants at the end of an earlier moment.
    earlier_rivals: Option<Rivals>,
    /// The rounds that have ended with more than one claimant.
    overlap: Stopwatch,
    first_claimant: Option<Index>,
    has_changed: bool,
}

/// Two leaders, each with the round since which it led.
pub(super) type Rivals = [(Index, u64); 2];

impl Leaders {
    pub(super) fn new(processes: usize) -> Self {
        Self { named: vec![None; processes], ..Self::default() }
    }

    pub(super) fn observe(&mut self, scene: &Scene<'_>, index: Index, seen: Observation) {
        let leader = match seen {
            Observation::Output(Output::Leader(leader)) => Some(leader),
            Observation::Output(Output::Term(_) | Output::Resign) | Observation::Crash => None,
            _ => return,
        };
        let itself = Some(scene.world.id(index));
        let before = std::mem::replace(&mut self.named[index as usize], leader);
        if leader == itself {
            self.claimants.entry(index).or_insert(scene.round);
            self.has_changed |= *self.first_claimant.get_or_insert(index) != index;
        } else if before == itself {
            self.claimants.remove(&index);
        }
        self.overlap.set(scene.round, self.claimants.len() > 1);
    }

    pub(super) fn end_moment(&mut self) {
        (self.earlier_peak, self.earlier_rivals) = (self.peak(), self.rivals());
    }

    pub(super) fn reached(&self, extent: Extent) -> Interests {
        match extent {
            Extent::Run => vec![
                ("a process led", self.first_claimant.is_some()),
                ("the leader changed", self.has_changed),
            ],
            Extent::State => vec![("a process led", !self.claimants.is_empty())],
        }
    }

    fn peak(&self) -> usize {
        self.earlier_peak.max(self.claimants.len())
    }

    /// The first two that led at the end of one moment, the present one included.
    pub(super) fn rivals(&self) -> Option<Rivals> {
        let mut claimants = self.claimants.iter().map(|(&index, &since)| (index, since));
        self.earlier_rivals.or_else(|| Some([claimants.next()?, claimants.next()?]))
    }

    /// The only claimant, and the round since which it leads.
    pub(super) fn sole(&self) -> Option<(Index, u64)> {
        let (&index, &since) = self.claimants.first_key_value()?;
        (self.claimants.len() == 1).then_some((index, since))
    }

    /// For goals under which nobody need follow: the only claimant, unless it is paused.
    pub(super) fn acting(&self, scene: &Scene<'_>) -> Option<(Index, u64)> {
        self.sole().filter(|&(index, _)| !scene.is_paused(index))
    }

    /// Of the claimants that are not paused, the one that took the lead last.
    pub(super) fn latest(&self, scene: &Scene<'_>) -> Option<Index> {
        let running = self.claimants.iter().filter(|&(&index, _)| !scene.is_paused(index));
        running.max_by_key(|&(_, since)| since).map(|(&index, _)| index)
    }

    /// The report's fields, given who leads and since when.
    pub(super) fn outcome(&self, leader: Option<Id>, since: Option<u64>, end: u64) -> Outcome {
        let (peak_leaders, overlap_rounds) = (self.peak(), Some(self.overlap.read(end)));
        Outcome { leader, elected_round: since, peak_leaders, overlap_rounds, ..Outcome::default() }
    }

    /// Such as "1,2 follow 2; 3,4 follow 4". A paused process follows nobody, and is listed apart.
    pub(super) fn camps(&self, scene: &Scene<'_>) -> String {
        let (world, mut camps) = (scene.world, BTreeMap::<_, Vec<Index>>::new());
        for index in scene.live() {
            let is_paused = scene.is_paused(index);
            let leader = self.named[index as usize].filter(|_| !is_paused);
            camps.entry((is_paused, leader)).or_default().push(index);
        }
        let more = if camps.len() > MOST_LISTED { "; and so on" } else { "" };
        let describe = |((is_paused, leader), members): ((bool, Option<Id>), Vec<Index>)| {
            let (follow, are) =
                if members.len() == 1 { ("follows", "is") } else { ("follow", "are") };
            let members = world.list(members);
            match leader {
                _ if is_paused => format!("{members} {are} paused"),
                Some(leader) => format!("{members} {follow} {}", world.names.of(leader)),
                None => format!("{members} {follow} nobody"),
            }
        };
        let camps = Vec::from_iter(camps.into_iter().take(MOST_LISTED).map(describe));
        if camps.is_empty() { "every process has crashed".into() } else { camps.join("; ") + more }
    }

    /// Blames those who are followed and do not lead. If nobody is followed it blames those who have
    /// crashed, or else everyone.
    pub(super) fn no_leader(&self, scene: &Scene<'_>, sentence: &str) -> Ruling {
        let mut followed = Vec::from_iter(self.named.iter().flatten().copied());
        followed.sort_unstable();
        followed.dedup();
        if !followed.is_empty() {
            return Ruling::new(Verdict::NoLeader, sentence).about(followed);
        }
        let mut blamed = Vec::from_iter(scene.roster.down.iter().copied());
        if blamed.is_empty() {
            blamed.extend(0..scene.world.size());
        }
        scene.blame(Verdict::NoLeader, sentence.into(), &blamed)
    }
}

/// Counts the rounds at whose end something was the case.
#[derive(Clone, Copy, Default)]
pub(super) struct Stopwatch {
    earlier: u64,
    running_since: Option<u64>,
}

impl Stopwatch {
    pub(super) const RUNNING: Self = Self { earlier: 0, running_since: Some(0) };

    pub(super) fn set(&mut self, round: u64, is_the_case: bool) {
        self.earlier += self.running_since.map_or(0, |since| round - since);
        self.running_since = is_the_case.then_some(round);
    }

    /// Up to and including the round `end`.
    pub(super) fn read(&self, end: u64) -> u64 {
        self.earlier + self.running_since.map_or(0, |it| end.saturating_add(1).saturating_sub(it))
    }
}

pub(super) fn fields(report: &Report) -> Fields {
    let mut fields = vec![
        ("leader", json!(report.leader())),
        ("peak_leaders", json!(report.peak_leaders())),
        ("elected_round", json!(report.elected_round())),
        ("overlap_rounds", json!(report.overlap_rounds())),
        ("outages", json!(report.outages())),
    ];
    fields.extend(report.leaderless_rounds().map(|rounds| ("leaderless_rounds", json!(rounds))));
    fields
}

/// `none` is what to say if there is no leader.
pub(super) fn row(report: &Report, none: &str) -> (&'static str, String) {
    let mut text = report.leader().map_or(none.into(), |id| report.names.of(id).to_string());
    if let Some(round) = report.leader().and(report.elected_round()) {
        text += &format!(", elected in round {}{}", thousands(round), report.pace.aside(round));
    }
    if report.processes().iter().any(|it| Some(it.id()) == report.leader() && !it.is_alive()) {
        text += ", which has crashed";
    }
    if let Some(overlap) = report.overlap_rounds().filter(|_| report.peak_leaders() > 1) {
        text += &format!("; {} processes led at one time", report.peak_leaders());
        if overlap > 0 {
            text += &format!(", and more than one for {}", rounds(report, overlap));
        }
    }
    ("leader", text)
}

/// "7 rounds", in the unit of the report's engine.
pub(super) fn rounds(report: &Report, rounds: u64) -> String {
    let unit = report.clock().unit();
    count(rounds, unit, &format!("{unit}s")) + &report.pace.aside(rounds)
}
