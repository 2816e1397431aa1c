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
        return write_all(plan, (settings, run_for), writer, Box::new(run));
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
    let tell = |recorder: Recorder<'_>| {
        events
            .iter()
            .try_for_each(recorder)
            .map(|()| report)
            .map_err(|source| Error::Write { source })
    };
    write_all(plan, (settings, run_for), writer, Box::new(tell))
}

type Recorded<'a> = Box<dyn FnOnce(Recorder<'_>) -> Result<Report, Error> + 'a>;

fn write_all(
    plan: &Plan,
    (settings, run_for): (&Settings, Option<u64>),
    writer: &mut (dyn Write + Send),
    run: Recorded<'_>,
) -> Result<Report, Error> {
    let failed = |source| Error::Write { source };
    let mut writer = BufWriter::with_capacity(1 << 16, writer);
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
    write_line(&mut writer, &header).map_err(failed)?;

    let mut events = 0;
    let report = run(&mut |event| {
        events += 1;
        write_line(&mut writer, event)
    })?;

    let footer = Footer {
        event: End::End,
        events,
        stop: report.stop.clone(),
        verdict: report.verdict().to_string(),
        explanation: report.explanation().into(),
        elapsed_nanos: report.elapsed().as_nanos() as u64,
        ranks: report.ranks(),
    };
    write_line(&mut writer, &footer).and_then(|()| writer.flush()).map_err(failed)?;
    Ok(report)
}

fn write_line(writer: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *writer, value)?;
    writer.write_all(b"\n")
}
