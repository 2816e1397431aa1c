mod kubernetes;

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::protocol::{
    About, Complete, Context, Cost, Features, Goal, Id, Mark, Message, Output, Parameter, Protocol,
    shown,
};

/// Leader election by a lease (after Gray and Cheriton, 1989).
///
/// The highest id is a store, which keeps one record in stable storage. Every R rounds a candidate
/// sends it a `read`. If the record is empty, or has not changed for L rounds, the candidate tries
/// to `swap` itself in, which succeeds only at the version that it names. A leader swaps every R
/// rounds to renew its lease. It resigns D rounds after it sent its last swap that succeeded, and
/// so before another can take over. Each process measures these lengths on its own clock.
/// Kubernetes' controllers are less careful, as [`KUBERNETES`](Self::KUBERNETES) shows.
///
/// ```
/// use ringleader::{Scenario, Verdict, election::Lease};
///
/// // 1 leads, and is then cut off from the store.
/// let scenario = Scenario::new(1..=3).cut(1, 3, 20..);
/// assert_eq!(scenario.run(Lease::new)?.leader(), Some(2));
///
/// // With a slow clock, it resigns too late.
/// let report = scenario.drift(1, 0.4, 20..).run(Lease::new)?;
/// assert_eq!(report.verdict(), Verdict::MultipleLeaders);
/// # Ok::<(), ringleader::Error>(())
/// ```
#[derive(Clone, Debug, Hash)]
pub struct Lease {
    id: Id,
    is_store: bool,
    /// The store has the record itself, and a candidate has the last copy that it was sent.
    record: Option<Record>,
    /// Whether that copy has stayed the same for L rounds.
    is_unchanged: bool,
    /// Swaps are numbered, so that an answer says which one it is for. The count survives a crash.
    swaps_sent: u64,
    /// The swaps to which an answer would still be in time.
    unanswered: BTreeSet<u64>,
    /// For as long as it leads.
    tenure: Option<Tenure>,
    /// Only with [`Lease::KUBERNETES`].
    elector: kubernetes::Elector,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Record {
    holder: Id,
    /// Goes up with every swap.
    version: u64,
    /// Goes up with every new holder.
    number: u64,
    /// The holder's time, with [`Lease::TIMESTAMPS`].
    time: Option<u64>,
}

#[derive(Clone, Copy, Debug, Hash)]
struct Tenure {
    /// Its last swap that succeeded.
    swap: u64,
    number: u64,
}

/// An empty record has the version 0.
#[derive(Clone, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum LeaseMessage {
    Read,
    Value(Option<Record>),
    Swap { swap: u64, version: u64, time: Option<u64> },
    Swapped { swap: u64, record: Record },
    Conflict { swap: u64, record: Option<Record> },
}
use LeaseMessage::{Conflict, Read, Swap, Swapped, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Timer {
    /// Every R rounds.
    Retry,
    /// The record has not changed for L rounds.
    Expiry,
    /// D rounds have passed since this swap was sent.
    Deadline(u64),
    /// In client-go's loop, D rounds have passed since a renewal was first attempted.
    RenewDeadline,
    /// In client-go's loop, the store has not answered in time.
    Request,
}

/// A protocol that holds a [`Lease`], and may send other messages too.
pub(super) trait Leasing:
    Protocol<Topology = Complete, Message: From<LeaseMessage>, Timer = Timer>
{
}

impl Leasing for Lease {}

/// R, L and D, each with its default. Those are twice the seconds that Kubernetes takes.
const RETRY: (Parameter, u64) = (Lease::RETRY, 4);
const LEASE: (Parameter, u64) = (Lease::LEASE, 30);
const DEADLINE: (Parameter, u64) = (Lease::RENEW_DEADLINE, 20);

fn length(cx: &Context<'_, impl Leasing>, (parameter, default): (Parameter, u64)) -> u64 {
    cx.parameter(parameter).unwrap_or(default)
}

impl Lease {
    /// L: for how long a candidate must see no change in the record. The default is 30.
    pub const LEASE: Parameter =
        Parameter::number("lease", "ROUNDS", 1..=u64::MAX, "How long a lease lasts [default: 30]");

    /// D: how long a leader goes on without a renewal. The default is 20.
    pub const RENEW_DEADLINE: Parameter = Parameter::number(
        "renew-deadline",
        "ROUNDS",
        1..=u64::MAX,
        "A leader resigns this long after it sent its last successful renewal [default: 20]",
    );

    /// R: the time between two reads, or two renewals. The default is 4.
    pub const RETRY: Parameter = Parameter::number(
        "retry",
        "ROUNDS",
        1..=u64::MAX,
        "The time between two reads, or two renewals [default: 4]",
    );

    /// The deadline runs from when the store's answer came. A slow answer then breaks the lease.
    pub const FROM_REPLY: Parameter = Parameter::switch(
        "from-reply",
        "Count the deadline from the store's answer, which is unsafe",
    );

    /// The holder writes its time into the record, and a candidate compares that with its own. Clocks
    /// that disagree then break the lease.
    pub const TIMESTAMPS: Parameter = Parameter::switch(
        "timestamps",
        "Tell a lease's age from the time that its holder wrote, which is unsafe",
    );

    /// The process with this id.
    pub fn new(id: Id) -> Self {
        let (is_store, record, is_unchanged, swaps_sent, unanswered, tenure, elector) =
            Default::default();
        Self { id, is_store, record, is_unchanged, swaps_sent, unanswered, tenure, elector }
    }

    /// Its fencing number, if it leads.
    pub(super) fn number(&self) -> Option<u64> {
        self.tenure.map(|tenure| tenure.number)
    }

    pub(super) fn is_store(&self) -> bool {
        self.is_store
    }

    pub(super) fn on_start(&mut self, cx: &mut Context<'_, impl Leasing>) {
        self.is_store = self.id == cx.highest();
        if self.is_store {
            cx.mark(Mark::Role("store".into()));
        } else {
            self.on_timeout(cx, Timer::Retry);
        }
    }

    pub(super) fn on_message(
        &mut self,
        cx: &mut Context<'_, impl Leasing>,
        from: Id,
        message: LeaseMessage,
    ) {
        match message {
            // The store.
            Read => cx.send(from, Value(self.record).into()),
            Swap { swap, version, time } if version == self.version() => {
                let number =
                    self.record.map_or(1, |old| old.number + u64::from(old.holder != from));
                let record = Record { holder: from, version: version + 1, number, time };
                self.record = Some(record);
                cx.send(from, Swapped { swap, record }.into());
            }
            Swap { swap, .. } => {
                cx.mark(Mark::Refused);
                cx.send(from, Conflict { swap, record: self.record }.into());
            }

            // A candidate.
            _ if cx.is_enabled(Self::KUBERNETES) => self.elector_receives(cx, message),
            Value(record) => {
                self.see(cx, record);
                if self.is_free(cx) {
                    self.swap(cx);
                }
            }
            Swapped { swap, record } => {
                self.see(cx, Some(record));
                if self.unanswered.remove(&swap) {
                    self.lead(cx, Tenure { swap, number: record.number });
                } else {
                    cx.note("too late");
                }
            }
            Conflict { swap, record } => {
                self.see(cx, record);
                if self.unanswered.remove(&swap) {
                    cx.cancel_timer(Timer::Deadline(swap));
                }
                if self.tenure.is_none() {
                    cx.mark(Mark::Defeated);
                }
            }
        }
    }

    pub(super) fn on_timeout(&mut self, cx: &mut Context<'_, impl Leasing>, timer: Timer) {
        match timer {
            Timer::Expiry => self.is_unchanged = true,
            Timer::RenewDeadline => self.stop_leading(cx),
            Timer::Request => self.request_failed(cx),
            Timer::Retry if cx.is_enabled(Self::KUBERNETES) => self.attempt(cx),
            Timer::Retry => {
                if self.tenure.is_some() && self.holder() == Some(self.id) {
                    self.swap(cx);
                } else {
                    cx.send(cx.highest(), Read.into());
                }
                cx.set_timer(Timer::Retry, length(cx, RETRY));
            }
            Timer::Deadline(swap) => {
                self.unanswered.remove(&swap);
                if self.tenure.take_if(|tenure| tenure.swap == swap).is_some() {
                    cx.output(Output::Resign);
                }
            }
        }
    }

    /// The time that a record goes unchanged is counted from when this process first saw it.
    fn see(&mut self, cx: &mut Context<'_, impl Leasing>, record: Option<Record>) {
        if record != self.record {
            (self.record, self.is_unchanged) = (record, false);
            if !cx.is_enabled(Self::TIMESTAMPS) {
                cx.set_timer(Timer::Expiry, kubernetes::stored_lease(cx));
            }
        }
    }

    fn is_free(&self, cx: &Context<'_, impl Leasing>) -> bool {
        self.record.is_none_or(|record| match record.time {
            Some(written) => cx.now().saturating_sub(written) >= length(cx, LEASE),
            None => self.is_unchanged,
        })
    }

    fn swap(&mut self, cx: &mut Context<'_, impl Leasing>) {
        if self.tenure.is_none() {
            cx.mark(Mark::Candidate);
        }
        self.swaps_sent += 1;
        let (swap, time) = (self.swaps_sent, cx.is_enabled(Self::TIMESTAMPS).then(|| cx.now()));
        cx.send(cx.highest(), Swap { swap, version: self.version(), time }.into());
        self.unanswered.insert(swap);
        if !cx.is_enabled(Self::FROM_REPLY) {
            cx.set_timer(Timer::Deadline(swap), length(cx, DEADLINE));
        }
    }

    /// Leads until the deadline of this swap. Those of all earlier swaps no longer matter.
    fn lead(&mut self, cx: &mut Context<'_, impl Leasing>, tenure: Tenure) {
        match self.tenure.replace(tenure) {
            Some(renewed) => cx.cancel_timer(Timer::Deadline(renewed.swap)),
            None => cx.output(Output::Leader(self.id)),
        }
        let later = self.unanswered.split_off(&tenure.swap);
        for earlier in std::mem::replace(&mut self.unanswered, later) {
            cx.cancel_timer(Timer::Deadline(earlier));
        }
        if cx.is_enabled(Self::FROM_REPLY) {
            cx.set_timer(Timer::Deadline(tenure.swap), length(cx, DEADLINE));
        }
    }

    fn holder(&self) -> Option<Id> {
        self.record.map(|record| record.holder)
    }

    fn version(&self) -> u64 {
        self.record.map_or(0, |record| record.version)
    }
}

impl Protocol for Lease {
    const NAME: &'static str = "lease";
    const GOAL: Goal = Goal::ExclusiveLeader;
    const FEATURES: Features = Features {
        check_options: kubernetes::check_options,
        ..Features::NONE
            .reads_clock()
            .no_timeouts()
            .runs_for_timeouts(4)
            .lengths(&[LEASE, DEADLINE, RETRY])
            .parameters(&[
                LEASE.0,
                DEADLINE.0,
                RETRY.0,
                Self::FROM_REPLY,
                Self::TIMESTAMPS,
                Self::KUBERNETES,
                Self::SECOND,
            ])
    };
    type Topology = Complete;
    type Message = LeaseMessage;
    type Timer = Timer;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        self.on_start(cx);
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, message: LeaseMessage) {
        self.on_message(cx, from, message);
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, timer: Timer) {
        self.on_timeout(cx, timer);
    }

    fn stable(&self) -> Option<Self> {
        let record = self.record.filter(|_| self.is_store);
        Some(Self { record, swaps_sent: self.swaps_sent, ..Self::new(self.id) })
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        let (holder, version) = (shown::id(self.holder()), self.version().to_string());
        let mut values = vec![("holder", holder), ("version", version)];
        // The pictures have their own words for what the others are doing.
        if self.is_store {
            values.insert(0, ("role", "store".into()));
        }
        values
    }

    fn validate(ids: &[Id]) -> Result<(), String> {
        let why = "a lease needs at least 2 processes: the store, and a candidate";
        if ids.len() < 2 { Err(why.into()) } else { Ok(()) }
    }
}

