//! What `check` says of its own answer.

use serde_json::{Value, json};

use crate::{Desk, run};

fn check(arguments: &str) -> Value {
    run(&format!("check --json --algorithm {arguments}")).json()
}

#[test]
fn an_ok_says_how_runs_end_and_what_it_assumed() {
    for (arguments, ends) in [
        ("hs --nodes 4 --reduce", json!("always")),
        ("itai-rodeh --nodes 3 --draws 2", json!("almost-surely")),
        ("raft --nodes 3 --max-timeouts 1 --max-restarts 1", Value::Null),
    ] {
        let found = check(arguments);
        assert_eq!([&found["verdict"], &found["complete"]], [&json!("ok"), &json!(true)]);
        assert_eq!(found.get("ends"), Some(&ends), "{found}");
        assert!(found["assumptions"].to_string().contains("lose none"), "{found}");
    }
    run("check --algorithm raft --nodes 3 --max-timeouts 1 --max-restarts 1").exits(0).prints(&[
        "not shown",
        "at most 1 timeout",
        "at most 1 restart",
        "safety alone",
    ]);
}

#[test]
fn an_ok_names_the_graph_the_options_and_who_starts() {
    for (arguments, words) in [
        ("echo --links 1-2,2-3", "the links 1-2, 2-3"),
        ("echo --nodes 3 --shape star", "the shape star"),
        ("raft --nodes 3 --max-timeouts 1 --pre-vote", "pre-vote is on; check-quorum is off"),
        ("bully --nodes 3", "the one initiator is the lowest id"),
        ("bully --nodes 3 --initiators 2@4", "2 in round 4"),
        ("central --nodes 3", "up to 1 may only serve"),
        ("lcr --nodes 3 --wins lowest", "the lowest id wins"),
    ] {
        run(&format!("check --algorithm {arguments}")).exits(0).prints(&[words]);
    }
}

#[test]
fn the_command_of_a_failure_finds_it_again() {
    for arguments in [
        "bully --ids 1,2,3 --initiators 1 --max-crashes 1 --spare 2,3",
        "bully --nodes 4 --crash 4 --early-timeouts",
        "lcr --nodes 3 --all-orders --max-losses 1",
        "raft --nodes 3 --max-timeouts 2 --max-restarts 1 --amnesia",
    ] {
        let first = run(&format!("check --algorithm {arguments}")).exits(1).stdout;
        let command = first.lines().find_map(|it| it.strip_prefix("found in  ringleader "));
        let again = run(command.unwrap()).exits(1).stdout;
        assert_eq!(first.split_once('\n').unwrap().1, again.split_once('\n').unwrap().1);
    }
}

#[test]
fn a_failure_with_a_restart_or_in_rounds_replays_and_draws() {
    for (arguments, words) in [
        ("raft --nodes 3 --max-timeouts 2 --max-restarts 1 --amnesia", "both led term 1"),
        ("bully --nodes 3 --timeout 1", "Round 2"),
    ] {
        let desk = Desk::new();
        desk.run(&format!("check --algorithm {arguments} --trace bug.jsonl --html bug.html"))
            .exits(1)
            .prints(&[words]);
        assert_eq!(desk.run("replay bug.jsonl --json").json()["verdict"], "multiple-leaders");
        desk.run("view bug.jsonl --output bug.svg").exits(0);
        desk.run("view bug.jsonl --output bug.json").exits(0);
    }
}

#[test]
fn a_limit_or_a_refusal_names_the_flag_that_helps() {
    let cut_short = "hs --nodes 5 --max-states 100";
    run(&format!("check --algorithm {cut_short}")).exits(1).prints(&["--reduce", "--max-states"]);
    let found = check(cut_short);
    assert_eq!((&found["limit"], found.get("ends")), (&json!("states"), None));
    for (arguments, words) in [
        ("raft", "--max-timeouts"),
        ("raft --max-timeouts 1 --amnesia", "--max-restarts"),
        ("raft --max-timeouts 1 --reduce", "--reduce does not apply"),
        ("bully --max-restarts 1 --spare 1,2,3", "every process is spared"),
        ("itai-rodeh --draws 5000", "draws too much"),
    ] {
        run(&format!("check --nodes 3 --algorithm {arguments}")).refuses(2, &[words]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_is_a_limit() {
    let line = "ulimit -d 25000; exec $0 check --algorithm hs --nodes 11 --json";
    let found = Desk::new().shell(line).exits(1).json();
    assert_eq!([&found["verdict"], &found["limit"]], ["limit", "memory"]);
}

#[test]
fn a_timed_failure_is_told_in_rounds_and_is_found_again_replayed_and_drawn() {
    let lease = "lease --nodes 3 --timed --delay 1..2 --cut 1-3@10.. --run-for 70";
    let desk = Desk::new();
    let line = format!("check --algorithm {lease} --drift 1=0.4 --trace bug.jsonl --html bug.html");
    let first = desk.run(&line).exits(1).prints(&["both led in round", "Round "]).stdout;
    let command = first.lines().find_map(|it| it.strip_prefix("found in  ringleader "));
    let again = run(command.unwrap()).exits(1).stdout;
    assert_eq!(first.split_once('\n').unwrap().1, again.split_once('\n').unwrap().1);
    desk.run("replay bug.jsonl").exits(1).prints(&["both led in round"]);
    desk.run("view bug.jsonl --output bug.svg").exits(0);

    let passed = check(&format!("{lease} --drift 1=0.75"));
    assert_eq!([&passed["verdict"], &passed["complete"]], [&json!("ok"), &json!(true)]);
    for arguments in ["lease", "hs --delay 1..2", "hs --pause 1@2..4", "hs --run-for 9"] {
        run(&format!("check --nodes 3 --algorithm {arguments}")).refuses(2, &["--timed"]);
    }
}

#[test]
fn a_cost_is_given_only_by_a_complete_search_and_its_costliest_run_is_saved() {
    let unbounded =
        json!({"least": 8, "most": null, "expected_least": 13.1875, "expected_most": 13.1875});
    assert_eq!(check("itai-rodeh --nodes 3 --draws 3 --cost")["cost"], unbounded);
    assert_eq!(check("hs --nodes 5 --max-states 100 --cost").get("cost"), None);
    run("check --algorithm itai-rodeh --nodes 3 --cost --reduce")
        .refuses(2, &["--reduce", "--cost"]);

    let desk = Desk::new();
    desk.run(
        "check --algorithm echo --links 1-2,2-3,1-3 --cost --trace most.jsonl --html most.html",
    )
    .exits(0)
    .prints(&["from 12 to 13", "lose none"]);
    assert_eq!(desk.run("replay most.jsonl --json").exits(0).json()["messages"], 13);
}

#[test]
fn an_ok_says_that_the_weights_of_a_shape_were_those_of_one_seed() {
    let assumed = |flags| check(flags)["assumptions"].to_string();
    assert!(assumed("ghs --nodes 3 --seed 7").contains("weights of seed 7; no others were tried"));
    assert!(assumed("ghs --links 1-2:3,2-3:1").contains("the weights given"));
}
