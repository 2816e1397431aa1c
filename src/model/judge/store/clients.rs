//! The clients of a store. What each does next follows from what the judge has seen, so a run, a
//! check and a game by hand all have the same ones.

use std::hash::{Hash, Hasher};

use super::super::spec::Roster;
use crate::base::random::{Purpose, Random};
use crate::model::report::Call;
use crate::protocol::{Answer, Index, Operation, Request, World};

/// A client that is served well still goes on to the next process after this many operations, so
/// that every process is put to the test.
const OPERATIONS_PER_STAY: u64 = 4;
const MOST_LAST_READS: u64 = 64;

#[derive(Clone, Default)]
pub(crate) struct Client {
    /// From 1.
    pub(crate) number: u32,
    made: u64,
    /// Whether the latest was its last.
    is_done: bool,
    /// The process of its latest operation.
    pub(super) at: Index,
    /// That operation's place in the history, while it waits for the answer.
    pub(super) waits_for: Option<usize>,
    /// Whether nothing excuses a missing answer to that call, such as a crash or a recovery.
    pub(super) is_undisturbed: bool,
    has_succeeded: bool,
    /// The key and the value that it has read or written last.
    knows: Option<(u64, u64)>,
    /// The round of its next call, unless an answer comes first.
    next_round: u64,
    /// How many reads it has made since its last spell of work.
    last_reads: u64,
}

impl Client {
    /// The processes have started by its first call.
    pub(super) fn new(number: u32) -> Self {
        Self { number, next_round: 1, ..Self::default() }
    }

    pub(crate) fn is_waiting(&self) -> bool {
        self.waits_for.is_some()
    }

    pub(crate) fn has_more(&self, world: &World) -> bool {
        self.number <= world.demand.clients && self.made < world.demand.operations
    }

    /// After each spell of work, the first client reads every key at every process, so that no copy
    /// that has gone wrong stays unseen. If its next call is such a read, this is its process and key.
    fn last_read(&self, world: &World) -> Option<(Index, u64)> {
        let size = u64::from(world.size());
        let is_due = self.number == 1
            && self.has_more(world)
            && self.last_reads < size.saturating_mul(world.demand.keys).min(MOST_LAST_READS)
            && !world.demand.is_busy_in(self.next_round);
        is_due.then(|| ((self.last_reads % size) as Index, 1 + self.last_reads / size))
    }

    /// The round of its next call, if it makes another.
    pub(crate) fn due(&self, world: &World) -> Option<u64> {
        let demand = &world.demand;
        if self.last_read(world).is_some() {
            return Some(self.next_round);
        }
        let spell = demand.busy.get(demand.busy.partition_point(|it| it.end <= self.next_round))?;
        self.has_more(world).then_some(self.next_round.max(spell.start))
    }

    /// Where its next call goes. It passes over processes that are down or paused.
    pub(crate) fn process(&self, world: &World, roster: &Roster) -> Option<Index> {
        let first = match self.made {
            _ if let Some((index, _)) = self.last_read(world) => index,
            0 => self.number - 1,
            made if self.has_succeeded && !made.is_multiple_of(OPERATIONS_PER_STAY) => self.at,
            _ => self.at + 1,
        };
        let mut all = (0..world.size()).map(|step| (first + step) % world.size());
        all.find(|&index| roster.is_running(index))
    }

    /// Its next request, for an operation of somebody's choice.
    pub(crate) fn request_for(&self, world: &World, operation: Operation) -> Request {
        Request { id: self.next_id(world), client: self.number, operation }
    }

    fn next_id(&self, world: &World) -> u64 {
        let all = u64::from(world.demand.clients) + u64::from(world.demand.has_holder);
        self.made * all + u64::from(self.number)
    }

    /// The first client begins with a write and the others with a read. The seed picks the rest.
    /// A request writes its own id, so no value is written twice.
    pub(crate) fn request(&self, world: &World) -> Request {
        let value = self.next_id(world);
        let mut random =
            Random::new(world.seed, Purpose::Client, [self.number.into(), self.made, 0]);
        // Single operations would hardly meet on several keys.
        let keys = if world.demand.operations == 1 { 1 } else { world.demand.keys };
        let key = random.within(&(1..=keys));
        let operation = match (random.within(&(1..=4)), self.knows) {
            _ if let Some((_, key)) = self.last_read(world) => Operation::Read { key },
            _ if self.made == 0 && self.number == 1 => Operation::Write { key, value },
            _ if self.made == 0 => Operation::Read { key },
            (1 | 2, _) => Operation::Read { key },
            (3, Some((key, from))) if world.demand.has_cas => {
                Operation::Cas { key, from, to: value }
            }
            _ => Operation::Write { key, value },
        };
        self.request_for(world, operation)
    }

    /// The rounds by which it puts off its next call.
    fn thinking(&self, world: &World) -> u64 {
        match &world.workload.think {
            _ if self.last_reads > 0 => 0,
            rounds if rounds.start() == rounds.end() => *rounds.end(),
            rounds => Random::new(world.seed, Purpose::Client, [self.number.into(), self.made, 1])
                .within(rounds),
        }
    }

    pub(super) fn call(&mut self, world: &World, at: Index, place: usize, round: u64) {
        // Giving up has just moved this into the future, where a fault may yet be added.
        self.next_round = round;
        self.last_reads = self.last_read(world).map_or(0, |_| self.last_reads + 1);
        (self.made, self.at, self.waits_for) = (self.made + 1, at, Some(place));
        (self.is_undisturbed, self.has_succeeded) = (true, false);
        self.is_done = !self.has_more(world);
        self.next_round =
            round.saturating_add(world.demand.patience).saturating_add(self.thinking(world));
    }

    /// It goes on in the next round or, after a refusal, once a timeout has passed.
    pub(super) fn stop_waiting(&mut self, world: &World, call: &Call, round: u64) {
        (self.waits_for, self.is_undisturbed) = (None, false);
        self.has_succeeded = call.answer.is_some();
        let pause = if call.is_refused() { world.timeout_rounds.max(1) } else { 1 };
        self.next_round = round.saturating_add(pause).saturating_add(self.thinking(world));
        let value = match call.answer {
            Some(Answer::Value(value)) => Some(value),
            Some(Answer::Nothing | Answer::Swapped(true)) => call.operation().written(),
            _ => None,
        };
        self.knows = value.map(|value| (call.operation().key(), value));
    }
}

/// All that decides its future in a check, which has no clock and tries every process.
impl Hash for Client {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let waits_at = self.is_waiting().then_some((self.at, self.is_undisturbed));
        (self.made, waits_at, self.knows.filter(|_| !self.is_done)).hash(state);
    }
}
