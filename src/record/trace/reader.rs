//! Reading a trace, and refusing one that no run could have written.
//!
//! This needs none of the protocol's code, so replay and the pictures share it.

use std::collections::HashMap;

use super::format::{Footer, Header};
use super::lines::{Line, Lines};
use super::{Trace, TraceError, corrections};
use crate::model::event::{Event, EventKind, Stop};
use crate::model::judge::{Ending, Judge, Observation, Ruling, Spec, Verdict};
use crate::model::scenario::script::{self, Script, Starters};
use crate::model::scenario::{Clock, Scripted, lay_out, weigh};
use crate::protocol::{DropCause, Id, Index, World};

pub(crate) struct Reader<'a> {
    pub(crate) header: Header,
    pub(crate) world: World,
    pub(crate) lines: Lines<'a>,
    pub(crate) judge: Judge,
    ending: Ending,
    /// The crashes, recoveries and pauses still to come, the next one last.
    script: Script,
    /// The round and the process of the step under way.
    step: Option<(u64, Index)>,
    processes: Vec<Process>,
    /// By sender and number.
    in_flight: HashMap<(Index, u64), Flight>,
}

#[derive(Clone, Default)]
struct Process {
    sent: u64,
    round: u64,
    is_paused: bool,
}

struct Flight {
    to: Index,
    sent_in: u64,
    copies: u64,
}

fn ensure(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

impl<'a> Trace<'a> {
    pub(crate) fn reader(self) -> Result<Reader<'a>, TraceError> {
        let Self { header, lines } = self;
        let name = header.algorithm.escape_debug().to_string();
        let laid_out = lay_out(&header.scenario, header.topology, &name).and_then(|mut world| {
            if Spec::of(header.goal).needs_weights {
                world.weights = weigh(&header.scenario, &world)?;
            }
            if Spec::of(header.goal).is_store {
                world.timeout_rounds = header.timeout_rounds;
                world.demand = header.scenario.demand(&world, header.engine.is_some())?;
            }
            Ok((script::write(&header.scenario, &world, Starters::Everyone)?, world))
        });
        let (mut script, world) = laid_out.map_err(|error| lines.refusal(error))?;
        for lines in script.values_mut() {
            lines.retain(|&(_, scripted)| scripted != Scripted::Start);
            lines.reverse();
        }
        Ok(Reader {
            judge: Judge::new(header.rules(), &world),
            ending: Ending {
                stop: Stop::Finished,
                last_round: 0,
                panic: None,
                was_idle: true,
                missed: header.scenario.missed(),
            },
            script,
            step: None,
            processes: vec![Process::default(); world.ids.len()],
            in_flight: HashMap::new(),
            header,
            world,
            lines,
        })
    }
}

