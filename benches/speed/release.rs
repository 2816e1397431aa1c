//! The whole program beside that of release 1.2.0, on a quiet machine and on a busy one.

use std::hint::spin_loop;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use crate::{RINGS, median, peak_bytes, verdict};

/// What else the machine is doing.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Load {
    Quiet,
    BusyLoops,
    TwoAtOnce,
    OneCore,
}

/// Each has its name, its command, its load, and the most that it may take of the release's time.
const ROWS: [(&str, &str, Load, f64); 9] = [
    ("release", "elect --nodes 1000", Load::Quiet, 1.0),
    ("release", "elect --nodes 4096", Load::Quiet, 1.0),
    ("release", "elect --nodes 1000", Load::BusyLoops, 1.5),
    ("release", "elect --nodes 1000", Load::TwoAtOnce, 1.2),
    ("release", "elect --nodes 1000", Load::OneCore, 1.2),
    ("release-sim", "check --algorithm hs --nodes 9 --max-states 50000000", Load::Quiet, 1.0),
    ("release-sim", SEARCH, Load::Quiet, 0.65),
    ("release-sim", "elect --nodes 1000000 --engine sim", Load::Quiet, 0.55),
    ("release-large", "elect --nodes 30000", Load::Quiet, 1.0),
];

/// The two programs draw different faults for `--chaos`. With given faults they run the same schedules.
const SEARCH: &str = "search --algorithm raft --nodes 5 --seeds 10000 --run-for 400 \
                      --crash 1@40 --recover 1@90 --partition 2,3@60..120";

pub fn rows(wanted: &dyn Fn(&str) -> bool) {
    for (_, command, load, most) in ROWS.into_iter().filter(|row| wanted(row.0)) {
        let programs =
            [env!("CARGO_BIN_EXE_ringleader").into(), released_program("1.2.0", "afa7403")];
        let pair = |seed| programs.each_ref().map(|program| run(program, command, seed, load));
        let pairs = Vec::from_iter((0..RINGS).map(pair));
        let [ours, theirs] = [0, 1].map(|side| {
            let seconds = median(pairs.iter().map(|pair| pair[side].0));
            format!("{seconds:.3} s, {:.1} MiB", median(pairs.iter().map(|pair| pair[side].1)))
        });
        println!("{command} ({load:?}): {ours}; 1.2.0: {theirs}");
        let ratio = median(pairs.iter().map(|[ours, theirs]| ours.0 / theirs.0));
        verdict(&format!("{ratio:.2}x its time"), &format!("at most {most}x"), ratio <= most);
    }
}

/// The seconds that it takes, and the most memory that it is seen to hold, in MiB.
fn run(program: &Path, arguments: &str, seed: u64, load: Load) -> (f64, f64) {
    let spawn = || {
        let mut command =
            Command::new(if load == Load::OneCore { "taskset".as_ref() } else { program });
        if load == Load::OneCore {
            command.args(["--cpu-list", "0"]).arg(program);
        }
        command.args(arguments.split(' ')).args(["--seed", &seed.to_string()]);
        command.stdout(Stdio::null()).spawn().unwrap()
    };
    let is_over = AtomicBool::new(false);
    thread::scope(|scope| {
        let cores = thread::available_parallelism().unwrap().get();
        for _ in 0..if load == Load::BusyLoops { cores } else { 0 } {
            scope.spawn(|| {
                while !is_over.load(Relaxed) {
                    spin_loop()
                }
            });
        }
        let began = Instant::now();
        let children: Vec<Child> =
            (0..if load == Load::TwoAtOnce { 2 } else { 1 }).map(|_| spawn()).collect();
        let (watched, is_over) = (children[0].id(), &is_over);
        let peak = scope.spawn(move || {
            let mut peak = 0.0;
            while !is_over.load(Relaxed) {
                peak = peak_bytes(watched).map_or(peak, |bytes| bytes as f64 / f64::from(1 << 20));
                thread::sleep(Duration::from_millis(20));
            }
            peak
        });
        let statuses = Vec::from_iter(children.into_iter().map(|mut child| child.wait()));
        let seconds = began.elapsed().as_secs_f64();
        is_over.store(true, Relaxed);
        assert!(statuses.iter().all(|it| it.as_ref().is_ok_and(|it| it.success())), "{arguments}");
        (seconds, peak.join().unwrap())
    })
}

/// Built from this repository's history, the first time that it is needed.
pub fn released_program(version: &str, commit: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("release-{version}"));
    let program = root.join("bin/ringleader");
    if !program.exists() {
        let repository = concat!("file://", env!("CARGO_MANIFEST_DIR"));
        let mut install = Command::new(env!("CARGO"));
        install.args(["install", "--locked", "--git", repository, "--rev", commit]);
        install.arg("--root").arg(&root).arg("--target-dir").arg(root.join("target"));
        let is_built = install.status().unwrap().success();
        assert!(is_built, "these rows need a clone that has the commit {commit}");
    }
    program
}
