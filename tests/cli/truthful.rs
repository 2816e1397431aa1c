//! What is printed is true of the run, and is only text.

use serde_json::Value;

use crate::{Desk, run};

fn story(found: &Value) -> String {
    Vec::from_iter(found["story"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()))
        .join("\n")
}

#[test]
fn a_range_of_ids_means_each_of_them() {
    let header = |flags: &str| {
        let desk = Desk::new();
        desk.run(&format!("elect --algorithm bully --nodes 9 --trace run.jsonl {flags}"))
            .is_orderly();
        desk.read("run.jsonl").lines().next().unwrap().to_owned()
    };
    for (ranges, lists) in [
        ("--partition 1..4", "--partition 1,2,3,4"),
        ("--partition 1..2,9/3..5@2..7", "--partition 1,2,9/3,4,5@2..7"),
        ("--initiators 1..3,5..6@2", "--initiators 1,2,3,5@2,6@2"),
        ("--crash 8..9@1 --recover 8..9@4", "--crash 8@1,9@1 --recover 8@4,9@4"),
    ] {
        assert_eq!(header(ranges), header(lists));
    }
    for (flags, cause) in [
        ("--partition 1..18446744073709551615", "no process with id 10"),
        ("--initiators 1..18446744073709551615", "no process with id 10"),
        ("--initiators 5..1", "write 1..5"),
        ("--initiators 1@3..5", "write --initiators 1@3"),
        ("--crash 1@3..5", "write --crash 1@3 --recover 1@5"),
    ] {
        run(&format!("elect --algorithm bully --nodes 9 {flags}")).refuses(2, &[cause]);
    }
}

#[test]
fn entries_are_listed_by_id() {
    run("mutex --algorithm token-ring --ids 3,1,2 --crash 2 --engine sim")
        .prints(&["1 by 1, 0 by 2, 1 by 3"]);
}

#[test]
fn a_trace_cannot_drive_the_terminal() {
    let desk = Desk::new();
    desk.run("elect --ids 1,2 --trace run.jsonl").exits(0);
    let trace = desk.read("run.jsonl");
    let odd = r"\u001b[2J\u009b\u0007\r";
    for field in ["text", "kind", "event", "explanation", "verdict"] {
        let key = format!("\"{field}\":\"");
        let (before, after) = trace.rsplit_once(&key).unwrap();
        desk.write("odd.jsonl", format!("{before}{key}{odd}{after}"));
        let outcome = desk.run("replay odd.jsonl");
        let printed = outcome.stdout + &outcome.stderr;
        assert!(!printed.contains(|c: char| c.is_control() && c != '\n'), "{printed:?}");
    }
}

#[test]
fn rows_of_compare_that_span_batches_keep_their_own_runs() {
    let rows = |sizes: &str| {
        let csv =
            run(&format!("compare --algorithms lcr --nodes {sizes} --runs 1500 --csv")).exits(0);
        let columns = |row: &str| Vec::from_iter(row.split(',').take(11).map(String::from));
        Vec::from_iter(csv.stdout.lines().skip(1).map(columns))
    };
    assert_eq!(rows("1,2,3,4")[2..], rows("3,4"));
}

#[test]
fn a_reduced_check_keeps_to_its_bound_on_states() {
    let check = "check --algorithm hs --nodes 5 --reduce --max-states 100";
    assert_eq!(run(&format!("{check} --json")).json()["states"], 100);
}

#[test]
fn a_shrunk_case_fails_through_its_faults() {
    let raft = "--algorithm raft --nodes 3 --run-for 30 --json";
    let chaos = "--chaos crash,pause,cut,partition --chaos-for 10";
    let found = run(&format!("search {raft} --seeds 5000 {chaos}")).json();
    let words = found["reproduce"].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
    let words: Vec<&str> = words.collect();
    assert_eq!(run(&format!("{} --json", words.join(" "))).json()["verdict"], "no-leader");

    let is_calm =
        |pair: &&[&str]| ["--algorithm", "--ids", "--seed", "--run-for"].contains(&pair[0]);
    let calm = Vec::from_iter(words[1..].chunks(2).filter(is_calm)).concat().join(" ");
    assert_eq!(run(&format!("elect {calm} --json")).json()["verdict"], "ok", "{words:?}");
}

