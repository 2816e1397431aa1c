//! Chrome's trace events, for Perfetto.

use std::collections::HashMap;
use std::io::{self, Write};

use serde_json::{Value, json};

use super::looks::Status;
use super::timeline::{Deed, Period, Step, Timeline};

const MICROS_PER_UNIT: f64 = 1000.0;
/// Perfetto counts nanoseconds in 64 bits, which a long run would overflow, and the fractions of a
/// round are lost well before that. So in a run that is longer than this, long waits are shortened.
const LONGEST_TRUE_TO_SCALE: u64 = 1_000_000_000;
const SHORTENED_WAIT: u64 = 1000;

/// Groups of tracks, because slices on one track must nest.
#[derive(Clone, Copy)]
enum Group {
    Messages = 1,
    States,
    Faults,
}

struct Export<'a> {
    timeline: &'a Timeline,
    /// Where each of the timeline's moments lies on the exported axis.
    places: Vec<u64>,
    out: &'a mut dyn Write,
    separator: &'static str,
}

pub(super) fn write(timeline: &Timeline, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(br#"{"displayTimeUnit":"ms","traceEvents":["#)?;
    let mut export = Export { timeline, places: places(timeline), out, separator: "\n" };
    export.name_tracks()?;
    export.messages()?;
    export.states()?;
    export.faults()?;
    out.write_all(b"\n]}\n")
}

fn places(Timeline { moments, end, .. }: &Timeline) -> Vec<u64> {
    let longest = if *end > LONGEST_TRUE_TO_SCALE { SHORTENED_WAIT } else { u64::MAX };
    let (mut places, mut place) = (vec![0], 0);
    for pair in moments.windows(2) {
        place += (pair[1] - pair[0]).min(longest);
        places.push(place);
    }
    places
}

impl Export<'_> {
    /// Where a moment lies on the exported axis. A time after the run lies just past its end.
    fn place(&self, time: u64) -> f64 {
        match self.places.get(self.timeline.moments.partition_point(|&moment| moment < time)) {
            Some(&place) => place as f64,
            None => self.horizon(),
        }
    }

    fn horizon(&self) -> f64 {
        self.place(self.timeline.end) + 0.5
    }

    fn stretch(&self, Period { from, until }: Period) -> (f64, f64) {
        (self.place(from), until.map_or(self.horizon(), |until| self.place(until)))
    }

    fn emit(&mut self, group: Group, track: usize, mut event: Value) -> io::Result<()> {
        (event["pid"], event["tid"]) = ((group as u8).into(), (track + 1).into());
        write!(self.out, "{}{event}", std::mem::replace(&mut self.separator, ",\n"))
    }

    fn name_group(&mut self, group: Group, name: &str) -> io::Result<()> {
        let is_shortened = self.places.last() != Some(&self.timeline.end);
        let notice = if is_shortened { ", with long waits shortened" } else { "" };
        let args = json!({"name": format!("{}: {name}{notice}", self.timeline.title)});
        self.emit(group, 0, json!({"ph": "M", "name": "process_name", "args": args}))
    }

    fn name_track(&mut self, group: Group, track: usize, name: &str) -> io::Result<()> {
        self.emit(group, track, json!({"ph": "M", "name": "thread_name", "args": {"name": name}}))
    }

    fn name_tracks(&mut self) -> io::Result<()> {
        for (group, name) in [(Group::Messages, "messages"), (Group::States, "states")] {
            self.name_group(group, name)?;
            for index in 0..self.timeline.ids.len() {
                self.name_track(group, index, &format!("process {}", self.timeline.label(index)))?;
            }
        }
        Ok(())
    }

    /// Perfetto drops a flow unless a slice encloses each end, so every step gets one.
    fn messages(&mut self) -> io::Result<()> {
        let timeline = self.timeline;
        let mut departures = HashMap::new();
        for (step, (offset, length)) in timeline.steps.iter().zip(slots(&timeline.steps)) {
            let events = phrases(timeline, step);
            let start = self.place(step.time) + offset;
            let times = (start, start + 0.8 * length);
            let args = json!({"events": events, timeline.unit: step.time.to_string()});
            self.emit(Group::Messages, step.index, slice(&events[0], times, args))?;
            departures.extend(sent(step).map(|flight| (flight, start + 0.6 * length)));
            let Some(nth) = step.got else { continue };
            let flight = &timeline.flights[nth];
            let arrival = start + 0.2 * length;
            for (phase, index, time) in
                [("s", flight.from, departures[&nth]), ("f", flight.to, arrival)]
            {
                let event = json!({
                    "ph": phase, "bp": "e", "id": nth, "cat": "message",
                    "name": timeline.kinds[flight.kind].name, "ts": time * MICROS_PER_UNIT,
                });
                self.emit(Group::Messages, index, event)?;
            }
        }
        Ok(())
    }

    fn states(&mut self) -> io::Result<()> {
        let timeline = self.timeline;
        for (index, states) in timeline.states.iter().enumerate() {
            for (span, period) in timeline.spans(index) {
                let times = self.stretch(period);
                if span.status != Status::Idle || span.term.is_some() {
                    let args = json!({"detail": span.caption, "term": span.term});
                    self.emit(Group::States, index, slice(&span.name, times, args))?;
                }
            }
            for state in states {
                let mut args = json!({});
                for (name, text) in &state.values {
                    args[&**name] = text.as_str().into();
                }
                let ts = self.place(state.from) * MICROS_PER_UNIT;
                let event = json!({"ph": "i", "s": "t", "name": "state", "ts": ts, "args": args});
                self.emit(Group::States, index, event)?;
            }
        }
        Ok(())
    }

    /// A track each, since they may overlap in any way.
    fn faults(&mut self) -> io::Result<()> {
        let timeline = self.timeline;
        let mut faults = Vec::new();
        let mut add = |name, period| faults.push((name, self.stretch(period), json!({})));
        for partition in &timeline.partitions {
            add(partition.text.clone(), partition.period);
        }
        for fault in &timeline.link_faults {
            add(fault.text.clone(), fault.period);
        }
        for fault in &timeline.process_faults {
            add(format!("{}: {}", timeline.ids[fault.index], fault.text), fault.period);
        }
        for overlap in &timeline.overlaps {
            add(overlap.text.into(), overlap.period);
        }
        for pause in &timeline.pauses {
            add(format!("pause {}", timeline.ids[pause.index]), pause.period);
        }
        if let Some(failure) = &timeline.failure {
            let (time, args) =
                (self.place(failure.time), json!({"explanation": timeline.explanation}));
            faults.push((timeline.verdict.clone(), (time, time + 0.5), args));
        }
        if !faults.is_empty() {
            self.name_group(Group::Faults, "faults")?;
        }
        for (track, (name, times, args)) in faults.into_iter().enumerate() {
            self.name_track(Group::Faults, track, &name)?;
            self.emit(Group::Faults, track, slice(&name, times, args))?;
        }
        Ok(())
    }
}

