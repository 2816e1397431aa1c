//! Going on from a trace. Its steps become moves, whichever engine or check recorded it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::game::{Game, MAX_STEPS};
use crate::base::error::{Error, require};
use crate::cli::problem::Problem;
use crate::driver::Input;
use crate::model::event::{Event, EventKind, Stop};
use crate::model::judge::Spec;
use crate::model::scenario::{At, Fault, Scenario, Settings};
use crate::protocol::Code;
use crate::record::trace::{Header, Line, Trace};

/// A step of a trace, as far as it decides a move.
struct Recorded {
    first: Event,
    choices: Vec<u64>,
    /// The numbers of the messages that it sent and the network copied.
    copied: Vec<u64>,
}

impl Game {
    pub fn from_trace(code: Arc<dyn Code>, trace: Trace<'_>) -> Result<Self, Problem> {
        let (recorded, name) = (trace.algorithm().escape_debug(), code.description().name);
        require(
            trace.algorithm() == name,
            &format!("the trace is of {recorded}, and not of {name}"),
        )?;
        let scenario = without_clock(&trace.header, &*code);
        let (mut beginning, mut rest, mut seen) = (Vec::new(), Vec::new(), BTreeSet::new());
        let (steps, stop) = read(trace)?;
        for step in steps {
            let is_first = seen.insert(step.first.process);
            let is_done = is_first && is_done_before_any_move(&scenario.settings, &step.first);
            if is_done { &mut beginning } else { &mut rest }.push(step);
        }
        let starts = beginning.iter().map(|step| (step.first.process, step.choices.clone()));
        let mut game = Self::starting_with(code, scenario, starts.collect())?;
        beginning.iter().try_for_each(|step| game.copy(step))?;
        // Each time of the trace, with how many moves have been made by its end.
        let mut moves_by = BTreeMap::from([(0, game.length() as u64)]);
        for step in &rest {
            game.follow(step)?;
            moves_by.insert(step.first.round, game.length() as u64);
        }
        if let Stop::Loop { trapped, since } = stop {
            let [trapped, since] = [trapped, since]
                .map(|time| moves_by.range(..=time).next_back().map_or(0, |(_, &moves)| moves));
            game.end_in(Stop::Loop { trapped, since });
        }
        Ok(game)
    }

    /// Once something has gone wrong for good no move is left, and the rest of a trace is dropped.
    fn follow(&mut self, step: &Recorded) -> Result<(), Error> {
        if !self.system.moves().is_empty() {
            let found = self.system.input_of(&step.first);
            let next = found.and_then(|(index, input)| self.system.move_of(index, input));
            let next = next.ok_or_else(|| differs(&step.first))?;
            self.take((next, Some(step.choices.clone())))?;
        }
        self.copy(step)
    }

    fn copy(&mut self, Recorded { first, copied, .. }: &Recorded) -> Result<(), Error> {
        for &number in copied {
            if self.system.moves().is_empty() {
                break;
            }
            let sender = self.system.plan.world.index(first.process);
            let next = sender.and_then(|it| self.system.move_of(it, Input::Copy((it, number))));
            self.take((next.ok_or_else(|| differs(first))?, None))?;
        }
        Ok(())
    }
}

fn differs(Event { round, process, kind }: &Event) -> Error {
    Error::invalid(format!(
        "the algorithm cannot do what the trace says at time {round}: {process} {kind}; try 'replay'"
    ))
}

/// The trace's scenario without what only a run in rounds has. Its faults are among the steps.
fn without_clock(header: &Header, code: &dyn Code) -> Scenario {
    let mut settings = Settings {
        loss: 0.0,
        duplicate: 0.0,
        delay: None,
        reorder: false,
        timed: false,
        max_rounds: None,
        max_messages: None,
        max_in_flight: None,
        run_for: None,
        tick_nanos: None,
        bounds: String::new(),
        ..header.scenario.clone()
    };
    settings.faults.retain(|fault| matches!(fault, Fault::Crash(at) if at.round == 0));
    // In a run a store's clients need not count their operations, and by hand they would make one.
    if header.engine.is_some() && Spec::of(header.goal).is_store {
        settings.operations.get_or_insert(MAX_STEPS as u64);
    }
    // The default timeout depends on the delays.
    let had_delays =
        header.scenario.delay.is_some() || header.scenario.reorder || header.engine.is_some();
    if had_delays && code.description().features.has_timeouts {
        settings.timeout = Some(header.timeout_rounds);
    }
    Scenario::with(settings)
}

fn read(trace: Trace<'_>) -> Result<(Vec<Recorded>, Stop), Problem> {
    let (mut reader, mut steps) = (trace.reader()?, Vec::new());
    loop {
        match reader.next()? {
            Line::Event(event) => gather(&mut steps, event),
            Line::End(footer) => return Ok((steps, footer.stop)),
        }
        if steps.len() > MAX_STEPS {
            let advice = "record only the run's beginning, with --max-rounds or --max-messages";
            return Err(Problem::input(format!("play takes up to {MAX_STEPS} steps; {advice}")));
        }
    }
}

/// A recovery and the start that follows it are one move, and a pause is none.
fn gather(steps: &mut Vec<Recorded>, event: Event) {
    if matches!(event.kind, EventKind::Pause | EventKind::Resume) {
        return;
    }
    let has_just_recovered = |last: &Recorded| {
        (last.first.process, &last.first.kind) == (event.process, &EventKind::Recover)
    };
    let latest = steps.iter().rfind(|step| step.first.process == event.process);
    let is_restart = event.kind == EventKind::Start && latest.is_some_and(has_just_recovered);
    if event.kind.begins_step() && !is_restart {
        return steps.push(Recorded { first: event, choices: Vec::new(), copied: Vec::new() });
    }
    match (event.kind, steps.iter_mut().rfind(|step| step.first.process == event.process)) {
        (EventKind::Draw { value, .. }, Some(step)) => step.choices.push(value),
        (EventKind::Duplicate { number }, Some(step)) => step.copied.push(number),
        _ => {}
    }
}

/// For the first step of a process. Its time does not tell, since on `free` a thread may be late.
fn is_done_before_any_move(
    settings: &Settings,
    &Event { process: id, ref kind, .. }: &Event,
) -> bool {
    let starts = settings.initiators.iter().filter(|at| at.id == id).map(|at| at.round);
    match kind {
        EventKind::Start => starts.min().is_none_or(|round| round == 0),
        EventKind::Crash => settings.faults.contains(&Fault::Crash(At { id, round: 0 })),
        _ => false,
    }
}
