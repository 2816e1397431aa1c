//! Turns a [`Protocol`] into [`Code`]. Only this, and what a `Context` does, is compiled anew for
//! each protocol.

use std::any::Any;
#[cfg(feature = "check")]
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use parking_lot::Mutex;
use prefetch_index::prefetch_index;

#[cfg(feature = "mpi")]
use super::Codec;
use super::code::SlotOf;
use super::{
    Abilities, AnyContext, Breach, Code, Context, Description, Id, Invariant, Packet, Protocol,
    Record, Request, Snapshot, State, States, TimerName, Wiring, World,
};
#[cfg(feature = "check")]
use super::{Hashing, abilities::Checking};

/// What no crash takes from a process. All processes share one of these until they record something,
/// so records add nothing to the size of a slot.
struct Lasting<'a, P> {
    /// Makes the first state of a process from its id.
    new: Arc<dyn Fn(Id) -> P + Send + Sync + 'a>,
    records: Vec<Record>,
}

impl<P> Clone for Lasting<'_, P> {
    fn clone(&self) -> Self {
        Self { new: Arc::clone(&self.new), records: self.records.clone() }
    }
}

/// A protocol that is written in Rust.
pub(crate) struct Typed<'a, P> {
    lasting: Arc<Lasting<'a, P>>,
    invariants: Vec<Invariant<P>>,
    abilities: Abilities<P>,
}

impl<'a, P: Protocol> Typed<'a, P> {
    pub(crate) fn new(new: impl Fn(Id) -> P + Send + Sync + 'a) -> Self {
        let lasting = Arc::new(Lasting { new: Arc::new(new), records: Vec::new() });
        Self { lasting, invariants: P::invariants(), abilities: Abilities::NONE }
    }

    /// A process that has not yet taken a step.
    pub(crate) fn slot(&self) -> Slot<'a, P> {
        Slot { lasting: Arc::clone(&self.lasting), memory: Memory::Blank }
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

impl<P: Protocol> Code for Typed<'_, P> {
    fn description(&self) -> Description {
        // An option of a type without values, such as `Infallible`, has no size.
        let has_timers = size_of::<Option<P::Timer>>() > 0;
        let features = P::FEATURES;
        Description {
            name: P::NAME,
            goal: P::GOAL,
            is_initiated: P::INITIATED,
            topology: P::Topology::KIND,
            features: if has_timers { features } else { features.no_timeouts() },
            has_invariants: !self.invariants.iter().all(Invariant::is_sometimes),
        }
    }

    fn validate(&self, ids: &[Id]) -> Result<(), String> {
        P::validate(ids)
    }

    fn has_invariant(&self, name: &str) -> bool {
        self.invariants.iter().any(|invariant| invariant.name() == name)
    }

    fn sometimes(&self) -> Vec<String> {
        self.invariants.iter().filter(|it| it.is_sometimes()).map(|it| it.name().into()).collect()
    }

    fn states<'a>(&self, count: usize) -> Box<dyn States + 'a>
    where
        Self: 'a,
    {
        Box::new(Slots {
            slots: (0..count).map(|_| Mutex::new(self.slot())).collect(),
            code: Self {
                lasting: Arc::clone(&self.lasting),
                invariants: self.invariants.clone(),
                abilities: self.abilities.clone(),
            },
        })
    }

    fn state_bytes(&self) -> usize {
        size_of::<Mutex<Slot<'_, P>>>()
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
pub(crate) struct Slot<'a, P> {
    lasting: Arc<Lasting<'a, P>>,
    memory: Memory<P>,
}

enum Memory<P> {
    /// The process has taken no step.
    Blank,
    /// It has crashed. This is what survived, until its next step.
    Down(Option<Box<P>>),
    Running(P),
}

impl<P: Protocol> Slot<'_, P> {
    /// `None` before the first step, and while the process is down.
    #[inline]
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
            Memory::Down(Some(stored)) => *stored,
            _ => (self.lasting.new)(id),
        });
    }
}

impl<P: Protocol> State for Slot<'_, P> {
    fn start(&mut self, cx: AnyContext<'_>) {
        self.process(&cx).start(&mut Context::new(cx));
    }

    fn receive(&mut self, mut cx: AnyContext<'_>, packet: &mut Packet) {
        let from = P::Topology::address(cx.world, packet.route());
        let message = cx.open(packet);
        self.process(&cx).receive(&mut Context::new(cx), from, message.take());
    }

    fn wake(&mut self, mut cx: AnyContext<'_>, packet: &mut Packet) {
        let from = P::Topology::address(cx.world, packet.route());
        let message = cx.open(packet);
        self.process(&cx).wake(&mut Context::new(cx), from, message.take());
    }

    fn timeout(&mut self, cx: AnyContext<'_>, timer: &TimerName) {
        self.process(&cx).timeout(&mut Context::new(cx), timer.get::<P::Timer>().clone());
    }

    fn request(&mut self, cx: AnyContext<'_>, request: Request) {
        self.process(&cx).request(&mut Context::new(cx), request);
    }

    fn record(&mut self, record: Record) {
        Arc::make_mut(&mut self.lasting).records.push(record);
    }

    fn crash(&mut self, amnesia: bool) {
        self.memory = Memory::Down(match std::mem::replace(&mut self.memory, Memory::Down(None)) {
            Memory::Running(lost) if !amnesia => lost.stable().map(Box::new),
            Memory::Down(stored) if !amnesia => stored,
            _ => None,
        });
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        self.running().map_or(Vec::new(), P::show)
    }

    fn show_new(&self, id: Id) -> Vec<(&'static str, String)> {
        (self.lasting.new)(id).show()
    }
}

