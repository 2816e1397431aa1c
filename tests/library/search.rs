//! Seed search and shrinking.

use ringleader::election::{Bully, Hs};
use ringleader::mutex::{Lamport, RicartAgrawala};
use ringleader::{Scenario, Search, Trace, Verdict};

use crate::common::essence;

fn crowded() -> Scenario {
    Scenario::new(1..=6).entries(3).hold(10..=10).delay(1..=20).reorder()
}

#[test]
fn a_failure_shrinks_to_a_case_that_fails_and_replays() {
    let findings = Search::new(crowded(), 200).shuffle_ids().run(Lamport::new).unwrap();
    let failure = findings.failure().unwrap();
    assert_eq!((findings.verdict(), failure.report().processes().len()), (Verdict::Overlap, 2));
    assert_eq!(essence(&failure.scenario().run(Lamport::new).unwrap()), essence(failure.report()));
    assert!(
        failure.story().lines().count() < 10 && failure.story().contains("enters"),
        "{findings}"
    );

    let mut trace = Vec::new();
    failure.record(&mut trace).unwrap();
    assert_eq!(
        Trace::open(&trace[..]).unwrap().replay(Lamport::new).unwrap().verdict(),
        Verdict::Overlap
    );
}

#[test]
fn it_reports_the_lowest_seed_that_fails() {
    let scenario = Scenario::new(1..=4).loss(0.002);
    let fails =
        |&seed: &u64| scenario.clone().seed(seed).run(Hs::new).unwrap().verdict() != Verdict::Ok;
    let first = (0..).find(fails).unwrap();
    assert_eq!(Search::new(scenario, 500).run(Hs::new).unwrap().explored(), first + 1);
}

#[test]
fn faults_that_play_no_part_are_shed() {
    let scenario = Scenario::new([10, 40, 20, 50, 30]).crash(30, 2).duplicate(0.01).delay(1..=4);
    let scenario = scenario.partition([[10, 20]], ..).initiator(10, 0).initiator(40, 0);
    let findings = Search::new(scenario, 10).run(Bully::new).unwrap();
    assert_eq!(findings.verdict(), Verdict::MultipleLeaders);
    let shrunk = findings.failure().unwrap().scenario().to_string();
    assert_eq!(shrunk, "--ids 1,2 --initiators 1,2 --partition 1@0.. --engine sim");
}

#[test]
fn a_sound_lock_passes_every_seed() {
    let findings = Search::new(crowded(), 200).run(RicartAgrawala::new).unwrap();
    assert_eq!(
        (findings.verdict(), findings.explored(), findings.is_complete()),
        (Verdict::Ok, 200, true)
    );
}
