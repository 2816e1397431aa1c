//! A run told in a few lines.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, VecDeque};

use serde::Serialize;

use crate::base::error::Error;
use crate::driver::Recorder;
use crate::model::event::{Event, EventKind, Stop};
use crate::model::judge::{Spec, Verdict};
use crate::model::report::Report;
use crate::model::report::words::count;
use crate::model::scenario::Clock;
use crate::protocol::{Goal, Id, Mark, Names, Output, Port};

const FIRST_LINES: usize = 10;
const LAST_LINES: usize = 30;
const MOST_FAULT_LINES: usize = 20;
const MOST_DROP_LINES: usize = 5;
const MOST_DECIDING_LINES: usize = 12;
const PHRASES_PER_LINE: usize = 6;
const MOST_STATES: usize = 12;
const MOST_RECORDS: usize = 8;

/// One step of one process.
#[derive(Clone, Serialize)]
pub(crate) struct Line {
    /// Its place among all the lines, from 1. A gap is where some were left out.
    number: usize,
    time: u64,
    /// A sentence without its full stop.
    text: String,
}

/// What a process last said of itself. Those that are likeliest to decide a verdict come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    /// It leads, or is in the critical section.
    Holds,
    Follows(Id),
    Decided(u64),
    Waits,
}

/// One direction of a link: the sender, the receiver and the receiver's port. A ring of two has two
/// links between the same processes.
type Link = (Id, Id, Option<Port>);

/// However long the run, this keeps its first and last steps. Of those between, it keeps the
/// faults, and the steps that left the processes as the judge finds them.
#[derive(Clone, Default)]
pub(crate) struct Story {
    names: Names,
    /// The outputs whose timer is no news.
    routine_outputs: &'static [Output],
    step: Vec<Event>,
    told: usize,
    first: Vec<Line>,
    last: VecDeque<Line>,
    /// The latest crashes, recoveries and pauses.
    faults: VecDeque<Line>,
    /// The earliest messages that never arrived.
    drops: Vec<Line>,
    /// By process, with the step that made it so.
    standings: HashMap<Id, (Standing, Line)>,
    /// The duplicated messages that are on their way, by sender and number: whether one has come.
    duplicated: HashMap<(Id, u64), bool>,
    /// The kind of each message that is on its way, by link and number.
    in_flight: BTreeMap<(Link, u64), Cow<'static, str>>,
}

impl Story {
    pub(crate) fn new(goal: Goal, names: &Names) -> Self {
        Self {
            names: names.clone(),
            routine_outputs: Spec::of(goal).routine_outputs,
            ..Self::default()
        }
    }

    pub(crate) fn hear(&mut self, event: &Event) {
        if event.kind.begins_step() {
            self.end_step();
        }
        let is_told = match event.kind {
            EventKind::SetTimer { .. } | EventKind::CancelTimer { .. } => false,
            EventKind::State { .. } => false,
            EventKind::Mark { ref mark } => told_as(mark).is_some(),
            _ => true,
        };
        if is_told {
            self.step.push(event.clone());
        }
    }

    pub(crate) fn finish(mut self) -> Vec<Line> {
        self.end_step();
        let mut deciding: Vec<_> = self.standings.into_values().collect();
        deciding.sort_by_key(|(standing, line)| (*standing, line.number));
        // The first to follow each leader stands for the others.
        deciding.dedup_by(|(one, _), (other, _)| {
            one == other && matches!(one, Standing::Follows(_) | Standing::Decided(_))
        });
        let mut lines = self.first;
        lines.extend(deciding.into_iter().take(MOST_DECIDING_LINES).map(|(_, line)| line));
        lines.extend(self.last);
        lines.extend(self.faults);
        lines.extend(self.drops);
        lines.sort_by_key(|line| line.number);
        lines.dedup_by_key(|line| line.number);
        lines
    }

    fn end_step(&mut self) {
        let step = std::mem::take(&mut self.step);
        let Some(text) = self.describe(&step) else { return };
        self.told += 1;
        let line = Line { number: self.told, time: step[0].round, text };
        for event in &step {
            self.track(event);
            self.follow(event, &line);
        }
        if self.first.len() < FIRST_LINES {
            self.first.push(line);
        } else {
            keep_latest(&mut self.last, line, LAST_LINES);
        }
    }

