//! What a search with chaos finds, what it lets pass, and what it says of either.

#[path = "../../benches/mistakes/protocols.rs"]
mod protocols;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ringleader::agreement::Paxos;
use ringleader::election::{Lcr, Raft};
use ringleader::mutex::RicartAgrawala;
use ringleader::{
    Canceller, Chaos, Check, Findings, Invariant, Limit, Output, Scenario, Search, Verdict,
};

use crate::common::{Handler, Script};

fn chaos(scenario: Scenario, seeds: u64) -> Search {
    Search::new(scenario, seeds).chaos(Chaos::ALL)
}

fn reached(findings: &Findings) -> BTreeMap<&str, u64> {
    findings.reached().collect()
}

#[test]
fn planted_mistakes_are_found_soon_and_the_right_protocols_pass() {
    let wanted = [
        "raft CountsDuplicatedVotes",
        "raft NeedsOneVoteTooMany",
        "raft CommitsOldTerms",
        "paxos CountsPromisesOfOldBallots",
        "lock TakesOldGrant",
    ];
    for variant in
        protocols::variants().iter().filter(|it| it.is_right || wanted.contains(&&*it.name))
    {
        let processes = if variant.name.contains("Duplicated") { 5 } else { 3 };
        let search = chaos(Scenario::new(1..=processes), if variant.is_right { 40 } else { 5000 });
        let findings = (variant.search)(&search.no_shrink());
        assert_eq!(findings.failure().is_none(), variant.is_right, "{}: {findings}", variant.name);
    }
}

#[test]
fn an_old_leader_blocks_pre_vote_for_good_unless_it_checks_its_quorum() {
    let pre_vote = || Scenario::new(1..=5).enable(Raft::PRE_VOTE);
    let findings = chaos(pre_vote(), 5000).lasting().no_shrink().run(Raft::new).unwrap();
    assert_eq!(
        findings.failure().unwrap().scenario().run(Raft::new).unwrap().verdict(),
        Verdict::NoLeader
    );

    let mended = chaos(pre_vote().enable(Raft::CHECK_QUORUM), findings.explored().max(100));
    assert_eq!(mended.lasting().run(Raft::new).unwrap().verdict(), Verdict::Ok);
    let refusal = chaos(Scenario::new(1..=3), 1).lasting().run(Lcr::new).unwrap_err();
    assert!(refusal.to_string().contains("needs only a majority"), "{refusal}");
}

#[test]
fn a_failure_with_a_connected_majority_does_not_shrink_to_one_without() {
    // Nobody is elected for want of a spread, and not because 1 is cut off.
    let scenario = Scenario::new(1..=3).parameter(Raft::SPREAD, 0).cut(1, 2, ..).cut(1, 3, ..);
    let findings = Search::new(scenario, 1).run(Raft::new).unwrap();
    let shrunk = findings.failure().unwrap().scenario().to_string();
    assert_eq!(shrunk, "--ids 1,2 --spread 0 --engine sim");
}

#[test]
fn only_the_majority_must_decide() {
    let apart = Scenario::new(1..=3).partition([[1]], ..);
    assert_eq!(apart.run(Paxos::new).unwrap().verdict(), Verdict::Undecided);
    assert_eq!(chaos(apart, 20).run(Paxos::new).unwrap().verdict(), Verdict::Ok);
    let no_majority = Scenario::new(1..=4).partition([[1, 2]], ..);
    assert_eq!(
        chaos(no_majority, 20).no_shrink().run(Paxos::new).unwrap().verdict(),
        Verdict::Undecided
    );
}

#[test]
fn safety_only_ignores_the_end_but_needs_something_to_happen() {
    let verdict = |search: Search| search.no_shrink().run(Raft::new).unwrap().verdict();
    let lossy = || Search::new(Scenario::new(1..=3).loss(0.5), 30);
    assert_eq!(
        (verdict(lossy()), verdict(lossy().safety_only())),
        (Verdict::NoLeader, Verdict::Ok)
    );
    let silent = Search::new(Scenario::new(1..=3).loss(1.0), 3).safety_only();
    assert_eq!(verdict(silent), Verdict::Inconclusive);
    let forgetful = chaos(Scenario::new(1..=3).loss(0.3).amnesia(), 5000).safety_only();
    assert_eq!(verdict(forgetful), Verdict::MultipleLeaders);
}

#[test]
fn a_pass_counts_what_happened_and_not_what_was_scheduled() {
    let findings = chaos(Scenario::new(1..=3), 60).run(Raft::new).unwrap();
    let mut counts = reached(&findings);
    assert_eq!((counts.len(), counts.remove("a process led")), (11, Some(60)));
    let only_jumps = Search::new(Scenario::new(1..=3), 9).chaos(&[Chaos::Jump]).run(Raft::new);
    assert!(only_jumps.unwrap_err().to_string().contains("never reads its clock"));
    assert!(counts.values().all(|runs| (1..60).contains(runs)), "{counts:?}");

    // The lock is done long before this cut, and a lone client has no rival.
    let idle =
        Search::new(Scenario::new(1..=2).cut(1, 2, 90..99), 4).run(RicartAgrawala::new).unwrap();
    assert_eq!(reached(&idle), [("a client entered", 4), ("two clients contended", 4)].into());
    let alone = Search::new(Scenario::new([1]), 4).run(RicartAgrawala::new).unwrap();
    assert_eq!(reached(&alone)["two clients contended"], 0);
}

