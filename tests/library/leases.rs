//! The incidents of `docs/leases.md`. Of the ids 1 to 3, 1 leads at first and 3 is the store.

use ringleader::election::{FencedLease, Lease};
use ringleader::mutex::Redlock;
use ringleader::{Chaos, Engine, Findings, Link, Report, Scenario, Search, Verdict};

use crate::common::Dice;

const EVERY_KIND: [Chaos; 7] = {
    use Chaos::{Crash, Cut, Drift, Jump, Partition, Pause, Slow};
    [Crash, Pause, Cut, Partition, Drift, Jump, Slow]
};

fn three() -> Scenario {
    Scenario::new(1..=3).engine(Engine::Sim)
}

fn cut_off() -> Scenario {
    three().cut(1, 3, 20..)
}

fn lease(scenario: Scenario) -> Report {
    scenario.run(Lease::new).unwrap()
}

#[track_caller]
fn assert_safe(scenario: Scenario) {
    let report = lease(scenario);
    assert_eq!((report.verdict(), report.overlap_rounds()), (Verdict::Ok, Some(0)), "{report}");
}

#[track_caller]
fn assert_two_lead(scenario: Scenario) {
    let report = lease(scenario);
    assert_eq!(report.verdict(), Verdict::MultipleLeaders, "{report}");
    assert!(report.overlap_rounds() > Some(0));
}

#[test]
fn without_faults_the_first_to_swap_leads_for_good() {
    for n in [2, 3, 9] {
        let report = lease(Scenario::new(1..=n).run_for(399));
        assert_eq!((report.leader(), report.elected_round()), (Some(1), Some(4)));
        // Besides a request and its answer in each period, everyone tries one swap at first.
        assert_eq!(report.messages(), 2 * (n - 1) * (100 + 1));
    }
    let refusal = Scenario::new([1]).run(Lease::new).unwrap_err().to_string();
    assert!(refusal.contains("at least 2 processes"), "{refusal}");
}

#[test]
fn a_leader_that_is_cut_off_resigns_before_another_takes_over() {
    let report = lease(cut_off());
    assert_eq!((report.verdict(), report.leader()), (Verdict::Ok, Some(2)));
    // Its last renewal that succeeded was sent in round 16, so it resigns in round 36.
    assert_eq!((report.elected_round(), report.leaderless_rounds()), (Some(52), Some(4 + 16)));
}

#[test]
fn a_slow_clock_needs_a_longer_lease() {
    assert_safe(cut_off().drift(1, 0.75, 20..));
    assert_two_lead(cut_off().drift(1, 0.4, 20..));
    assert_safe(cut_off().drift(1, 0.4, 20..).parameter(Lease::LEASE, 60));
}

#[test]
fn it_is_safe_whenever_the_slowest_clock_keeps_the_ratio_of_deadline_to_lease() {
    for seed in 0..200 {
        let dice = &mut Dice::new(seed);
        let (deadline, margin) = (10 + dice.below(30), 1 + dice.below(30));
        let scenario = Scenario::new(1..=4).engine(Engine::Sim).seed(seed).delay(1..=3).reorder();
        let scenario = scenario
            .parameter(Lease::RENEW_DEADLINE, deadline)
            .parameter(Lease::LEASE, deadline + margin)
            .parameter(Lease::RETRY, 1 + dice.below(6))
            .drift(1 + dice.below(3), deadline as f64 / (deadline + margin) as f64, ..)
            .link_loss(Link::AllOf(4), 0.5, 10..)
            .duplicate(0.1)
            .run_for(300);
        assert_eq!(lease(scenario.clone()).overlap_rounds(), Some(0), "{scenario}");
    }
}

