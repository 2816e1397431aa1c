//! Driving fresh state machines through a recorded schedule.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::corrections;
use super::lines::Line;
use super::respelling::Respelling;
use super::{Reader, Trace, TraceError};
use crate::driver::{Input, Monitor, Node};
use crate::model::event::{Event, EventKind, Stop};
use crate::model::judge::{Judge, Limit, Rules, Verdict};
use crate::model::plan::Plan;
use crate::model::report::Report;
use crate::model::scenario::{Clock, Engine, Scenario, Scripted, Stopper};
use crate::protocol::{
    BY_INDEX, Breach, Code, DropCause, Id, Index, MessageId, Packet, Protocol, Typed,
};
use crate::record::story::Narrator;
use crate::running::execution::Execution;

impl Trace<'_> {
    /// Feeds fresh state machines the recorded inputs, on this thread, and returns the report of
    /// the recorded run. That works for every engine, and for the failures that a check finds.
    ///
    /// # Errors
    ///
    /// [`TraceError::Diverged`] at the first event that the code no longer produces, or another
    /// error if the trace cannot be read.
    pub fn replay<P: Protocol>(self, new: impl Fn(Id) -> P + Sync) -> Result<Report, TraceError> {
        self.replay_code(&Typed::new(&new), &Stopper::default()).map(|(report, _)| report)
    }

    /// Also gives the story, if the run failed.
    pub(crate) fn replay_code(
        self,
        code: &dyn Code,
        stopper: &Stopper,
    ) -> Result<(Report, Option<String>), TraceError> {
        let name = code.description().name;
        let (algorithm, version) =
            (self.algorithm().escape_debug().to_string(), self.header.version);
        let mut result = drive(self.reader()?, code, &stopper.started());
        if let Err(TraceError::Diverged { replayed, .. }) = &mut result {
            if algorithm != name {
                *replayed += &format!(" (this is {name}, and the trace is of {algorithm})");
            } else if let Some(change) = corrections::since(name, version) {
                *replayed += &format!(
                    " ({name} has since been corrected: {change}. The trace can still be drawn)"
                );
            }
        }
        result
    }
}

fn drive(
    mut reader: Reader<'_>,
    code: &dyn Code,
    stopper: &Stopper,
) -> Result<(Report, Option<String>), TraceError> {
    let header = &reader.header;
    let plan = Plan::of_past_run(code, &Scenario::with(header.scenario.clone()), header.engine);
    let mut plan = plan.map_err(|error| reader.lines.refusal(error))?;
    plan.world.timeout_rounds = header.timeout_rounds;
    // The footer says where the run stopped.
    (plan.limits.messages, plan.limits.timeouts) = (u64::MAX, u64::MAX);
    plan.clock = header.clock();
    // A check chose the delays and the losses. Only a timed one has the scenario's cuts.
    plan.network.varies &= plan.engine.is_some();
    if plan.clock == Clock::Steps {
        plan.network.make_perfect();
    }
    let plan = Arc::new(plan);
    let mut monitor = Monitor::new(Arc::clone(&plan), None);
    monitor.judge = Judge::new(Rules { goal: plan.goal, ..header.rules() }, &plan.world);
    let mut replay = Replay(Execution::new(code, monitor));

    // Before format 3, the engines with threads did not look at invariants.
    let could_inspect = header.version >= 3 || matches!(plan.engine, Some(Engine::Sim) | None);
    // In format 3, `free` looked at them only at the end.
    let has_gaps = header.version == 3 && plan.engine == Some(Engine::Free) && plan.has_invariants;
    let is_inspected_throughout =
        could_inspect && !matches!(plan.engine, Some(Engine::Free | Engine::Mpi));
    let has_failed = |line, breach: Breach, round| TraceError::Diverged {
        line,
        recorded: "no invariant has failed".into(),
        replayed: breach.sentence(plan.clock.unit(), round),
    };
    let mut narrator = Narrator::new(plan.goal, &plan.world.names);
    // The first round that ended with safety broken, and the story until then.
    let mut first_clash: Option<(u64, Narrator)> = None;
    let mut respelling = (header.version <= 3).then(Respelling::default);
    let mut line = reader.next()?;
    let footer = loop {
        let first = match line {
            Line::Event(event) => event,
            Line::End(footer) => break footer,
        };
        let round = first.round;
        line = replay.step(first, &mut reader, &mut narrator, respelling.as_mut())?;
        let is_round_over = matches!(&line, Line::Event(next) if next.round > round);
        if is_round_over && first_clash.is_none() && reader.judge.has_broken_safety() {
            first_clash = Some((round, narrator.clone()));
        }
        if is_round_over
            && is_inspected_throughout
            && let Some(breach) = replay.breach(false)
        {
            return Err(has_failed(reader.lines.number, breach, round));
        }
        if is_round_over && let Some(interruption) = stopper.interruption() {
            let mut report = replay.0.conclude(interruption.into(), could_inspect, Duration::ZERO);
            report.ruling.explanation += " (only this much of the trace was replayed)";
            return Ok((report, None));
        }
    };

    let was_inspected = could_inspect && footer.ranks.is_none_or(|ranks| ranks == 1);
    let has_passed = was_inspected && footer.verdict == Verdict::Ok.to_string();
    if has_passed && let Some(breach) = replay.breach(true) {
        return Err(has_failed(reader.lines.number, breach, replay.0.now));
    }
    replay.check_end(&footer.stop, code).map_err(|cause| reader.lines.damaged(cause))?;
    let elapsed = Duration::from_nanos(footer.elapsed_nanos);
    let stop = replay.0.monitor.stop().unwrap_or(footer.stop);
    let mut report =
        Report { ranks: footer.ranks, ..replay.0.conclude(stop, was_inspected, elapsed) };
    if has_gaps && report.verdict() == Verdict::Ok {
        report.ruling.explanation += " (invariants were looked at only at the end)";
    }
    if footer.verdict != report.verdict().to_string() {
        return Err(TraceError::Diverged {
            line: reader.lines.number,
            recorded: format!("the verdict is {}", footer.verdict),
            replayed: format!("the verdict is {}", report.verdict()),
        });
    }
    // A run goes on after a clash, but its story ends there. One that was only stopped has none.
    // The operations that tell a store's failure may return a little after the round that made it certain.
    let is_store = report.verdict() == Verdict::NotLinearizable;
    let first_clash =
        first_clash.filter(|&(round, _)| is_store || report.ruling.moment == Some(round));
    let narrator = first_clash.map_or(narrator, |(_, until_then)| until_then);
    let has_failed =
        report.verdict().is_failure() && report.limit().is_none_or(|it| it == Limit::Endless);
    let story = has_failed.then(|| narrator.finish(plan.clock, &report));
    Ok((report, story))
}

