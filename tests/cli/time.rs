//! Durations, faults on the leader, `--follow`, and stopping by `--time-limit` or Ctrl-C.

use serde_json::{Value, json};

use crate::{Desk, run};

/// Without what differs between two runs of the same scenario, or is told in times.
fn essence(arguments: &str) -> Value {
    let mut report = run(&format!("{arguments} --json")).json();
    report["elapsed_seconds"].take();
    report["explanation"].take();
    report
}

#[test]
fn every_length_may_be_a_time_and_gives_the_same_run() {
    for flags in [
        "elect --algorithm raft --nodes 4 --timeout <12> --spread <20> --delay <1>..<3> --run-for <300> \
         --crash leader@<50> --recover leader@<90> --pause 2@<100>..<120> --partition 1@<130>..<150> \
         --cut 1-2@..<9> --one-way-cut 2-3@<7>.. --link-delay 3-4=<2>..<4>@<5>..<60> --max-rounds <900>",
        "elect --algorithm lease --nodes 3 --kubernetes --lease <45> --renew-deadline <25> --retry <5> \
         --second <4> --jump 1=-<10>@<30> --drift 2=0.9@<10>..<40> --link-loss 1-3=0.2@<3>..",
        "elect --algorithm bully --nodes 4 --initiators 2@<6>",
        "mutex --algorithm redlock --nodes 5 --hold <2>..<4> --think <3> --lease <50>",
        "check --algorithm lease --ids 1,2,3 --timed --run-for <40> --crash 1@<9> --lease <25>",
    ] {
        let in_rounds = essence(&flags.replace(['<', '>'], ""));
        let in_time = flags.replace('<', "").replace('>', "00ms");
        let mut in_time = essence(&format!("{in_time} --round 0.1s"));
        for told in ["assumptions", "story"].into_iter().filter(|it| in_rounds.get(it).is_some()) {
            in_time[told] = in_rounds[told].clone();
        }
        assert_eq!(in_time, in_rounds, "{flags}");
    }
}

#[test]
fn times_are_printed_beside_rounds_and_a_replay_keeps_them() {
    let desk = Desk::new();
    let lease = "elect --algorithm lease --ids 1,2,3 --round 500ms --pause leader@10s..33s";
    let lines = ["both led in round 52 (26s)", "1 spell without a leader: 32 rounds (16s)"];
    desk.run(&format!("{lease} --trace run.jsonl")).exits(1).prints(&lines);
    desk.run("replay run.jsonl").exits(1).prints(&lines).prints(&["Round 52 (26s):"]);
    run("mutex --algorithm central --nodes 2 --round 2ms").prints(&["longest 4ms (from a request"]);
    let check = "check --algorithm lease --ids 1,2,3 --round 500ms --timed --run-for 10s";
    run(check).exits(0).prints(&["takes 1 round (500ms)", "after round 20 (10s)"]);
}

#[test]
fn a_time_that_makes_no_sense_is_refused_with_its_cause() {
    for (flags, cause) in [
        ("--timeout 150ms", "say how long a round is"),
        ("--round 100ms --crash 1@150ms", "150ms is not a whole number of rounds of 100ms"),
        ("--round 1ms --delay 1..soon", "nor a time"),
        ("--round 5", "with its unit"),
        ("--round 0s", "above 0"),
        ("--round 1ms --max-messages 5s", "--max-messages"),
        ("--time-limit 0", "above 0"),
        ("--initiators leader", "only a fault takes 'leader'"),
        ("--follow 9", "no process with id 9"),
        ("--recover leader@9", "has not crashed"),
    ] {
        run(&format!("elect --algorithm raft --nodes 3 {flags}")).refuses(2, &[cause]);
    }
    run("elect --algorithm itai-rodeh --nodes 3 --round 1s --draws 5s").refuses(2, &["--draws"]);
    run("check --algorithm hs --nodes 3 --crash leader").refuses(2, &["by its id"]);
}

#[test]
fn the_leader_stands_in_for_an_id_in_every_fault() {
    let raft = "elect --algorithm raft --ids 1,2,3 --engine sim";
    for fault in [
        "--crash X@100 --recover X@150",
        "--pause X@100..150",
        "--partition X,2@100..150",
        "--cut X-2@100..150",
        "--one-way-cut 3-X@100..150",
        "--drift X=0.1@100..150",
        "--link-delay X>*=30@100..150",
    ] {
        let [by_id, aimed] =
            ["1", "leader"].map(|who| format!("{raft} {}", fault.replace('X', who)));
        assert_eq!(essence(&aimed), essence(&by_id), "{fault}");
    }
    run(&format!("{raft} --partition leader@100..")).prints(&["a leader that is cut off counts"]);
    run(&format!("{raft} --crash leader@100")).prints(&[
        "--crash leader@100 was --crash 1@100",
        "outages   1 spell without a leader: 15",
    ]);
}

