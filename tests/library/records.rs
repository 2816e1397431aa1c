//! Records: what a process has delivered stays known after it has crashed.

use std::convert::Infallible;

use ringleader::{Complete, Context, Engine, Goal, Id, Invariant, Message, Protocol, Scenario};
use ringleader::{Snapshot, Trace, Verdict};

use crate::common::ENGINES;

#[derive(Clone, Debug, Hash)]
struct News;

impl Message for News {
    fn kind(&self) -> &'static str {
        "news"
    }
}

/// Process 1 delivers the news as it sends it, which is too early if it then crashes.
#[derive(Clone, Hash)]
struct Hasty;

impl Protocol for Hasty {
    const NAME: &'static str = "hasty";
    const GOAL: Goal = Goal::Custom;
    type Topology = Complete;
    type Message = News;
    type Timer = Infallible;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        if cx.id() == 1 {
            cx.broadcast(News);
            cx.record(("deliver", 1));
        }
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, _: News) {
        cx.record(("deliver", from));
    }

    fn invariants() -> Vec<Invariant<Self>> {
        vec![Invariant::at_end("if one delivers, all that are up do", |all| {
            let has_delivered = |&id: &Id| !all.records::<(String, Id)>(id).is_empty();
            let mut up = all.members().iter().filter(|&&id| all.is_up(id));
            !all.members().iter().any(has_delivered) || up.all(has_delivered)
        })]
    }

    fn results(end: &Snapshot<'_, Self>) -> Vec<(&'static str, String)> {
        let of = |&id: &Id| (end.is_up(id), end.records::<(String, Id)>(id).len());
        vec![("all", format!("{:?}", Vec::from_iter(end.members().iter().map(of))))]
    }
}

#[test]
fn records_outlive_a_crash_and_amnesia_on_every_engine() {
    for engine in ENGINES {
        let three = || Scenario::new(1..=3).engine(engine);
        let results = |it: Scenario| format!("{:?}", it.run(|_| Hasty).unwrap().results());
        assert!(results(three().crash(3, 0)).contains("[(true, 1), (true, 1), (false, 0)]"));
        let again = three().crash(1, 5).recover(1, 9).amnesia();
        assert!(results(again).contains("[(true, 2), (true, 2), (true, 2)]"), "{engine:?}");
    }
}

#[test]
fn one_that_delivers_and_dies_alone_is_seen_and_its_trace_replays_and_draws() {
    let alone = Scenario::new(1..=3).partition([vec![1], vec![2, 3]], ..).crash(1, 1);
    let mut trace = Vec::new();
    let report = alone.engine(Engine::Sim).record(|_| Hasty, &mut trace).unwrap();
    assert_eq!(report.verdict(), Verdict::Violated);
    let trace = String::from_utf8(trace).unwrap();
    assert!(trace.contains(r#""event":"record","value":["deliver",1]"#));

    let replay = |text: &str| Trace::open(text.as_bytes()).unwrap().replay(|_| Hasty);
    assert_eq!(replay(&trace).unwrap().verdict(), Verdict::Violated);
    let error = replay(&trace.replace(r#"["deliver",1]"#, "7")).unwrap_err().to_string();
    assert!(error.contains("1 records 7"), "{error}");

    let mut svg = Vec::new();
    Trace::open(trace.as_bytes()).unwrap().write_svg(&mut svg).unwrap();
    assert!(String::from_utf8(svg).unwrap().contains(">deliver 1<"));
}

#[cfg(feature = "check")]
#[test]
fn a_check_tells_states_apart_by_their_records_and_the_story_has_them() {
    // `Hasty` has no state of its own, so only the records differ.
    let check = || ringleader::Check::new(Scenario::new(1..=3));
    assert_eq!(check().run(|_| Hasty).unwrap().verdict(), Verdict::Ok);
    let findings = check().max_losses(1).run(|_| Hasty).unwrap();
    let story = findings.failure().unwrap().story();
    assert!(story.contains(r#"records ["deliver",1]"#), "{story}");
    assert!(story.contains(r#"1 has recorded ["deliver",1]."#), "{story}");
}

#[test]
fn a_step_by_hand_gives_its_records() {
    let mut two = Scenario::new(1..=2).stepper(2, |_| Hasty).unwrap();
    assert!(two.start().records::<(String, Id)>().is_empty());
    assert_eq!(two.receive(1, News).records::<(String, Id)>(), [("deliver".into(), 1)]);
}
