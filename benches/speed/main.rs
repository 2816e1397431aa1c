//! Each speed target beside its baseline. `cargo bench -- relay sim` runs only the rows named.
//!
//! Every measurement is a child process, so that none inherits another's memory or futex table.

mod baselines;

use std::process::Command;
use std::time::Instant;

use ringleader::{Engine, Order, Scenario, Verdict, election::Hs};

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

    if wanted("barrier") {
        // The baseline takes over a minute, so it gets one ring.
        let slow = measure("full-barrier", 1024, 0);
        let fast: Vec<Sample> = (0..RINGS).map(|_| measure("lockstep", 1024, 0)).collect();
        assert_eq!(slow.messages, fast[0].messages, "the baseline must be the same election");
        let seconds = median(fast.iter().map(|it| it.seconds));
        let ratio = slow.seconds / seconds;
        println!("lockstep, n=1,024: {seconds:.3} s; std::sync::Barrier: {:.1} s", slow.seconds);
        verdict(&format!("{ratio:.0}x faster"), "at least 150x", ratio >= 150.0);
    }
    if wanted("relay") {
        let (ratio, _) = compare(("lockstep", 4096), ("relay", 4096), |it| it.seconds, "s");
        verdict(&format!("{ratio:.2}x its time"), "at most 1.15x", ratio <= 1.15);
    }
    if wanted("scale") {
        let micros_each = |it: &Sample| it.seconds / it.messages * 1e6;
        let (ratio, large) =
            compare(("lockstep", 15_000), ("lockstep", 1500), micros_each, "us a message");
        verdict(&format!("{ratio:.2}x"), "at most 1.5x", ratio <= 1.5);
        let kib = median(large.iter().map(|it| it.peak_bytes / 15_000.0 / 1024.0));
        println!(
            "lockstep, n=15000: {:.2} s; peak resident memory",
            median(large.iter().map(|it| it.seconds))
        );
        verdict(&format!("{kib:.1} KiB a process"), "at most 20", kib <= 20.0);
    }
    if wanted("free") {
        let (ratio, _) = compare(("free", 4096), ("lockstep", 4096), |it| it.seconds, "s");
        verdict(&format!("{ratio:.2}x its time"), "at most 1x", ratio <= 1.0);
    }
    if wanted("sim") {
        let (ratio, runs) =
            compare(("sim", 1_000_000), ("bare-loop", 1_000_000), |it| it.seconds, "s");
        verdict(&format!("{ratio:.2}x its time"), "at most 3x", ratio <= 3.0);
        let bytes = median(runs.iter().map(|it| it.peak_bytes / 1e6));
        verdict(&format!("{bytes:.0} bytes a process"), "at most 300", bytes <= 300.0);
    }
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
    let elect = |engine| {
        let report = Scenario::new(ids.iter().copied()).engine(engine).run(Hs::new).unwrap();
        assert_eq!(report.verdict(), Verdict::Ok);
        report.messages()
    };
    let mut wake_ups = 0;
    if subject == "relay" {
        wake_ups = baselines::wake_ups(&ids);
        // Leaves behind the enlarged futex table, which the relay is to have as well.
        elect(Engine::Lockstep);
    }
    let began = Instant::now();
    let messages = match subject {
        "lockstep" => elect(Engine::Lockstep),
        "free" => elect(Engine::Free),
        "sim" => elect(Engine::Sim),
        "full-barrier" => baselines::full_barrier(&ids),
        "bare-loop" => baselines::bare_loop(&ids, |_| {}),
        "relay" => {
            baselines::relay(n, wake_ups);
            0
        }
        other => panic!("nothing is called {other}"),
    };
    let seconds = began.elapsed().as_secs_f64();
    let status = std::fs::read_to_string("/proc/self/status").expect("the benchmarks need Linux");
    let peak_kib = status.split("VmHWM:").nth(1).and_then(|rest| rest.split_whitespace().next());
    println!("[{seconds}, {messages}, {}]", 1024 * peak_kib.unwrap().parse::<u64>().unwrap());
}
