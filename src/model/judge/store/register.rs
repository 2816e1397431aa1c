//! Whether the history of one key is linearizable, decided as the run goes.
//!
//! This is Lowe's just-in-time linearization. It keeps every [`Possibility`] that the history so far
//! allows, lets an operation take effect only when a return forces that, and fails when no
//! possibility is left. Finished operations are forgotten. Three things keep the set small:
//!
//! - A call waits in a backlog until its outcome is known, so no result is ever guessed.
//! - An operation that only looks takes effect as soon as the value suits it.
//! - When a write takes effect, every other open write may have come just before it, unseen.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};

use crate::protocol::{Answer, Operation};

/// The comparisons that a key may take: so many to begin with, and so many more for each return.
const FIRST_ALLOWANCE: i64 = 100_000_000;
const ALLOWANCE_PER_RETURN: i64 = 10_000;

/// A set of open operations, one bit for each place in [`Register::open`].
type Places = u128;

fn each(mut places: Places) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (places != 0).then(|| places.trailing_zeros() as usize)?;
        places &= places - 1;
        Some(place)
    })
}

/// Why a key is judged no further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Halt {
    NotLinearizable,
    TooHard,
}

/// What an operation has done at its moment, going by its outcome.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Claim {
    Saw(Option<u64>),
    SawOtherThan(u64),
    Wrote(u64),
    Swapped(u64, u64),
    /// The answer is of the wrong kind.
    Impossible,
}

impl Claim {
    fn of(operation: Operation, answer: Answer) -> Self {
        match (operation, answer) {
            (Operation::Read { .. }, Answer::Nothing) => Self::Saw(None),
            (Operation::Read { .. }, Answer::Value(value)) => Self::Saw(Some(value)),
            (Operation::Write { value, .. }, Answer::Nothing) => Self::Wrote(value),
            (Operation::Cas { from, to, .. }, Answer::Swapped(true)) => Self::Swapped(from, to),
            (Operation::Cas { from, .. }, Answer::Swapped(false)) => Self::SawOtherThan(from),
            _ => Self::Impossible,
        }
    }

    /// What an operation without an answer may do at some time. A read does nothing.
    fn possible(operation: Operation) -> Option<Self> {
        match operation {
            Operation::Read { .. } => None,
            Operation::Write { value, .. } => Some(Self::Wrote(value)),
            Operation::Cas { from, to, .. } => Some(Self::Swapped(from, to)),
        }
    }

    /// Whether it can take effect while the key has this value.
    fn suits(self, value: Option<u64>) -> bool {
        match self {
            Self::Saw(seen) => value == seen,
            Self::SawOtherThan(other) => value != Some(other),
            Self::Wrote(_) => true,
            Self::Swapped(from, _) => value == Some(from),
            Self::Impossible => false,
        }
    }

    fn stores(self) -> Option<u64> {
        if let Self::Wrote(value) | Self::Swapped(_, value) = self { Some(value) } else { None }
    }
}

/// Operations are known by their request's id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Entry {
    /// A call whose outcome is not yet known. All that comes after it waits.
    Waiting(u64, Operation),
    /// A call that has succeeded since.
    Call(u64, Claim),
    /// A call that will never be answered.
    Unknown(u64, Claim),
    Return(u64),
}

/// One way in which things may stand.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Possibility {
    value: Option<u64>,
    /// The open operations that must still take effect.
    owed: Places,
    /// Those that have changed the value, and cannot again. A write that may have gone unseen is in
    /// neither set.
    spent: Places,
    /// The unknown operations that have taken effect.
    used: Vec<u64>,
}

impl Possibility {
    /// Whether it allows every future that the other does.
    fn covers(&self, other: &Self) -> bool {
        self.value == other.value
            && self.owed & !other.owed == 0
            && self.spent & !other.spent == 0
            && self.used.iter().all(|id| other.used.contains(id))
    }
}

#[derive(Clone)]
pub(super) struct Register {
    backlog: VecDeque<Entry>,
    /// How many entries at the backlog's end are the returns of the moment that is still open.
    latest_returns: usize,
    /// By place: the operations that have been called, and will succeed.
    open: Vec<(u64, Claim)>,
    /// The places in use, and those of them that hold writes.
    taken: Places,
    writes: Places,
    unknown: Vec<(u64, Claim)>,
    possibilities: Vec<Possibility>,
    /// Empty between returns. It is kept for its memory.
    reached: Vec<Possibility>,
    allowance: i64,
    pub(super) halt: Option<Halt>,
}