#[test]
fn a_long_pause_gives_two_leaders_whatever_the_lengths_and_fencing_refuses_the_old_one() {
    for length in [30, 100, 1000] {
        let paused = three().parameter(Lease::LEASE, length).pause(1, 20..50 + length);
        assert_two_lead(paused.clone());

        let fenced = paused.run(FencedLease::new).unwrap();
        assert_eq!(fenced.verdict(), Verdict::Ok);
        assert_eq!(fenced.overlap_rounds(), lease(paused.clone()).overlap_rounds());
        let (_, events) = crate::common::recorded(&paused, FencedLease::new);
        let refuses_write = |it: &&[String]| it[0].contains("Write") && it[1].contains("refused");
        assert_eq!(events.windows(2).filter(refuses_write).count(), 1);
    }
    assert_safe(three().pause(1, 20..45));
}

#[test]
fn a_slow_answer_breaks_a_deadline_that_runs_from_the_reply() {
    let slow = three().link_delay(Link::OneWay(3, 1), 17..=17, 20..).cut(1, 3, 39..);
    assert_two_lead(slow.clone().enable(Lease::FROM_REPLY));
    assert_safe(slow);
    assert_safe(cut_off().enable(Lease::FROM_REPLY));
}

#[test]
fn a_jump_of_a_clock_breaks_only_a_lease_that_compares_timestamps() {
    assert_two_lead(three().jump(2, 40, 20).enable(Lease::TIMESTAMPS));
    assert_safe(cut_off().enable(Lease::TIMESTAMPS));
    for (id, by) in [(1, 40), (1, -40), (2, 40), (2, -40)] {
        assert_eq!(lease(cut_off().jump(id, by, 17)).elected_round(), Some(52));
    }
}

#[test]
fn a_store_that_forgets_its_record_gives_two_leaders_and_breaks_fencing() {
    let restart = three().crash(3, 21).recover(3, 22);
    assert_two_lead(restart.clone().amnesia());
    assert_safe(restart);

    let after_a_takeover = three().pause(1, 20..80).crash(3, 79).recover(3, 80);
    assert_eq!(after_a_takeover.run(FencedLease::new).unwrap().verdict(), Verdict::Ok);
    let report = after_a_takeover.amnesia().run(FencedLease::new).unwrap();
    assert_eq!(report.verdict(), Verdict::StaleWrite);
}

#[test]
fn an_answer_from_before_a_crash_makes_no_leader() {
    // 1 hears that its swap succeeded only in round 62, by when it has restarted and 2 leads.
    let late = three().link_delay(Link::OneWay(3, 1), 59..=59, 3..4).crash(1, 4).recover(1, 60);
    assert_safe(late);
}

fn search(kinds: &[Chaos], seeds: u64) -> Search {
    Search::new(Scenario::new(1..=4), seeds).chaos(kinds)
}

#[track_caller]
fn assert_ok(findings: Findings) {
    assert_eq!(findings.verdict(), Verdict::Ok, "{findings}");
}

fn chaos(seeds: u64) {
    use Chaos::{Crash, Cut, Jump, Partition, Slow};

    assert_ok(search(&[Crash, Cut, Partition], seeds).run(Lease::new).unwrap());
    assert_ok(search(&[Crash, Cut, Partition, Jump, Slow], seeds).run(Lease::new).unwrap());
    assert_ok(search(&EVERY_KIND, seeds).run(FencedLease::new).unwrap());
}

#[test]
fn a_lease_survives_all_chaos_but_pauses_and_drift_and_a_fenced_one_survives_those_too() {
    chaos(40);
}

#[test]
#[ignore = "takes long without --release"]
fn so_they_do_over_20000_seeds() {
    chaos(20_000);
}

#[test]
fn a_search_finds_two_leaders_and_shrinks_them_to_one_pause() {
    let findings = search(&[Chaos::Pause], 20_000).run(Lease::new).unwrap();
    assert_eq!(findings.verdict(), Verdict::MultipleLeaders);
    let shrunk = findings.failure().unwrap().scenario().to_string();
    assert_eq!(shrunk.matches("pause").count(), 1, "{shrunk}");
}

