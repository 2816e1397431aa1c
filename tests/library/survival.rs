//! The manual's table of which algorithm survives which fault, cell by cell.

use ringleader::{Engine, Goal, Id, Protocol, Scenario, Verdict};

use crate::common::{Dice, for_each};

const MANUAL: &str = include_str!("../../docs/algorithms.md");
const FAULTS: [&str; 8] =
    ["Delay", "Reorder", "Duplicate", "Loss", "Pause", "Dead", "Crash", "Restart"];

fn cells(row: &str) -> Vec<&str> {
    row.trim_matches('|').split('|').map(str::trim).collect()
}

/// The last columns of the first row that begins with `first`.
fn row(first: &str) -> Vec<&'static str> {
    let mut row = MANUAL.lines().map(cells).find(|row| row[0] == first).expect(first);
    row.split_off(row.len() - FAULTS.len())
}

fn struck_by(fault: &str, name: &str, seed: u64) -> Scenario {
    let dice = &mut Dice::new(seed);
    let stores = if name == "redlock" { 3 } else { 0 };
    let mut ids = Vec::from_iter(1..=stores + 3 + dice.below(10));
    ids.sort_by_cached_key(|_| dice.below(1000));
    let (victim, from) = (dice.pick(&ids), 1 + dice.below(40));
    let longest = dice.pick(&[3, 40]);
    let until = from + 1 + dice.below(longest);
    let mut scenario = Scenario::new(ids).engine(Engine::Sim).seed(seed).max_messages(1_000_000);
    if fault == "Delay" || row(&format!("`{name}`"))[0] == "yes" && seed % 2 == 1 {
        scenario = scenario.delay(1..=2 + dice.below(9));
    }
    match fault {
        "Delay" => scenario,
        "Reorder" => scenario.reorder(),
        "Duplicate" => scenario.duplicate(dice.pick(&[0.01, 0.1])),
        "Loss" => scenario.loss(dice.pick(&[0.01, 0.2])),
        // A pause may begin in round 0, before the process has started.
        "Pause" => scenario.pause(victim, from - 1..until),
        "Dead" => scenario.crash(victim, 0),
        "Crash" => scenario.crash(victim, from),
        _ => scenario.crash(victim, from).recover(victim, until),
    }
}

fn first_failure<P: Protocol>(new: fn(Id) -> P, fault: &str, seeds: u64) -> Option<Scenario> {
    let busy = |scenario: Scenario| match P::GOAL {
        Goal::MutualExclusion => scenario.entries(3).hold(0..=15).think(0..=9),
        _ => scenario,
    };
    let mut scenarios = (0..seeds).map(|seed| busy(struck_by(fault, P::NAME, seed)));
    scenarios.find(|scenario| scenario.run(new).unwrap().verdict() != Verdict::Ok)
}

/// Tries each cell that says this, and lists those that are wrong.
fn wrong_cells<P: Protocol>(new: fn(Id) -> P, says: &str, seeds: u64) -> Vec<String> {
    let cells = FAULTS.into_iter().zip(row(&format!("`{}`", P::NAME)));
    let judge = |(fault, _)| {
        let failure = first_failure(new, fault, seeds);
        (failure.is_some() == (says == "yes")).then(|| format!("{} {fault}: {failure:?}", P::NAME))
    };
    cells.filter(|&(_, cell)| cell == says).filter_map(judge).collect()
}

fn assert_right(says: &str, seeds: u64) {
    assert_eq!(row("Algorithm"), FAULTS);
    let mut wrong = Vec::new();
    for_each!(algorithm, |new| wrong.extend(wrong_cells(new, says, seeds)));
    for_each!(lease, |new| wrong.extend(wrong_cells(new, says, seeds)));
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn each_survives_what_the_table_says() {
    assert_right("yes", 20);
}

#[test]
#[ignore = "takes long without --release"]
fn each_survives_that_over_5000_seeds_and_nothing_else() {
    assert_right("", 5000);
    assert_right("yes", 5000);
}
