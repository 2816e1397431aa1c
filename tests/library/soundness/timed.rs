//! No run contradicts the `ok` of a timed check, and its failures are runs that the engines have.

use std::hash::Hash;

use ringleader::election::{FencedLease, Lease};
use ringleader::{Check, Engine, Id, Link, Protocol, Scenario, Trace, Verdict};

use super::Tally;
use super::arbitrary::{Election, Lock, OnGraph, Terms, arbitrary};
use crate::common::{Dice, for_each};

/// Up to two faults of any kind, among the ids 1 to n. Also says whether delays vary.
fn some_scenario(dice: &mut Dice, n: Id, horizon: u64) -> (Scenario, bool) {
    let mut ids = Vec::from_iter(1..=n);
    ids.sort_by_cached_key(|_| dice.below(1000));
    let (least, more) = (1 + dice.below(2), dice.below(2));
    let mut scenario = Scenario::new(ids.clone()).delay(least..=least + more).run_for(horizon);
    let mut varies = more > 0;
    if varies && dice.below(4) == 0 {
        scenario = scenario.reorder();
    }
    // The faults strike different processes, so that they always make a possible life.
    for place in 0..dice.below(3) as usize {
        // A fault that began after the horizon would be refused.
        let from = dice.below(8).min(horizon - 1);
        let (id, next) = (ids[place], ids[(place + 1) % ids.len()]);
        let span = from..from + 1 + dice.below(horizon / 2);
        scenario = match dice.below(8) {
            0 => scenario.crash(id, from),
            1 => scenario.crash(id, span.start).recover(id, span.end.min(horizon)),
            2 => scenario.pause(id, span),
            3 => scenario.one_way_cut(id, next, span),
            4 => scenario.partition([[id]], span),
            5 => scenario.drift(id, dice.pick(&[0.3, 0.75, 2.5]), span),
            6 => scenario.jump(id, dice.pick(&[-9, 40]), from),
            _ => {
                varies = true;
                scenario.link_delay(Link::AllFrom(id), 3..=4, span)
            }
        };
    }
    (scenario, varies)
}

/// The lines between the header and the footer.
fn events(trace: &[u8]) -> Vec<&str> {
    let lines = Vec::from_iter(str::from_utf8(trace).unwrap().lines());
    lines[1..lines.len() - 1].to_vec()
}

fn examine<P>(
    tally: &mut Tally,
    (scenario, varies): (Scenario, bool),
    new: impl Fn(Id) -> P + Copy + Send + Sync + 'static,
) where
    P: Protocol<Message: Hash + Sync, Timer: Hash + Sync> + Clone + Hash + Sync + 'static,
{
    // A shape's weights come from the seed, and the runs below try other seeds.
    let scenario = match P::NAME {
        "ghs" => scenario.weighted_links([(1, 2, 1.0), (2, 3, 2.0), (1, 3, 3.0)]),
        _ => scenario,
    };
    let findings = Check::new(scenario.clone()).timed().cost().max_states(5000).run(new).unwrap();
    let (case, on_sim) = (format!("{} {scenario}", P::NAME), scenario.engine(Engine::Sim));
    if let Some(failure) = findings.failure() {
        tally.failed += 1;
        let (mut trace, mut of_sim) = (Vec::new(), Vec::new());
        failure.record(&mut trace).unwrap();
        let replayed = Trace::open(&trace[..]).unwrap().replay(new);
        assert_eq!(replayed.as_ref().ok(), Some(failure.report()), "{case}: {replayed:?}");
        // If nothing was left to choose, there is only one run, and the failure is its beginning.
        if !varies && !events(&trace).iter().any(|line| line.contains("\"draw\",")) {
            on_sim.record(new, &mut of_sim).unwrap();
            assert!(events(&of_sim).starts_with(&events(&trace)), "{case}: {findings}");
        }
    } else if let Some(cost) = findings.cost() {
        tally.passed += 1;
        for seed in 0..20 {
            let report = on_sim.clone().seed(seed).run(new).unwrap();
            // A lock whose clients have all crashed has not failed.
            let has_passed = [Verdict::Ok, Verdict::Inconclusive].contains(&report.verdict());
            assert!(has_passed, "{case} --seed {seed}: {report}");
            let bounds = cost.least()..=cost.most().unwrap();
            assert!(bounds.contains(&report.messages()), "{case} --seed {seed}: {cost}");
        }
    }
}

fn arbitrary_protocols(seeds: std::ops::Range<u64>) {
    let (tally, least) = (&mut Tally::default(), seeds.clone().count() as u32 / 5);
    for seed in seeds {
        let dice = &mut Dice::new(seed);
        let (n, horizon) = (2 + dice.below(3), dice.pick(&[4, 12, 30]));
        let case = some_scenario(dice, n, horizon);
        match seed / 3 % 4 {
            0 => examine(tally, case, arbitrary::<Election>(seed)),
            1 => examine(tally, case, arbitrary::<Terms>(seed)),
            2 => examine(tally, case, arbitrary::<Lock>(seed)),
            _ => examine(tally, case, arbitrary::<OnGraph>(seed)),
        }
    }
    assert!(tally.passed > least && tally.failed > least, "{tally:?}");
}

#[test]
fn on_arbitrary_protocols() {
    arbitrary_protocols(0..300);
}

#[test]
#[ignore = "takes long without --release"]
fn on_many_more_arbitrary_protocols() {
    arbitrary_protocols(300..5000);
}

#[test]
fn on_the_built_in_algorithms() {
    let (tally, dice) = (&mut Tally::default(), &mut Dice::new(4));
    for_each!(algorithm, |new| for _ in 0..4 {
        examine(tally, some_scenario(dice, 3, 50), new);
    });
    assert!(tally.passed > 15 && tally.failed > 15, "{tally:?}");
}

#[test]
fn on_leases() {
    let (tally, dice) = (&mut Tally::default(), &mut Dice::new(5));
    for _ in 0..30 {
        let (scenario, varies) = some_scenario(dice, 3, 30);
        let scenario =
            scenario.parameter(Lease::RENEW_DEADLINE, 9).parameter(Lease::LEASE, 4 + dice.below(8));
        let scenario =
            if dice.below(3) == 0 { scenario.enable(Lease::TIMESTAMPS) } else { scenario };
        examine(tally, (scenario.clone(), varies), Lease::new);
        examine(tally, (scenario, varies), FencedLease::new);
    }
    assert!(tally.passed > 10 && tally.failed > 3, "{tally:?}");
}

/// The check chooses a crash or a copy, beside the faults of the scenario.
#[test]
fn with_faults_of_its_own_choice() {
    let (tally, dice) = (&mut Tally::default(), &mut Dice::new(7));
    for_each!(algorithm, |new| for crashes in [0, 1, 0, 1] {
        let (scenario, _) = some_scenario(dice, 3, 50);
        let check = Check::new(scenario.clone()).timed().max_states(5000);
        let findings = check.max_crashes(crashes).max_duplicates(1 - crashes).run(new).unwrap();
        tally.passed += u32::from(findings.verdict() == Verdict::Ok);
        if let Some(failure) = findings.failure() {
            tally.failed += 1;
            let mut trace = Vec::new();
            failure.record(&mut trace).unwrap();
            let replayed = Trace::open(&trace[..]).unwrap().replay(new);
            assert_eq!(
                replayed.as_ref().ok(),
                Some(failure.report()),
                "{scenario}: {findings}: {replayed:?}"
            );
        }
    });
    assert!(tally.passed > 3 && tally.failed > 30, "{tally:?}");
}