/// 1 and 2 are clients, and 1 enters in round 2. 3, 4 and 5 are stores.
fn redlock(hold: u64) -> Scenario {
    Scenario::new(1..=5).engine(Engine::Sim).hold(hold..=hold)
}

fn verdict(scenario: Scenario) -> Verdict {
    scenario.run(Redlock::new).unwrap().verdict()
}

#[test]
fn redlock_costs_three_messages_a_store_and_needs_a_client() {
    for stores in [1, 3, 4] {
        let scenario = Scenario::new(0..=stores).parameter(Redlock::STORES, stores).entries(5);
        let report = scenario.run(Redlock::new).unwrap();
        assert_eq!((report.verdict(), report.messages()), (Verdict::Ok, 5 * 3 * stores));
    }
    for scenario in [three(), redlock(1).parameter(Redlock::STORES, u64::MAX)] {
        let refusal = scenario.run(Redlock::new).unwrap_err().to_string();
        assert!(refusal.ends_with("add processes, or lower `stores`"), "{refusal}");
    }
}

#[test]
fn redlock_outlives_a_holder_and_a_minority_of_stores() {
    let report = redlock(20).crash(1, 5).run(Redlock::new).unwrap();
    assert_eq!((report.verdict(), report.entries()), (Verdict::Ok, 1));
    assert!(report.waits().unwrap().longest() > 30);
    assert_eq!(verdict(redlock(20).crash(5, 0)), Verdict::Ok);
    assert_eq!(verdict(redlock(20).crash(4, 0).crash(5, 0).run_for(200)), Verdict::Starved);
}

#[test]
fn redlock_lets_two_in_if_the_work_or_a_pause_outlasts_the_lease() {
    assert_eq!(verdict(redlock(20)), Verdict::Ok);
    assert_eq!(verdict(redlock(50)), Verdict::Overlap);
    assert_eq!(verdict(redlock(50).parameter(Redlock::LEASE, 60)), Verdict::Ok);
    assert_eq!(verdict(redlock(20).pause(1, 5..60)), Verdict::Overlap);
    // One that is paused before it enters sees that its grants are old.
    assert_eq!(verdict(redlock(20).pause(1, 1..45)), Verdict::Ok);
}

#[test]
fn redlock_lets_two_in_if_a_store_of_a_bare_majority_restarts_or_jumps() {
    let bare = || redlock(20).cut(1, 5, ..);
    assert_eq!(verdict(bare()), Verdict::Ok);
    assert_eq!(verdict(bare().crash(4, 5).recover(4, 6)), Verdict::Overlap);
    assert_eq!(verdict(bare().jump(4, 40, 5)), Verdict::Overlap);
    // With all three keys, the holder can spare one.
    assert_eq!(verdict(redlock(20).crash(4, 5).recover(4, 6)), Verdict::Ok);
    assert_eq!(verdict(redlock(20).jump(4, 40, 5)), Verdict::Ok);
    // The Redis manual's remedy: a store stays down until the keys that it forgot have expired.
    assert_eq!(verdict(bare().crash(4, 5).recover(4, 35)), Verdict::Ok);
}

#[test]
fn a_run_does_not_wait_for_a_drift_to_make_up_for_a_jump_of_a_day() {
    let scenario = Scenario::new(1..=3).jump(2, 86_400_000, 20).drift(1, 0.4, ..);
    let report = scenario.engine(Engine::Sim).run(Lease::new).unwrap();
    assert!(report.limit().is_none() && report.rounds() < Some(2000), "{report}");
}

#[test]
fn a_run_waits_for_the_others_to_catch_up_with_a_slow_clock_that_has_jumped_ahead() {
    let scenario = three().enable(Lease::TIMESTAMPS).jump(1, 3000, 2).drift(1, 0.9, ..);
    assert_eq!(lease(scenario).verdict(), Verdict::MultipleLeaders);
}
