//! Fencing: leaders may overlap, but accepted writes never go back to a lower number. In the end
//! someone leads, and a write has been accepted since it took over.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};

use super::leaders;
use super::lease::{self, Lease};
use super::spec::{Extent, Interests, Observation, Referee, Scene, Spec, formula_alone};
use crate::model::report::words::count;
use crate::model::report::{Outcome, Process, Ruling, Verdict};
use crate::protocol::{Index, Output};

pub(super) static SPEC: Spec = Spec {
    command: "elect",
    fields: leaders::fields,
    rows: lease::rows,
    against_textbook: formula_alone,
    aim: "had a write accepted",
    ..Spec::new(|_, world| {
        let (highest, writes, stale, served, has_fresh_write) = Default::default();
        let lease = Lease::new(world.ids.len());
        Box::new(Fencing { lease, highest, writes, stale, served, has_fresh_write })
    })
};

#[derive(Clone)]
struct Fencing {
    /// Knows who leads. Its own verdict does not count, since leaders may overlap here.
    lease: Lease,
    /// By store: the highest number that it has ever accepted, even before a crash.
    highest: BTreeMap<Index, u64>,
    writes: u64,
    stale: Option<StaleWrite>,
    /// The leaders that already led when a write was accepted, in an earlier moment.
    served: BTreeSet<Index>,
    /// Whether one has been accepted in this moment.
    has_fresh_write: bool,
}

#[derive(Clone, Copy)]
struct StaleWrite {
    store: Index,
    number: u64,
    highest: u64,
    round: u64,
}

impl Fencing {
    /// The verdict if no write was stale.
    fn rule_on_progress(&self, scene: &Scene<'_>) -> Ruling {
        let (world, leaders) = (scene.world, &self.lease.leaders);
        let mut acting = leaders.claimants.keys().copied().filter(|&it| !scene.is_paused(it));
        let is_served = |index: &Index| self.has_fresh_write || self.served.contains(index);
        if let Some(leader) = acting.clone().find(is_served) {
            let writes = count(self.writes, "accepted write", "accepted writes");
            let leader = world.name(leader);
            let sentence =
                format!("{leader} leads, and the fencing number never went back, in {writes}");
            Ruling::new(Verdict::Ok, sentence)
        } else if let Some(leader) = acting.next() {
            let name = world.name(leader);
            let sentence = format!("no write has been accepted since {name} took the lead");
            scene.blame(Verdict::NoLeader, sentence, &[leader])
        } else {
            leaders.no_leader(scene, "no running process holds itself leader")
        }
    }
}

impl Referee for Fencing {
    fn observe(&mut self, scene: &Scene<'_>, store: Index, seen: Observation) {
        self.lease.observe(scene, store, seen);
        self.served.retain(|leader| self.lease.leaders.claimants.contains_key(leader));
        let Observation::Output(Output::Accept(number)) = seen else { return };
        self.writes += 1;
        self.has_fresh_write = true;
        let highest = self.highest.entry(store).or_default();
        *highest = number.max(*highest);
        if number < *highest {
            let write = StaleWrite { store, number, highest: *highest, round: scene.round };
            self.stale.get_or_insert(write);
        }
    }

    fn end_moment(&mut self) {
        self.lease.end_moment();
        if std::mem::take(&mut self.has_fresh_write) {
            self.served.extend(self.lease.leaders.claimants.keys());
        }
    }

    fn has_broken_safety(&self) -> bool {
        self.stale.is_some()
    }

    fn rule(&self, scene: &Scene<'_>) -> Ruling {
        let Some(StaleWrite { store, number, highest, round }) = self.stale else {
            return self.rule_on_progress(scene);
        };
        let sentence = format!(
            "{} accepted a write with the number {number} in {}, after one with {highest}",
            scene.world.name(store),
            scene.time(round)
        );
        scene.blame(Verdict::StaleWrite, sentence, &[store]).at(round)
    }

    fn leader(&self, scene: &Scene<'_>) -> Option<Index> {
        self.lease.leader(scene)
    }

    fn reached(&self, extent: Extent) -> Interests {
        let mut all = vec![("a write was accepted", !self.highest.is_empty())];
        all.extend(self.lease.reached(extent));
        all
    }

    fn outcome(&self, scene: &Scene<'_>, end: u64) -> Outcome {
        self.lease.outcome(scene, end)
    }

    fn describe(&self, index: Index, process: &mut Process) {
        self.lease.describe(index, process);
    }
}

impl Hash for Fencing {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let leaders = Vec::from_iter(self.lease.leaders.claimants.keys());
        (&self.highest, self.stale.is_some(), leaders, &self.served).hash(state);
    }
}
