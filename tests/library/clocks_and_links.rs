//! Faults of clocks and of single links.

use std::convert::Infallible;

use ringleader::election::{Hs, Raft};
use ringleader::{
    Chaos, Complete, Context, Engine, Features, Goal, Id, Invariant, Link, Parameter,
};
use ringleader::{Protocol, Scenario, Search, Snapshot, Trace, Verdict};

use crate::common::{IN_ROUNDS, Ping, recorded};

const WAIT: Parameter = Parameter::number("wait", "ROUNDS", 1..=1000, "");

/// Waits once, and reports what its clock then reads.
struct Sleeper(u64);

impl Protocol for Sleeper {
    const NAME: &'static str = "sleeper";
    const GOAL: Goal = Goal::Custom;
    const FEATURES: Features =
        Features::NONE.reads_clock().parameters(&[WAIT]).lengths(&[(WAIT, 20)]);
    type Topology = Complete;
    type Message = Ping;
    type Timer = ();

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        cx.set_timer((), cx.parameter(WAIT).unwrap_or(20));
    }

    fn receive(&mut self, _: &mut Context<'_, Self>, _: Id, _: Ping) {}

    fn timeout(&mut self, cx: &mut Context<'_, Self>, (): ()) {
        self.0 = cx.now();
    }

    fn invariants() -> Vec<Invariant<Self>> {
        vec![Invariant::at_end("all are up", |end| end.processes().len() == end.members().len())]
    }

    fn results(end: &Snapshot<'_, Self>) -> Vec<(&'static str, String)> {
        vec![("read", end.processes()[0].1.0.to_string())]
    }
}

#[test]
fn timers_follow_a_drift_and_only_the_reading_follows_a_jump() {
    for engine in IN_ROUNDS {
        let one = Scenario::new([1]).engine(engine);
        for (scenario, round, reading) in [
            (one.clone(), 20, "20"),
            (one.clone().drift(1, 0.5, ..), 40, "20"),
            (one.clone().drift(1, 2.0, 5..10), 15, "20"),
            (one.clone().jump(1, 100, 10), 20, "120"),
            (one.clone().jump(1, -100, 10), 20, "0"),
        ] {
            let mut trace = Vec::new();
            let report = scenario.record(|_| Sleeper(0), &mut trace).unwrap();
            assert_eq!(
                (report.rounds(), &*report.results()[0].1),
                (Some(round), reading),
                "{scenario}"
            );
            assert_eq!(Trace::open(&trace[..]).unwrap().replay(|_| Sleeper(0)).unwrap(), report);
        }
    }
}

/// Everyone sends everyone one message.
struct Greeter;

impl Protocol for Greeter {
    const NAME: &'static str = "greeter";
    const GOAL: Goal = Goal::AnyLeader;
    type Topology = Complete;
    type Message = Ping;
    type Timer = Infallible;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        cx.broadcast(Ping(0));
    }

    fn receive(&mut self, _: &mut Context<'_, Self>, _: Id, _: Ping) {}
}

#[test]
fn a_links_fault_strikes_just_the_messages_that_it_names() {
    let three = Scenario::new(1..=3).engine(Engine::Sim);
    let delivered = |scenario: Scenario| {
        let report = scenario.run(|_| Greeter).unwrap();
        Vec::from_iter(report.processes().iter().map(|it| it.delivered()))
    };
    for (link, expected) in [
        (Link::Between(1, 2), [1, 1, 2]),
        (Link::OneWay(1, 2), [2, 1, 2]),
        (Link::AllOf(1), [0, 1, 1]),
        (Link::AllFrom(1), [2, 1, 1]),
        (Link::AllTo(1), [0, 2, 2]),
    ] {
        assert_eq!(delivered(three.clone().link_loss(link, 1.0, ..)), expected, "{link}");
        assert_eq!(delivered(three.clone().link_loss(link, 1.0, 1..)), [2; 3]);
        let slow = three.clone().link_delay(link, 9..=9, ..);
        assert_eq!(slow.run(|_| Greeter).unwrap().rounds(), Some(9));
        assert_eq!(delivered(slow.run_for(8)), expected, "{link}");
    }
}

#[test]
fn the_engines_with_rounds_agree_under_these_faults() {
    let scenario = Scenario::new(1..=4).seed(3).drift(2, 0.4, 10..90).jump(1, 7, 5).run_for(150);
    let scenario =
        scenario.link_delay(Link::AllOf(3), 2..=9, 20..80).link_loss(Link::OneWay(1, 4), 0.4, ..);
    let [on_threads, simulated] =
        IN_ROUNDS.map(|it| recorded(&scenario.clone().engine(it), Raft::new));
    assert_eq!(on_threads, simulated);
}

#[test]
fn faults_that_make_no_sense_are_refused() {
    let ring = || Scenario::new(1..=4).engine(Engine::Sim);
    for (scenario, cause) in [
        (ring().drift(1, 0.0, ..), "rate is from"),
        (ring().drift(1, f64::NAN, ..), "rate is from"),
        (ring().drift(1, 2.0, ..9).drift(1, 3.0, 8..), "two rates"),
        (ring().jump(9, 1, 1), "no process with id 9"),
        (ring().link_loss(Link::Between(1, 3), 0.5, ..), "no link between 1 and 3"),
        (ring().link_loss(Link::AllOf(1), 1.5, ..), "probability"),
        (ring().link_delay(Link::AllOf(1), 0..=1, ..), "at least 1"),
    ] {
        let refusal = scenario.run(Hs::new).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn the_window_of_chaos_follows_the_protocols_own_lengths() {
    let kinds = [Chaos::Drift, Chaos::Jump, Chaos::Slow, Chaos::Pause];
    let window = |scenario, given: Option<u64>| {
        let search =
            given.into_iter().fold(Search::new(scenario, 30).chaos(&kinds), Search::chaos_for);
        let findings = search.run(|_| Sleeper(0)).unwrap();
        assert_eq!(findings.verdict(), Verdict::Ok, "{findings}");
        assert!(
            findings.to_string().ends_with(&format!("by round {}", findings.chaos_for().unwrap()))
        );
        findings.chaos_for()
    };
    let three = || Scenario::new(1..=3);
    assert_eq!(window(three(), None), Some(48 * 20));
    assert_eq!(window(three().parameter(WAIT, 100), None), Some(48 * 100));
    assert_eq!(window(three().run_for(120), None), Some(40));
    assert!(Search::new(three().run_for(119), 1).chaos(&kinds).run(|_| Sleeper(0)).is_err());
    assert_eq!(window(three(), Some(7)), Some(7));
    assert!(Search::new(three().run_for(5), 1).chaos(&kinds).chaos_for(6).run(Raft::new).is_err());
}
