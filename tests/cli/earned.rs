//! An `ok` must be earned: something happened, the faults took effect, and all was tried that it says.

use serde_json::{Value, json};

use crate::{Desk, run};

#[track_caller]
fn gives(arguments: &str, verdict: &str, says: &str) -> Value {
    let report = run(&format!("{arguments} --json")).json();
    assert_eq!(report["verdict"], verdict, "{arguments}: {report}");
    assert!(report["explanation"].as_str().unwrap().contains(says), "{arguments}: {report}");
    report
}

#[test]
fn a_fenced_lease_needs_a_leader_whose_write_is_accepted() {
    let dead_store = "--algorithm fenced-lease --ids 1,2,3 --crash 3";
    for command in ["elect", "check --timed", "search --seeds 3"] {
        gives(&format!("{command} {dead_store}"), "no-leader", "holds itself leader");
    }
    run("compare --algorithms fenced-lease --nodes 3 --crash 3").exits(1).prints(&["no-leader"]);
    // 2 takes over in round 52, and its first write arrives in round 53.
    let failover = "elect --algorithm fenced-lease --ids 1,2,3 --crash 1@20 --run-for";
    gives(&format!("{failover} 52"), "no-leader", "no write has been accepted since 2");
    gives(&format!("{failover} 53"), "ok", "2 leads");
}

#[test]
fn a_run_a_check_or_a_search_in_which_nothing_is_achieved_is_inconclusive() {
    let raft = "check --algorithm raft --nodes 3 --max-timeouts";
    gives(&format!("{raft} 0"), "inconclusive", "no run elected anyone");
    gives(&format!("{raft} 1"), "ok", "no failure");

    let no_client = "--algorithm central --ids 1,2 --crash 1";
    gives(&format!("mutex {no_client}"), "inconclusive", "nobody entered");
    gives(&format!("check {no_client}"), "inconclusive", "no run let anyone in");
    gives(&format!("search --seeds 5 {no_client}"), "inconclusive", "no run let anyone in");
    // One such run among others is no failure.
    gives("check --algorithm central --ids 1,2 --max-crashes 1 --spare 2", "ok", "no failure");
}

#[test]
fn a_process_that_has_forgotten_its_decision_is_undecided() {
    let restart = "run --algorithm paxos --ids 1,2,3 --initiators 1 --crash 2@10 --recover 2@20 \
                   --partition 2@15.. --run-for 60";
    gives(&format!("{restart} --amnesia"), "undecided", "2 restarted");
    gives(restart, "ok", "every live process decided 1");
}

#[test]
fn a_run_lasts_until_slow_clocks_and_slow_links_have_had_their_effect() {
    for (faults, round) in [
        ("--timestamps --drift 1=0.9", "round 276"),
        ("--cut 1-3@20.. --drift 1=0.1@20.. --drift 2=0.2@20..", "round 164"),
        // The clock of 1 must first lose its lead.
        ("--timestamps --drift 1=0.9 --jump 1=+50@0", "both led"),
        ("--from-reply --link-delay 3>1=300@3..4", "both led"),
    ] {
        let arguments = format!("elect --algorithm lease --ids 1,2,3 --engine sim {faults}");
        gives(&arguments, "multiple-leaders", round);
    }
}

#[test]
fn what_would_come_after_the_end_is_refused() {
    for late in ["--pause 1@200..260", "--cut 1-3@101..", "--crash 1@5 --recover 1@101"] {
        for command in ["elect", "check --timed", "search --seeds 1"] {
            run(&format!("{command} --algorithm lease --ids 1,2,3 {late} --run-for 100"))
                .refuses(2, &["after the run's last round, 100"]);
        }
    }
    run("elect --algorithm bully --nodes 3 --initiators 1,2@50 --run-for 20")
        .refuses(2, &["--initiators 2@50"]);
}

#[test]
fn the_faults_of_a_search_can_outlast_a_wait_and_meet_the_work() {
    let pauses = "search --algorithm lease --nodes 3 --chaos pause --seeds 2000 --run-for";
    run(&format!("{pauses} 90")).refuses(2, &["raise --run-for to 180"]);
    gives(&format!("{pauses} 180"), "multiple-leaders", "both led");
    gives("search --algorithm redlock --nodes 5 --chaos --seeds 1000", "overlap", "both inside");
    // This election takes 80 rounds, and twelve timeouts are 24.
    let long = gives("search --algorithm lcr --nodes 40 --chaos pause --seeds 2", "ok", "no seed");
    assert_eq!(long["chaos_for"], 160);
}

#[test]
fn a_check_in_rounds_tries_every_length_of_a_visit() {
    let desk = Desk::new();
    let redlock = "check --timed --algorithm redlock --ids 1,2,3 --stores 1";
    desk.run(&format!("{redlock} --hold 1..35 --trace bug.jsonl")).exits(1).prints(&["overlap"]);
    assert_eq!(desk.run("replay bug.jsonl --json").json()["verdict"], "overlap");
    gives(&format!("{redlock} --hold 1..3 --run-for 60"), "ok", "no failure");

    // The longer the clients may think, the more laps the token may make.
    let most = |think: &str| {
        let flags = format!("--algorithm token-ring --nodes 2 --entries 2 --think {think}");
        gives(&format!("check --timed --cost {flags}"), "ok", "no failure")["cost"]["most"].as_u64()
    };
    assert!(most("0..9") >= most("9") && most("9") > most("0"));
}

