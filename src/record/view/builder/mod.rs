//! Building a timeline from a trace's events, one at a time.

mod fates;
mod standing;

use std::collections::HashMap;

use super::amnesia::Amnesia;
use super::dots::Dots;
use super::failure::Witness;
use super::kinds::KnownKinds;
use super::legacy::Legacy;
use super::life::Life;
use super::looks::{DotKind, FlightMark, Looks, Status};
use super::operations::Operations;
use super::outages::Outages;
use super::time::Time;
use super::timeline::{
    Deed, Defeat, Elected, Pause, Period, Remark, State, Step, Timeline, Values, index_of,
};
use super::timers::Timers;
use super::traffic::Traffic;
use super::trees::Trees;
use super::vocabulary::Vocabulary;
use super::{clocks, heading, lulls, milestones, overlaps, standings, words};
use crate::base::error::with_flags;
use crate::model::event::{Event, EventKind, Stop};
use crate::model::judge::{Limit, Spec, Verdict};
use crate::model::report::words::count;
use crate::model::scenario::{total, weigh};
use crate::protocol::{Goal, Id, LinkKind, World};
use crate::record::story::loop_sentence;
use crate::record::trace::{Footer, Header, Reader};
use fates::InHand;

/// For each link of a graph, if weights were given or a spanning tree is being built.
fn weights(header: &Header, world: &World, builds_tree: bool) -> Vec<String> {
    let are_wanted =
        world.links.kind() == LinkKind::Graph && (builds_tree || header.scenario.weights.is_some());
    // Weights that disagree are refused only by an algorithm that reads them.
    let Some(Ok(weights)) = are_wanted.then(|| weigh(&header.scenario, world)) else {
        return Vec::new();
    };
    let weights: HashMap<_, _> = weights.iter().copied().collect();
    let weight = |(a, b)| {
        total(&[*weights.get(&(u32::min(a, b), u32::max(a, b))).unwrap_or(&1.0)]).to_string()
    };
    world.links.pairs().map(weight).collect()
}

pub(super) struct Builder {
    goal: Goal,
    words: Vocabulary,
    time: Time,
    /// Only for a trace of format 1 to 3.
    legacy: Option<Legacy>,
    traffic: Traffic,
    /// The last one is under way.
    steps: Vec<Step>,
    in_hand: Option<InHand>,
    /// If a pause held up the timer that began this step, a phrase that says for how long.
    lateness: Option<String>,
    /// By index: the flights that it has deferred and not yet taken up.
    deferred: Vec<Vec<usize>>,
    timers: Timers,
    lives: Vec<Life>,
    states: Vec<Vec<State>>,
    dots: Dots,
    trees: Trees,
    pauses: Vec<Pause>,
    operations: Operations,
    witness: Witness,
    /// Only in a run whose crashes wipe stable storage.
    amnesia: Option<Amnesia>,
    has_just_timed_out: bool,
}

impl Builder {
    pub(super) fn new(header: &Header, world: &World) -> Self {
        let words = Vocabulary::of(header.goal);
        Self {
            goal: header.goal,
            words,
            time: Time::new(header.clock()),
            legacy: (header.version <= 3).then(|| Legacy::new(&header.algorithm, world.highest)),
            traffic: Traffic::default(),
            steps: Vec::new(),
            in_hand: None,
            lateness: None,
            deferred: vec![Vec::new(); world.ids.len()],
            timers: Timers::new(header, world),
            lives: world
                .ids
                .iter()
                .map(|&id| Life::new(id, world.names.of(id).to_string(), words))
                .collect(),
            states: world.ids.iter().map(|_| Vec::new()).collect(),
            dots: Dots::default(),
            trees: Trees::default(),
            pauses: Vec::new(),
            operations: Operations::default(),
            witness: Witness::new(header.goal, &world.names),
            amnesia: header.scenario.amnesia.then(Amnesia::default),
            has_just_timed_out: false,
        }
    }

    pub(super) fn messages(&self) -> usize {
        self.traffic.flights.len()
    }

    /// `None` for an event that the trace's reader would have refused.
    pub(super) fn add(
        &mut self,
        Reader { world, judge, .. }: &Reader<'_>,
        mut event: Event,
    ) -> Option<()> {
        let index = index_of(world, event.process)?;
        if event.kind.begins_step() {
            self.time.begin_step(event.round);
            self.steps.push(Step { time: self.time.now, index, got: None, deeds: Vec::new() });
            (self.in_hand, self.lateness) = (None, None);
        }
        event.round = self.time.now;
        words::reword(&mut event.kind);
        if let Some(amnesia) = &mut self.amnesia {
            amnesia.hear(&event, &self.time, self.steps.len().checked_sub(1)?);
        }
        let (round, process) = (event.round, event.process);
        let kinds = match &mut self.legacy {
            Some(legacy) => legacy.translate(event),
            None => vec![event.kind],
        };
        for kind in kinds {
            let event = Event { round, process, kind };
            self.witness.hear(&event, judge);
            self.operations.hear(&event, judge);
            self.take(world, index, event.kind)?;
        }
        Some(())
    }

