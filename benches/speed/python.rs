//! Protocols in Python, through the wire: beside the built-in HS, and beside release 1.2.0.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use ringleader::{Check, Exec, Id, Scenario, Verdict};
use serde_json::{Value, json};

use crate::release::released_program;
use crate::{RINGS, compare, measure, median, verdict};

const THREADS: usize = 1000;
/// The package is taken from the checkout, so nothing need be installed.
const HS: [&str; 4] = [
    "env",
    concat!("PYTHONPATH=", env!("CARGO_MANIFEST_DIR"), "/bindings/python"),
    "python3",
    concat!(env!("CARGO_MANIFEST_DIR"), "/bindings/python/examples/hs.py"),
];

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
const RELEASE: (&str, &str) = ("1.2.0", "afa7403");
/// Each has its program, its command, and how many times as fast as the release it must be.
const BESIDE_RELEASE: [(&str, &str, f64); 3] = [
    ("benches/speed/gossip.py", "run --nodes 25 --shape grid --ops 8 --engine sim", 5.0),
    ("bindings/python/examples/hs.py", "elect --nodes 1000 --engine sim", 1.0),
    ("bindings/python/examples/hs.py", "check --nodes 8", 1.0),
];

pub fn rows(wanted: &dyn Fn(&str) -> bool) {
    if wanted("python-release") {
        BESIDE_RELEASE.into_iter().for_each(beside_release);
    }
    if wanted("python") {
        let seconds = |seed| {
            let [python, built_in] = ["python", "lockstep"].map(|it| measure(it, THREADS, seed));
            assert_eq!(python.messages, built_in.messages, "it must be the same election");
            // One for each start, and one for each message.
            let trips = measure("round-trips", THREADS + python.messages as usize, seed);
            [python, built_in, trips].map(|it| it.seconds)
        };
        let runs: Vec<[f64; 3]> = (0..RINGS).map(seconds).collect();
        let [python, built_in, trips] = [0, 1, 2].map(|at| median(runs.iter().map(|it| it[at])));
        println!(
            "Python on lockstep, n={THREADS}: {python:.3} s; built-in: {built_in:.3} s; bare round \
             trips: {trips:.3} s"
        );
        let ratio =
            median(runs.iter().map(|[python, built_in, trips]| python / (built_in + trips)));
        verdict(&format!("{ratio:.2}x their sum"), "at most 1.3x", ratio <= 1.3);
    }
    if wanted("python-check") {
        let (ratio, _) = compare(("python-check", 8), ("check", 8), |it| it.seconds, "s");
        verdict(&format!("{ratio:.2}x its time"), "at most 1.5x", ratio <= 1.5);
    }
}

fn beside_release((file, command, least): (&str, &str, f64)) {
    let sides = [
        (env!("CARGO_BIN_EXE_ringleader").into(), Path::new(CHECKOUT).join("bindings/python")),
        (released_program(RELEASE.0, RELEASE.1), released_package()),
    ];
    let pair = |_| {
        let [ours, theirs] = sides.each_ref().map(|side| time(side, file, command));
        assert_eq!(ours.1, theirs.1, "both must send the same messages, or see the same states");
        [ours.0, theirs.0]
    };
    let pairs = Vec::from_iter((0..RINGS).map(pair));
    let [ours, theirs] = [0, 1].map(|side| median(pairs.iter().map(|pair| pair[side])));
    println!("{file}, {command}: {ours:.3} s; {}: {theirs:.3} s", RELEASE.0);
    let ratio = median(pairs.iter().map(|[ours, theirs]| theirs / ours));
    verdict(&format!("{ratio:.2}x as fast"), &format!("at least {least}x"), ratio >= least);
}

/// The seconds that the whole command takes, and its counts of messages and of states.
fn time((program, package): &(PathBuf, PathBuf), file: &str, arguments: &str) -> (f64, [Value; 2]) {
    let mut command = Command::new(program);
    command.args(arguments.split(' ')).args(["--json", "--exec", &format!("python3 {file}")]);
    // An installed package is compiled only once.
    command.current_dir(CHECKOUT).env("PYTHONPATH", package).env_remove("PYTHONDONTWRITEBYTECODE");
    let began = Instant::now();
    let output = command.stderr(Stdio::inherit()).output().unwrap();
    let seconds = began.elapsed().as_secs_f64();
    assert!(output.status.success(), "{arguments}");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    (seconds, ["messages", "states"].map(|field| report[field].clone()))
}

/// The release's Python package, from this repository's history.
fn released_package() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("python-{}", RELEASE.0));
    let mut extract = Command::new("sh");
    extract.args(["-c", r#"mkdir -p "$0" && git archive "$1":bindings/python | tar -x -C "$0""#]);
    assert!(extract.arg(&folder).arg(RELEASE.1).current_dir(CHECKOUT).status().unwrap().success());
    folder
}

/// Returns the number of messages. Here and below, the time includes starting Python.
pub fn elect(ids: &[Id]) -> u64 {
    let report = Exec::start(HS).unwrap().run(&Scenario::new(ids.iter().copied())).unwrap();
    assert_eq!(report.verdict(), Verdict::Ok);
    report.messages()
}

/// Returns the number of states.
pub fn explore(ids: &[Id]) -> u64 {
    let check = Check::new(Scenario::new(ids.iter().copied())).max_states(u64::MAX);
    let findings = Exec::start(HS).unwrap().check(&check).unwrap();
    assert_eq!(findings.verdict(), Verdict::Ok, "{findings}");
    findings.explored()
}

/// Gives one copy of the program the same probe again and again, and does not parse the replies.
pub fn round_trips(count: usize) -> u64 {
    let mut command = Command::new(HS[0]);
    command.args(&HS[1..]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().skip(1);
    let mut ask = |request: &str| {
        input.write_all(request.as_bytes()).unwrap();
        lines.next().unwrap().unwrap()
    };
    let started: Value =
        serde_json::from_str(&ask("{\"id\":2,\"state\":null,\"event\":\"start\"}\n")).unwrap();
    let (state, probe) = (&started["state"], &started["effects"][1]["message"]);
    let request =
        json!({"id": 1, "state": state, "event": "receive", "from": "right", "message": probe});
    let request = format!("{request}\n");
    for _ in 1..count {
        assert!(ask(&request).contains("\"send\""));
    }
    drop(input);
    assert!(child.wait().unwrap().success());
    count as u64
}
