//! Agreement: one value is decided, it was proposed, and every live process learns it.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

use serde_json::json;

use super::spec::{Extent, Interests, Observation, Referee, Scene, Spec, formula_alone};
use crate::model::report::{Outcome, Process, Ruling, Verdict};
use crate::protocol::{Index, Output};

pub(super) static SPEC: Spec = Spec {
    fields: |report| vec![("decided", json!(report.decided()))],
    rows: |report| {
        vec![("decided", report.decided().map_or("no one value".into(), |it| it.to_string()))]
    },
    against_textbook: formula_alone,
    aim: "reached a decision",
    promises_majority: true,
    ignores_timing: true,
    ..Spec::new(|_, world| {
        Box::new(Agreement { decided: vec![None; world.ids.len()], ..Agreement::default() })
    })
};

#[derive(Clone, Default)]
struct Agreement {
    proposed: BTreeSet<u64>,
    /// By process. A decision is for good, so a crash does not take it back.
    decided: Vec<Option<u64>>,
    /// Those that have crashed since they decided. One that is up again must show that it still knows.
    forgetful: BTreeSet<Index>,
    first: Option<Decision>,
    /// The first decision on another value.
    contrary: Option<Decision>,
    /// Whether the first decision's moment ended without that value having been proposed.
    was_invalid: bool,
    had_rivals: bool,
}

#[derive(Clone, Copy)]
struct Decision {
    by: Index,
    value: u64,
    round: u64,
}

impl Agreement {
    /// Whether several values have been proposed, and none has been decided yet.
    fn has_rivals(&self) -> bool {
        self.proposed.len() > 1 && self.first.is_none()
    }

    fn is_invalid(&self) -> bool {
        self.was_invalid || self.first.is_some_and(|it| !self.proposed.contains(&it.value))
    }
}

impl Referee for Agreement {
    fn observe(&mut self, scene: &Scene<'_>, by: Index, seen: Observation) {
        match seen {
            Observation::Output(Output::Propose(value)) => _ = self.proposed.insert(value),
            Observation::Output(Output::Decide(value)) => {
                self.decided[by as usize] = Some(value);
                self.forgetful.remove(&by);
                let decision = Decision { by, value, round: scene.round };
                if self.first.get_or_insert(decision).value != value {
                    self.contrary.get_or_insert(decision);
                }
            }
            Observation::Crash if self.decided[by as usize].is_some() => {
                self.forgetful.insert(by);
            }
            _ => {}
        }
        self.had_rivals |= self.has_rivals();
    }

    fn end_moment(&mut self) {
        self.was_invalid = self.is_invalid();
    }

    fn has_broken_safety(&self) -> bool {
        self.contrary.is_some() || self.is_invalid()
    }

    fn rule(&self, scene: &Scene<'_>) -> Ruling {
        let world = scene.world;
        let tell = |it: Decision| {
            format!("{} decided {} in {}", world.name(it.by), it.value, scene.time(it.round))
        };
        let undecided = scene.live_where(&|index| self.decided[index as usize].is_none());
        let forgetful = scene.live_where(&|index| self.forgetful.contains(&index));
        match (self.first, self.contrary) {
            (None, _) => {
                scene.blame(Verdict::Undecided, "no process has decided".into(), &undecided)
            }
            (Some(first), _) if self.is_invalid() => {
                let sentence = format!("{}, and nobody had proposed that", tell(first));
                scene.blame(Verdict::Invalid, sentence, &[first.by]).at(first.round)
            }
            (Some(first), Some(other)) => {
                let sentence = format!("{}, but {}", tell(first), tell(other));
                scene.blame(Verdict::Disagreement, sentence, &[first.by, other.by]).at(other.round)
            }
            (Some(first), None) if !undecided.is_empty() => {
                let (first, who) = (tell(first), world.list(undecided.clone()));
                let sentence = format!("{first}, but {who} never decided");
                scene.blame(Verdict::Undecided, sentence, &undecided)
            }
            (Some(first), None) if !forgetful.is_empty() => {
                let (first, who) = (tell(first), world.list(forgetful.clone()));
                let sentence = format!("{first}, but {who} restarted and did not decide again");
                scene.blame(Verdict::Undecided, sentence, &forgetful)
            }
            (Some(Decision { value, .. }), None) => {
                let sentence =
                    format!("every live process decided {value}, and nobody decided otherwise");
                Ruling::new(Verdict::Ok, sentence)
            }
        }
    }

    fn reached(&self, extent: Extent) -> Interests {
        let competed = if extent == Extent::Run { self.had_rivals } else { self.has_rivals() };
        vec![("a value was decided", self.first.is_some()), ("two proposals competed", competed)]
    }

    fn outcome(&self, _: &Scene<'_>, _: u64) -> Outcome {
        let decided = self.first.filter(|_| self.contrary.is_none()).map(|it| it.value);
        Outcome { decided, ..Outcome::default() }
    }

    fn describe(&self, index: Index, process: &mut Process) {
        process.decided = self.decided[index as usize];
    }
}

impl Hash for Agreement {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.proposed, &self.decided, &self.forgetful, self.has_broken_safety()).hash(state);
    }
}
