use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Client, Cue};
use crate::protocol::{
    About, Complete, Context, Cost, Features, Goal, Id, Mark, Message, Parameter, Protocol, shown,
};

/// Redlock, the lock of the Redis manual (Sanfilippo): a lease from a majority of stores.
///
/// The highest ids are stores. Each holds one key, which expires by its own clock, and keeps nothing
/// over a crash. A client sends `acquire` to all of them. Once a majority has `granted` it, its lock
/// is valid for the lease, less the time that this took and an allowance for drift. It enters if that
/// is enough for its work. Otherwise it sends `release`, and tries again after a random wait. Nothing
/// makes a client leave when its keys expire. With one store, this is the plain Redis lock.
///
/// ```
/// use ringleader::{Scenario, Verdict, mutex::Redlock};
///
/// let two_clients = Scenario::new(1..=5);
/// assert_eq!(two_clients.run(Redlock::new)?.verdict(), Verdict::Ok);
///
/// // The work outlasts the lease.
/// assert_eq!(two_clients.hold(50..=50).run(Redlock::new)?.verdict(), Verdict::Overlap);
/// # Ok::<(), ringleader::Error>(())
/// ```
#[derive(Clone, Debug, Hash)]
pub struct Redlock {
    id: Id,
    stores: Vec<Id>,
    /// At a store. It may have expired.
    key: Option<Key>,
    client: Client,
    /// Attempts are numbered, so that an answer says which one it is for. The count survives a crash.
    attempt: u64,
    /// For as long as the attempt is undecided.
    answers: Option<Answers>,
}

#[derive(Clone, Copy, Debug, Hash)]
struct Key {
    /// A client, and its attempt.
    owner: (Id, u64),
    expires: u64,
}

#[derive(Clone, Debug, Default, Hash)]
struct Answers {
    /// When the attempt began, by the client's clock.
    began: u64,
    granted: BTreeSet<Id>,
    denied: BTreeSet<Id>,
}

#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum RedlockMessage {
    Acquire { attempt: u64 },
    Granted { attempt: u64 },
    Denied { attempt: u64 },
    Release { attempt: u64 },
}
use RedlockMessage::{Acquire, Denied, Granted, Release};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Timer {
    Client(Cue),
    GiveUp,
    Retry,
}

const USUAL_STORES: u32 = 3;
const USUAL_LEASE: u64 = 30;
/// One round there, and one back.
const QUICKEST_ATTEMPT: u64 = 2;

impl Redlock {
    /// How many of the highest ids are stores. The default is 3.
    pub const STORES: Parameter = Parameter::number(
        "stores",
        "K",
        1..=u64::MAX,
        "How many of the highest ids are stores [default: 3]",
    );

    /// After how many rounds of a store's clock its key expires. The default is 30.
    pub const LEASE: Parameter =
        Parameter::number("lease", "ROUNDS", 1..=u64::MAX, "How long a lease lasts [default: 30]");

    /// The process with this id.
    pub fn new(id: Id) -> Self {
        let client = Client::default();
        Self { id, stores: Vec::new(), key: None, client, attempt: 0, answers: None }
    }

    fn lease(cx: &Context<'_, Self>) -> u64 {
        cx.parameter(Self::LEASE).unwrap_or(USUAL_LEASE)
    }

    /// Whether an attempt that took `elapsed` rounds has left enough of its keys' time.
    fn is_in_time(cx: &Context<'_, Self>, elapsed: u64) -> bool {
        let (lease, work) = (Self::lease(cx), Client::longest_hold(cx));
        let drift = lease / 100 + 2;
        let validity = |elapsed: u64| lease.saturating_sub(elapsed.saturating_add(drift));
        // Whoever gives it work that no attempt can cover has misjudged that work, as people do.
        let needed = if work <= validity(QUICKEST_ATTEMPT) { work } else { lease / 2 };
        validity(elapsed) >= needed.max(1)
    }

    fn acquire(&mut self, cx: &mut Context<'_, Self>) {
        self.answers = Some(Answers { began: cx.now(), ..Answers::default() });
        self.attempt += 1;
        self.tell_stores(cx, Acquire { attempt: self.attempt });
        cx.set_timer(Timer::GiveUp, cx.timeout_rounds());
    }

    fn give_up(&mut self, cx: &mut Context<'_, Self>, why: &str) {
        cx.note(why);
        cx.cancel_timer(Timer::GiveUp);
        self.answers = None;
        self.tell_stores(cx, Release { attempt: self.attempt });
        // The more clients there are, the further apart they must try, or each gets a minority.
        let clients = (cx.members().len() - self.stores.len()) as u64;
        let rounds = cx.draw(1..=cx.timeout_rounds().saturating_mul(clients));
        cx.set_timer(Timer::Retry, rounds);
    }