#[test]
fn a_process_that_is_called_leader_keeps_its_name() {
    let desk = Desk::new();
    desk.write("g.dot", r#"graph { 1 [label="leader"]; 1 -- 2; 2 -- 3 }"#);
    let report = desk.run("elect --algorithm echo --graph g.dot --crash leader@90 --json").json();
    assert_eq!([&report["names"]["1"], &report["outages"]], [&json!("leader"), &json!([])]);
}

#[test]
fn follow_logs_one_process_and_its_messages() {
    let log = run("elect --nodes 100 --engine sim --follow 7").exits(0).stderr;
    let steps = Vec::from_iter(log.lines().filter(|line| line.contains("DEBUG")));
    let is_of_7 = |line: &&str| line.contains(" process=7 ") || line.contains(" origin=7 ");
    assert!(steps.len() > 4 && steps.iter().all(is_of_7), "{log}");
}

/// Each of these would take hours.
const ENDLESS: [&str; 5] = [
    "elect --algorithm raft --nodes 3 --run-for 1000000000000",
    "elect --algorithm raft --nodes 3 --run-for 1000000000000 --engine free",
    "check --algorithm hs --nodes 20 --max-states 4000000000",
    "compare --algorithms hs,lcr --nodes 3,100000 --runs 1000000",
    "compare --algorithms hs,lcr --nodes 3,12 --order all",
];

#[test]
fn a_time_limit_stops_every_command_with_its_result_so_far() {
    for command in ENDLESS {
        let result = run(&format!("{command} --time-limit 0.2 --json")).json();
        assert_eq!([&result["verdict"], &result["limit"]], ["limit", "time"], "{command}");
        // The run that was stopped is no part of a row.
        for row in result["rows"].as_array().into_iter().flatten() {
            assert!(row["runs"] != 0 && row["failed_runs"] == 0, "{row}");
        }
    }
    let desk = Desk::new();
    desk.write("old.svg", "kept");
    let stopped = desk.run(&format!("{} --time-limit 100ms --plot old.svg", ENDLESS[3])).exits(1);
    assert!(stopped.stderr.contains("of 4,000,000 runs") && desk.read("old.svg") == "kept");
    desk.run("elect --nodes 5 --time-limit 3600 --trace run.jsonl").exits(0);
    let replayed = desk.run("replay run.jsonl --time-limit 1ns --json").json();
    assert_eq!([&replayed["limit"], &replayed["messages"]], [&json!("time"), &json!(10)]);
}

#[cfg(target_os = "linux")]
mod ctrl_c {
    use std::io::Read;
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Child, Command, Stdio};

    use super::*;

    /// Waits until SIGINT is, or is not, in one of the sets of signals that Linux lists for it.
    fn wait_until_listed(child: &Child, set: &str, is_listed: bool) {
        let read = || {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
            let mask = status.lines().find_map(|line| line.strip_prefix(set)).unwrap();
            u64::from_str_radix(mask.trim(), 16).unwrap() >> (libc::SIGINT - 1) & 1 == 1
        };
        while read() != is_listed {
            std::thread::yield_now();
        }
    }

    fn start(desk: &Desk, arguments: &str) -> Child {
        let mut command = Command::new(crate::PROGRAM);
        command.args(arguments.split(' ')).current_dir(desk.path("")).env_remove("RUST_LOG");
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        wait_until_listed(&child, "SigCgt:", true);
        child
    }

    fn press(desk: &Desk, child: &Child) {
        desk.shell(&format!("kill -INT {}", child.id())).exits(0);
    }

    #[test]
    fn it_prints_the_result_so_far_and_a_new_trace_replays() {
        let desk = Desk::new();
        let recorded = format!("{} --trace run.jsonl", ENDLESS[0]);
        for command in ENDLESS.into_iter().chain([&*recorded]) {
            let child = start(&desk, &format!("{command} --json"));
            press(&desk, &child);
            let output = child.wait_with_output().unwrap();
            let result: Value = serde_json::from_slice(&output.stdout).unwrap();
            assert_eq!((output.status.code(), &result["limit"]), (Some(1), &json!("cancelled")));
        }
        assert_eq!(desk.run("replay run.jsonl --json").json()["limit"], "cancelled");
    }

    #[test]
    fn a_second_one_ends_a_program_that_is_stuck() {
        let desk = Desk::new();
        // Its first round logs more than the pipe takes.
        let mut child = start(&desk, "elect --nodes 2000 --engine sim -vv");
        child.stderr.as_mut().unwrap().read_exact(&mut [0; 10]).unwrap();
        let state = format!("/proc/{}/stat", child.id());
        while !std::fs::read_to_string(&state).unwrap().contains(") S ") {
            std::thread::yield_now();
        }
        press(&desk, &child);
        wait_until_listed(&child, "ShdPnd:", false);
        press(&desk, &child);
        assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGINT));
    }
}
