//! A run's report, for people.

use crate::base::error::with_flags;
use crate::cli::terminal;
use crate::front::catalog::Entry;
use crate::model::event::Stop;
use crate::model::report::words::thousands;
pub(crate) use crate::model::report::words::{Rows, count};
use crate::model::scenario::{Aimed, Fault};
use crate::record::json::Fields;
use crate::{Engine, Goal, Report, Verdict};

pub fn layout(title: &str, rows: &Rows, rest: &str) -> String {
    let rows: String = rows.iter().map(|(label, text)| format!("{label:<10}{text}\n")).collect();
    format!("{title}\n\n{rows}\n{rest}")
}

pub fn explanation(report: &Report) -> String {
    // Only this one names a method. A panic's message must stay as it is.
    if report.limit().is_some() {
        with_flags(report.explanation())
    } else {
        report.explanation().into()
    }
}

pub fn verdict_rows(entry: &Entry, report: &Report) -> Rows {
    let mut rows = vec![("verdict", format!("{}: {}", report.verdict(), explanation(report)))];
    if may_yet_succeed(report) {
        let hint =
            "the run was not over, so it may only have needed more time; try a longer --run-for";
        rows.push(("note", hint.into()));
    }
    if !matches!(report.verdict(), Verdict::Ok | Verdict::Panicked) {
        rows.extend(entry.facts.assumptions.map(|text| ("note", text.into())));
    }
    rows
}

/// The texts of the rows that are notes.
pub fn notes(rows: &Rows) -> Vec<String> {
    rows.iter().filter(|(label, _)| *label == "note").map(|(_, text)| text.clone()).collect()
}

/// Whether it failed only by how things stood when its time was up, as in the middle of a failover.
fn may_yet_succeed(report: &Report) -> bool {
    let is_for_good = report.ruling.moment.is_some();
    matches!(report.stop, Stop::RunFor(_)) && report.verdict() != Verdict::Ok && !is_for_good
}

/// The same as one JSON object.
pub fn run_as_json(entry: &Entry, report: &Report, story: Option<&str>) -> String {
    let mut fields = Fields::of(report);
    fields.explanation = explanation(report);
    fields.notes = Some(notes(&verdict_rows(entry, report)));
    fields.story = story.map(|story| story.lines().map(str::trim).collect());
    serde_json::to_string(&fields).expect("plain data with text or integer keys always serialises")
}

pub fn run(entry: &Entry, report: &Report) -> String {
    let mut rows = verdict_rows(entry, report);
    for Aimed { asked, struck, .. } in &report.aimed {
        if let Some((flag, value)) = struck.as_ref().map(Fault::flag) {
            rows.push(("fault", format!("--{flag} {} was --{flag} {value}", asked.flag().1)));
        }
    }
    rows.extend((entry.spec().rows)(report));
    rows.extend(outages(report).map(|text| ("outages", text)));
    let result = |(name, value): &(String, String)| ("result", format!("{name}: {value}"));
    rows.extend(report.results().iter().map(result));
    rows.extend(
        report.rounds().map(|rounds| ("rounds", thousands(rounds) + &report.pace.aside(rounds))),
    );
    rows.extend(message_rows(report));
    rows.extend(textbook(entry, report).map(|text| ("textbook", text)));

    let phase = |phase: &crate::Phase| {
        let cells = [phase.number().into(), phase.candidates(), phase.messages()];
        cells.map(thousands).to_vec()
    };
    let phases = match report.phases() {
        [] => String::new(),
        phases => terminal::table(
            0,
            &["phase", "candidates", "messages"],
            phases.iter().map(phase).collect(),
        ),
    };
    layout(&title(report), &rows, &phases)
}

fn title(report: &Report) -> String {
    let nodes = report.processes().len() as u64;
    let mut system = count(nodes, "process", "processes");
    if let Some(links) = report.links() {
        system += &format!(" and {}", count(links, "link", "links"));
    }
    let is_threaded =
        matches!(report.engine(), Some(Engine::Lockstep | Engine::Free | Engine::Mpi));
    let mut threads = count(if is_threaded { nodes } else { 1 }, "thread", "threads");
    if let Some(ranks) = report.ranks() {
        threads += &format!(" on {}", count(ranks as u64, "rank", "ranks"));
    }
    let (engine, seconds) = (report.engine_name(), report.elapsed().as_secs_f64());
    format!("{} on {system} ({engine}, {threads}, {seconds:.3} s)", report.algorithm())
}

/// The spells without a leader, if there were any after the first election.
fn outages(report: &Report) -> Option<String> {
    let (all, unit) = (report.outages(), report.clock().unit());
    let length =
        |&rounds: &u64| count(rounds, unit, &format!("{unit}s")) + &report.pace.aside(rounds);
    let longest = all.iter().max()?;
    let lengths = match all.len() {
        ..=4 => Vec::from_iter(all.iter().map(length)).join(", "),
        _ => format!("the longest of {}", length(longest)),
    };
    let end = match (report.outcome.ends_in_outage, all.len()) {
        (false, _) => "",
        (true, 1) => "; it was not over when the run ended",
        (true, _) => "; the last was not over when the run ended",
    };
    let is_cut = |it: &Aimed| matches!(it.struck, Some(Fault::Partition(_) | Fault::Cut { .. }));
    let caveat = match report.aimed.iter().any(is_cut) {
        true => "; a leader that is cut off counts until it resigns or loses its majority",
        false => "",
    };
    Some(format!(
        "{}: {lengths}{end}{caveat}",
        count(all.len() as u64, "spell without a leader", "spells without a leader")
    ))
}

fn message_rows(report: &Report) -> Rows {
    let mut kinds: Vec<&str> = report.kinds().collect();
    kinds.sort_by_key(|kind| std::cmp::Reverse(report.sent(kind)));
    let kinds: Vec<String> =
        kinds.iter().map(|kind| format!("{} {kind}", thousands(report.sent(kind)))).collect();
    let colon = if kinds.is_empty() { "" } else { ": " };
    let mut rows =
        vec![("messages", format!("{}{colon}{}", thousands(report.messages()), kinds.join(", ")))];

    let mut mishaps = Vec::new();
    for (count, what) in [
        (report.dropped(), "dropped"),
        (report.duplicated(), "duplicated"),
        (report.in_flight(), "still in flight"),
    ] {
        if count > 0 {
            mishaps.push(format!("{} {what}", thousands(count)));
        }
    }
    if !mishaps.is_empty() {
        rows.push(("network", mishaps.join(", ")));
    }
    rows
}

fn textbook(entry: &Entry, report: &Report) -> Option<String> {
    let case = report.case(None);
    let cost = entry.cost(&case)?;
    if !entry.description.is_initiated || entry.spec().command != "elect" || cost.messages.is_nan()
    {
        return Some((entry.spec().against_textbook)(report, cost));
    }
    let (first, winner) = match report.goal() {
        Goal::LowestLeader => ("highest", "lowest"),
        _ => ("lowest", "highest"),
    };
    let (formula, expected) = (cost.formula, thousands(cost.messages.round() as u64));
    let setting =
        case.is_winner_crashed().then(|| format!(", with the {winner} down from the start"));
    Some(format!(
        "{formula} = {expected}, for one election started by the {first} id{}",
        setting.unwrap_or_default()
    ))
}