    /// `None` if the step is not worth telling.
    fn describe(&mut self, step: &[Event]) -> Option<String> {
        let kinds: Vec<&EventKind> = step.iter().map(|event| &event.kind).collect();
        let kinds = match kinds[..] {
            [] | [EventKind::Start] => return None,
            [EventKind::Timeout { .. }, EventKind::Output { output }, ..]
                if self.routine_outputs.contains(output) =>
            {
                &kinds[1..]
            }
            _ => &kinds[..],
        };
        // The judge goes by outputs, records and panics, so a long step loses only its other events.
        let is_told = |&(place, kind): &(usize, &&EventKind)| {
            use EventKind::{Output, Panic, Record};
            let is_judged = matches!(kind, Output { .. } | Record { .. } | Panic { .. });
            place < PHRASES_PER_LINE || is_judged
        };
        let told = kinds.iter().enumerate().filter(is_told).take(2 * PHRASES_PER_LINE);
        let mut phrases: Vec<String> = told.map(|(_, kind)| self.phrase(kind)).collect();
        if let Some(kind) = self.overtaken_by(&step[0]) {
            phrases[0] += &format!(", ahead of an earlier {kind}");
        }
        if kinds.len() > phrases.len() {
            phrases.push(format!("and {} more", kinds.len() - phrases.len()));
        }
        Some(format!("{} {}", self.names.of(step[0].process), phrases.join("; ")))
    }

    /// If this event delivers a message, the kind of the oldest one that it has passed on its link.
    fn overtaken_by(&self, event: &Event) -> Option<&str> {
        let EventKind::Deliver { from, number, message } = &event.kind else { return None };
        let link = (*from, event.process, message.port);
        self.in_flight.range((link, 0)..(link, *number)).next().map(|(_, kind)| &**kind)
    }

    fn track(&mut self, event: &Event) {
        match &event.kind {
            EventKind::Send { to, number, message } => {
                let link = (event.process, *to, message.port.map(Port::opposite));
                self.in_flight.insert((link, *number), message.kind.clone());
            }
            EventKind::Deliver { from, number, message }
            | EventKind::Drop { from, number, message, .. } => {
                self.in_flight.remove(&((*from, event.process, message.port), *number));
            }
            _ => {}
        }
    }

    fn phrase(&mut self, kind: &EventKind) -> String {
        if let EventKind::Mark { mark } = kind {
            return told_as(mark).unwrap_or_default();
        }
        if let EventKind::Deliver { from, number, .. } | EventKind::Drop { from, number, .. } = kind
            && let Some(has_come) = self.duplicated.remove(&(*from, *number))
        {
            if has_come {
                return kind.phrase(&self.names).replacen("gets ", "gets a copy of ", 1);
            }
            self.duplicated.insert((*from, *number), true);
        }
        kind.phrase(&self.names)
    }

    /// Keeps the line if this event of its step may matter in the end.
    fn follow(&mut self, event: &Event, line: &Line) {
        use EventKind::{Crash, Drop, Duplicate, Pause, Recover, Resume};
        let process = event.process;
        match event.kind {
            Crash | Pause | Resume => keep_latest(&mut self.faults, line.clone(), MOST_FAULT_LINES),
            Recover => {
                keep_latest(&mut self.faults, line.clone(), MOST_FAULT_LINES);
                self.standings.remove(&process);
            }
            Drop { .. } if self.drops.len() < MOST_DROP_LINES => self.drops.push(line.clone()),
            Duplicate { number } => _ = self.duplicated.insert((process, number), false),
            EventKind::Output { output } => self.stand(process, output, line),
            _ => {}
        }
    }

    fn stand(&mut self, process: Id, output: Output, line: &Line) {
        let standing = match output {
            Output::Leader(id) if id != process => Standing::Follows(id),
            Output::Leader(_) | Output::Enter => Standing::Holds,
            Output::Request => Standing::Waits,
            Output::Decide(value) => Standing::Decided(value),
            Output::Exit | Output::Term(_) | Output::Resign => {
                self.standings.remove(&process);
                return;
            }
            _ => return,
        };
        // To say the same again decides nothing, so the earlier step is kept.
        if self.standings.get(&process).is_none_or(|(earlier, _)| *earlier != standing) {
            self.standings.insert(process, (standing, line.clone()));
        }
    }
}

/// The other marks repeat what the step's messages already say.
fn told_as(mark: &Mark) -> Option<String> {
    Some(match mark {
        Mark::Swallowed => "swallows it".into(),
        Mark::Refused => "refuses it".into(),
        Mark::Deferred => "defers it".into(),
        Mark::TakenUp(_) => "takes up a deferred message".into(),
        Mark::Fate(word) => format!("notes \"{word}\""),
        _ => return None,
    })
}

