//! What outputs and marks say of a process's standing.

use super::Builder;
use crate::model::event::EventKind;
use crate::protocol::{Mark, Output, World};
use crate::record::view::looks::{DotKind, Status};
use crate::record::view::timeline::index_of;

impl Builder {
    /// ", on getting ok from 3", if one message alone can be named as the cause of this step's
    /// news. One that has an origin may be only the last of several probes, so it is not named.
    /// A timer is named only if it was late.
    fn cause(&self) -> String {
        if let Some(lateness) = &self.lateness {
            return format!(", {lateness}");
        }
        let got = self.in_hand.map(|it| &self.traffic.flights[it.flight]);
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
            Output::Exit => life.rest(when.now),
            Output::Resign => life.resign(when, &cause),
            Output::Propose(value) => life.propose(when.now, value),
            Output::Decide(value) => life.decide(when.now, value),
            Output::Accept(number) => {
                let text = EventKind::Output { output }.to_string();
                self.dots.add(when.now, index, DotKind::Write, number.to_string(), text);
            }
            Output::Branch(id) => {
                if let Some(neighbour) = index_of(world, id) {
                    self.trees.branch(when.now, index, neighbour);
                }
            }
            // The operations have rows of their own.
            Output::Respond(..) | Output::Refuse(_) => {}
            Output::Term(term) => life.begin_term(when, term, &cause),
            Output::Phase(phase) => life.begin_phase(when.now, phase),
            Output::Leader(leader) if leader == life.id => life.lead(when.now),
            Output::Leader(leader) => life.follow(when, leader, &world.names),
        }
    }

    pub(super) fn mark(&mut self, world: &World, index: usize, mark: Mark) {
        let (cause, before) = (self.cause(), self.lives[index].status());
        let (when, life) = (&self.time, &mut self.lives[index]);
        match mark {
            Mark::Candidate => life.run(when.now),
            // No mark undoes what an output has said, and the verdict rests on.
            Mark::PreCandidate if before == Status::Leader => {}
            Mark::Relay if matches!(before, Status::Leader | Status::Follower) => {}
            Mark::PreCandidate => life.set(when.now, Status::PreCandidate),
            Mark::StandsFor(id) => life.stand_for(when.now, id),
            Mark::Relay => life.set(when.now, Status::Relay),
            Mark::Defeated => life.withdraw(when, &cause),
            Mark::Beaten { id, by } if id == life.id => {
                let by = world.names.of(by);
                life.explain(when.now, &format!("is beaten by {by} in {when}"));
            }
            Mark::Beaten { id, by } => {
                let by = world.names.of(by);
                let how = format!(
                    "is beaten by {by} in {when}, when process {} compares them",
                    life.name
                );
                if let Some(beaten) = index_of(world, id) {
                    self.lives[beaten].beat(when.now, &how);
                }
            }
            Mark::Parent(id) => {
                let root = self.in_hand.and_then(|it| self.traffic.flights[it.flight].origin);
                self.trees.set_parent(when.now, index, index_of(world, id).unwrap_or(index), root);
            }
            Mark::Role(word) => return life.take_role(when.now, word),
            Mark::TakenUp(place) => self.take_up(index, place),
            Mark::Swallowed | Mark::Bounced | Mark::Refused | Mark::Deferred | Mark::Fate(_) => {
                self.mark_message(index, &mark)
            }
        }
        match self.lives[index].status() {
            status if status == before => {}
            Status::Defeated | Status::Idle | Status::Active | Status::Role => {
                self.tell(self.words.loses.into())
            }
            status => self.tell(format!("becomes a {}", status.look().name)),
        }
    }
}
