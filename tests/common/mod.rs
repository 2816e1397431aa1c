//! What several test programs need.
#![allow(dead_code, unused_macros, unused_imports, reason = "each of them uses only a part")]

pub mod scenarios;

use std::convert::Infallible;
use std::hash::{Hash, Hasher};

use rand::{Rng, SeedableRng, rngs::ChaCha8Rng};
use ringleader::{Context, Engine, Goal, Id, Message, Port, Protocol, Report, Ring, Scenario};

pub const ENGINES: [Engine; 3] = [Engine::Lockstep, Engine::Free, Engine::Sim];
pub const IN_ROUNDS: [Engine; 2] = [Engine::Lockstep, Engine::Sim];

/// Runs the body once for each algorithm named, with `$new` as its constructor.
macro_rules! for_each {
    (reelection, |$new:ident| $body:expr) => {
        for_each!([election::RingElection, election::ModifiedRing, election::Bully, election::ModifiedBully], |$new| $body)
    };
    (ring_election, |$new:ident| $body:expr) => {
        for_each!([election::Hs, election::Lcr, election::Franklin, election::Peterson], |$new| $body)
    };
    (graph_election, |$new:ident| $body:expr) => {
        for_each!([election::FloodMax, election::Echo], |$new| $body)
    };
    (lock, |$new:ident| $body:expr) => {
        for_each!([mutex::Central, mutex::TokenRing, mutex::Lamport, mutex::RicartAgrawala, mutex::SuzukiKasami, mutex::Raymond, mutex::Maekawa], |$new| $body)
    };
    // These need processes to be their stores and a clock, so `algorithm` leaves them out.
    (lease, |$new:ident| $body:expr) => {
        for_each!([election::Lease, election::FencedLease, mutex::Redlock], |$new| $body)
    };
    (algorithm, |$new:ident| $body:expr) => {{
        for_each!(ring_election, |$new| $body);
        for_each!([election::ItaiRodeh, election::Timeslice, election::Raft], |$new| $body);
        for_each!([election::Ghs, agreement::Paxos, agreement::FloodSet], |$new| $body);
        for_each!(graph_election, |$new| $body);
        for_each!(reelection, |$new| $body);
        for_each!(lock, |$new| $body);
    }};
    ([$($module:ident::$name:ident),*], |$new:ident| $body:expr) => {{
        $({
            let $new = ringleader::$module::$name::new;
            $body;
        })*
    }};
}
pub(crate) use for_each;

/// Seeded choices for property tests.
pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn below(&mut self, bound: u64) -> u64 {
        self.0.next_u64() % bound
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u64) as usize]
    }

    /// From 1 to `most` distinct ids, with gaps between them, in any order.
    pub fn ring(&mut self, most: u64) -> Vec<Id> {
        let mut ids: Vec<Id> =
            (0..=self.below(most)).map(|place| 3 * place + self.below(3)).collect();
        ids.sort_by_cached_key(|_| self.0.next_u64());
        ids
    }

    /// A few bytes changed, inserted, removed or repeated.
    pub fn mutate(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut bytes = bytes.to_vec();
        for _ in 0..=self.below(3) {
            let at = self.below(bytes.len() as u64 + 1) as usize;
            let end = bytes.len().min(at + 1 + self.below(3).pow(5) as usize);
            let patch = match self.below(6) {
                0 => vec![],
                1 => vec![self.below(256) as u8],
                2 => bytes[at..end].repeat(2),
                3 => b"18446744073709551615".to_vec(),
                _ => vec![self.pick(b"0123456789\n\r ,;.-#\"[]{}")],
            };
            bytes.splice(at..end, patch);
        }
        bytes
    }
}

/// Every ring of the ids 1 to n, up to rotation.
pub fn all_rings(n: Id) -> Vec<Vec<Id>> {
    (2..=n).fold(vec![vec![1]], |rings, id| {
        let insertions = |ring: Vec<Id>| {
            (1..=ring.len()).map(move |at| [&ring[..at], &[id], &ring[at..]].concat())
        };
        rings.into_iter().flat_map(insertions).collect()
    })
}

pub fn delivered(report: &Report) -> u64 {
    report.kinds().map(|kind| report.delivered(kind)).sum()
}

#[track_caller]
pub fn assert_balanced(report: &Report) {
    let accounted_for = delivered(report) + report.dropped() + report.in_flight();
    assert_eq!(report.messages() + report.duplicated(), accounted_for, "{report:?}");
    let by_process = report
        .processes()
        .iter()
        .fold((0, 0), |sum, it| (sum.0 + it.sent(), sum.1 + it.delivered()));
    assert_eq!(by_process, (report.messages(), delivered(report)));
}

/// All of a report but its engine and its wall-clock time.
pub fn essence(report: &Report) -> String {
    let all = format!("{report:?}");
    let engine = format!("engine: {:?}", report.engine());
    all.replace(&engine, "").replace(&format!("elapsed: {:?}", report.elapsed()), "")
}

/// A run's report and events, without what names its engine.
pub fn recorded<P: Protocol>(scenario: &Scenario, new: fn(Id) -> P) -> (String, Vec<String>) {
    let mut trace = Vec::new();
    let report = scenario.record(new, &mut trace).unwrap();
    assert_balanced(&report);
    let lines = Vec::from_iter(str::from_utf8(&trace).unwrap().lines().map(String::from));
    (essence(&report), lines[1..lines.len() - 1].to_vec())
}

#[derive(Clone, Debug, Hash)]
pub struct Ping(pub u64);

impl Message for Ping {
    fn kind(&self) -> &'static str {
        "ping"
    }
}

/// A ring protocol made of one closure, which gets no message at the start.
#[derive(Clone)]
pub struct Script<'a>(pub &'a Handler<'a>);

pub type Handler<'a> = dyn Fn(&mut Context<'_, Script<'a>>, Option<u64>) + Sync + 'a;

/// It has no state.
impl Hash for Script<'_> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Protocol for Script<'_> {
    const NAME: &'static str = "script";
    const GOAL: Goal = Goal::AnyLeader;
    type Topology = Ring;
    type Message = Ping;
    type Timer = Infallible;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        self.0(cx, None);
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, _: Port, ping: Ping) {
        self.0(cx, Some(ping.0));
    }
}