#[test]
fn a_check_counts_states_and_needs_each_claim_to_be_met() {
    let check = |term| {
        let claim = Invariant::<Raft>::sometimes("far", move |all| {
            all.processes().iter().any(|it| it.1.term() >= term)
        });
        let check = Check::new(Scenario::new(1..=2)).max_timeouts(2).max_losses(1);
        check.run_with_invariants(Raft::new, [claim]).unwrap()
    };
    let (always, sometimes, never) = (check(0), check(2), check(3));
    assert_eq!((always.verdict(), reached(&always)["far"]), (Verdict::Ok, always.explored()));
    for name in ["far", "loss struck", "the leader changed"] {
        assert!((1..sometimes.explored()).contains(&reached(&sometimes)[name]), "{name}");
    }
    assert_eq!(never.verdict(), Verdict::Inconclusive);
    assert!(never.to_string().contains("no run reached \"far\""), "{never}");
}

#[test]
fn a_claim_that_panics_is_an_error_and_a_single_run_ignores_it() {
    let claim = || [Invariant::<Lcr>::sometimes("odd", |_| panic!("no answer"))];
    let ring = Scenario::new(1..=3);
    assert_eq!(ring.run_with_invariants(Lcr::new, claim()).unwrap().verdict(), Verdict::Ok);
    let error = Search::new(ring, 3).run_with_invariants(Lcr::new, claim()).unwrap_err();
    assert!(error.to_string().contains("\"odd\" itself panics: no answer"), "{error}");
}

#[test]
fn a_generator_of_its_own_is_noticed_even_if_every_seed_passes() {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    let fickle: &'static Handler = &|cx, _| {
        cx.output(Output::Phase(CALLS.fetch_add(1, Relaxed) as u32));
        cx.output(Output::Leader(1));
    };
    let error = Search::new(Scenario::new([1]), 5).run(move |_| Script(fickle)).unwrap_err();
    assert!(error.to_string().contains("not deterministic"), "{error}");
}

#[test]
fn a_failure_is_told_before_it_is_shrunk_and_cancelling_keeps_the_best_so_far() {
    let (canceller, heard) = (Canceller::new(), Arc::new(Mutex::new(Vec::new())));
    let (cases, scenario) = (Arc::clone(&heard), Scenario::new(1..=20).cancel_with(&canceller));
    let search = Search::new(scenario.crash(2, 0), 1).on_failure(move |case, _| {
        let mut cases = cases.lock().unwrap();
        cases.push(case.to_string());
        if cases.len() == 2 {
            canceller.cancel();
        }
    });
    let findings = search.run(Lcr::new).unwrap();
    let failure = findings.failure().unwrap();
    assert_eq!(
        *heard.lock().unwrap(),
        [failure.unshrunk().unwrap(), failure.scenario()].map(Scenario::to_string)
    );
    assert_eq!(failure.scenario().run(Lcr::new).unwrap().verdict(), Verdict::NoLeader);
}

#[test]
fn a_search_that_is_stopped_before_it_has_done_its_work_is_no_pass() {
    let no_time = || Scenario::new(1..=3).time_limit(Duration::ZERO);
    for search in [Search::new(no_time(), 9), Search::until_time_limit(no_time()).chaos(Chaos::ALL)]
    {
        let findings = search.run(Raft::new).unwrap();
        assert_eq!((findings.limit(), findings.explored()), (Some(Limit::Time), 0));
    }
    let canceller = Canceller::new();
    let scenario =
        Scenario::new(1..=3).cancel_with(&canceller).on_progress(move |_| canceller.cancel());
    assert_eq!(
        Search::until_time_limit(scenario).run(Lcr::new).unwrap().limit(),
        Some(Limit::Cancelled)
    );
}

/// Faults are aimed while a run goes on, and the reproducer has them all from the start.
#[test]
fn a_reproducer_takes_the_course_that_the_search_saw() {
    for seed in 0..60 {
        let seen = Arc::new(Mutex::new(None));
        let (first, scenario) = (Arc::clone(&seen), Scenario::new(1..=4).seed(seed).run_for(150));
        let search = chaos(scenario, 1)
            .no_shrink()
            .on_failure(move |_, report| *first.lock().unwrap() = Some(report.clone()));
        let never = Invariant::<Raft>::at_end("never", |_| false);
        let findings = search.run_with_invariants(Raft::new, [never]).unwrap();
        let (seen, again) =
            (seen.lock().unwrap().take().unwrap(), findings.failure().unwrap().report());
        assert_eq!(
            (seen.processes(), seen.outages()),
            (again.processes(), again.outages()),
            "seed {seed}"
        );
    }
}
