//! What `compare` measured, as CSV and as JSON. Lengths of time are in rounds.

use serde_json::{Value, json};

use super::comparison::Figure::{
    ElectedRound, Handoff, Latency, Leaderless, Messages, MessagesPerEntry, MessagesPerOperation,
    Overlap, Phases, Refused, Rounds, Succeeded, Terms, Unknown, Wait,
};
use super::comparison::{Comparison, Row, ids, joined};

/// A line of the CSV, or a row in the JSON. Scripts depend on these names and their order, so new ones go at the end.
fn record(row: &Row, formula: &str, x: &str) -> Vec<(&'static str, Value)> {
    let all = row.all_orders.as_ref();
    let random = all.filter(|all| all.is_random());
    let (messages_least, messages_most) = row.whole_extremes(Messages);
    let (rounds_least, rounds_most) = row.whole_extremes(Rounds);
    let outages = &row.runs.outages;
    vec![
        ("algorithm", row.algorithm.into()),
        ("order", row.order.as_str().into()),
        ("nodes", row.nodes.into()),
        ("runs", row.runs.count.into()),
        ("verdict", row.verdict().to_string().into()),
        ("messages_least", messages_least.into()),
        ("messages_mean", row.mean(Messages).into()),
        ("messages_most", messages_most.into()),
        ("rounds_least", rounds_least.into()),
        ("rounds_mean", row.mean(Rounds).into()),
        ("rounds_most", rounds_most.into()),
        ("formula", formula.into()),
        ("formula_value", row.textbook().into()),
        ("messages_per_entry", row.mean(MessagesPerEntry).into()),
        ("wait_mean", row.mean(Wait).into()),
        ("handoff_mean", row.mean(Handoff).into()),
        ("messages_ci95", row.margin(Messages).into()),
        ("rounds_ci95", row.margin(Rounds).into()),
        ("messages_per_entry_ci95", row.margin(MessagesPerEntry).into()),
        ("wait_ci95", row.margin(Wait).into()),
        ("handoff_ci95", row.margin(Handoff).into()),
        ("phases_mean", row.mean(Phases).into()),
        ("phases_ci95", row.margin(Phases).into()),
        ("elected_round_mean", row.mean(ElectedRound).into()),
        ("elected_round_ci95", row.margin(ElectedRound).into()),
        ("terms_mean", row.mean(Terms).into()),
        ("terms_ci95", row.margin(Terms).into()),
        ("shape", row.shape.as_str().into()),
        ("options", joined(&row.options).into()),
        ("least_ids", all.map(|all| ids(all.cheapest())).into()),
        ("most_ids", all.map(|all| ids(all.costliest())).into()),
        ("exact", row.is_exact().into()),
        ("least_seed", random.map(|all| all.cheapest().seed()).into()),
        ("most_seed", random.map(|all| all.costliest().seed()).into()),
        ("faults", joined(&row.conditions).into()),
        ("x", x.into()),
        ("x_value", row.setting(x).and_then(|it| it.number()).into()),
        ("failed_runs", row.failures().into()),
        ("overlap_rounds_mean", row.mean(Overlap).into()),
        ("overlap_rounds_ci95", row.margin(Overlap).into()),
        ("leaderless_rounds_mean", row.mean(Leaderless).into()),
        ("leaderless_rounds_ci95", row.margin(Leaderless).into()),
        ("outage_p50", outages.percentile(50).into()),
        ("outage_p99", outages.percentile(99).into()),
        ("outage_most", outages.percentile(100).into()),
        ("outage_count", outages.count().into()),
        ("outages_unfinished", outages.unfinished.into()),
        ("operations_ok_mean", row.mean(Succeeded).into()),
        ("operations_refused_mean", row.mean(Refused).into()),
        ("operations_unknown_mean", row.mean(Unknown).into()),
        ("latency_mean", row.mean(Latency).into()),
        ("latency_ci95", row.margin(Latency).into()),
        ("messages_per_operation", row.mean(MessagesPerOperation).into()),
        ("messages_per_operation_ci95", row.margin(MessagesPerOperation).into()),
    ]
}

/// `x` is the flag that a plot would have along its axis.
pub fn csv(rows: &[Row], x: &str) -> csv::Result<String> {
    let mut bytes = Vec::new();
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(&mut bytes);
    for (place, row) in rows.iter().enumerate() {
        let mut formula = row.formula().to_owned();
        // A spreadsheet would calculate a cell that begins like this.
        if formula.starts_with(['=', '+', '-', '@', '\t', '\r']) {
            formula.insert(0, '\'');
        }
        let (names, cells): (Vec<_>, Vec<_>) = record(row, &formula, x).into_iter().unzip();
        if place == 0 {
            writer.write_record(names)?;
        }
        writer.serialize(cells)?;
    }
    drop(writer);
    Ok(String::from_utf8_lossy(&bytes).into())
}

pub fn json(comparison: &Comparison, x: &str) -> String {
    let object = |row: &Row| Value::from_iter(record(row, row.formula(), x));
    let mut fields = json!({
        "verdict": comparison.verdict().to_string(),
        "explanation": comparison.explanation(),
        "rows": Value::from_iter(comparison.rows.iter().map(object)),
    });
    if let Some(limit) = comparison.limit {
        fields["limit"] = limit.to_string().into();
    }
    fields.to_string()
}
