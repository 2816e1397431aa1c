//! What outputs and marks say of a process's standing.

use super::{Builder, index_of};
use crate::model::event::EventKind;
use crate::protocol::{Mark, Output, World};
use crate::record::view::timeline::{DotKind, FlightMark, Status};

impl Builder {
    /// The place in `flights` of the message that began the step under way.
    fn got(&self) -> Option<usize> {
        self.steps.last()?.got
    }

    /// ", on getting ok from 3", if one message alone can be named as the cause of this step's
    /// news. One that has an origin may be only the last of several probes, so it is not named.
    fn cause(&self) -> String {
        let got = self.got().map(|it| &self.traffic.flights[it]);
        got.filter(|flight| flight.origin.is_none()).map_or(String::new(), |flight| {
            format!(", on getting {} from {}", flight.text, self.lives[flight.from].name)
        })
    }

    pub(super) fn output(&mut self, world: &World, index: usize, output: Output) {
        let cause = self.cause();
        let (when, life) = (&self.time, &mut self.lives[index]);
        match output {
            Output::Request => life.set(when.now, Status::Waiting),
            Output::Enter => life.set(when.now, Status::Inside),
            Output::Exit => life.set(when.now, Status::Idle),
            Output::Resign => life.resign(when, &cause),
            Output::Propose(value) => life.propose(when.now, value),
            Output::Decide(value) => life.decide(when.now, value),
            Output::Accept(number) => {
                let text = EventKind::Output { output }.to_string();
                self.dots.add(when.now, index, DotKind::Write, number.to_string(), text);
            }
            Output::Branch(id) => {
                index_of(world, id)
                    .into_iter()
                    .for_each(|it| self.trees.branch(when.now, index, it));
            }
            Output::Term(term) => life.begin_term(when, term, &cause),
            Output::Phase(phase) => life.begin_phase(when.now, phase),
            Output::Leader(leader) if leader == life.id => life.lead(when.now),
            Output::Leader(leader) => life.follow(when, leader, &world.names),
        }
    }

    pub(super) fn mark(&mut self, world: &World, index: usize, mark: Mark) {
        let (got, cause, before) = (self.got(), self.cause(), self.lives[index].status());
        let (when, life) = (&self.time, &mut self.lives[index]);
        let flight = got.map(|it| &mut self.traffic.flights[it]);
        match (mark, flight) {
            (Mark::Candidate, _) => life.run(when.now),
            // No mark undoes what an output has said, and the verdict rests on.
            (Mark::PreCandidate, _) if before == Status::Leader => {}
            (Mark::Relay, _) if matches!(before, Status::Leader | Status::Follower) => {}
            (Mark::PreCandidate, _) => life.set(when.now, Status::PreCandidate),
            (Mark::StandsFor(id), _) => life.stand_for(when.now, id),
            (Mark::Relay, _) => life.set(when.now, Status::Relay),
            (Mark::Defeated, _) => {
                life.withdraw(when.now, &format!("is defeated in {when}{cause}"))
            }
            (Mark::Beaten { id, by }, _) if id == life.id => {
                let by = world.names.of(by);
                life.explain(when.now, &format!("is beaten by {by} in {when}"));
            }
            (Mark::Beaten { id, by }, _) => {
                let by = world.names.of(by);
                let how = format!(
                    "is beaten by {by} in {when}, when process {} compares them",
                    life.name
                );
                index_of(world, id).into_iter().for_each(|it| self.lives[it].beat(when.now, &how));
            }
            (Mark::Swallowed, Some(flight)) => {
                flight.set_mark(FlightMark::Swallowed);
                let kind = &self.traffic.kinds[flight.kind];
                let how = format!("is beaten in {when}, when {} swallows its {kind}", life.name);
                flight.origin.into_iter().for_each(|it| self.lives[it].beat(when.now, &how));
            }
            (Mark::Bounced, Some(flight)) => flight.set_mark(FlightMark::Bounced),
            (Mark::Swallowed | Mark::Bounced, None) => {}
            (Mark::Parent(id), flight) => {
                let (parent, root) = (index_of(world, id), flight.and_then(|it| it.origin));
                self.trees.set_parent(when.now, index, parent.unwrap_or(index), root);
            }
        }
        match self.lives[index].status() {
            status if status == before => {}
            Status::Defeated => self.tell("is defeated".into()),
            status => self.tell(format!("becomes a {}", <&str>::from(status))),
        }
    }
}
