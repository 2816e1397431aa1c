//! The classic election: in the end every live process names the same live leader.

use std::hash::{Hash, Hasher};

use super::leaders::{self, Leaders};
use super::spec::{Extent, Interests, Observation, Referee, Scene, Spec};
use crate::model::report::{Outcome, Process, Ruling, Verdict};
use crate::model::scenario::Clock;
use crate::protocol::{Goal, Id, Index};

pub(super) static SPEC: Spec = Spec {
    command: "elect",
    fields: leaders::fields,
    rows: |report| vec![leaders::row(report, "none that all agree on")],
    search_note: Some("leaders are judged when a run ends; 'check' also forbids two on the way"),
    starts_as_candidate: true,
    ..Spec::new(|_, world| Box::new(Election(Leaders::new(world.ids.len()))))
};

#[derive(Clone)]
pub(super) struct Election(pub(super) Leaders);

impl Election {
    /// The id that every live process names.
    fn agreed(&self, scene: &Scene<'_>) -> Option<Id> {
        let mut names = scene.live().map(|index| self.0.named[index as usize]);
        let first = names.next()?;
        names.all(|name| name == first).then_some(first)?
    }

    fn rule_on_none(&self, scene: &Scene<'_>) -> Ruling {
        let sentence = if scene.live().next().is_none() {
            "every process has crashed"
        } else if self.0.named.iter().all(Option::is_none) {
            "no process names a leader"
        } else {
            &format!("no live process leads: {}", self.0.camps(scene))
        };
        self.0.no_leader(scene, sentence)
    }

    fn rule_on_sole(&self, scene: &Scene<'_>, index: Index) -> Ruling {
        let (world, id) = (scene.world, scene.world.id(index));
        let (leader, live_ids) = (world.name(index), scene.live().map(|it| world.id(it)));
        if scene.is_paused(index) {
            let sentence = format!("the leader, {leader}, is paused: {}", self.0.camps(scene));
            return scene.blame(Verdict::NoLeader, sentence, &[index]);
        }
        if self.agreed(scene).is_none() {
            let dissenters = scene.live_where(&|it| self.0.named[it as usize] != Some(id));
            let sentence = format!("{leader} leads, but not all agree: {}", self.0.camps(scene));
            return scene.blame(Verdict::Disagreement, sentence, &dissenters);
        }
        let (best, end) = match scene.rules.goal {
            Goal::HighestLeader => (live_ids.max(), "highest"),
            Goal::LowestLeader => (live_ids.min(), "lowest"),
            _ => (None, ""),
        };
        if let Some(best) = best.filter(|&best| best != id) {
            let sentence =
                format!("{leader} leads, but the {end} live id is {}", world.names.of(best));
            return Ruling::new(Verdict::WrongLeader, sentence).about(vec![id, best]);
        }
        let sentence = match world.list(scene.roster.paused.iter().copied()) {
            none if none.is_empty() => format!("{leader} leads, and every live process agrees"),
            paused => format!(
                "{leader} leads, and every live process has named it ({paused} since paused)"
            ),
        };
        Ruling::new(Verdict::Ok, sentence)
    }
}

impl Referee for Election {
    fn observe(&mut self, scene: &Scene<'_>, index: Index, seen: Observation) {
        self.0.observe(scene, index, seen);
    }

    fn end_moment(&mut self) {
        self.0.end_moment();
    }

    fn has_broken_safety(&self) -> bool {
        self.0.rivals().is_some()
    }

    fn rule(&self, scene: &Scene<'_>) -> Ruling {
        let (Self(leaders), world) = (self, scene.world);
        let mut claimants = Vec::from_iter(leaders.claimants.keys().map(|&index| world.id(index)));
        claimants.sort_unstable();
        // A check stops at two leaders, even if one has stepped down within the same step.
        let is_check = scene.rules.clock == Clock::Steps;
        if let Some([(one, since), (other, its_since)]) = leaders.rivals()
            && is_check
            && claimants.len() <= 1
        {
            let sentence =
                format!("{} and {} led at once, for a moment", world.name(one), world.name(other));
            let ruling = scene.blame(Verdict::MultipleLeaders, sentence, &[one, other]);
            return ruling.at(since.max(its_since));
        }
        if let Some((index, _)) = leaders.sole() {
            return self.rule_on_sole(scene, index);
        }
        let who = match claimants[..] {
            [] => return self.rule_on_none(scene),
            [one, other] => format!("{} and {} both", world.names.of(one), world.names.of(other)),
            _ => format!("{} all", world.names.list(claimants.clone())),
        };
        let sentence = format!("{who} lead: {}", leaders.camps(scene));
        Ruling::new(Verdict::MultipleLeaders, sentence).about(claimants)
    }

    fn leader(&self, scene: &Scene<'_>) -> Option<Index> {
        self.0.latest(scene)
    }

    fn reached(&self, extent: Extent) -> Interests {
        self.0.reached(extent)
    }

    fn outcome(&self, scene: &Scene<'_>, end: u64) -> Outcome {
        let is_paused = self.0.sole().is_some_and(|(index, _)| scene.is_paused(index));
        let since = self.0.acting(scene).map(|(_, since)| since);
        self.0.outcome(self.agreed(scene).filter(|_| !is_paused), since, end)
    }

    fn describe(&self, index: Index, process: &mut Process) {
        process.leader = self.0.named[index as usize];
    }
}

impl Hash for Election {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.0.named, self.has_broken_safety()).hash(state);
    }
}
