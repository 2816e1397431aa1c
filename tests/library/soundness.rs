//! No run within a check's bounds contradicts its `ok`, and `reduce` changes no answer.

mod arbitrary;
mod cost;
mod timed;

use std::hash::Hash;

use ringleader::{Check, Engine, Error, Findings, Id, Protocol, Scenario, Shape, Trace, Verdict};

use self::arbitrary::{Election, Lock, OnGraph, Terms, arbitrary};
use crate::common::{Dice, for_each};
use crate::planted_bugs::{BUGS, variant};

/// A scenario, and the faults that a check may add to it.
#[derive(Debug)]
struct Case {
    scenario: Scenario,
    victims: Vec<Id>,
    ids: Vec<Id>,
    crashes: u32,
    restarts: u32,
    losses: u32,
    duplicates: u32,
    early_timeouts: bool,
    max_timeouts: Option<u32>,
}

impl Case {
    /// One of `spared` is never crashed, or most protocols would fail at once.
    fn new(dice: &mut Dice, n: Id, spared: &[Id]) -> Self {
        let mut ids: Vec<Id> = (1..=n).collect();
        ids.sort_by_cached_key(|_| dice.below(1000));
        let spared = dice.pick(spared);
        let victims = (1..=n).filter(|&id| id != spared).collect();
        let (crashes, restarts, losses) =
            dice.pick(&[(0, 0, 0), (1, 0, 0), (1, 0, 0), (2, 0, 0), (0, 1, 0), (0, 0, 1)]);
        let scenario = Scenario::new(ids.clone());
        let scenario = if dice.below(6) == 0 { scenario.reorder() } else { scenario };
        Self {
            scenario,
            victims,
            ids,
            crashes,
            restarts,
            losses,
            duplicates: 0,
            early_timeouts: false,
            max_timeouts: None,
        }
    }

    fn check(&self) -> Check {
        let check = Check::new(self.scenario.clone()).max_states(20_000);
        let check = check.max_crashes(self.crashes).max_restarts(self.restarts);
        let check = check.max_duplicates(self.duplicates);
        let check = if self.early_timeouts { check.early_timeouts() } else { check };
        let check = self.max_timeouts.into_iter().fold(check, Check::max_timeouts);
        let spared = self.ids.iter().filter(|id| !self.victims.contains(id));
        let spared = spared.filter(|_| self.crashes + self.restarts > 0);
        spared.fold(check.max_losses(self.losses), |check, &id| check.spare(id))
    }

    fn some_run(&self, dice: &mut Dice) -> Scenario {
        let mut scenario = self.scenario.clone().engine(Engine::Sim).max_messages(20_000);
        scenario = scenario.seed(dice.below(1000)).loss(0.1 * f64::from(self.losses));
        scenario = scenario.duplicate(0.1 * f64::from(self.duplicates));
        let mut victims = self.victims.clone();
        victims.sort_by_cached_key(|_| dice.below(1000));
        let faults = (self.crashes + self.restarts) as usize;
        for &id in victims.iter().take(faults) {
            let latest = dice.pick(&[2, 8, 30]);
            let round = dice.below(latest);
            scenario = scenario.crash(id, round);
            if self.restarts > 0 {
                scenario = scenario.recover(id, round + 1 + dice.below(latest));
            }
        }
        scenario
    }
}

/// How often a check said `ok`, and how often it found a failure.
#[derive(Debug, Default)]
struct Tally {
    passed: u32,
    failed: u32,
}

impl Tally {
    fn examine<P>(
        &mut self,
        case: &Case,
        dice: &mut Dice,
        new: impl Fn(Id) -> P + Copy + Send + Sync + 'static,
    ) where
        P: Protocol<Message: Hash + Sync, Timer: Hash + Sync> + Clone + Hash + Sync + 'static,
    {
        let never_rests = ["raft", "paxos"].contains(&P::NAME);
        let check = if never_rests { case.check().max_timeouts(1) } else { case.check() };
        let (name, findings) = (P::NAME, check.run(new).unwrap());
        if let Some(failure) = findings.failure() {
            self.failed += 1;
            let mut trace = Vec::new();
            failure.record(&mut trace).unwrap();
            let replayed = Trace::open(&trace[..]).unwrap().replay(new);
            assert_eq!(
                replayed.as_ref().ok(),
                Some(failure.report()),
                "{name}, {case:?}: {replayed:?}"
            );
        } else if findings.verdict() == Verdict::Ok {
            self.passed += 1;
            // Where the bound on timeouts has cut runs short, nothing is claimed of their ends.
            let runs = if findings.ends().is_some() { 30 } else { 0 };
            for scenario in (0..runs).map(|_| case.some_run(dice)) {
                let report = scenario.run(new).unwrap();
                let has_lost_more = case.losses > 0 && report.dropped() > case.losses.into();
                let has_copied_more = report.duplicated() > case.duplicates.into();
                // A lock whose only client has crashed has not failed.
                let has_passed = matches!(report.verdict(), Verdict::Ok | Verdict::Inconclusive);
                assert!(
                    has_passed || has_lost_more || has_copied_more,
                    "{name}, {case:?}: {scenario}: {report}"
                );
            }
        } else {
            return;
        }
        agree(&findings, check.reduce().run(new), &format!("{name}, {case:?}"));
    }
}

