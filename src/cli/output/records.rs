//! What `compare` measured, as CSV and as JSON. Lengths of time are in rounds.

use serde::Serialize;
use serde_json::json;

use super::comparison::Figure::{
    ElectedRound, Handoff, Latency, Leaderless, Messages, MessagesPerEntry, MessagesPerOperation,
    Overlap, Phases, Refused, Rounds, Succeeded, Terms, Unknown, Wait,
};
use super::comparison::{Comparison, Row, ids, joined};

/// A line of the CSV, or a row in the JSON. Scripts depend on these names and their order, so new ones go at the end.
#[derive(Serialize)]
struct Record<'a> {
    algorithm: &'a str,
    order: &'a str,
    nodes: usize,
    runs: usize,
    verdict: String,
    messages_least: u64,
    messages_mean: Option<f64>,
    messages_most: u64,
    rounds_least: u64,
    rounds_mean: Option<f64>,
    rounds_most: u64,
    formula: String,
    formula_value: Option<f64>,
    messages_per_entry: Option<f64>,
    wait_mean: Option<f64>,
    handoff_mean: Option<f64>,
    messages_ci95: Option<f64>,
    rounds_ci95: Option<f64>,
    messages_per_entry_ci95: Option<f64>,
    wait_ci95: Option<f64>,
    handoff_ci95: Option<f64>,
    phases_mean: Option<f64>,
    phases_ci95: Option<f64>,
    elected_round_mean: Option<f64>,
    elected_round_ci95: Option<f64>,
    terms_mean: Option<f64>,
    terms_ci95: Option<f64>,
    shape: &'a str,
    options: String,
    least_ids: Option<String>,
    most_ids: Option<String>,
    exact: bool,
    least_seed: Option<u64>,
    most_seed: Option<u64>,
    faults: String,
    x: &'a str,
    x_value: Option<f64>,
    failed_runs: u64,
    overlap_rounds_mean: Option<f64>,
    overlap_rounds_ci95: Option<f64>,
    leaderless_rounds_mean: Option<f64>,
    leaderless_rounds_ci95: Option<f64>,
    outage_p50: Option<u64>,
    outage_p99: Option<u64>,
    outage_most: Option<u64>,
    outage_count: u64,
    outages_unfinished: u64,
    operations_ok_mean: Option<f64>,
    operations_refused_mean: Option<f64>,
    operations_unknown_mean: Option<f64>,
    latency_mean: Option<f64>,
    latency_ci95: Option<f64>,
    messages_per_operation: Option<f64>,
    messages_per_operation_ci95: Option<f64>,
}

impl<'a> Record<'a> {
    fn new(row: &'a Row, x: &'a str) -> Self {
        let all = row.all_orders.as_ref();
        let random = all.filter(|all| all.is_random());
        let ((messages_least, messages_most), (rounds_least, rounds_most)) =
            (row.whole_extremes(Messages), row.whole_extremes(Rounds));
        let outages = &row.runs.outages;
        Self {
            algorithm: row.algorithm,
            order: &row.order,
            nodes: row.nodes,
            runs: row.runs.count,
            verdict: row.verdict().to_string(),
            messages_least,
            messages_mean: row.mean(Messages),
            messages_most,
            rounds_least,
            rounds_mean: row.mean(Rounds),
            rounds_most,
            formula: row.formula().into(),
            formula_value: row.textbook(),
            messages_per_entry: row.mean(MessagesPerEntry),
            wait_mean: row.mean(Wait),
            handoff_mean: row.mean(Handoff),
            messages_ci95: row.margin(Messages),
            rounds_ci95: row.margin(Rounds),
            messages_per_entry_ci95: row.margin(MessagesPerEntry),
            wait_ci95: row.margin(Wait),
            handoff_ci95: row.margin(Handoff),
            phases_mean: row.mean(Phases),
            phases_ci95: row.margin(Phases),
            elected_round_mean: row.mean(ElectedRound),
            elected_round_ci95: row.margin(ElectedRound),
            terms_mean: row.mean(Terms),
            terms_ci95: row.margin(Terms),
            shape: &row.shape,
            options: joined(&row.options),
            least_ids: all.map(|all| ids(all.cheapest())),
            most_ids: all.map(|all| ids(all.costliest())),
            exact: row.is_exact(),
            least_seed: random.map(|all| all.cheapest().seed()),
            most_seed: random.map(|all| all.costliest().seed()),
            faults: joined(&row.conditions),
            x,
            x_value: row.setting(x).and_then(|it| it.number()),
            failed_runs: row.failures(),
            overlap_rounds_mean: row.mean(Overlap),
            overlap_rounds_ci95: row.margin(Overlap),
            leaderless_rounds_mean: row.mean(Leaderless),
            leaderless_rounds_ci95: row.margin(Leaderless),
            outage_p50: outages.percentile(50),
            outage_p99: outages.percentile(99),
            outage_most: outages.percentile(100),
            outage_count: outages.count(),
            outages_unfinished: outages.unfinished,
            operations_ok_mean: row.mean(Succeeded),
            operations_refused_mean: row.mean(Refused),
            operations_unknown_mean: row.mean(Unknown),
            latency_mean: row.mean(Latency),
            latency_ci95: row.margin(Latency),
            messages_per_operation: row.mean(MessagesPerOperation),
            messages_per_operation_ci95: row.margin(MessagesPerOperation),
        }
    }
}

/// `x` is the flag that a plot would have along its axis.
pub fn csv(rows: &[Row], x: &str) -> csv::Result<String> {
    let mut bytes = Vec::new();
    let mut writer = csv::Writer::from_writer(&mut bytes);
    for row in rows {
        let mut record = Record::new(row, x);
        // A spreadsheet would calculate a cell that begins like this.
        if record.formula.starts_with(['=', '+', '-', '@', '\t', '\r']) {
            record.formula.insert(0, '\'');
        }
        writer.serialize(record)?;
    }
    drop(writer);
    Ok(String::from_utf8_lossy(&bytes).into())
}

pub fn json(comparison: &Comparison, x: &str) -> String {
    let mut fields = json!({
        "verdict": comparison.verdict().to_string(),
        "explanation": comparison.explanation(),
        "rows": Vec::from_iter(comparison.rows.iter().map(|row| Record::new(row, x))),
    });
    if let Some(limit) = comparison.limit {
        fields["limit"] = limit.to_string().into();
    }
    fields.to_string()
}