    fn take(&mut self, world: &World, index: usize, kind: EventKind) -> Option<()> {
        let (now, step) = (self.time.now, self.steps.last_mut()?);
        let is_timeout = matches!(kind, EventKind::Timeout { .. });
        let follows_timeout = std::mem::replace(&mut self.has_just_timed_out, is_timeout);
        let was_held = |due| {
            let pause = self.pauses.iter().rfind(|pause| pause.index == index);
            due < now && pause.is_some_and(|pause| pause.period.until == Some(now))
        };
        let late = self.timers.hear(now, index, &kind).filter(|timer| was_held(timer.due));
        let late = late.map(|timer| (count(now - timer.due, "round", "rounds"), &timer.name));
        match kind {
            EventKind::Timeout { .. } if late.is_some() => {
                let (rounds, name) = late?;
                self.lateness = Some(format!("{rounds} after its timer {name} was due"));
                self.tell(format!("{kind}, {rounds} late"));
                self.follow(world, index, &kind);
            }
            EventKind::Send { to, number, message } => {
                self.lives[index].act(now);
                let origin = message.origin.and_then(|id| index_of(world, id));
                let to = (index_of(world, to)?, origin);
                step.deeds.push(Deed::Sent(self.traffic.send(now, (index, number), to, message)));
            }
            EventKind::Duplicate { number } | EventKind::Copy { number, .. } => {
                step.deeds.push(Deed::Sent(self.traffic.duplicate(now, (index, number))?));
            }
            EventKind::Deliver { from, number, .. } => {
                step.got = Some(self.traffic.land(now, (index_of(world, from)?, number))?);
                self.in_hand = step.got.map(|flight| InHand { flight, taken_up: None });
            }
            EventKind::Drop { from, number, cause, .. } => {
                let flight = self.traffic.land(now, (index_of(world, from)?, number))?;
                let flight = &mut self.traffic.flights[*step.got.insert(flight)];
                (flight.is_dropped, flight.fate) = (true, cause.phrase().into());
            }
            EventKind::SetTimer { .. } | EventKind::CancelTimer { .. } => {}
            EventKind::State { values } => self.show(index, values),
            EventKind::Mark { mark } => self.mark(world, index, mark),
            EventKind::Note { text } => self.note(text, None),
            kind => {
                // The timers of a lock's client only say when it asks and leaves, so the log omits them.
                if let EventKind::Output { output } = kind
                    && Spec::of(self.goal).routine_outputs.contains(&output)
                    && follows_timeout
                {
                    step.deeds.clear();
                }
                self.tell(kind.phrase(&world.names));
                self.follow(world, index, &kind);
            }
        }
        Some(())
    }

    /// The first word on a message says what became of it. Any other is told as a note.
    fn note(&mut self, word: String, mark: Option<FlightMark>) {
        if let Some(text) = self.set_fate(word, mark) {
            self.tell(EventKind::Note { text }.to_string());
        }
    }

    /// Adds a phrase to the log's line for the step under way.
    fn tell(&mut self, phrase: String) {
        if let Some(step) = self.steps.last_mut() {
            step.deeds.push(Deed::Other(phrase));
        }
    }

    fn follow(&mut self, world: &World, index: usize, kind: &EventKind) {
        let (time, life) = (self.time.now, &mut self.lives[index]);
        let Spec { starts_as_candidate, has_clients, .. } = *Spec::of(self.goal);
        let mut dot = |dot, label| self.dots.add(time, index, dot, label, kind.to_string());
        match *kind {
            EventKind::Start if starts_as_candidate && life.is_unplaced() => life.run(time),
            EventKind::Crash => {
                life.crash(time);
                self.deferred[index].clear();
                self.trees.leave(time, index);
            }
            EventKind::Recover => life.recover(time),
            EventKind::Output { output } => self.output(world, index, output),
            EventKind::Timeout { .. } if !has_clients => dot(DotKind::Timeout, String::new()),
            EventKind::Draw { value, .. } => dot(DotKind::RandomChoice, value.to_string()),
            EventKind::Record { ref value } => dot(DotKind::Record, words::label(value)),
            EventKind::Pause => {
                self.pauses.push(Pause { index, period: Period { from: time, until: None } });
            }
            _ => {}
        }
        if matches!(kind, EventKind::Resume | EventKind::Crash)
            && let Some(pause) = self.pauses.iter_mut().rfind(|pause| pause.index == index)
        {
            pause.period.until.get_or_insert(time);
        }
    }

