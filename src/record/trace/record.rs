//! Writing a trace as the run goes.

use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use serde::Serialize;

use super::format::{End, FORMAT, Footer, Header, VERSION};
use crate::base::error::Error;
use crate::driver::Recorder;
use crate::model::event::{Event, Stop};
use crate::model::plan::Plan;
use crate::model::report::Report;
use crate::model::scenario::{Scenario, Settings};
use crate::protocol::Code;
use crate::running::engine::execute;

/// Runs a scenario to its end, into a trace.
pub(crate) fn record(
    scenario: &Scenario,
    code: &dyn Code,
    writer: &mut (dyn Write + Send),
) -> Result<Report, Error> {
    let plan = Arc::new(Plan::new(code, scenario, Some(scenario.engine))?);
    write(&plan, writer, |recorder| execute(&plan, code, Some(recorder)))
}

/// Writes the header, the events that `run` produces, and the footer.
pub(crate) fn write(
    plan: &Plan,
    writer: &mut (dyn Write + Send),
    run: impl FnOnce(Recorder<'_>) -> Result<Report, Error>,
) -> Result<Report, Error> {
    let settings = &plan.scenario.settings;
    if settings.next_leader_fault().is_none() {
        let run_for = plan.limits.ends_there.then_some(plan.limits.rounds);
        let mut trace = Writer::begin(plan, settings, run_for, writer)?;
        let report = run(&mut |event| trace.event(event))?;
        return trace.end(report);
    }
    // The header says whom each fault strikes, and here only the run can tell.
    let mut events = Vec::new();
    let report = run(&mut |event| {
        events.push(event.clone());
        Ok(())
    })?;
    write_held(plan, &settings.after(&report.aimed), &events, report, writer)
}

/// Writes a run that is over, and has had these settings in the end.
pub(crate) fn write_held(
    plan: &Plan,
    settings: &Settings,
    events: &[Event],
    report: Report,
    writer: &mut (dyn Write + Send),
) -> Result<Report, Error> {
    let run_for = if let Stop::RunFor(last) = report.stop { Some(last) } else { settings.run_for };
    let mut trace = Writer::begin(plan, settings, run_for, writer)?;
    for event in events {
        trace.event(event).map_err(failed)?;
    }
    trace.end(report)
}

struct Writer<'a> {
    out: BufWriter<&'a mut (dyn Write + Send)>,
    /// The line of the latest event. Its room is used again for the next.
    line: Vec<u8>,
    events: u64,
}

impl<'a> Writer<'a> {
    fn begin(
        plan: &Plan,
        settings: &Settings,
        run_for: Option<u64>,
        out: &'a mut (dyn Write + Send),
    ) -> Result<Self, Error> {
        let header = Header {
            format: FORMAT.into(),
            version: VERSION,
            algorithm: plan.algorithm.into(),
            topology: plan.world.links.kind(),
            goal: plan.goal,
            engine: plan.engine,
            timeout_rounds: plan.world.timeout_rounds,
            run_for,
            servers: plan.features.servers,
            scenario: settings.stored(),
        };
        let mut out = BufWriter::with_capacity(1 << 16, out);
        write_line(&mut out, &header).map_err(failed)?;
        Ok(Self { out, line: Vec::new(), events: 0 })
    }

    fn event(&mut self, event: &Event) -> io::Result<()> {
        self.events += 1;
        self.line.clear();
        serde_json::to_writer(&mut self.line, event)?;
        self.line.push(b'\n');
        self.out.write_all(&self.line)
    }

    fn end(mut self, report: Report) -> Result<Report, Error> {
        let footer = Footer {
            event: End::End,
            events: self.events,
            stop: report.stop.clone(),
            verdict: report.verdict().to_string(),
            explanation: report.explanation().into(),
            elapsed_nanos: report.elapsed().as_nanos() as u64,
            ranks: report.ranks(),
        };
        write_line(&mut self.out, &footer).and_then(|()| self.out.flush()).map_err(failed)?;
        Ok(report)
    }
}

fn write_line(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}

fn failed(source: io::Error) -> Error {
    Error::Write { source }
}
