//! Building a timeline from a trace's events, one at a time.

mod standing;

use std::collections::{BTreeSet, HashMap};

use super::amnesia::Amnesia;
use super::dots::Dots;
use super::failure::Witness;
use super::legacy::Legacy;
use super::life::Life;
use super::outages::Outages;
use super::time::Time;
use super::timeline::{
    Deed, Defeat, DotKind, Elected, Pause, Period, State, Status, Step, Timeline, Values,
};
use super::traffic::Traffic;
use super::trees::Trees;
use super::{clocks, heading, lulls, milestones, overlaps, words};
use crate::base::error::with_flags;
use crate::model::event::{Event, EventKind, Stop};
use crate::model::judge::{Limit, Spec, Verdict};
use crate::model::scenario::{total, weigh};
use crate::protocol::{Goal, Id, LinkKind, Names, World};
use crate::record::trace::{Footer, Header, Reader};

fn index_of(world: &World, id: Id) -> Option<usize> {
    world.index(id).map(|index| index as usize)
}

fn name_of(names: &Names, id: Id) -> String {
    names.0.get(&id).cloned().unwrap_or_default()
}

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
    time: Time,
    /// Only for a trace of format 1 to 3.
    legacy: Option<Legacy>,
    traffic: Traffic,
    /// The last one is under way.
    steps: Vec<Step>,
    lives: Vec<Life>,
    states: Vec<Vec<State>>,
    dots: Dots,
    trees: Trees,
    pauses: Vec<Pause>,
    witness: Witness,
    /// Only in a run whose crashes wipe stable storage.
    amnesia: Option<Amnesia>,
    has_just_timed_out: bool,
}

impl Builder {
    pub(super) fn new(header: &Header, world: &World) -> Self {
        Self {
            goal: header.goal,
            time: Time::new(header.clock()),
            legacy: (header.version <= 3).then(Legacy::default),
            traffic: Traffic::default(),
            steps: Vec::new(),
            lives: world
                .ids
                .iter()
                .map(|&id| Life::new(id, world.names.of(id).to_string()))
                .collect(),
            states: world.ids.iter().map(|_| Vec::new()).collect(),
            dots: Dots::default(),
            trees: Trees::default(),
            pauses: Vec::new(),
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
        }
        event.round = self.time.now;
        words::reword(&mut event.kind);
        self.witness.hear(&event, judge);
        if let Some(forgotten) =
            self.amnesia.as_mut().and_then(|it| it.hear(&event, &self.time, &world.names))
        {
            self.tell(forgotten);
        }
        match &mut self.legacy {
            Some(it) => it.translate(event).try_for_each(|kind| self.take(world, index, kind)),
            None => self.take(world, index, event.kind),
        }
    }

    fn take(&mut self, world: &World, index: usize, kind: EventKind) -> Option<()> {
        let (now, step) = (self.time.now, self.steps.last_mut()?);
        let is_timeout = matches!(kind, EventKind::Timeout { .. });
        let follows_timeout = std::mem::replace(&mut self.has_just_timed_out, is_timeout);
        match kind {
            EventKind::Send { to, number, message } => {
                let origin = message.origin.and_then(|id| index_of(world, id));
                let to = (index_of(world, to)?, origin);
                step.deeds.push(Deed::Sent(self.traffic.send(now, (index, number), to, message)));
            }
            EventKind::Duplicate { number } | EventKind::Copy { number, .. } => {
                step.deeds.push(Deed::Sent(self.traffic.duplicate(now, (index, number))?));
            }
            EventKind::Deliver { from, number, .. } => {
                step.got = Some(self.traffic.land(now, (index_of(world, from)?, number))?);
            }
            EventKind::Drop { from, number, cause, .. } => {
                let flight = self.traffic.land(now, (index_of(world, from)?, number))?;
                let flight = &mut self.traffic.flights[*step.got.insert(flight)];
                (flight.is_dropped, flight.fate) = (true, cause.phrase().into());
            }
            EventKind::SetTimer { .. } | EventKind::CancelTimer { .. } => {}
            EventKind::State { values } => self.show(index, values),
            EventKind::Mark { mark } => self.mark(world, index, mark),
            EventKind::Note { text } => match step.got.map(|it| &mut self.traffic.flights[it]) {
                // The first note after a delivery says what became of the message.
                Some(flight) if flight.fate.is_empty() => flight.fate = text,
                _ => self.tell(EventKind::Note { text }.to_string()),
            },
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
            EventKind::Start if starts_as_candidate && life.status() == Status::Idle => {
                life.run(time)
            }
            EventKind::Crash => {
                life.crash(time);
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

    pub(super) fn finish(mut self, reader: &Reader<'_>, footer: Footer) -> Timeline {
        let Reader { header, world, judge, .. } = reader;
        if let Stop::MaxRounds(last) | Stop::RunFor(last) = footer.stop {
            self.time.run_on_to(last);
        }
        let links = (world.links.kind() == LinkKind::Graph).then(|| world.links.pairs());
        let weights = weights(header, world, self.trees.has_branches());
        let outages = Outages::of(&header.scenario.faults, world, &self.time);
        let moments = self.moments(outages.periods());
        let elected =
            judge.outcome(world, 0).leader.and_then(|id| self.elected(index_of(world, id)?));
        let (kinds, flights) = self.traffic.finish();
        let defeats = self.lives.iter_mut().enumerate().flat_map(|(index, life)| {
            life.defeats.drain(..).map(move |(time, text)| Defeat { time, index, text })
        });
        let defeats = defeats.collect();
        let lives: Vec<_> = self.lives.into_iter().map(|life| life.spans).collect();
        let ruling = reader.ruling();
        let mut timeline = Timeline {
            title: heading::title(header),
            options: heading::options(header),
            explanation: match footer.verdict == Verdict::Limit.to_string() {
                true => with_flags(&footer.explanation),
                false => footer.explanation,
            },
            // Whoever chose the steps has gone no further, which is no limit in a reader's sense.
            verdict: if ruling.limit == Some(Limit::Unfinished) {
                "unfinished".into()
            } else {
                footer.verdict
            },
            unit: self.time.unit(),
            topology: world.links.kind(),
            ids: world.ids.iter().map(Id::to_string).collect(),
            names: world.ids.iter().map(|id| name_of(&world.names, *id)).collect(),
            links: links.into_iter().flatten().map(|(a, b)| (a as usize, b as usize)).collect(),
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
            phases: milestones::phases(&lives),
            lives,
            states: self.states,
            dots: self.dots.all,
            tree_links: self.trees.links,
            pauses: self.pauses,
            partitions: outages.partitions,
            link_faults: outages.links,
            process_faults: outages.processes,
            elected,
            failure: None,
        };
        let remarks = self.amnesia.unwrap_or_default().remarks;
        timeline.failure = self.witness.failure(&ruling, world, &timeline, remarks);
        timeline
    }

    fn elected(&self, index: usize) -> Option<Elected> {
        let reign = self.lives[index].spans.last().filter(|span| span.status == Status::Leader)?;
        Some(Elected { time: reign.from, index })
    }

    fn moments(&self, outages: impl Iterator<Item = Period>) -> Vec<u64> {
        let changes = outages.flat_map(|period| [period.from, period.until.unwrap_or(0)]);
        let times =
            self.steps.iter().map(|step| step.time).chain(changes).chain([0, self.time.now]);
        let moments: BTreeSet<u64> = times.filter(|&time| time <= self.time.now).collect();
        moments.into_iter().collect()
    }
}
