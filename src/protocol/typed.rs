//! Turns a [`Protocol`] into [`Code`]. This is all that is compiled anew for each protocol.

#[cfg(feature = "check")]
use std::hash::Hasher;
use std::sync::Arc;

use parking_lot::Mutex;
use prefetch_index::prefetch_index;

#[cfg(feature = "mpi")]
use super::Codec;
use super::code::SlotOf;
use super::{
    Abilities, AnyContext, Breach, Code, Context, Description, Id, Invariant, Payload, Protocol,
    Route, Snapshot, State, States, TimerName, Wiring, World,
};
#[cfg(feature = "check")]
use super::{Hashing, abilities::Checking};

/// Makes the first state of a process from its id.
///
/// The protocol is an associated type, and not a parameter, so that the compiler knows that it
/// lives as long as its constructor does. The released entry points ask for no more than that.
pub(crate) trait Constructor {
    type Protocol: Protocol;

    fn construct(&self, id: Id) -> Self::Protocol;
}

impl<P: Protocol, F: Fn(Id) -> P> Constructor for F {
    type Protocol = P;

    fn construct(&self, id: Id) -> P {
        self(id)
    }
}

impl<F: Constructor> Constructor for Arc<F> {
    type Protocol = F::Protocol;

    fn construct(&self, id: Id) -> F::Protocol {
        (**self).construct(id)
    }
}

/// A protocol that is written in Rust.
pub(crate) struct Typed<F: Constructor> {
    new: Arc<F>,
    invariants: Vec<Invariant<F::Protocol>>,
    abilities: Abilities<F::Protocol>,
}

impl<P: Protocol, F: Constructor<Protocol = P>> Typed<F> {
    pub(crate) fn new(new: F) -> Self {
        Self { new: Arc::new(new), invariants: P::invariants(), abilities: Abilities::NONE }
    }

    /// With more invariants, after the protocol's own.
    pub(crate) fn with(mut self, invariants: impl IntoIterator<Item = Invariant<P>>) -> Self {
        self.invariants.extend(invariants);
        self
    }

    pub(crate) fn able(self, abilities: Abilities<P>) -> Self {
        Self { abilities, ..self }
    }
}

impl<F: Constructor + Send + Sync> Code for Typed<F> {
    fn description(&self) -> Description {
        // An option of a type without values, such as `Infallible`, has no size.
        let has_timers = size_of::<Option<<F::Protocol as Protocol>::Timer>>() > 0;
        let features = F::Protocol::FEATURES;
        Description {
            name: F::Protocol::NAME,
            goal: F::Protocol::GOAL,
            is_initiated: F::Protocol::INITIATED,
            topology: <F::Protocol as Protocol>::Topology::KIND,
            features: if has_timers { features } else { features.no_timeouts() },
            has_invariants: !self.invariants.is_empty(),
        }
    }

    fn validate(&self, ids: &[Id]) -> Result<(), String> {
        F::Protocol::validate(ids)
    }

    fn has_invariant(&self, name: &str) -> bool {
        self.invariants.iter().any(|invariant| invariant.name() == name)
    }

    fn states<'a>(&self, count: usize) -> Box<dyn States + 'a>
    where
        Self: 'a,
    {
        Box::new(Slots {
            slots: (0..count).map(|_| Mutex::new(Slot::new(Arc::clone(&self.new)))).collect(),
            code: Self {
                new: Arc::clone(&self.new),
                invariants: self.invariants.clone(),
                abilities: self.abilities.clone(),
            },
        })
    }

    fn state_bytes(&self) -> usize {
        size_of::<Mutex<Slot<Arc<F>>>>()
    }

    #[cfg(feature = "check")]
    fn hashing(&self) -> Option<Hashing> {
        self.abilities.checking.as_ref().map(|checking| checking.hashing)
    }

    #[cfg(feature = "mpi")]
    fn codec(&self) -> Option<Codec> {
        self.abilities.codec
    }
}

/// One process of a Rust protocol.
pub(crate) struct Slot<F: Constructor> {
    new: F,
    memory: Memory<F::Protocol>,
}

enum Memory<P> {
    /// The process has taken no step, or has lost everything in a crash.
    Blank,
    /// What survived a crash, until the next step.
    Stored(Box<P>),
    Running(P),
}

impl<P: Protocol, F: Constructor<Protocol = P>> Slot<F> {
    pub(crate) fn new(new: F) -> Self {
        Self { new, memory: Memory::Blank }
    }

    /// `None` before the first step, and while the process is down.
    pub(crate) fn running(&self) -> Option<&P> {
        if let Memory::Running(process) = &self.memory { Some(process) } else { None }
    }

    /// The first handler of each life makes the state, so that it is made on the process's own thread.
    #[inline]
    fn process(&mut self, cx: &AnyContext<'_>) -> &mut P {
        if self.running().is_none() {
            self.come_to_life(cx.id());
        }
        let Memory::Running(process) = &mut self.memory else { unreachable!() };
        process
    }