/// The [`States`] of a Rust protocol.
pub(crate) struct Slots<'a, P> {
    code: Typed<'a, P>,
    slots: Vec<Mutex<Slot<'a, P>>>,
}

impl<P: Protocol> Slots<'_, P> {
    /// `None` unless the process is up and has taken a step.
    pub(crate) fn with_state<T>(&self, slot: usize, see: impl FnOnce(&P) -> T) -> Option<T> {
        self.slots[slot].lock().running().map(see)
    }

    /// The same, and the slot gives the state up.
    pub(crate) fn take_state(&self, slot: usize) -> Option<P> {
        match std::mem::replace(&mut self.slots[slot].lock().memory, Memory::Blank) {
            Memory::Running(process) => Some(process),
            _ => None,
        }
    }

    /// Locks every process's state, which waits for no one between two rounds.
    pub(crate) fn look(
        &self,
        world: &World,
        slot_of: SlotOf<'_>,
        see: &mut dyn FnMut(&Snapshot<'_, P>),
    ) {
        let slots: Vec<_> =
            (0..world.size()).map(|index| self.slots[slot_of(index)].lock()).collect();
        let mut processes = Vec::with_capacity(slots.len());
        for (slot, &id) in slots.iter().zip(&*world.ids) {
            processes.extend(slot.running().map(|process| (id, process)));
        }
        let past = Vec::from_iter(
            slots
                .iter()
                .map(|slot| (!matches!(slot.memory, Memory::Down(_)), &slot.lasting.records[..])),
        );
        see(&Snapshot { world, processes: &processes, past: &past });
    }

    #[cfg(feature = "check")]
    fn checking(&self) -> &Checking<P> {
        self.code
            .abilities
            .checking
            .as_ref()
            .expect("a check has asked whether the code can be hashed")
    }
}

impl<P: Protocol> States for Slots<'_, P> {
    fn get(&mut self, slot: usize) -> &mut dyn State {
        self.slots[slot].get_mut()
    }

    fn shared(&self, slot: usize) -> &Mutex<dyn State + '_> {
        &self.slots[slot]
    }

    fn as_any(&self) -> &dyn Any
    where
        Self: 'static,
    {
        self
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

    fn meets(&self, nth: usize, world: &World, slot_of: SlotOf<'_>) -> Result<bool, String> {
        let claim = self.code.invariants.iter().filter(|it| it.is_sometimes()).nth(nth);
        let mut answer = Ok(false);
        self.look(world, slot_of, &mut |snapshot| {
            answer = claim.map_or(Ok(false), |it| it.is_met(snapshot))
        });
        answer
    }

    fn results(&self, world: &World, slot_of: SlotOf<'_>) -> Vec<(&'static str, String)> {
        let mut results = Vec::new();
        self.look(world, slot_of, &mut |snapshot| results = P::results(snapshot));
        results
    }

    #[cfg(feature = "check")]
    fn push(&mut self, original: Option<usize>) {
        let clone = self.checking().clone;
        let copy = original.map(|slot| {
            let Slot { lasting, memory } = self.slots[slot].get_mut();
            let memory = match memory {
                Memory::Blank => Memory::Blank,
                Memory::Down(stored) => Memory::Down(stored.as_deref().map(clone).map(Box::new)),
                Memory::Running(process) => Memory::Running(clone(process)),
            };
            Slot { lasting: Arc::clone(lasting), memory }
        });
        self.slots.push(Mutex::new(copy.unwrap_or_else(|| self.code.slot())));
    }

    #[cfg(feature = "check")]
    fn pop(&mut self) {
        self.slots.pop();
    }

    #[cfg(feature = "check")]
    fn hash(&mut self, slot: usize, mut hasher: &mut dyn Hasher) {
        let hash = self.checking().hash;
        let Slot { lasting, memory } = &*self.slots[slot].get_mut();
        let (case, process) = match memory {
            Memory::Blank => (0_u8, None),
            Memory::Down(stored) => (1, stored.as_deref()),
            Memory::Running(process) => (2, Some(process)),
        };
        (case, process.is_some(), &lasting.records).hash(&mut hasher);
        process.into_iter().for_each(|process| hash(process, hasher));
    }
}