/// Short enough for a line of a story, such as `Swapped #2 (holder 1, version 5)`.
impl fmt::Debug for LeaseMessage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let and = |time: Option<u64>| time.map(|it| format!(", time {it}")).unwrap_or_default();
        let text = |record: Option<Record>| match record {
            Some(it) => format!("holder {}, version {}{}", it.holder, it.version, and(it.time)),
            None => "empty".into(),
        };
        match *self {
            Read => write!(f, "Read"),
            Value(record) => write!(f, "Value ({})", text(record)),
            Swap { swap, version, time } => {
                write!(f, "Swap #{swap} (at version {version}{})", and(time))
            }
            Swapped { swap, record } => write!(f, "Swapped #{swap} ({})", text(Some(record))),
            Conflict { swap, record } => write!(f, "Conflict #{swap} ({})", text(record)),
        }
    }
}

impl Message for LeaseMessage {
    fn kind(&self) -> &'static str {
        match self {
            Read => "read",
            Value(_) => "value",
            Swap { .. } => "swap",
            Swapped { .. } => "swapped",
            Conflict { .. } => "conflict",
        }
    }
}

impl Lease {
    pub(crate) const ABOUT: About = About {
        summary: "A record in a store names the leader, who must renew it in time",
        assumes: "a lease assumes that the leader is never paused, that clocks run at nearly the same \
             rate, and that the store (the highest id) keeps its record and can be reached",
        cost: |case| Cost::new("2(n - 1) for each retry period", 2.0 * (case.n() - 1.0)),
    };
}