    fn tell_stores(&self, cx: &mut Context<'_, Self>, message: RedlockMessage) {
        self.stores.iter().for_each(|&store| cx.send(store, message));
    }
}

impl Protocol for Redlock {
    const NAME: &'static str = "redlock";
    const GOAL: Goal = Goal::MutualExclusion;
    const FEATURES: Features = Features::NONE
        .reads_clock()
        .servers(USUAL_STORES)
        .servers_from(Self::STORES)
        .lengths(&[(Self::LEASE, USUAL_LEASE)])
        .parameters(&[Self::STORES, Self::LEASE]);
    type Topology = Complete;
    type Message = RedlockMessage;
    type Timer = Timer;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        let stores = cx.parameter(Self::STORES).unwrap_or(USUAL_STORES.into()) as usize;
        let mut ids = cx.members().to_vec();
        ids.sort_unstable();
        self.stores = ids.split_off(ids.len() - stores);
        if self.stores.contains(&self.id) {
            cx.mark(Mark::Role("store".into()));
        } else {
            self.client.start(cx);
        }
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, message: RedlockMessage) {
        let stores = self.stores.len();
        match (message, &mut self.answers) {
            // A store.
            (Acquire { attempt }, _) if self.key.is_some_and(|key| cx.now() < key.expires) => {
                cx.mark(Mark::Refused);
                cx.send(from, Denied { attempt });
            }
            (Acquire { attempt }, _) => {
                let expires = cx.now().saturating_add(Self::lease(cx));
                self.key = Some(Key { owner: (from, attempt), expires });
                cx.send(from, Granted { attempt });
            }
            (Release { attempt }, _) => _ = self.key.take_if(|key| key.owner == (from, attempt)),

            // A client.
            (Granted { attempt }, Some(Answers { began, granted, .. }))
                if attempt == self.attempt =>
            {
                granted.insert(from);
                if 2 * granted.len() <= stores {
                    return;
                }
                if Self::is_in_time(cx, cx.now().saturating_sub(*began)) {
                    self.answers = None;
                    cx.cancel_timer(Timer::GiveUp);
                    self.client.enter(cx);
                } else {
                    self.give_up(cx, "too little time is left");
                }
            }
            (Denied { attempt }, Some(Answers { granted, denied, .. }))
                if attempt == self.attempt =>
            {
                // A store denies the duplicate of a request that it has granted.
                denied.insert(from);
                if 2 * denied.difference(granted).count() >= stores {
                    self.give_up(cx, "no majority");
                }
            }
            (Granted { .. } | Denied { .. }, _) => {}
        }
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, timer: Timer) {
        match timer {
            Timer::Client(Cue::Request) => {
                self.client.request(cx);
                self.acquire(cx);
            }
            Timer::Client(Cue::Exit) => {
                self.client.exit(cx);
                self.tell_stores(cx, Release { attempt: self.attempt });
            }
            Timer::GiveUp => self.give_up(cx, "no majority"),
            Timer::Retry => self.acquire(cx),
        }
    }

    fn stable(&self) -> Option<Self> {
        Some(Self { attempt: self.attempt, ..Self::new(self.id) })
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        if self.stores.contains(&self.id) {
            let key = self.key.map(|key| format!("for {}, until {}", key.owner.0, key.expires));
            return vec![("role", "store".into()), ("key", key.unwrap_or("none".into()))];
        }
        let mut values = vec![("role", "client".into()), ("attempt", self.attempt.to_string())];
        values.extend(self.answers.as_ref().map(|it| ("granted by", shown::list(&it.granted))));
        values
    }
}

impl From<Cue> for Timer {
    fn from(cue: Cue) -> Self {
        Self::Client(cue)
    }
}

impl Message for RedlockMessage {
    fn kind(&self) -> &'static str {
        match self {
            Acquire { .. } => "acquire",
            Granted { .. } => "granted",
            Denied { .. } => "denied",
            Release { .. } => "release",
        }
    }
}

impl Redlock {
    pub(crate) const ABOUT: About = About {
        summary: "Lock: keys that expire, on a majority of stores",
        assumes: "Redlock assumes that a holder leaves before its keys expire, and that no store \
             restarts or has its clock jump while it holds a key",
        // It has no value, since a case does not know the number of stores.
        cost: |_| Cost::new("3K an attempt, with K stores", f64::NAN),
    };
}
