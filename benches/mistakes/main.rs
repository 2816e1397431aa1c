//! How soon `search --chaos` finds mistakes that are planted in right protocols.
//!
//! `cargo bench --bench mistakes` prints the table, and takes the words of a name to print only some
//! rows. The column of release 1.2.0 comes from `1.2.0.tsv`, which `measure-1.2.0.sh` writes by running
//! this same program against that release.

mod protocols;

use std::time::Instant;

use protocols::Variant;
use ringleader::{Chaos, Scenario, Search};

const SIZES: [u64; 2] = [5, 3];
/// Each search is made from these seeds on, and the median counts.
const FIRST_SEEDS: [u64; 3] = [1 << 32, 2 << 32, 3 << 32];
/// A search goes on for the default ten seconds, in steps of so many seeds.
const MOST_SECONDS: f64 = 10.0;
const SEEDS_PER_STEP: u64 = 5_000;
const SEEDS_FOR_RIGHT_ONES: u64 = 5_000;

/// What it took to find a mistake.
#[derive(Clone, Copy)]
struct Find {
    schedules: u64,
    seconds: f64,
    processes: u64,
}

fn search(processes: u64, first_seed: u64, seeds: u64) -> Search {
    Search::new(Scenario::new(1..=processes).seed(first_seed), seeds).chaos(Chaos::ALL).no_shrink()
}

/// Gives up when the time is over, or after `most_seeds`. Release 1.2.0 has no time limit of its own.
fn find(variant: &Variant, processes: u64, first_seed: u64, most_seeds: u64) -> Option<Find> {
    let (began, mut schedules) = (Instant::now(), 0);
    while schedules < most_seeds {
        let seeds = SEEDS_PER_STEP.min(most_seeds - schedules);
        let findings = (variant.search)(&search(processes, first_seed + schedules, seeds));
        schedules += findings.explored();
        match (began.elapsed().as_secs_f64(), findings.failure()) {
            (seconds, _) if seconds > MOST_SECONDS => break,
            (seconds, Some(_)) => return Some(Find { schedules, seconds, processes }),
            (_, None) => {}
        }
    }
    None
}

/// At the size at which it takes fewer schedules. `None` if most searches miss it at both.
fn measure(variant: &Variant) -> Option<Find> {
    let mut best: Option<Find> = None;
    for processes in SIZES {
        let (most_seeds, mut finds) = (best.map_or(u64::MAX, |it| it.schedules), Vec::new());
        for (tried, first_seed) in FIRST_SEEDS.into_iter().enumerate() {
            if tried - finds.len() <= FIRST_SEEDS.len() / 2 {
                finds.extend(find(variant, processes, first_seed, most_seeds));
            }
        }
        finds.sort_by_key(|it| it.schedules);
        best = finds.get(FIRST_SEEDS.len() / 2).copied().or(best);
    }
    best
}

fn stored(name: &str) -> Option<Find> {
    let mut lines = include_str!("1.2.0.tsv").lines();
    let line = lines.find_map(|line| line.strip_prefix(name)?.strip_prefix('\t'));
    let mut cells =
        line.expect("measure-1.2.0.sh has been run since the mistake was added").split('\t');
    Some(Find {
        schedules: cells.next()?.parse().ok()?,
        seconds: cells.next()?.parse().ok()?,
        processes: cells.next()?.parse().ok()?,
    })
}

fn cells(find: Option<Find>) -> String {
    match find {
        Some(Find { schedules, seconds, processes }) => {
            format!("{schedules:>9}\t{seconds:>7.3}\t{processes}")
        }
        None => format!("{:>9}\t{:>7}\t-", "missed", "-"),
    }
}

/// For the median, a miss counts as more schedules than any find.
fn summarise(side: &str, finds: &[Option<Find>]) {
    let mut schedules = Vec::from_iter(finds.iter().flatten().map(|it| it.schedules));
    schedules.sort_unstable();
    let (all, found) = (finds.len(), schedules.len());
    let few = schedules.iter().filter(|&&it| it <= 5_000).count();
    let median = schedules.get(all / 2).map_or("a miss".into(), |it| format!("{it} schedules"));
    println!("{side}: of {all}, {few} within 5,000 seeds and {found} within 10 s; median {median}");
}

fn main() {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let is_wanted = |it: &Variant| {
        arguments.iter().all(|word| word.starts_with("--") || it.name.contains(word))
    };
    let (right, wrong): (Vec<_>, Vec<_>) =
        protocols::variants().into_iter().filter(is_wanted).partition(|it| it.is_right);
    if arguments.iter().any(|it| it == "--tsv") {
        return wrong
            .iter()
            .for_each(|it| println!("{}\t{}", it.name, cells(measure(it)).replace(' ', "")));
    }

    // A failure of a variant means nothing unless the protocol without its mistake passes.
    for (variant, processes) in right.iter().flat_map(|it| SIZES.map(|size| (it, size))) {
        let findings = (variant.search)(&search(processes, FIRST_SEEDS[0], SEEDS_FOR_RIGHT_ONES));
        assert!(
            findings.failure().is_none(),
            "{} fails without a mistake: {findings}",
            variant.name
        );
    }
    println!("{:40}schedules\tseconds\tn\t 1.2.0's\tseconds\tn", "mistake");
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for variant in &wrong {
        let (now, before) = (measure(variant), stored(&variant.name));
        println!("{:40}{}\t{}", variant.name, cells(now), cells(before));
        ours.push(now);
        theirs.push(before);
    }
    if !wrong.is_empty() {
        summarise("this build", &ours);
        summarise("1.2.0", &theirs);
    }
}