struct Replay<'a>(Execution<'a>);

impl Replay<'_> {
    fn breach(&self, is_end: bool) -> Option<Breach> {
        let Execution { plan, states, .. } = &self.0;
        plan.has_invariants.then(|| states.first_breach(&plan.world, BY_INDEX, is_end))?
    }

    /// Gives a node the input that `first` describes, and compares all that follows from it.
    /// Returns the line after that step.
    fn step(
        &mut self,
        mut first: Event,
        reader: &mut Reader<'_>,
        narrator: &mut Narrator,
        mut respelling: Option<&mut Respelling>,
    ) -> Result<Line, TraceError> {
        respelling.iter().for_each(|it| it.recall(&mut first.kind));
        let (round, input) = (first.round, self.input(&first));
        // The whole step is read first, since a check's trace dictates its random choices.
        let mut recorded = vec![(reader.lines.number, first)];
        let mut next = loop {
            let mut line = reader.lines.next()?;
            if matches!(&line, Line::Event(event) if !event.kind.begins_step()) {
                reader.accept(&mut line)?;
            }
            match line {
                Line::Event(event) if is_for_readers(&event) => {}
                Line::Event(event) if !event.kind.begins_step() => {
                    recorded.push((reader.lines.number, event))
                }
                other => break other,
            }
        };
        let value = |(_, event): &(u64, Event)| match event.kind {
            EventKind::Draw { value, .. } => Some(value),
            _ => None,
        };
        let choices = (self.0.plan.engine.is_none())
            .then(|| Vec::from_iter(recorded.iter().filter_map(value)));
        if let Some((index, input)) = input {
            self.0.give(index, round, input, choices.as_deref());
        }

        self.0.events.iter().for_each(|event| narrator.hear(event));
        let replayed = std::mem::take(&mut self.0.events).into_iter();
        let mut replayed = replayed.filter(|event| !is_for_readers(event));
        let unit = self.0.plan.clock.unit();
        for (line, mut event) in recorded {
            let again = replayed.next();
            if let (Some(respelling), Some(again)) = (&mut respelling, &again) {
                respelling.adopt(&mut event.kind, &again.kind);
            }
            compare(unit, line, Some(&event), again.as_ref())?;
        }
        if let Some(surplus) = replayed.next() {
            let after = if let Line::Event(event) = &next { Some(event) } else { None };
            compare(unit, reader.lines.number, after, Some(&surplus))?;
        }
        reader.accept(&mut next)?;
        Ok(next)
    }

    /// Whether what falls due in round `due` can happen to this process in `round`.
    fn is_on_time(&self, index: Index, due: u64, round: u64) -> bool {
        let script = self.0.plan.script.get(&index).into_iter().flatten();
        let mut ends_of_pauses =
            script.filter(|line| matches!(line.1, Scripted::Resume | Scripted::Crash));
        match self.0.plan.clock {
            Clock::Rounds => {
                due == round || (due < round && ends_of_pauses.any(|line| line.0 == round))
            }
            Clock::Ticks => due <= round,
            Clock::Steps => true,
        }
    }

    /// Whether a packet that the network has made `due` can arrive in `round`.
    fn may_arrive(&self, packet: &Packet, due: u64, round: u64) -> bool {
        let Plan { engine, clock, network, world, .. } = &*self.0.plan;
        if engine.is_some() || !clock.has_rounds() {
            return self.is_on_time(packet.to, due, round);
        }
        // A timed check chose the delay. It may exceed the link's, behind a slower message or a pause.
        round >= *network.window(world, packet, due).start()
    }

    /// `None` if the code has not brought about what the trace says happens next.
    fn input(&self, event: &Event) -> Option<(Index, Input<MessageId>)> {
        let ((index, mut input), plan) = (self.0.input_of(event)?, &self.0.plan);
        let (node, round) = (&self.0.nodes[index as usize], event.round);
        // A check chooses its losses. All other drops follow from the scenario, here as they did then.
        let is_chosen = plan.engine.is_none()
            && matches!(event.kind, EventKind::Drop { cause: DropCause::Loss, .. });
        if let (Input::Lose(message), false) = (input, is_chosen) {
            input = Input::Receive(message);
        }
        let is_due = match input {
            Input::Scripted(Scripted::Start) => {
                let script = plan.script.get(&index).into_iter().flatten();
                let starts = script.filter(|line| line.1 == Scripted::Start).map(|line| line.0);
                let mut starts = starts.chain((plan.all_start && !node.has_started()).then_some(0));
                plan.clock == Clock::Steps || starts.any(|due| self.is_on_time(index, due, round))
            }
            Input::Timeout(place) => {
                // A long chain of timers of 0 rounds goes on in the next round.
                let due = node.timers()[place as usize].due;
                self.is_on_time(index, due, round) || due.saturating_add(1) == round
            }
            Input::Receive(message) | Input::Lose(message) => {
                let (due, packet) = self.0.first_copy(message)?;
                packet.to == index && self.may_arrive(packet, *due, round)
            }
            _ => true,
        };
        is_due.then_some((index, input))
    }

    /// What only the code can tell of the footer's reason to stop.
    fn check_end(&self, stop: &Stop, code: &dyn Code) -> Result<(), &'static str> {
        let awake = || self.0.nodes.iter().filter(|node| !node.is_paused());
        let timers = || awake().flat_map(Node::timers).map(|timer| timer.due);
        let packets = self.0.in_flight.values().flatten();
        let packets =
            packets.filter(|(_, it)| !self.0.nodes[it.to as usize].is_paused()).map(|it| it.0);
        // In a timed check, a packet is due at no fixed time.
        let packets = packets.filter(|_| self.0.plan.engine.is_some());
        let is_pending = match *stop {
            Stop::Finished => timers().next().is_some(),
            Stop::RunFor(last) if self.0.plan.clock == Clock::Rounds => {
                timers().chain(packets).any(|due| due < last)
            }
            Stop::Violated(ref breach) => {
                // One that a test added is not here to be asked.
                let holds =
                    code.has_invariant(&breach.name) && self.breach(breach.at_end).is_none();
                return if holds {
                    Err("the invariant that is said to fail here holds")
                } else {
                    Ok(())
                };
            }
            _ => false,
        };
        if is_pending {
            Err("the run ends here with messages or timers still pending")
        } else {
            Ok(())
        }
    }
}

/// Such an event only explains a step, so the code may change it and still replay an older trace.
fn is_for_readers(event: &Event) -> bool {
    matches!(event.kind, EventKind::State { .. } | EventKind::Mark { .. } | EventKind::Note { .. })
}

fn compare(
    unit: &str,
    line: u64,
    recorded: Option<&Event>,
    replayed: Option<&Event>,
) -> Result<(), TraceError> {
    if recorded == replayed {
        return Ok(());
    }
    let sentence = |event: Option<&Event>, otherwise: &str| match event {
        Some(Event { round, process, kind }) => format!("in {unit} {round}, {process} {kind}"),
        None => otherwise.into(),
    };
    let mut pair = [sentence(recorded, "the run ends"), sentence(replayed, "that does not happen")];
    if pair[0] == pair[1] {
        // They differ in something that the sentence leaves out.
        let json = |event: &Event| event.line().parse::<Value>().ok();
        pair = [recorded, replayed].map(|it| it.and_then(json).unwrap_or_default().to_string());
    }
    let [recorded, replayed] = pair;
    Err(TraceError::Diverged { line, recorded, replayed })
}