#[test]
fn a_long_story_tells_the_steps_that_decided_it() {
    let search = "search --seeds 1 --fixed-size --json --algorithm";
    let split = "bully --nodes 20 --partition 1,2,3,4,5,6,7,8,9,10 --initiators 1,11";
    let told = story(&run(&format!("{search} {split}")).json());
    assert!(told.contains("left out"), "{told}");
    for leader in [10, 20] {
        let is_its_claim = |line: &str| {
            line.contains(&format!(": {leader} "))
                && line.contains(&format!("names {leader} leader"))
        };
        assert!(told.lines().any(is_its_claim), "{told}");
    }
}

#[test]
fn a_story_tells_a_copy_as_a_copy() {
    let search = "search --algorithm token-ring --nodes 2 --entries 2 --hold 2 --duplicate 1";
    let told = story(&run(&format!("{search} --seeds 1 --json")).json());
    let lines: Vec<&str> = told.lines().filter(|line| line.contains(" 2 gets ")).collect();
    assert!(lines[0].contains("gets Token") && lines[1].contains("gets a copy of Token"), "{told}");
}

#[test]
fn replay_tells_the_story_that_check_and_search_told() {
    for finder in [
        "check --algorithm lamport --nodes 2 --reorder",
        "check --algorithm lcr --nodes 3 --max-losses 1",
        "search --algorithm token-ring --nodes 2 --entries 2 --hold 2 --duplicate 1 --seeds 1",
    ] {
        let desk = Desk::new();
        let told = story(&desk.run(&format!("{finder} --trace bug.jsonl --json")).json());
        assert_eq!(story(&desk.run("replay bug.jsonl --json").json()), told);
        desk.run("replay bug.jsonl").exits(1).prints(&Vec::from_iter(told.lines()));
    }
}

#[test]
#[ignore = "has 13 million messages in flight"]
#[cfg(target_os = "linux")]
fn a_large_raft_without_faults_elects_a_leader() {
    let report = run("elect --algorithm raft --nodes 12000 --engine sim --json").json();
    assert_eq!(report["verdict"], "ok");
}

#[test]
fn the_lowest_seed_decides_a_search_whether_it_fails_or_cannot_be_run() {
    let search = "search --algorithm lcr --nodes 4 --cut 1-2 --seeds 50";
    assert_eq!(run(&format!("{search} --seed 1 --json")).json()["seeds"], 1);
    let lacks_link =
        |seed: &u64| run(&format!("elect --nodes 4 --cut 1-2 --seed {seed}")).status == Some(2);
    let seed = (0..).find(lacks_link).unwrap();
    run(&format!("{search} --seed {seed}")).refuses(2, &["link"]);
}

#[test]
fn a_run_that_ends_during_a_failover_says_that_it_was_not_over() {
    let has_hint = |flags: &str| {
        run(&format!("elect --ids 1,2,3 --algorithm {flags}")).stdout.contains("longer --run-for")
    };
    assert!(has_hint("lease --crash 1@20 --run-for 30"));
    assert!(has_hint("raft --crash 1@100 --run-for 105"));
    // One has succeeded, one has failed for good, and one has nothing left to do.
    assert!(!has_hint("lease --crash 1@20 --run-for 90"));
    assert!(!has_hint("lease --pause 1@20..80 --run-for 60"));
    assert!(!has_hint("lcr --crash 1 --run-for 60"));
}

#[test]
fn a_story_says_that_a_message_overtook_another_only_if_it_did() {
    let told = story(&run("check --algorithm lamport --ids 1,2 --reorder --json").json());
    assert!(told.contains("from 1, ahead of an earlier request; enters"), "{told}");
    assert_eq!(told.matches("ahead of").count(), 1, "{told}");

    // The two links of a ring of two are each FIFO, but not together.
    for flags in ["hs --ids 1,2", "hs --ids 1,2,3 --cut 1-2@3..5", "bully --ids 1,2,3 --crash 3@4"]
    {
        let desk = Desk::new();
        for seed in 0..8 {
            let faults = format!("--delay 1..9 --loss 0.3 --duplicate 0.3 --seed {seed}");
            desk.run(&format!("elect --algorithm {flags} {faults} --trace run.jsonl"));
            let replayed = desk.run("replay run.jsonl").stdout;
            assert!(replayed.contains("verdict") && !replayed.contains("ahead of"), "{replayed}");
        }
    }
}
