//! Chrome's trace events, for Perfetto.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde_json::{Value, json};

use super::timeline::{Status, Timeline};

const MICROS_PER_UNIT: f64 = 1000.0;
/// Two groups of tracks, because slices on one track must nest.
const MESSAGES: u32 = 1;
const STATES: u32 = 2;

pub(super) fn write(timeline: &Timeline, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(br#"{"displayTimeUnit":"ms","traceEvents":["#)?;
    let mut separator = "\n";
    let mut emit =
        |event: Value| write!(out, "{}{event}", std::mem::replace(&mut separator, ",\n"));
    let micros = |time: u64, part: f64| (time as f64 + part) * MICROS_PER_UNIT;

    for (pid, name) in [(MESSAGES, "messages"), (STATES, "states")] {
        let name = format!("{}: {name}", timeline.title);
        emit(json!({"ph": "M", "name": "process_name", "pid": pid, "args": {"name": name}}))?;
        for (id, tid) in timeline.ids.iter().zip(1..) {
            let args = json!({"name": format!("process {id}")});
            emit(json!({"ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": args}))?;
        }
    }

    // Perfetto drops a flow unless a slice encloses each end, so every turn gets one.
    let mut turns: BTreeMap<(u64, usize), Vec<String>> = BTreeMap::new();
    let mut tell = |time, seat, text| turns.entry((time, seat)).or_default().push(text);
    for flight in &timeline.flights {
        if let Some(ended) = flight.ended {
            let verb = if flight.is_dropped { "never gets" } else { "gets" };
            tell(ended, flight.to, format!("{verb} {}", flight.text));
        }
    }
    timeline.marks.iter().for_each(|mark| tell(mark.time, mark.seat, mark.text.clone()));
    timeline
        .flights
        .iter()
        .for_each(|flight| tell(flight.sent, flight.from, format!("sends {}", flight.text)));
    for ((time, seat), events) in turns {
        emit(json!({
            "ph": "X", "name": events[0], "pid": MESSAGES, "tid": seat + 1,
            "ts": micros(time, 0.0), "dur": micros(0, 0.8), "args": {"events": events},
        }))?;
    }
    for (id, flight) in timeline.flights.iter().enumerate() {
        let Some(ended) = flight.ended else { continue };
        for (phase, seat, ts) in
            [("s", flight.from, micros(flight.sent, 0.6)), ("f", flight.to, micros(ended, 0.2))]
        {
            emit(json!({
                "ph": phase, "bp": "e", "id": id, "cat": "message", "name": timeline.kinds[flight.kind].name,
                "pid": MESSAGES, "tid": seat + 1, "ts": ts,
            }))?;
        }
    }

    for seat in 0..timeline.ids.len() {
        for (span, until) in timeline.spans(seat).filter(|(span, _)| span.status != Status::Idle) {
            let ts = micros(span.from, 0.0);
            emit(json!({
                "ph": "X", "name": span.status, "pid": STATES, "tid": seat + 1,
                "ts": ts, "dur": until * MICROS_PER_UNIT - ts, "args": {"detail": span.detail},
            }))?;
        }
    }
    out.write_all(b"\n]}\n")
}
