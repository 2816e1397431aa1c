//! A store's part of a printed report, and of `--json`.

use serde_json::{Value, json};

use super::super::leaders::rounds;
use super::super::spec::Fields;
use crate::model::report::words::{Rows, decimal, thousands};
use crate::model::report::{Call, Report};
use crate::protocol::Cost;

pub(super) fn fields(report: &Report) -> Fields {
    let [ok, refused, unknown] = ["ok", "refused", "unknown"].map(|it| report.operations(it));
    let latency = report.latency();
    vec![
        ("operations", json!({"ok": ok, "refused": refused, "unknown": unknown})),
        ("latency_mean", json!(latency.map(|it| it.mean()))),
        ("latency_longest", json!(latency.map(|it| it.longest()))),
        ("messages_per_operation", json!(report.messages_per_operation())),
        ("leader", json!(report.leader())),
        ("outages", json!(report.outages())),
        ("history", report.history().iter().map(entry).collect()),
    ]
}

fn entry(call: &Call) -> Value {
    let mut entry = call.operation().json();
    let fields = [
        ("client", Some(call.client().into())),
        ("process", Some(call.process.into())),
        ("called", Some(call.called.into())),
        ("outcome", Some(call.outcome().into())),
        ("returned", call.returned.map(Value::from)),
        ("result", call.answer.map(|answer| answer.json())),
        ("blamed", call.is_blamed.then_some(true.into())),
    ];
    for (name, value) in fields {
        value.into_iter().for_each(|value| entry[name] = value);
    }
    entry
}

pub(super) fn rows(report: &Report) -> Rows {
    let [ok, refused, unknown] =
        ["ok", "refused", "unknown"].map(|it| thousands(report.operations(it)));
    let mut rows =
        vec![("history", format!("{ok} succeeded, {refused} refused, {unknown} unknown"))];
    if let (Some(latency), Some(messages)) = (report.latency(), report.messages_per_operation()) {
        let (mean, longest) = (decimal(latency.mean()), rounds(report, latency.longest()));
        rows.push(("latency", format!("{mean} on average, and {longest} at most")));
        rows.push(("cost", format!("{} messages for each that succeeded", decimal(messages))));
    }
    rows.extend(report.leader().map(|id| ("leader", report.names.of(id).to_string())));
    rows
}

pub(super) fn against_textbook(_: &Report, Cost { formula, messages }: Cost) -> String {
    format!("{formula} = {} for each operation", decimal(messages))
}