impl Reader<'_> {
    pub(crate) fn next(&mut self) -> Result<Line, TraceError> {
        let mut line = self.lines.next()?;
        self.accept(&mut line)?;
        Ok(line)
    }

    /// For a line that has just been read from `lines`.
    pub(super) fn accept(&mut self, line: &mut Line) -> Result<(), TraceError> {
        let outcome = match line {
            Line::Event(event) => self.follow(event),
            Line::End(footer) => self.end(footer),
        };
        outcome.map_err(|cause| self.lines.damaged(cause))
    }

    /// What the judge makes of the events, once the footer has been read.
    pub(crate) fn ruling(&self) -> Ruling {
        self.judge.conclude(&self.world, &self.ending)
    }

    fn index(&self, id: Id) -> Result<Index, String> {
        self.world.index(id).ok_or_else(|| format!("there is no process with id {id}"))
    }

    fn follow(&mut self, event: &Event) -> Result<(), String> {
        let (round, index) = (event.round, self.index(event.process)?);
        if event.kind.begins_step() {
            self.begin_step(round, index, &event.kind)?;
        }
        ensure(self.step == Some((round, index)), "this is no part of the step that it follows")?;
        self.ending.was_idle &=
            !matches!(event.kind, EventKind::Deliver { .. } | EventKind::Timeout { .. });
        let observation = match event.kind {
            EventKind::Send { to, number, .. } => {
                return self.send(index, self.index(to)?, number, round);
            }
            EventKind::Duplicate { number } => {
                let original = self.in_flight.get_mut(&(index, number)).filter(|it| it.copies == 1);
                original.ok_or("a message is duplicated that was never sent")?.copies += 1;
                return Ok(());
            }
            EventKind::Copy { number, .. } => {
                let original = self.in_flight.get_mut(&(index, number));
                original.ok_or("a message is copied that is not in flight")?.copies += 1;
                return Ok(());
            }
            EventKind::Deliver { from, number, .. } | EventKind::Drop { from, number, .. } => {
                return self.arrive((self.index(from)?, number), index, round);
            }
            EventKind::Panic { ref text } => {
                let panics = self.ending.panic.take().into_iter().chain([(index, text.clone())]);
                self.ending.panic = panics.min();
                return Ok(());
            }
            EventKind::Output { output } => Observation::Output(output),
            EventKind::Request { request } => Observation::Request(request),
            EventKind::Crash => Observation::Crash,
            EventKind::Recover => Observation::Recover,
            EventKind::Pause => Observation::Pause,
            EventKind::Resume => Observation::Resume,
            _ => return Ok(()),
        };
        self.judge.observe(&self.world, round, index, observation);
        Ok(())
    }

    fn begin_step(&mut self, round: u64, index: Index, kind: &EventKind) -> Result<(), String> {
        let (clock, is_down) = (self.header.clock(), self.judge.roster.down.contains(&index));
        let before = self.step.replace((round, index)).unwrap_or_default();
        let process = &mut self.processes[index as usize];
        // On `free` each thread reads the clock for itself.
        let earliest = if clock == Clock::Ticks { process.round } else { before.0 };
        ensure(round >= earliest, "the rounds run backwards")?;
        let is_in_order = clock != Clock::Rounds || (round, index) >= before;
        ensure(is_in_order, "the steps of a round are not in the order of the processes")?;
        (process.round, self.ending.last_round) = (round, round.max(self.ending.last_round));

        let (scripted, may_happen) = match kind {
            EventKind::Crash => (Some(Scripted::Crash), !is_down),
            EventKind::Recover => (Some(Scripted::Recover), is_down),
            EventKind::Pause => (Some(Scripted::Pause), clock != Clock::Steps),
            EventKind::Resume => (Some(Scripted::Resume), process.is_paused),
            EventKind::Drop { cause: DropCause::Crash, .. } => (None, is_down),
            EventKind::Drop { .. } => (None, true),
            EventKind::Copy { .. } => (None, self.header.engine.is_none()),
            _ => (None, !is_down && !process.is_paused),
        };
        ensure(may_happen, "that cannot happen to a process in the state that it is in")?;
        // It is the network that makes a copy, so a pause of the sender goes on.
        if !matches!(kind, EventKind::Copy { .. }) {
            process.is_paused = scripted == Some(Scripted::Pause);
        }
        // A check chooses crashes and restarts of its own.
        if clock == Clock::Steps {
            return Ok(());
        }
        // So does a timed one, beside those of its script.
        let may_be_chosen = self.header.engine.is_none() && *kind == EventKind::Crash;
        let script = self.script.get_mut(&index);
        let due = script.and_then(|lines| lines.pop_if(|&mut (due, _)| due <= round));
        match due {
            Some((due, line))
                if Some(line) == scripted && (due == round || clock == Clock::Ticks) =>
            {
                Ok(())
            }
            None if scripted.is_none() || may_be_chosen => Ok(()),
            // On `free` a thread that is late makes its first start before it follows its script.
            Some(line) if clock == Clock::Ticks && *kind == EventKind::Start => {
                self.script.entry(index).or_default().push(line);
                Ok(())
            }
            _ => Err("the crashes, recoveries and pauses here are not those of the header".into()),
        }
    }

    fn send(&mut self, from: Index, to: Index, number: u64, round: u64) -> Result<(), String> {
        let sent = &mut self.processes[from as usize].sent;
        ensure(number == *sent, "the process's messages are not numbered in order")?;
        *sent += 1;
        self.in_flight.insert((from, number), Flight { to, sent_in: round, copies: 1 });
        ensure(self.world.links.joins(from, to), "a message is sent where there is no link")
    }

    fn arrive(&mut self, message: (Index, u64), index: Index, round: u64) -> Result<(), String> {
        let takes_a_round = self.header.clock() == Clock::Rounds;
        let flight = self.in_flight.get_mut(&message).filter(|flight| flight.to == index);
        let flight = flight.ok_or("a message arrives that is not in flight")?;
        let is_in_time = round > flight.sent_in || (round == flight.sent_in && !takes_a_round);
        flight.copies -= 1;
        if flight.copies == 0 {
            self.in_flight.remove(&message);
        }
        ensure(is_in_time, "a message arrives before it can have left")
    }

    fn end(&mut self, footer: &mut Footer) -> Result<(), String> {
        self.ending.stop = footer.stop.clone();
        let ruling = self.ruling();
        ensure(
            self.has_stopped_as_told(&ruling),
            "the events do not end as the \"end\" line says",
        )?;
        if corrections::explains_verdict(self.header.version, &footer.verdict, ruling.verdict) {
            footer.verdict = ruling.verdict.to_string();
        }
        if footer.verdict != ruling.verdict.to_string() {
            let (told, found) = (footer.verdict.escape_debug(), ruling.verdict);
            return Err(format!(
                "it says that the verdict is {told}, but by the events the verdict is {found}"
            ));
        }
        // Wording changes between releases, so another sentence is no damage. Nor is it believed.
        if !footer.explanation.starts_with(&ruling.explanation) {
            footer.explanation = ruling.explanation;
        }
        Ok(())
    }

    fn has_stopped_as_told(&self, ruling: &Ruling) -> bool {
        let (clock, last_round) = (self.header.clock(), self.ending.last_round);
        let is_held = |flight: &Flight| self.processes[flight.to as usize].is_paused;
        let has_followed_script = |last: u64| {
            clock != Clock::Rounds || self.script.values().flatten().all(|&(due, _)| due > last)
        };
        match self.ending.stop {
            Stop::Finished => has_followed_script(u64::MAX) && self.in_flight.values().all(is_held),
            // Its clients were done with it.
            Stop::RunFor(last) if self.judge.store().is_some() && self.header.run_for.is_none() => {
                has_followed_script(last)
            }
            Stop::MaxRounds(most) | Stop::RunFor(most) => {
                let given = match self.ending.stop {
                    Stop::RunFor(_) => self.header.run_for,
                    _ => {
                        self.header.scenario.max_rounds.map(|given| given.min(most)).or(Some(most))
                    }
                };
                given == Some(most) && last_round <= most && has_followed_script(most)
            }
            Stop::MaxMessages(most) => self.processes.iter().map(|it| it.sent).sum::<u64>() > most,
            Stop::Panic => self.ending.panic.is_some(),
            Stop::Loop { trapped, since } if trapped > since => false,
            Stop::Violation | Stop::Endless | Stop::Loop { .. } | Stop::Unfinished => {
                self.header.engine.is_none() && ruling.verdict != Verdict::Ok
            }
            Stop::MaxTimeouts(_)
            | Stop::MaxInFlight(_)
            | Stop::Violated(_)
            | Stop::TimeLimit
            | Stop::Cancelled => true,
        }
    }
}
