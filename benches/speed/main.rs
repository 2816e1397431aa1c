//! Each speed target beside its baseline. `cargo bench -- relay sim` runs only the rows named.
//!
//! Every measurement is a child process, so that none inherits another's memory or futex table.

mod baselines;
#[cfg(feature = "cli")]
mod check;
#[cfg(feature = "mpi")]
mod cluster;
#[cfg(feature = "cli")]
mod orders;
#[cfg(feature = "cli")]
mod python;
#[cfg(feature = "cli")]
mod release;
mod sim;
#[cfg(feature = "cli")]
mod store;
mod threads;

use std::process::Command;
use std::time::Instant;

use ringleader::{Engine, Order, Report, Scenario, Verdict, election::Hs};

/// Each figure is the median over this many random rings.
const RINGS: u64 = 5;

#[derive(Clone, Copy)]
struct Sample {
    seconds: f64,
    messages: f64,
    peak_bytes: f64,
}

fn main() {
    let args: Vec<String> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    if let [flag, subject, n, seed] = &args[..]
        && flag == "--measure"
    {
        return measure_here(subject, n.parse().unwrap(), seed.parse().unwrap());
    }
    let wanted = |row: &str| args.is_empty() || args.iter().any(|arg| arg == row);

    threads::rows(&wanted);
    sim::rows(&wanted);
    #[cfg(feature = "cli")]
    check::rows(&wanted);
    #[cfg(feature = "cli")]
    orders::rows(&wanted);
    #[cfg(feature = "cli")]
    store::rows(&wanted);
    #[cfg(feature = "cli")]
    release::rows(&wanted);
    #[cfg(feature = "cli")]
    python::rows(&wanted);
    #[cfg(feature = "mpi")]
    cluster::rows(&wanted);
}

/// Runs the two in turn on each ring. Returns the median ratio, and our samples.
fn compare(
    ours: (&str, usize),
    baseline: (&str, usize),
    figure: impl Fn(&Sample) -> f64,
    unit: &str,
) -> (f64, Vec<Sample>) {
    let pair = |seed| (measure(ours.0, ours.1, seed), measure(baseline.0, baseline.1, seed));
    let (our_runs, its_runs): (Vec<Sample>, Vec<Sample>) = (0..RINGS).map(pair).unzip();
    if ours.1 == baseline.1 && baseline.0 != "relay" {
        assert_eq!(
            our_runs[0].messages, its_runs[0].messages,
            "the baseline must be the same election"
        );
    }
    let [our_figure, its_figure] =
        [&our_runs, &its_runs].map(|runs| median(runs.iter().map(&figure)));
    println!(
        "{}, n={}: {our_figure:.3} {unit}; {}, n={}: {its_figure:.3} {unit}",
        ours.0, ours.1, baseline.0, baseline.1
    );
    (median(our_runs.iter().zip(&its_runs).map(|(our, its)| figure(our) / figure(its))), our_runs)
}

fn verdict(figure: &str, target: &str, is_met: bool) {
    println!("    {figure} (target {target}: {})", if is_met { "met" } else { "MISSED" });
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn measure(subject: &str, n: usize, seed: u64) -> Sample {
    let program = std::env::current_exe().unwrap();
    let mut command =
        Command::new(if subject == "relay" { "taskset".as_ref() } else { program.as_path() });
    if subject == "relay" {
        command.args(["--cpu-list", "0"]).arg(&program);
    }
    let output =
        command.args(["--measure", subject, &n.to_string(), &seed.to_string()]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let [seconds, messages, peak_bytes] = serde_json::from_slice(&output.stdout).unwrap();
    Sample { seconds, messages, peak_bytes }
}

fn measure_here(subject: &str, n: usize, seed: u64) {
    let ids = Order::Random.ids(n, seed).unwrap();
    let messages_of = |report: Report| {
        assert_eq!(report.verdict(), Verdict::Ok);
        report.messages()
    };
    let elect = |engine| {
        messages_of(Scenario::new(ids.iter().copied()).engine(engine).run(Hs::new).unwrap())
    };
    let mut wake_ups = 0;
    if subject == "relay" {
        wake_ups = baselines::wake_ups(&ids);
        // Leaves behind the enlarged futex table, which the relay is to have as well.
        elect(Engine::Lockstep);
    }
    let mut began = Instant::now();
    let messages = match subject {
        "handle" => messages_of(threads::through_handle(&ids)),
        "end-of-run" | "drop" | "cancel" => {
            began = threads::end(subject, &ids);
            0
        }
        "lockstep" => elect(Engine::Lockstep),
        "free" => elect(Engine::Free),
        "costly-lockstep" => messages_of(threads::costly(&ids, Engine::Lockstep)),
        "costly-sim" => messages_of(threads::costly(&ids, Engine::Sim)),
        "full-barrier" => baselines::full_barrier(&ids),
        "bare-loop" => baselines::bare_loop(&ids, |_| {}),
        "relay" => {
            baselines::relay(n, wake_ups);
            0
        }
        #[cfg(feature = "cli")]
        _ if subject.starts_with("check") => check::explore(subject, &ids),
        #[cfg(feature = "cli")]
        "all-orders" => orders::run(&ids),
        #[cfg(feature = "cli")]
        "python" => python::elect(&ids),
        #[cfg(feature = "cli")]
        "python-check" => python::explore(&ids),
        #[cfg(feature = "cli")]
        "round-trips" => python::round_trips(n),
        other => match other.strip_prefix("sim") {
            Some(variant) => messages_of(sim::run(variant, &ids, seed)),
            None => panic!("nothing is called {other}"),
        },
    };
    let seconds = began.elapsed().as_secs_f64();
    let peak = peak_bytes(std::process::id()).expect("the benchmarks need Linux");
    println!("[{seconds}, {messages}, {peak}]");
}

/// The most memory that a process has held so far. `None` once it has ended.
fn peak_bytes(process: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    Some(1024 * status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse::<u64>().ok()?)
}