fn agree(full: &Findings, reduced: Result<Findings, Error>, case: &str) {
    match reduced {
        Ok(reduced) => {
            assert_eq!(
                (reduced.verdict(), reduced.ends()),
                (full.verdict(), full.ends()),
                "{case}"
            );
            assert!(full.failure().is_some() || reduced.explored() <= full.explored(), "{case}");
        }
        Err(refusal) => {
            let reasons = ["an invariant may be", "all draw on one bound"];
            assert!(reasons.iter().any(|it| refusal.to_string().contains(it)), "{case}: {refusal}");
        }
    }
}

/// Each kind of protocol must both pass and fail in at least this share of its cases.
fn arbitrary_protocols(seeds: std::ops::Range<u64>, least_percent: [u32; 4]) {
    let mut tallies: [Tally; 4] = Default::default();
    let [on_rings, on_graphs, locks, terms] = &mut tallies;
    for seed in seeds.clone() {
        let dice = &mut Dice::new(seed);
        let n = 2 + dice.below(3);
        let case = Case::new(dice, n, &[1]);
        let (early_timeouts, max_timeouts) =
            dice.pick(&[(false, None), (false, None), (true, None), (false, Some(2))]);
        let mut case = Case { early_timeouts, max_timeouts, ..case };
        on_rings.examine(&case, dice, arbitrary::<Election>(seed));
        // The other kinds take turns, to keep the test quick.
        match seed / 3 % 3 {
            0 => terms.examine(&case, dice, arbitrary::<Terms>(seed)),
            1 => locks.examine(&case, dice, arbitrary::<Lock>(seed)),
            _ => {
                let shape = dice.pick(&[Shape::Line, Shape::Star, Shape::Ring, Shape::Complete]);
                case.scenario = case.scenario.shape(shape);
                on_graphs.examine(&case, dice, arbitrary::<OnGraph>(seed));
            }
        }
    }
    for (tally, percent) in tallies.iter().zip(least_percent) {
        let least = seeds.clone().count() as u32 * percent / 100;
        assert!(tally.passed > least && tally.failed > least, "{tallies:?}");
    }
}

#[test]
fn on_arbitrary_protocols() {
    arbitrary_protocols(0..400, [20, 4, 4, 4]);
}

#[test]
#[ignore = "takes long without --release"]
fn on_many_more_arbitrary_protocols() {
    arbitrary_protocols(400..4000, [21, 3, 3, 3]);
}

#[test]
fn on_the_built_in_algorithms() {
    let (mut tally, dice) = (Tally::default(), &mut Dice::new(1));
    for_each!(algorithm, |new| for _ in 0..8 {
        let n = 2 + dice.below(2);
        tally.examine(&Case::new(dice, n, &[1, n, n]), dice, new);
    });
    assert!(tally.passed > 15 && tally.failed > 15, "{tally:?}");
}

#[test]
fn with_a_copy() {
    let (mut tally, dice) = (Tally::default(), &mut Dice::new(6));
    for_each!(algorithm, |new| for n in [2, 3] {
        let faultless = Case { crashes: 0, restarts: 0, losses: 0, ..Case::new(dice, n, &[n]) };
        tally.examine(&Case { duplicates: 1, ..faultless }, dice, new);
    });
    assert!(tally.passed > 8 && tally.failed > 8, "{tally:?}");
}

#[test]
fn on_the_reelections_with_late_initiators_and_other_timeouts() {
    let (mut tally, dice) = (Tally::default(), &mut Dice::new(2));
    for_each!(reelection, |new| for _ in 0..15 {
        let mut case = Case::new(dice, 3, &[3]);
        case.scenario = case.scenario.initiator(3, dice.below(6)).timeout(1 + dice.below(6));
        if dice.below(2) == 0 {
            case.scenario = case.scenario.initiator(1, dice.below(6));
        }
        tally.examine(&case, dice, new);
    });
    assert!(tally.passed > 10 && tally.failed > 5, "{tally:?}");
}

#[test]
fn on_the_planted_bugs() {
    let (mut tally, dice) = (Tally::default(), &mut Dice::new(3));
    for bug in BUGS {
        for n in [2, 3, 4] {
            let case = Case::new(dice, n, &[n]);
            let faultless = Case { crashes: 0, restarts: 0, losses: 0, ..Case::new(dice, n, &[n]) };
            tally.examine(&case, dice, variant(bug));
            tally.examine(&faultless, dice, variant(bug));
        }
    }
    assert!(tally.passed > 2 && tally.failed > 2, "{tally:?}");
}
