//! `--engine mpi` on the command line.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::{Transport, mpirun};

const PROGRAM: &str = env!("CARGO_BIN_EXE_ringleader");

/// Its exit status, standard output and standard error.
fn outcome(command: &mut Command, folder: &Path, arguments: &str) -> (i32, String, String) {
    let output = command.current_dir(folder).args(arguments.split_whitespace()).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    (output.status.code().unwrap(), stdout, stderr)
}

fn on_ranks(ranks: usize, folder: &Path, arguments: &str) -> (i32, String, String) {
    outcome(&mut mpirun(Transport::SharedMemory, ranks, PROGRAM), folder, arguments)
}

#[test]
fn only_rank_0_reads_prints_and_writes() {
    let (first, other) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    fs::write(first.path().join("ring.txt"), "3 7 1 5 2").unwrap();
    let run = "elect ring.txt --engine mpi --json --trace run.jsonl --html run.html -vv";
    let job = format!("{run} : -n 2 --wdir {} {PROGRAM} {run}", other.path().display());
    let (status, report, log) = on_ranks(1, first.path(), &job);
    let report: Value = report.parse().unwrap();
    assert_eq!(
        (status, [&report["ranks"], &report["leader"], &report["messages"]]),
        (0, [&3.into(), &7.into(), &60.into()])
    );
    assert_eq!([log.matches("DEBUG message").count(), log.matches("finished").count()], [60, 1]);
    assert_eq!(fs::read_dir(other.path()).unwrap().count(), 0);
    let replayed = outcome(&mut Command::new(PROGRAM), first.path(), "replay run.jsonl --json").1;
    assert_eq!(replayed.parse::<Value>().unwrap(), report);
}

#[test]
fn search_and_compare_print_what_one_machine_would() {
    let folder = tempfile::tempdir().unwrap();
    for arguments in [
        "compare --algorithms hs,itai-rodeh,maekawa --nodes 4,9 --runs 7 --csv",
        "compare --algorithms hs,itai-rodeh --nodes 2,6 --order all --loss 0,0.01 --csv",
        "compare --algorithms raft --nodes 3 --round 1ms --crash leader@50ms --runs 7 --csv",
        "search --algorithm bully --nodes 4 --chaos --seeds 300",
    ] {
        let alone = outcome(&mut Command::new(PROGRAM), folder.path(), arguments);
        let shared = on_ranks(3, folder.path(), &format!("{arguments} --engine mpi"));
        // The first line of a search has its time.
        let rest = |text: &str| text.split_once('\n').unwrap().1.to_owned();
        assert_eq!((shared.0, rest(&shared.1), shared.2), (alone.0, rest(&alone.1), alone.2));
    }
}

#[test]
fn a_time_limit_stops_all_ranks() {
    let folder = tempfile::tempdir().unwrap();
    for command in [
        "elect --algorithm raft --nodes 5 --crash leader@50 --run-for 1000000000000",
        "compare --algorithms hs,lcr --nodes 50 --runs 1000000",
        "compare --algorithms hs,lcr --nodes 12 --order all",
    ] {
        let job = format!("{command} --engine mpi --time-limit 0.5 --json");
        let (status, result, _) = on_ranks(2, folder.path(), &job);
        assert_eq!((status, &result.parse::<Value>().unwrap()["limit"]), (1, &"time".into()));
    }
}

#[test]
fn a_refusal_on_any_rank_ends_all_with_one_message() {
    let folder = tempfile::tempdir().unwrap();
    let run = "elect --nodes 3000 --engine mpi";
    let script = format!("ulimit -v 2000000; exec {PROGRAM} elect --nodes 30000 --engine mpi");
    fs::write(folder.path().join("cramped.sh"), script).unwrap();
    for (job, expected, cause) in [
        ("elect --engine mpi --nodes 0".into(), 2, "at least one process"),
        ("elect --engine mpi --nodes 3 --tock".into(), 2, "unexpected argument"),
        ("elect --engine mpi missing.txt".into(), 2, "missing.txt"),
        (format!("{run} --trace no/run.jsonl"), 3, "make its folder"),
        (format!("{run} --trace /dev/full"), 3, "free some space"),
        (format!("{run} : -n 1 {PROGRAM} {run} --seed 1"), 2, "rank 2 has the arguments"),
        ("elect --nodes 30000 --engine mpi : -n 1 sh cramped.sh".into(), 3, "too many processes"),
        ("elect --engine mpi --nodes 19000000".into(), 3, "the ranks on this machine"),
    ] {
        let (status, stdout, stderr) = on_ranks(2, folder.path(), &job);
        assert_eq!(
            (status, &*stdout, stderr.matches("error: ").count()),
            (expected, "", 1),
            "{stderr}"
        );
        assert!(stderr.contains(cause), "{stderr}");
    }
}

#[test]
fn a_killed_rank_ends_the_job() {
    let endless = "elect --algorithm raft --nodes 4 --run-for 1000000000 --max-messages 9999999999";
    let mut job = mpirun(Transport::SharedMemory, 2, "sh");
    let script =
        format!("echo $OMPI_COMM_WORLD_RANK $$; exec {PROGRAM} {endless} --engine mpi -vv");
    let mut job =
        job.args(["-c", &script]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut ranks = BufReader::new(job.stdout.take().unwrap()).lines().map(Result::unwrap);
    let pid = ranks.find_map(|line| line.strip_prefix("1 ").map(String::from)).unwrap();
    let mut log = BufReader::new(job.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(log.any(|line| line.contains("heartbeat")), "the run is under way");
    assert!(Command::new("sh").args(["-c", "kill -9 $0", &pid]).status().unwrap().success());
    log.for_each(drop);
    assert_eq!(job.wait().unwrap().code(), Some(128 + 9));
}

/// Those for a whole cluster run here on two ranks, with their sizes cut down.
#[test]
fn the_commands_in_the_manual_run() {
    let folder = tempfile::tempdir().unwrap();
    let pages =
        [include_str!("../../docs/performance.md"), include_str!("../../README.md")].concat();
    let lines =
        pages.lines().filter(|line| line.starts_with("mpirun ") || line.starts_with("srun "));
    let commands = Vec::from_iter(lines.map(|line| line.split_once(" ringleader ").unwrap().1));
    assert!(commands.len() >= 3);
    for arguments in commands {
        let smaller = arguments.replace("000 ", " ");
        let (status, _, stderr) = on_ranks(2, folder.path(), &smaller);
        assert_eq!(status, 0, "{smaller}: {stderr}");
    }
}