impl Default for Register {
    fn default() -> Self {
        Self {
            backlog: VecDeque::new(),
            latest_returns: 0,
            open: Vec::new(),
            taken: 0,
            writes: 0,
            unknown: Vec::new(),
            possibilities: vec![Possibility::default()],
            reached: Vec::new(),
            allowance: FIRST_ALLOWANCE,
            halt: None,
        }
    }
}

impl Register {
    /// For trying out many histories, each of which may take only a part of the usual time.
    pub(super) fn hasty() -> Self {
        Self { allowance: FIRST_ALLOWANCE / 100, ..Self::default() }
    }

    /// A call goes before the returns of its own moment, since it is concurrent with them.
    pub(super) fn call(&mut self, id: u64, operation: Operation) {
        self.backlog
            .insert(self.backlog.len() - self.latest_returns, Entry::Waiting(id, operation));
    }

    pub(super) fn succeed(&mut self, id: u64, answer: Answer) {
        self.resolve(id, |operation| Some(Entry::Call(id, Claim::of(operation, answer))));
        self.backlog.push_back(Entry::Return(id));
        self.latest_returns += 1;
    }

    pub(super) fn refuse(&mut self, id: u64) {
        self.resolve(id, |_| None);
    }

    pub(super) fn give_up(&mut self, id: u64) {
        self.resolve(id, |operation| Some(Entry::Unknown(id, Claim::possible(operation)?)));
    }

    fn resolve(&mut self, id: u64, outcome: impl FnOnce(Operation) -> Option<Entry>) {
        let found = self.backlog.iter().enumerate().rev().find_map(|(place, entry)| match *entry {
            Entry::Waiting(other, operation) if other == id => Some((place, operation)),
            _ => None,
        });
        let Some((place, operation)) = found else { return };
        match outcome(operation) {
            Some(entry) => self.backlog[place] = entry,
            None => _ = self.backlog.remove(place),
        }
    }

    /// Ends the moment, and judges as much of the backlog as can be.
    pub(super) fn end_moment(&mut self) {
        self.latest_returns = 0;
        while let Some(entry) = self.backlog.pop_front_if(|it| !matches!(it, Entry::Waiting(..))) {
            self.take(entry);
        }
    }

    /// How the key stands if no more answers come.
    pub(super) fn conclusion(&self) -> Option<Halt> {
        if !self.backlog.iter().any(|entry| matches!(entry, Entry::Return(_))) {
            return self.halt;
        }
        let mut ended = self.clone();
        self.backlog.iter().for_each(|&entry| ended.take(entry));
        ended.halt
    }

    fn take(&mut self, entry: Entry) {
        match entry {
            _ if self.halt.is_some() => {}
            Entry::Waiting(id, it) => self.unknown.extend(Claim::possible(it).map(|it| (id, it))),
            Entry::Unknown(id, claim) => self.unknown.push((id, claim)),
            Entry::Call(id, claim) => self.admit(id, claim),
            Entry::Return(id) => {
                if let Some(place) = each(self.taken).find(|&place| self.open[place].0 == id) {
                    self.close(place);
                }
            }
        }
    }

    fn admit(&mut self, id: u64, claim: Claim) {
        let place = self.taken.trailing_ones() as usize;
        let Some(bit) = Places::checked_shl(1, place as u32) else {
            return self.halt = Some(Halt::TooHard);
        };
        self.open.resize(self.open.len().max(place + 1), (id, claim));
        self.open[place] = (id, claim);
        self.taken |= bit;
        self.writes |= if matches!(claim, Claim::Wrote(_)) { bit } else { 0 };
        for possibility in &mut self.possibilities {
            if claim.stores().is_some() || !claim.suits(possibility.value) {
                possibility.owed |= bit;
            }
        }
    }

    /// Keeps the possibilities in which this operation has taken effect, perhaps after some others.
    fn close(&mut self, place: usize) {
        let (bit, claim): (Places, _) = (1 << place, self.open[place].1);
        self.allowance += ALLOWANCE_PER_RETURN;
        (self.taken, self.writes) = (self.taken & !bit, self.writes & !bit);
        let is_settled = |it: &Possibility| {
            it.owed & bit == 0 && (claim.stores().is_none() || it.spent & bit != 0)
        };
        if self.possibilities.iter().all(is_settled) {
            return self.possibilities.iter_mut().for_each(|it| it.spent &= !bit);
        }

        let mut reached = std::mem::take(&mut self.reached);
        reached.append(&mut self.possibilities);
        let (sources, mut next) = (self.sources_of_unknown_swaps(bit), 0);
        while next < reached.len() && self.allowance >= 0 {
            if !is_settled(&reached[next]) {
                self.add_successors(&reached[next].clone(), bit, &sources, &mut reached);
            }
            next += 1;
        }
        for mut possibility in reached.drain(..).filter(|it| it.owed & bit == 0) {
            possibility.spent &= !bit;
            self.allowance -= self.possibilities.len() as i64;
            if self.allowance >= 0 && !self.possibilities.iter().any(|it| it.covers(&possibility)) {
                self.possibilities.retain(|it| !possibility.covers(it));
                self.possibilities.push(possibility);
            }
        }
        self.reached = reached;
        if self.allowance < 0 {
            self.halt = Some(Halt::TooHard);
        } else if self.possibilities.is_empty() {
            self.halt = Some(Halt::NotLinearizable);
        } else {
            self.forget_unknown_that_all_have_used();
        }
    }