    #[cold]
    pub(crate) fn come_to_life(&mut self, id: Id) {
        self.memory = Memory::Running(match std::mem::replace(&mut self.memory, Memory::Blank) {
            Memory::Stored(stored) => *stored,
            _ => self.new.construct(id),
        });
    }
}

impl<P: Protocol, F: Constructor<Protocol = P>> State for Slot<F> {
    fn start<'a>(&mut self, cx: &'a mut AnyContext<'a>) {
        self.process(cx).start(&mut Context::new(cx));
    }

    fn receive<'a>(&mut self, cx: &'a mut AnyContext<'a>, from: Route, message: &mut Payload) {
        let from = P::Topology::address(cx.world, from);
        self.process(cx).receive(&mut Context::new(cx), from, message.take());
    }

    fn wake<'a>(&mut self, cx: &'a mut AnyContext<'a>, from: Route, message: &mut Payload) {
        let from = P::Topology::address(cx.world, from);
        self.process(cx).wake(&mut Context::new(cx), from, message.take());
    }

    fn timeout<'a>(&mut self, cx: &'a mut AnyContext<'a>, timer: &TimerName) {
        self.process(cx).timeout(&mut Context::new(cx), timer.get::<P::Timer>().clone());
    }

    fn crash(&mut self, amnesia: bool) {
        self.memory = match std::mem::replace(&mut self.memory, Memory::Blank) {
            _ if amnesia => Memory::Blank,
            Memory::Running(lost) => {
                lost.stable().map_or(Memory::Blank, |it| Memory::Stored(it.into()))
            }
            not_running => not_running,
        };
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        self.running().map_or(Vec::new(), P::show)
    }
}

struct Slots<F: Constructor> {
    code: Typed<F>,
    slots: Vec<Mutex<Slot<Arc<F>>>>,
}

impl<F: Constructor> Slots<F> {
    /// Locks every process's state, which waits for no one between two rounds.
    fn look(
        &self,
        world: &World,
        slot_of: SlotOf<'_>,
        see: &mut dyn FnMut(&Snapshot<'_, F::Protocol>),
    ) {
        let slots: Vec<_> =
            (0..world.size()).map(|index| self.slots[slot_of(index)].lock()).collect();
        let mut processes = Vec::with_capacity(slots.len());
        for (slot, &id) in slots.iter().zip(&*world.ids) {
            processes.extend(slot.running().map(|process| (id, process)));
        }
        see(&Snapshot { world, processes: &processes });
    }

    #[cfg(feature = "check")]
    fn checking(&self) -> &Checking<F::Protocol> {
        self.code
            .abilities
            .checking
            .as_ref()
            .expect("a check has asked whether the code can be hashed")
    }
}

impl<F: Constructor + Send + Sync> States for Slots<F> {
    fn get(&mut self, slot: usize) -> &mut dyn State {
        self.slots[slot].get_mut()
    }

    fn shared(&self, slot: usize) -> &Mutex<dyn State + '_> {
        &self.slots[slot]
    }

    fn prefetch(&self, slot: usize) {
        // The next slot begins where this one ends, which may be in another cache line.
        prefetch_index(&self.slots, slot);
        prefetch_index(&self.slots, slot + 1);
    }

    fn first_breach(&self, world: &World, slot_of: SlotOf<'_>, is_end: bool) -> Option<Breach> {
        let mut breach = None;
        self.look(world, slot_of, &mut |snapshot| {
            breach = self.code.invariants.iter().find_map(|it| it.breach(snapshot, is_end));
        });
        breach
    }

    fn results(&self, world: &World, slot_of: SlotOf<'_>) -> Vec<(&'static str, String)> {
        let mut results = Vec::new();
        self.look(world, slot_of, &mut |snapshot| results = F::Protocol::results(snapshot));
        results
    }

    #[cfg(feature = "check")]
    fn push(&mut self, original: Option<usize>) {
        let clone = self.checking().clone;
        let memory = match original.map(|slot| &self.slots[slot].get_mut().memory) {
            None | Some(Memory::Blank) => Memory::Blank,
            Some(Memory::Stored(stored)) => Memory::Stored(clone(stored).into()),
            Some(Memory::Running(process)) => Memory::Running(clone(process)),
        };
        self.slots.push(Mutex::new(Slot { new: Arc::clone(&self.code.new), memory }));
    }

    #[cfg(feature = "check")]
    fn pop(&mut self) {
        self.slots.pop();
    }

    #[cfg(feature = "check")]
    fn hash(&mut self, slot: usize, hasher: &mut dyn Hasher) {
        let hash = self.checking().hash;
        let (case, process) = match &self.slots[slot].get_mut().memory {
            Memory::Blank => (0, None),
            Memory::Stored(stored) => (1, Some(&**stored)),
            Memory::Running(process) => (2, Some(process)),
        };
        hasher.write_u8(case);
        process.into_iter().for_each(|process| hash(process, hasher));
    }
}
