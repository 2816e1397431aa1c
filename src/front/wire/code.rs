//! A program as [`Code`], and the requests that are about all its processes together.

use std::collections::HashSet;
#[cfg(feature = "check")]
use std::hash::Hasher;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::json;

use super::hello::{Claim, Extra};
use super::lines::{Line, Named};
use super::process::{Process, fail, settings};
use super::program::{Request, no_questions};
use super::questions;
use super::spec::Programs;
#[cfg(feature = "check")]
use super::values::Json;
#[cfg(any(feature = "check", feature = "mpi"))]
use super::values::Letter;
#[cfg(feature = "mpi")]
use crate::protocol::Codec;
#[cfg(feature = "check")]
use crate::protocol::Hashing;
use crate::protocol::{Breach, Code, Description, Id, SlotOf, State, States, World};

/// The snapshots in which the invariants held are forgotten once they take this much.
const MOST_BYTES_REMEMBERED: usize = 32 << 20;

impl Code for Arc<Programs> {
    fn description(&self) -> Description {
        self.description
    }

    fn validate(&self, ids: &[Id]) -> Result<(), String> {
        if !self.judge().program.hello.handles(Extra::Validate) {
            return Ok(());
        }
        let request = Request {
            line: &format!("{{\"event\":\"validate\",\"members\":{}}}\n", json!(ids)),
            occasion: &"it was asked to validate the ids",
            wanted: ("valid", |reply| reply.valid.is_some()),
        };
        match self.judge().program.ask(&request, &mut no_questions)?.line {
            Line { error: Some(reason), .. } => Err(reason),
            Line { valid: Some(true), .. } => Ok(()),
            _ => Err(format!("{} cannot work with these ids", self.description.name)),
        }
    }

    fn has_invariant(&self, name: &str) -> bool {
        self.judge().program.hello.invariants.iter().any(|claim| claim.name == name)
    }

    fn sometimes(&self) -> Vec<String> {
        self.judge().program.hello.sometimes.iter().map(|claim| claim.name.clone()).collect()
    }

    fn states<'a>(&self, count: usize) -> Box<dyn States + 'a> {
        let slots = (0..count).map(|_| Mutex::new(Process::new(self.clone()))).collect();
        Box::new(Processes { programs: self.clone(), slots, sound: Mutex::default() })
    }

    fn state_bytes(&self) -> usize {
        size_of::<Mutex<Process>>()
    }

    fn breakdown(&self) -> Option<String> {
        self.own.breakdown().or_else(|| self.spec.as_ref()?.breakdown())
    }

    #[cfg(feature = "cli")]
    fn revive(&self) -> Result<(), String> {
        let mut pools = [&self.own].into_iter().chain(&self.spec).map(|it| &it.program.pool);
        let revived = pools.try_for_each(|pool| pool.revive());
        revived.map_err(|cause| format!("when it was started again, the program {cause}"))
    }

    #[cfg(feature = "check")]
    fn hashing(&self) -> Option<Hashing> {
        Some(Hashing::of::<Letter, Json>())
    }

    #[cfg(feature = "mpi")]
    fn codec(&self) -> Option<Codec> {
        Some(Codec::of::<Letter>())
    }
}

struct Processes {
    programs: Arc<Programs>,
    slots: Vec<Mutex<Process>>,
    /// The snapshots in which all that must always hold has held, and their bytes. Most states of a
    /// check differ only in what is in flight, which an invariant does not see.
    sound: Mutex<(HashSet<String>, usize)>,
}

