//! What `compare` measured, as a table for people.

use super::comparison::Figure::{
    self, ElectedRound, Handoff, Leaderless, Messages, MessagesPerEntry, Overlap, Phases, Rounds,
    Terms, Wait,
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

const FIGURES: [Column; 18] = [
    ("messages\nleast", |row| row.whole_extremes(Messages).0.to_string()),
    ("\nmean", |row| mean(row, Messages)),
    ("\nmost", |row| row.whole_extremes(Messages).1.to_string()),
    ("rounds\nleast", |row| row.whole_extremes(Rounds).0.to_string()),
    ("\nmean", |row| mean(row, Rounds)),
    ("\nmost", |row| row.whole_extremes(Rounds).1.to_string()),
    ("mean\nphases", |row| mean(row, Phases)),
    // Elsewhere the run ends with the election, and its rounds say as much.
    ("elected\nin round", |row| only_if(row.mean(Leaderless).is_some(), mean(row, ElectedRound))),
    ("mean\nterms", |row| mean(row, Terms)),
    ("mean\noverlap", |row| {
        let is_of_interest = row.mean(Leaderless).is_some() || row.mean(Overlap) > Some(0.0);
        only_if(is_of_interest, mean(row, Overlap))
    }),
    ("mean\nleaderless", |row| mean(row, Leaderless)),
    ("messages\nan entry", |row| mean(row, MessagesPerEntry)),
    ("mean\nwait", |row| mean(row, Wait)),
    ("mean\nhandoff", |row| mean(row, Handoff)),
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
        Some(all) if all.is_random() && !row.runs.is_cut_short => "sampled".into(),
        _ => "cut short".into(),
    }),
    ("fewest messages\nwith --ids", |row| arrangement(row, |all| Some(all.cheapest()))),
    ("most messages\nwith --ids", |row| arrangement(row, |all| Some(all.costliest()))),
    ("first failure\nwith --ids", |row| arrangement(row, AllOrders::failure)),
];

/// A text, and what it means wherever it is printed.
const LEGEND: [(&str, &str); 3] = [
    ("±", "± gives the 95% confidence interval of a mean."),
    ("  sampled", "Sampled: something in these runs is random, and each arrangement had one seed."),
    ("  cut short", "Cut short: some runs were stopped early, so their counts are too low."),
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
    terminal::table(words.iter().filter(is_used).count(), &header, rows.iter().map(cells))
}

fn only_if(is_shown: bool, text: String) -> String {
    if is_shown { text } else { String::new() }
}

fn mean(row: &Row, figure: Figure) -> String {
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