    /// The values from which a chain of unknown swaps leads to one that an open operation needs.
    fn sources_of_unknown_swaps(&mut self, closing: Places) -> Vec<u64> {
        let mut sources = Vec::new();
        loop {
            let known = sources.len();
            for &(_, claim) in &self.unknown {
                self.allowance -= 1 + sources.len() as i64;
                if let Claim::Swapped(from, to) = claim
                    && !sources.contains(&from)
                    && (sources.contains(&to) || self.is_needed(to, self.taken | closing))
                {
                    sources.push(from);
                }
            }
            if sources.len() == known || self.allowance < 0 {
                return sources;
            }
        }
    }

    fn is_needed(&self, value: u64, by: Places) -> bool {
        each(by).any(|place| matches!(self.open[place].1, Claim::Saw(Some(it)) | Claim::Swapped(it, _) if it == value))
    }

    /// Lets one more operation change the value. Only those are tried that help another along, since
    /// the others can as well come later, or go unseen.
    fn add_successors(
        &mut self,
        from: &Possibility,
        closing: Places,
        sources: &[u64],
        reached: &mut Vec<Possibility>,
    ) {
        let wants_change =
            each(from.owed).any(|place| matches!(self.open[place].1, Claim::SawOtherThan(_)));
        let helps = |value| {
            wants_change
                || sources.contains(&value)
                || self.is_needed(value, from.owed & !self.writes)
        };
        let open = each((self.taken | closing) & !from.spent).map(|it| (1 << it, self.open[it]));
        let unknown = self.unknown.iter().filter(|(id, _)| !from.used.contains(id));
        let mut work = self.unknown.len();
        for (bit, (id, claim)) in open.chain(unknown.map(|&it| (0, it))) {
            let Some(value) = claim.stores().filter(|_| claim.suits(from.value)) else { continue };
            let is_write = matches!(claim, Claim::Wrote(_));
            if !(bit == closing || (bit != 0 && !is_write) || helps(value)) {
                continue;
            }
            let mut next =
                Possibility { value: Some(value), spent: from.spent | bit, ..from.clone() };
            next.used.extend((bit == 0).then_some(id));
            for place in each(from.owed) {
                let is_done = match self.open[place].1 {
                    Claim::Wrote(_) => is_write,
                    Claim::Swapped(..) => bit == 1 << place,
                    look => look.suits(next.value),
                };
                next.owed &= !(Places::from(is_done) << place);
            }
            work += reached.len();
            if !reached.iter().any(|it| it.covers(&next)) {
                reached.push(next);
            }
        }
        self.allowance -= work as i64;
    }

    fn forget_unknown_that_all_have_used(&mut self) {
        for id in self.possibilities[0].used.clone() {
            if self.possibilities.iter().all(|it| it.used.contains(&id)) {
                self.possibilities.iter_mut().for_each(|it| it.used.retain(|&other| other != id));
                self.unknown.retain(|&(other, _)| other != id);
            }
        }
    }
}

/// Calls that follow each other may change places, and so may returns.
impl Hash for Register {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let id = |entry: &Entry| match *entry {
            Entry::Waiting(id, _) | Entry::Call(id, _) | Entry::Unknown(id, _) => id,
            Entry::Return(id) => id,
        };
        let is_return = |entry: &Entry| matches!(entry, Entry::Return(_));
        let mut backlog = Vec::from(self.backlog.clone());
        backlog.chunk_by_mut(|a, b| is_return(a) == is_return(b)).for_each(|it| it.sort_by_key(id));
        let mut possibilities = self.possibilities.clone();
        possibilities.sort_unstable();
        let open = Vec::from_iter(each(self.taken).map(|place| (place, self.open[place])));
        (backlog, open, &self.unknown, possibilities, self.halt).hash(state);
    }
}