impl Processes {
    /// The fields `members`, `processes` and `records`, and the settings. A spec gets no
    /// `processes`, since their states mean nothing to it.
    fn snapshot(&self, world: &World, slot_of: SlotOf<'_>) -> String {
        let process = |index| self.slots[slot_of(index)].lock().snapshot(world);
        let processes = match self.programs.spec {
            Some(_) => String::new(),
            None => {
                let processes = Vec::from_iter((0..world.size()).filter_map(process));
                format!(r#""processes":[{}],"#, processes.join(","))
            }
        };
        let records = |index| self.slots[slot_of(index)].lock().records(world.id(index));
        let records = Vec::from_iter((0..world.size()).map(records)).join(",");
        let (members, settings) = (json!(world.ids), settings(world));
        format!(r#""members":{members},{processes}"records":[{records}]{settings}"#)
    }

    fn breach(&self, claim: &Claim, world: &World, snapshot: &str) -> Option<Breach> {
        let name = json!(claim.name);
        let request = Request {
            line: &format!("{{\"event\":\"invariant\",\"name\":{name},{snapshot}}}\n"),
            occasion: &format_args!("it was asked whether {name} holds"),
            wanted: ("holds", |reply| reply.holds.is_some()),
        };
        let reply =
            self.programs.judge().ask(&claim.name, &request, &mut |it| questions::links(it, world));
        match reply.and_then(Line::unless_failed) {
            Ok(Line { holds: Some(true), .. }) => None,
            other => {
                Some(Breach { name: claim.name.clone(), panic: other.err(), at_end: claim.at_end })
            }
        }
    }
}

impl States for Processes {
    fn get(&mut self, slot: usize) -> &mut dyn State {
        self.slots[slot].get_mut()
    }

    fn shared(&self, slot: usize) -> &Mutex<dyn State + '_> {
        &self.slots[slot]
    }

    fn as_any(&self) -> &dyn std::any::Any {
        self
    }

    /// A cache miss is nothing beside a request.
    fn prefetch(&self, _slot: usize) {}

    fn first_breach(&self, world: &World, slot_of: SlotOf<'_>, is_end: bool) -> Option<Breach> {
        let claims = &self.programs.judge().program.hello.invariants;
        if claims.iter().all(|claim| claim.at_end && !is_end) {
            return None;
        }
        let (snapshot, (sound, bytes)) = (self.snapshot(world, slot_of), &mut *self.sound.lock());
        let is_sound = sound.contains(&snapshot);
        let mut open = claims.iter().filter(|claim| if claim.at_end { is_end } else { !is_sound });
        let breach = open.find_map(|claim| self.breach(claim, world, &snapshot));
        if breach.is_none() && !is_sound {
            if *bytes > MOST_BYTES_REMEMBERED {
                (*sound, *bytes) = Default::default();
            }
            *bytes += snapshot.len();
            sound.insert(snapshot);
        }
        breach
    }

    fn meets(&self, nth: usize, world: &World, slot_of: SlotOf<'_>) -> Result<bool, String> {
        let claim = &self.programs.judge().program.hello.sometimes[nth];
        match self.breach(claim, world, &self.snapshot(world, slot_of)) {
            Some(Breach { name, panic: Some(text), .. }) => {
                Err(format!("the claim \"{name}\" itself fails: {text}"))
            }
            breach => Ok(breach.is_none()),
        }
    }

    fn results(&self, world: &World, slot_of: SlotOf<'_>) -> Vec<(&'static str, String)> {
        if !self.programs.judge().program.hello.handles(Extra::Results) {
            return Vec::new();
        }
        let request = Request {
            line: &format!("{{\"event\":\"results\",{}}}\n", self.snapshot(world, slot_of)),
            occasion: &"it was asked for its results",
            wanted: ("results", |reply| reply.results.is_some()),
        };
        let texts = |reply: Line| reply.results.map_or(Ok(Vec::new()), Named::into_texts);
        let reply =
            self.programs.judge().program.ask(&request, &mut |it| questions::links(it, world));
        reply
            .and_then(|it| it.line.unless_failed())
            .and_then(texts)
            .unwrap_or_else(|text| fail(text))
    }

    #[cfg(feature = "check")]
    fn push(&mut self, original: Option<usize>) {
        let copy = original.map(|slot| self.slots[slot].get_mut().clone());
        self.slots.push(Mutex::new(copy.unwrap_or_else(|| Process::new(self.programs.clone()))));
    }

    #[cfg(feature = "check")]
    fn pop(&mut self) {
        self.slots.pop();
    }

    #[cfg(feature = "check")]
    fn hash(&mut self, slot: usize, hasher: &mut dyn Hasher) {
        self.slots[slot].get_mut().hash(hasher);
    }
}
