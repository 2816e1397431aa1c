//! What `compare` measured, as a table for people.

use super::comparison::Figure::{
    self, ElectedRound, Handoff, Latency, Leaderless, Messages, MessagesPerEntry,
    MessagesPerOperation, Overlap, Phases, Refused, Rounds, Succeeded, Terms, Unknown, Wait,
};
use super::comparison::{Row, ids, joined};
use crate::cli::terminal;
use crate::model::report::words::{decimal, thousands};
use crate::{AllOrders, Report};

/// A heading, and how to fill a cell.
type Column = (&'static str, fn(&Row) -> String);

/// These tell the rows apart.
const CASE: [Column; 4] = [
    ("\nalgorithm", |row| row.algorithm.into()),
    ("\noptions", |row| joined(&row.options)),
    ("\nfaults", |row| joined(row.conditions.iter().filter(|it| it.is_listed))),
    ("\nshape", |row| row.shape.clone()),
];
const ORDER: Column = ("\norder", |row| row.order.clone());
const NODES: Column = ("\nnodes", |row| row.nodes.to_string());

const FIGURES: [Column; 27] = [
    ("messages\nleast", |row| row.whole_extremes(Messages).0.to_string()),
    ("\nmean", |row| mean(row, Messages)),
    ("\nmost", |row| row.whole_extremes(Messages).1.to_string()),
    ("rounds\nleast", |row| length(row, row.whole_extremes(Rounds).0)),
    ("\nmean", |row| mean(row, Rounds)),
    ("\nmost", |row| length(row, row.whole_extremes(Rounds).1)),
    ("mean\nphases", |row| mean(row, Phases)),
    // Elsewhere the run ends with the election, and its rounds say as much.
    ("elected\nin round", |row| only_if(row.mean(Leaderless).is_some(), mean(row, ElectedRound))),
    ("mean\nterms", |row| mean(row, Terms)),
    ("mean\noverlap", |row| {
        let is_of_interest = row.mean(Leaderless).is_some() || row.mean(Overlap) > Some(0.0);
        only_if(is_of_interest, mean(row, Overlap))
    }),
    ("mean\nleaderless", |row| mean(row, Leaderless)),
    ("outages\ncount", |row| match (row.runs.outages.count(), row.runs.outages.unfinished) {
        (0, _) => String::new(),
        (all, 0) => all.to_string(),
        (all, unfinished) => format!("{all} ({unfinished} unfinished)"),
    }),
    ("\np50", |row| outage(row, 50)),
    ("\np99", |row| outage(row, 99)),
    ("\nmost", |row| outage(row, 100)),
    ("messages\nan entry", |row| mean(row, MessagesPerEntry)),
    ("mean\nwait", |row| mean(row, Wait)),
    ("mean\nhandoff", |row| mean(row, Handoff)),
    ("operations\nsucceeded", |row| mean(row, Succeeded)),
    ("\nrefused", |row| mean(row, Refused)),
    ("\nunknown", |row| mean(row, Unknown)),
    ("mean\nlatency", |row| mean(row, Latency)),
    ("messages\nan operation", |row| mean(row, MessagesPerOperation)),
    ("textbook\nmessages", |row| row.textbook().map(decimal).unwrap_or_default()),
    ("\nformula", |row| row.formula().into()),
    ("failed\nruns", |row| {
        only_if(row.failures() > 0, format!("{} of {}", row.failures(), row.runs.count))
    }),
    ("\nverdict", |row| row.verdict().to_string()),
];

/// For the rows of `--order all`.
const ARRANGEMENTS: [Column; 5] = [
    ("\narrangements", |row| thousands(row.runs.count as u64)),
    ("\nfigures", |row| match &row.all_orders {
        _ if row.is_exact() => "exact".into(),
        _ if !row.is_whole() => "partial".into(),
        Some(all) if all.is_random() && !row.runs.is_cut_short => "sampled".into(),
        _ => "cut short".into(),
    }),
    ("fewest messages\nwith --ids", |row| arrangement(row, |all| Some(all.cheapest()))),
    ("most messages\nwith --ids", |row| arrangement(row, |all| Some(all.costliest()))),
    ("first failure\nwith --ids", |row| arrangement(row, AllOrders::failure)),
];

/// A text, and what it means wherever it is printed.
const LEGEND: [(&str, &str); 6] = [
    ("±", "± gives the 95% confidence interval of a mean."),
    ("  sampled", "Sampled: something in these runs is random, and each arrangement had one seed."),
    ("  cut short", "Cut short: some runs were stopped early, so their counts are too low."),
    ("  partial", "Partial: only some of the arrangements were run, and they are no fair sample."),
    (
        "  p99",
        "An outage is a spell without a leader after the first election. Those of all runs are pooled.\n\
         A leader that is cut off still counts, until it resigns or loses its majority.",
    ),
    (
        " unfinished)",
        "An unfinished outage counts only until its run ended, so the true figures may be higher.",
    ),
];

pub fn write(rows: &[Row]) -> String {
    let words = [&CASE[..], &[ORDER]].concat();
    let mut parts = vec![table(&Vec::from_iter(rows), &words, &[&[NODES], &FIGURES[..]].concat())];
    let exhaustive = Vec::from_iter(rows.iter().filter(|row| row.all_orders.is_some()));
    if !exhaustive.is_empty() {
        parts.push(table(&exhaustive, &CASE, &[&[NODES], &ARRANGEMENTS[..]].concat()));
    }
    let is_printed = |text: &str| parts.iter().any(|part| part.contains(text));
    let legend = Vec::from_iter(LEGEND.iter().filter(|it| is_printed(it.0)).map(|it| it.1));
    parts.push(legend.join("\n"));
    parts.join("\n\n")
}

/// A column that would be empty is left out.
fn table(rows: &[&Row], words: &[Column], figures: &[Column]) -> String {
    let is_used = |(_, cell): &&Column| rows.iter().any(|row| !cell(row).is_empty());
    let columns: Vec<&Column> = words.iter().chain(figures).filter(is_used).collect();
    let header: Vec<&str> = columns.iter().map(|column| column.0).collect();
    let cells = |row: &&Row| columns.iter().map(|(_, cell)| cell(row)).collect();
    terminal::table(words.iter().filter(is_used).count(), &header, rows.iter().map(cells).collect())
}

fn only_if(is_shown: bool, text: String) -> String {
    if is_shown { text } else { String::new() }
}

/// As a time, if a round has a length.
fn length(row: &Row, rounds: u64) -> String {
    row.pace.time(rounds).unwrap_or(rounds.to_string())
}

fn outage(row: &Row, percent: u64) -> String {
    row.runs.outages.percentile(percent).map(|rounds| length(row, rounds)).unwrap_or_default()
}

fn mean(row: &Row, figure: Figure) -> String {
    let time = |rounds| row.pace.mean_time(rounds).filter(|_| figure.is_time());
    if let Some(mean) = row.mean(figure).and_then(time) {
        let margin = row.margin(figure).filter(|&it| decimal(it) != "0").and_then(time);
        return margin.map_or(mean.clone(), |margin| format!("{mean} ±{margin}"));
    }
    match (row.mean(figure), row.margin(figure).map(decimal)) {
        (None, _) => String::new(),
        (Some(mean), _) if row.is_exact() && mean.fract() != 0.0 => format!("{mean:.3}"),
        (Some(mean), Some(margin)) if margin != "0" => format!("{} ±{margin}", decimal(mean)),
        (Some(mean), _) => decimal(mean),
    }
}

/// What repeats one of the runs, after `--ids`.
fn arrangement(row: &Row, choose: fn(&AllOrders) -> Option<&Report>) -> String {
    match row.all_orders.as_ref().and_then(|all| Some((choose(all)?, all.is_random()))) {
        Some((report, true)) => format!("{} --seed {}", ids(report), report.seed()),
        Some((report, false)) => ids(report),
        None => String::new(),
    }
}