/// For a run that has come back to the state in which it was at the time `since`.
pub(crate) fn loop_sentence(clock: Clock, since: u64) -> String {
    let when = if clock == Clock::Rounds { "in round" } else { "after step" };
    format!(
        "The state is now the same as {when} {since}, so the steps since then can repeat for ever."
    )
}

fn keep_latest<T>(lines: &mut VecDeque<T>, line: T, most: usize) {
    if lines.len() == most {
        lines.pop_front();
    }
    lines.push_back(line);
}

/// Writes a story out as text.
#[derive(Clone)]
pub(crate) struct Narrator {
    story: Story,
    /// What each live process last showed of itself.
    states: HashMap<Id, EventKind>,
    /// How many records each process has, and the latest of them.
    records: HashMap<Id, (usize, VecDeque<String>)>,
}

impl Narrator {
    pub(crate) fn new(goal: Goal, names: &Names) -> Self {
        Self { story: Story::new(goal, names), states: HashMap::new(), records: HashMap::new() }
    }

    pub(crate) fn hear(&mut self, event: &Event) {
        self.story.hear(event);
        match &event.kind {
            EventKind::State { .. } => _ = self.states.insert(event.process, event.kind.clone()),
            EventKind::Crash => _ = self.states.remove(&event.process),
            EventKind::Record { value } => {
                let (count, latest) = self.records.entry(event.process).or_default();
                *count += 1;
                keep_latest(latest, value.to_string(), MOST_RECORDS);
            }
            _ => {}
        }
    }

    /// Each line names its round or its tick. In a check there are neither, and a line's number is
    /// the step, as in the verdict and the pictures: the starts are all step 0.
    pub(crate) fn finish(self, clock: Clock, report: &Report) -> String {
        let (names, mut lines, mut before) = (self.story.names.clone(), Vec::new(), (0, None));
        for Line { number, time, text } in self.story.finish() {
            if number > before.0 + 1 {
                let left_out = count((number - before.0 - 1) as u64, "line", "lines");
                lines.push(format!("     ({left_out} left out)"));
                before.1 = None;
            }
            let aside = report.pace.aside(time);
            let label = match clock {
                Clock::Rounds => format!("{number:3}. Round {time}{aside}:"),
                Clock::Ticks => format!("{number:3}. Tick {time}{aside}:"),
                Clock::Steps if before.1 == Some(time) => "    ".into(),
                Clock::Steps => format!("{time:3}."),
            };
            lines.push(format!("{label} {text}."));
            before = (number, Some(time));
        }
        // An invariant is about states, which the steps do not show.
        if report.verdict() == Verdict::Violated {
            for process in ids_if_few(&self.states) {
                lines.push(format!("     {} {}.", names.of(process), self.states[&process]));
            }
            for process in ids_if_few(&self.records) {
                let (count, latest) = self.records[&process].clone();
                let earlier = match count - latest.len() {
                    0 => String::new(),
                    left_out => format!(", after {left_out} more"),
                };
                let latest = Vec::from(latest).join(", ");
                lines.push(format!("     {} has recorded {latest}{earlier}.", names.of(process)));
            }
        }
        if let Stop::Loop { since, .. } = report.stop {
            lines.push(loop_sentence(clock, since));
        }
        lines.join("\n")
    }
}

/// In order. There are none if they are too many for a line each.
fn ids_if_few<T>(by_process: &HashMap<Id, T>) -> Vec<Id> {
    if by_process.len() > MOST_STATES {
        return Vec::new();
    }
    let mut ids = Vec::from_iter(by_process.keys().copied());
    ids.sort_unstable();
    ids
}

/// Runs a failure and tells it, up to the round `until` if one is given. Without `names_rounds` it
/// is told by a check's steps.
pub(crate) fn tell(
    (goal, names): (Goal, &Names),
    names_rounds: bool,
    until: Option<u64>,
    run: impl FnOnce(Recorder<'_>) -> Result<Report, Error>,
) -> Result<(Report, String), Error> {
    let mut narrator = Narrator::new(goal, names);
    let report = run(&mut |event| {
        if until.is_none_or(|last| event.round <= last) {
            narrator.hear(event);
        }
        Ok(())
    })?;
    let clock = if names_rounds { Clock::Rounds } else { Clock::Steps };
    let story = narrator.finish(clock, &report);
    Ok((report, story))
}