    fn show(&mut self, index: usize, values: Values) {
        let (now, states) = (self.time.now, &mut self.states[index]);
        states.pop_if(|state| state.from == now);
        states.push(State { from: now, values });
    }

    pub(super) fn finish(
        mut self,
        reader: &Reader<'_>,
        footer: Footer,
        kinds: &mut KnownKinds,
    ) -> Timeline {
        let Reader { header, world, judge, .. } = reader;
        if let Stop::MaxRounds(last) | Stop::RunFor(last) = footer.stop {
            self.time.run_on_to(last);
        }
        let links = match world.links.kind() {
            LinkKind::Graph => world.links.pairs().map(|(a, b)| (a as usize, b as usize)).collect(),
            _ => Vec::new(),
        };
        let weights = weights(header, world, self.trees.has_branches());
        let outages = Outages::of(&header.scenario.faults, world, &self.time);
        for pause in &self.pauses {
            for timer in self.timers.overdue(pause, self.time.now) {
                let text = format!("is paused when its timer {} falls due", timer.name);
                let label = format!("{} due", timer.name);
                self.dots.add(timer.due, pause.index, DotKind::Overdue, label, text);
            }
        }
        let moments = self.moments(&outages);
        let outcome = judge.outcome(world, 0);
        let elected = outcome.leader.and_then(|id| self.elected(index_of(world, id)?));
        let (kinds, flights) = self.traffic.finish(kinds);
        let (mut lives, mut defeats) = (Vec::new(), Vec::new());
        for (index, life) in self.lives.into_iter().enumerate() {
            lives.push(life.spans);
            for (time, text) in life.defeats {
                defeats.push(Defeat { time, index, text });
            }
        }
        let (standings, dots) = (standings::list(&mut lives), self.dots.finish());
        let ruling = reader.ruling();
        let operations =
            self.operations.finish(&outcome.history, ruling.verdict, world, self.time.now);
        let remarks = self.amnesia.unwrap_or_default().finish(&mut self.steps, &world.names);
        let looks = Looks::of(
            standings.iter().map(|it| it.status),
            dots.iter().map(|dot| dot.kind),
            flights.iter().flat_map(|flight| flight.marks()),
            (outages.links.iter().map(|it| it.harm))
                .chain(outages.processes.iter().map(|it| it.harm)),
            operations.iter().flat_map(|bar| [bar.kind, bar.drawn_as()]),
        );
        let name = |id| world.names.0.get(id).cloned().unwrap_or_default();
        let mut timeline = Timeline {
            title: heading::title(header),
            options: heading::options(header),
            explanation: match footer.verdict == Verdict::Limit.to_string() {
                true => with_flags(&footer.explanation),
                false => footer.explanation,
            },
            // Neither of these is a limit in a reader's sense.
            verdict: match ruling.limit {
                Some(Limit::Unfinished) => "unfinished".into(),
                Some(Limit::Endless) => "endless".into(),
                _ => footer.verdict,
            },
            headlines: heading::refusals(&dots, self.time.unit()),
            looks,
            unit: self.time.unit(),
            topology: world.links.kind(),
            ids: world.ids.iter().map(Id::to_string).collect(),
            names: world.ids.iter().map(name).collect(),
            links,
            weights,
            end: self.time.now,
            lulls: lulls::find(&moments),
            clocks: clocks::readings(header, world, &moments),
            moments,
            kinds,
            flights,
            steps: self.steps,
            defeats,
            milestones: milestones::on_rows(&lives),
            overlaps: overlaps::find(&lives),
            operations,
            phases: milestones::phases(&lives),
            lives,
            standings,
            states: self.states,
            timers: self.timers.all,
            dots,
            tree_links: self.trees.links,
            pauses: self.pauses,
            partitions: outages.partitions,
            link_faults: outages.links,
            process_faults: outages.processes,
            elected,
            failure: None,
        };
        timeline.failure = self.witness.failure(&ruling, world, &timeline, remarks);
        if let (Stop::Loop { since, .. }, Some(failure)) = (footer.stop, &mut timeline.failure) {
            let time = since.min(timeline.end);
            failure.loops_to = Some(time);
            failure.remarks.push(Remark { time, text: loop_sentence(header.clock(), since) });
        }
        timeline
    }

    fn elected(&self, index: usize) -> Option<Elected> {
        let reign = self.lives[index].spans.last().filter(|span| span.status == Status::Leader)?;
        Some(Elected { time: reign.from, index })
    }

    fn moments(&self, outages: &Outages) -> Vec<u64> {
        let mut moments = vec![0, self.time.now];
        moments.extend(self.steps.iter().map(|step| step.time));
        for period in outages.periods() {
            moments.push(period.from);
            moments.extend(period.until);
        }
        moments.retain(|&time| time <= self.time.now);
        moments.sort_unstable();
        moments.dedup();
        moments
    }
}