#[test]
fn floodset_needs_one_phase_more_than_there_are_crashes() {
    for (nodes, crashes) in [(3, 1), (4, 2)] {
        let check =
            format!("check --timed --algorithm floodset --nodes {nodes} --max-crashes {crashes}");
        gives(&format!("{check} --phases {}", crashes + 1), "ok", "no failure");
        let found = gives(&format!("{check} --phases {crashes}"), "disagreement", "decided");
        assert!(found["story"].to_string().contains("in the middle of a step"), "{found}");
    }
    // With fewer than f + 2 processes, nobody is left to disagree with.
    let two = "check --timed --algorithm floodset --nodes 2 --max-crashes 1 --phases 1";
    gives(two, "ok", "no failure");
    let report = gives("run --algorithm floodset --nodes 7 --phases 3", "ok", "decided 1");
    assert_eq!([&report["messages"], &report["rounds"]], [3 * 7 * 6, 3]);
}

#[test]
fn a_timed_check_tries_crashes_and_expects_recovery_from_those_that_leave_time_for_it() {
    let lease = "check --timed --algorithm lease --ids 1,2,3 --max-crashes 1";
    gives(&format!("{lease} --spare 3"), "ok", "no failure");
    gives(lease, "no-leader", "3 crashed");
}

#[test]
fn any_check_tries_copies() {
    for timing in ["", "--timed"] {
        let copying = format!("check {timing} --nodes 3 --max-duplicates 1 --algorithm");
        gives(&format!("{copying} central"), "starved", "never got in");
        let passed = gives(&format!("{copying} hs"), "ok", "no failure");
        assert!(passed["assumptions"].to_string().contains("duplicate at most 1"), "{passed}");
    }
}

#[test]
fn client_go_bears_less_drift_than_the_plain_lease() {
    let check = "check --timed --algorithm lease --ids 1,2,3 --cut 1-3@20.. --run-for 90";
    gives(&format!("{check} --drift 1=0.7"), "ok", "no failure");
    gives(&format!("{check} --drift 1=0.7 --kubernetes"), "multiple-leaders", "both led");
    gives(&format!("{check} --drift 1=0.9 --kubernetes"), "ok", "no failure");
    // With seconds of 20 rounds, the record says that the lease is 20.
    gives(
        &format!("{check} --kubernetes --second 20 --lease 39 --renew-deadline 24"),
        "multiple-leaders",
        "both led",
    );
}

#[test]
fn in_client_go_a_holder_that_restarts_takes_its_lease_back_at_once() {
    let restart = "elect --algorithm lease --ids 1,2 --crash 1@20 --recover 1@22";
    // A read and a swap take two rounds each.
    assert_eq!(gives(&format!("{restart} --kubernetes"), "ok", "1 leads")["elected_round"], 26);
    assert!(gives(restart, "ok", "1 leads")["elected_round"].as_u64() > Some(50));
}

#[test]
fn what_client_go_cannot_do_is_refused() {
    for (flags, reason) in [
        ("--kubernetes --timestamps", "takes no --from-reply and no --timestamps"),
        ("--kubernetes --lease 20", "longer than the --renew-deadline"),
        ("--kubernetes --retry 17", "1.2 times the --retry"),
        ("--second 10", "needs --kubernetes"),
    ] {
        run(&format!("elect --algorithm fenced-lease --nodes 3 {flags}")).refuses(2, &[reason]);
    }
}

#[test]
fn a_redlock_client_enters_only_if_its_keys_will_outlast_its_work() {
    let one_store = "mutex --algorithm redlock --ids 1,2,3 --stores 1 --hold 20 --engine sim";
    // 1 is granted the key in round 1, and learns of it only when its pause ends.
    gives(&format!("{one_store} --pause 1@1..29"), "ok", "never two inside");
    // Of a lease of 30, the work takes 20 and the allowance for drift 2.
    let first_wait = |until: u64| {
        let alone = "mutex --algorithm redlock --ids 1,2 --stores 1 --hold 20 --engine sim";
        gives(&format!("{alone} --pause 1@1..{until}"), "ok", "served")["wait"]["longest"].as_u64()
    };
    assert_eq!(first_wait(8), Some(8));
    assert!(first_wait(9) > Some(9));
}

#[test]
fn a_paxos_process_that_has_heard_nothing_proposes() {
    let paxos = "run --algorithm paxos --ids 1,2,3 --initiators 1";
    gives(&format!("{paxos} --partition 2@0..7 --run-for 1000"), "ok", "decided 1");
    gives(&format!("{paxos} --crash 1"), "ok", "every live process decided");
    assert_eq!(gives(paxos, "ok", "decided 1")["messages"], 10);
}

#[test]
fn json_has_the_goal_the_notes_and_always_an_explanation() {
    for command in ["elect", "check", "search --seeds 2"] {
        let flags = "--algorithm lcr --nodes 3 --wins lowest";
        assert_eq!(gives(&format!("{command} {flags}"), "ok", " ")["goal"], "lowest-leader");
        for faults in ["", "--crash 2"] {
            let arguments = format!("{command} {flags} {faults}");
            let printed = run(&arguments).stdout;
            let notes =
                Vec::from_iter(printed.lines().filter_map(|it| it.strip_prefix("note      ")));
            assert!(faults.is_empty() || !notes.is_empty(), "{printed}");
            assert_eq!(run(&format!("{arguments} --json")).json()["notes"], json!(notes));
        }
    }
    gives("check --algorithm hs --nodes 5 --max-states 10", "limit", "--max-states");
}

#[test]
fn the_formula_of_itai_rodeh_equates_only_what_is_equal() {
    run("elect --algorithm itai-rodeh --nodes 5").prints(&["if K is n, about n ln n + 3n = 23;"]);
}