fn slice(name: &str, (from, until): (f64, f64), args: Value) -> Value {
    let (ts, dur) = (from * MICROS_PER_UNIT, (until - from) * MICROS_PER_UNIT);
    json!({"ph": "X", "name": name, "ts": ts, "dur": dur, "args": args})
}

fn sent(step: &Step) -> impl Iterator<Item = usize> {
    step.deeds.iter().filter_map(|deed| match deed {
        Deed::Sent(flight) => Some(*flight),
        Deed::Other(_) => None,
    })
}

/// How far into its moment each step begins, and how long it lasts. The steps of one moment share it out, each
/// after those that it depends on, so that no arrow runs backwards.
fn slots(steps: &[Step]) -> Vec<(f64, f64)> {
    let mut slots = Vec::with_capacity(steps.len());
    for moment in steps.chunk_by(|a, b| a.time == b.time) {
        // The earliest turn for each process's next step, and for each flight's arrival.
        let (mut processes, mut flights) = (HashMap::new(), HashMap::new());
        let mut turn_of = |step: &Step| {
            let arrival = step.got.and_then(|flight| flights.get(&flight));
            let turn: u32 = processes.get(&step.index).max(arrival).copied().unwrap_or(0);
            processes.insert(step.index, turn + 1);
            flights.extend(sent(step).map(|flight| (flight, turn + 1)));
            turn
        };
        let turns: Vec<u32> = moment.iter().map(&mut turn_of).collect();
        let length = 1.0 / f64::from(turns.iter().max().map_or(1, |last| last + 1));
        let start = |turn| f64::from(turn) * length;
        slots.extend(turns.into_iter().map(|turn| (start(turn), length)));
    }
    slots
}

/// There is at least one.
fn phrases(timeline: &Timeline, step: &Step) -> Vec<String> {
    let arrival = step.got.map(|nth| {
        let flight = &timeline.flights[nth];
        let verb = if flight.is_dropped { "never gets" } else { "gets" };
        let colon = if flight.fate.is_empty() { "" } else { ": " };
        format!("{verb} {}{colon}{}", flight.text, flight.fate)
    });
    let deeds = step.deeds.iter().map(|deed| match deed {
        Deed::Sent(nth) if timeline.flights[*nth].is_copy => "has it duplicated".into(),
        Deed::Sent(nth) => format!("sends {}", timeline.flights[*nth].text),
        Deed::Other(text) => text.clone(),
    });
    arrival.into_iter().chain(deeds).collect()
}
