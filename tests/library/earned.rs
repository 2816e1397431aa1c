//! What each goal makes of a protocol that does nothing, and what a crash does to a step.

use std::convert::Infallible;

use ringleader::mutex::{Client, Cue};
use ringleader::{
    Check, Complete, Context, Engine, Features, Goal, Id, Invariant, Protocol, Scenario, Search,
    Trace, Verdict,
};

use crate::common::{ENGINES, Ping};

const IDLE_VERDICTS: [(Goal, Verdict); 10] = [
    (Goal::AnyLeader, Verdict::NoLeader),
    (Goal::HighestLeader, Verdict::NoLeader),
    (Goal::LowestLeader, Verdict::NoLeader),
    (Goal::LeaderByTerm, Verdict::NoLeader),
    (Goal::ExclusiveLeader, Verdict::NoLeader),
    (Goal::FencedWrites, Verdict::NoLeader),
    (Goal::MutualExclusion, Verdict::Starved),
    (Goal::Agreement, Verdict::Undecided),
    (Goal::MinimumSpanningTree, Verdict::WrongTree),
    (Goal::Custom, Verdict::Inconclusive),
];

#[derive(Clone, Hash)]
struct Idle<const ROW: usize>;

impl<const ROW: usize> Protocol for Idle<ROW> {
    const NAME: &'static str = "idle";
    const GOAL: Goal = IDLE_VERDICTS[ROW].0;
    type Topology = Complete;
    type Message = Ping;
    type Timer = Infallible;

    fn start(&mut self, _: &mut Context<'_, Self>) {}

    fn receive(&mut self, _: &mut Context<'_, Self>, _: Id, _: Ping) {}

    fn invariants() -> Vec<Invariant<Self>> {
        vec![Invariant::new("there are at most three", |all: &[(Id, &Self)]| all.len() <= 3)]
    }
}

fn examine_idle<const ROW: usize>() {
    let ((goal, expected), three) = (IDLE_VERDICTS[ROW], Scenario::new(1..=3));
    for engine in ENGINES {
        let mut trace = Vec::new();
        let report = three.clone().engine(engine).record(|_| Idle::<ROW>, &mut trace).unwrap();
        assert_eq!(report.verdict(), expected, "{goal:?}");
        assert_eq!(Trace::open(&trace[..]).unwrap().replay(|_| Idle::<ROW>).unwrap(), report);
    }
    let findings = [
        Check::new(three.clone()).run(|_| Idle::<ROW>),
        Check::new(three.clone()).timed().run(|_| Idle::<ROW>),
        Search::new(three, 3).run(|_| Idle::<ROW>),
    ];
    assert_eq!(findings.map(|it| it.unwrap().verdict()), [expected; 3], "{goal:?}");
}

#[test]
fn no_goal_passes_a_protocol_that_does_nothing() {
    macro_rules! rows {
        ($($row:literal)*) => { $(examine_idle::<$row>();)* };
    }
    rows!(0 1 2 3 4 5 6 7 8 9);
}

/// A lock in which 1 enters without asking anyone, and 2 never asks.
struct OnlyOne<const HAS_SERVER: bool>(Client);

impl<const HAS_SERVER: bool> Protocol for OnlyOne<HAS_SERVER> {
    const NAME: &'static str = "only-one";
    const GOAL: Goal = Goal::MutualExclusion;
    const FEATURES: Features = if HAS_SERVER { Features::NONE.servers(1) } else { Features::NONE };
    type Topology = Complete;
    type Message = Ping;
    type Timer = Cue;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        if cx.id() == 1 {
            self.0.start(cx);
        }
    }

    fn receive(&mut self, _: &mut Context<'_, Self>, _: Id, _: Ping) {}

    fn timeout(&mut self, cx: &mut Context<'_, Self>, cue: Cue) {
        match cue {
            Cue::Request => {
                self.0.request(cx);
                self.0.enter(cx);
            }
            Cue::Exit => self.0.exit(cx),
        }
    }
}

#[test]
fn a_process_that_never_asks_is_starved_unless_the_lock_declares_a_server() {
    let two = Scenario::new([1, 2]).engine(Engine::Sim);
    let undeclared = two.run(|_| OnlyOne::<false>(Client::default())).unwrap();
    let declared = two.run(|_| OnlyOne::<true>(Client::default())).unwrap();
    assert_eq!([undeclared.verdict(), declared.verdict()], [Verdict::Starved, Verdict::Ok]);
}

#[derive(Clone, Copy, Hash, PartialEq)]
enum Way {
    /// 1 broadcasts as it starts, and nobody passes the news on.
    AtStart,
    /// The same, when a timer runs out.
    Later,
    /// Everyone passes the news on, which makes the broadcast reliable.
    Relayed,
    /// 1 sends each of the others two numbered messages in one step.
    Twice,
}

#[derive(Clone, Hash)]
struct Broadcast {
    way: Way,
    got: Vec<u64>,
}

impl Broadcast {
    fn spread(&mut self, cx: &mut Context<'_, Self>) {
        self.got.push(0);
        cx.broadcast(Ping(0));
        if self.way == Way::Twice {
            cx.broadcast(Ping(1));
        }
    }
}

impl Protocol for Broadcast {
    const NAME: &'static str = "broadcast";
    const GOAL: Goal = Goal::Custom;
    type Topology = Complete;
    type Message = Ping;
    type Timer = ();

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        match (cx.id(), self.way) {
            (1, Way::Later) => cx.set_timer((), 3),
            (1, _) => self.spread(cx),
            _ => {}
        }
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, _: Id, Ping(number): Ping) {
        match self.way {
            Way::Relayed if self.got.is_empty() => self.spread(cx),
            _ => self.got.push(number),
        }
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, (): ()) {
        self.spread(cx);
    }

    fn invariants() -> Vec<Invariant<Self>> {
        vec![
            Invariant::at_end("all survivors get it, or none", |all| {
                let all =
                    all.processes().iter().filter(|(_, it): &&(Id, &Self)| it.way != Way::Twice);
                Vec::from_iter(all.map(|(_, it)| it.got.is_empty()))
                    .windows(2)
                    .all(|it| it[0] == it[1])
            }),
            Invariant::new("no link skips a message", |all: &[(Id, &Self)]| {
                all.iter().all(|(_, it)| it.got.first() != Some(&1))
            }),
        ]
    }
}

#[test]
fn a_crash_may_cut_a_broadcast_short_and_leaves_no_gap_on_a_link() {
    let untimed = Check::new(Scenario::new(1..=3));
    for (way, verdict) in [
        (Way::AtStart, Verdict::Violated),
        (Way::Later, Verdict::Violated),
        (Way::Relayed, Verdict::Ok),
        (Way::Twice, Verdict::Ok),
    ] {
        let new = move |_| Broadcast { way, got: Vec::new() };
        for check in [untimed.clone(), untimed.clone().timed()] {
            assert_eq!(check.run(new).unwrap().verdict(), Verdict::Ok);
            let findings = check.max_crashes(1).run(new).unwrap();
            assert_eq!(findings.verdict(), verdict, "{findings}");
            let Some(failure) = findings.failure() else { continue };
            let mut trace = Vec::new();
            failure.record(&mut trace).unwrap();
            assert_eq!(&Trace::open(&trace[..]).unwrap().replay(new).unwrap(), failure.report());
        }
    }
}
