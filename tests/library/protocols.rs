//! What any protocol may use: draws, options, stable storage, invariants and the stepper.

use std::sync::Mutex;

use ringleader::{Complete, Context, Features, Goal, Id, Invariant, Output, Parameter, Protocol};
use ringleader::{Engine, Limit, Port, Scenario, Search, Trace, Verdict};

use crate::common::{ENGINES, Handler, IN_ROUNDS, Ping, Script};

/// What each process draws in its lives, three numbers in each.
fn draws(scenario: Scenario) -> Vec<(Id, u64)> {
    let drawn = Mutex::new(Vec::new());
    let handler: &Handler =
        &|cx, _| (0..3).for_each(|_| drawn.lock().unwrap().push((cx.id(), cx.draw(0..=999))));
    scenario.run(|_| Script(handler)).unwrap();
    let mut drawn = drawn.lock().unwrap().clone();
    drawn.sort_by_key(|&(id, _)| id);
    drawn
}

#[test]
fn a_draw_depends_only_on_the_seed_the_process_and_how_many_it_has_made() {
    let alone = draws(Scenario::new([7]).seed(1));
    assert_eq!(alone, [(7, 697), (7, 252), (7, 562)], "what a seed draws is released");
    assert_ne!(draws(Scenario::new([7]).seed(2)), alone);
    for engine in ENGINES {
        let among_others = draws(Scenario::new([9, 8, 7]).seed(1).engine(engine).loss(0.5));
        assert_eq!(among_others[..3], alone);
        assert!(among_others[3..6].iter().zip(&alone).all(|(other, own)| other.1 != own.1));
    }
    let two_lives = draws(Scenario::new([7]).seed(1).crash(7, 1).recover(7, 2));
    assert!(two_lives[..3] == alone && two_lives[3..] != alone);
}

const STRIDE: Parameter = Parameter::number("stride", "K", 1..=9, "What a start adds");

/// Counts its starts in stable storage, and tells everyone a little later.
#[derive(Debug, Default)]
struct Counter {
    starts: u64,
    heard: u64,
}

impl Protocol for Counter {
    const NAME: &'static str = "counter";
    const GOAL: Goal = Goal::LowestLeader;
    const FEATURES: Features = Features::NONE.parameters(&[STRIDE]);
    type Topology = Complete;
    type Message = Ping;
    type Timer = ();

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        self.starts += cx.parameter(STRIDE).unwrap_or(1);
        cx.output(Output::Leader(1));
        cx.set_timer((), 2);
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, (): ()) {
        cx.broadcast(Ping(self.starts));
    }

    fn receive(&mut self, _: &mut Context<'_, Self>, _: Id, Ping(starts): Ping) {
        self.heard = starts;
    }

    fn stable(&self) -> Option<Self> {
        Some(Self { starts: self.starts, heard: 0 })
    }

    fn invariants() -> Vec<Invariant<Self>> {
        vec![Invariant::new("all below 9", |all| {
            all.iter().all(|(_, it): &(_, &Self)| it.heard < 9)
        })]
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        (self.heard >= 9).then(|| ("heard", self.heard.to_string())).into_iter().collect()
    }
}

fn new(_: Id) -> Counter {
    Counter::default()
}

fn trace(scenario: &Scenario) -> String {
    let mut trace = Vec::new();
    let report = scenario.record(new, &mut trace).unwrap();
    assert_eq!(Trace::open(&trace[..]).unwrap().replay(new).unwrap(), report);
    String::from_utf8(trace).unwrap()
}

#[test]
fn stable_storage_survives_crashes_unless_there_is_amnesia() {
    for engine in ENGINES {
        let twice = Scenario::new([1, 2]).engine(engine).crash(2, 50).recover(2, 51);
        let twice = twice.crash(2, 100).recover(2, 101);
        assert!(trace(&twice).contains("Ping(3)"), "{engine}");
        assert!(!trace(&twice.amnesia()).contains("Ping(3)"), "{engine}");
    }
}

#[test]
fn a_pause_keeps_the_state_and_holds_messages_and_timers() {
    for engine in IN_ROUNDS {
        let text = trace(&Scenario::new([1, 2]).engine(engine).pause(2, 1..30));
        let steps_of_2 = text.lines().filter_map(|line| {
            let line: serde_json::Value = line.parse().unwrap();
            (line["process"] == 2)
                .then(|| format!("{} {}", line["round"], line["event"].as_str().unwrap()))
        });
        let expected =
            "0 start,0 output,0 set-timer,1 pause,30 resume,30 deliver,30 timeout,30 send";
        assert_eq!(steps_of_2.collect::<Vec<_>>().join(","), expected);
    }
}

#[test]
fn an_option_is_checked_recorded_and_replayed() {
    assert!(trace(&Scenario::new([1, 2]).parameter(STRIDE, 5)).contains("Ping(5)"));
    let refusal = |scenario: Scenario| scenario.run(new).unwrap_err().to_string();
    assert_eq!(
        refusal(Scenario::new([1]).parameter(STRIDE, 10)),
        "counter needs `stride` to be from 1 to 9"
    );
    let other = Parameter::switch("other", "");
    assert_eq!(refusal(Scenario::new([1]).enable(other)), "counter has no option `other`");
}

#[test]
fn the_lowest_live_id_must_win() {
    let report = Scenario::new(0..=2).run(new).unwrap();
    assert_eq!(report.to_string(), "wrong-leader: 1 leads, but the lowest live id is 0");
    assert_eq!(Scenario::new(0..=2).crash(0, 0).run(new).unwrap().verdict(), Verdict::Ok);
}

#[test]
fn a_broken_invariant_is_named_by_every_engine_and_by_a_search() {
    let scenario = Scenario::new([1, 2]).engine(Engine::Sim).parameter(STRIDE, 9);
    assert!(trace(&scenario).contains(r#"the invariant \"all below 9\" fails in round 3"#));

    let once = || {
        [Invariant::new("one life", |all: &[(Id, &Counter)]| all.iter().all(|it| it.1.starts < 2))]
    };
    let calm = Scenario::new(1..=4).engine(Engine::Sim);
    assert_eq!(calm.run_with_invariants(new, once()).unwrap().verdict(), Verdict::Ok);
    for engine in ENGINES {
        let twice = calm.clone().engine(engine).crash(2, 5).recover(2, 6);
        assert_eq!(twice.run_with_invariants(new, once()).unwrap().verdict(), Verdict::Violated);
    }
    let search = Search::new(calm, 50).chaos(ringleader::Chaos::ALL);
    let findings = search.run_with_invariants(new, once()).unwrap();
    assert_eq!(findings.verdict(), Verdict::Violated);
    assert!(findings.to_string().contains("one life") && findings.to_string().contains("recovers"));
}

#[test]
fn an_invariant_that_fails_only_for_a_moment_is_seen_by_every_engine() {
    type All<'a> = [(Id, &'a Counter)];
    for engine in ENGINES {
        let ring = Scenario::new(1..=20).engine(engine);
        let whole = Invariant::new("all are there", |all: &All| all.len() == 20);
        assert_eq!(ring.run_with_invariants(new, [whole]).unwrap().verdict(), Verdict::Ok);

        // This fails when the last has started, and not once anyone has heard anything.
        let brief =
            Invariant::new("one has heard", |all: &All| all.iter().any(|it| it.1.heard > 0));
        let report = ring.run_with_invariants(new, [brief]).unwrap();
        assert_eq!(report.verdict(), Verdict::Violated, "{engine}");

        let mut trace = Vec::new();
        let report = ring.parameter(STRIDE, 9).record(new, &mut trace).unwrap();
        assert_eq!(report.verdict(), Verdict::Violated);
        assert_eq!(Trace::open(&trace[..]).unwrap().replay(new).unwrap(), report);
    }
}

#[test]
fn a_replay_of_sim_looks_at_invariants() {
    let text = trace(&Scenario::new([1, 2]).engine(Engine::Sim));
    let broken = |_| Counter { starts: 0, heard: 9 };
    let refusal = Trace::open(text.as_bytes()).unwrap().replay(broken).unwrap_err().to_string();
    assert!(refusal.contains("\"all below 9\" fails in round 0"), "{refusal}");
}

#[test]
fn an_invariant_that_panics_is_not_said_to_be_false() {
    let careless = Invariant::new("careless", |all: &[(Id, &Counter)]| all[7].1.heard == 0);
    let findings =
        Search::new(Scenario::new([1, 2]), 1).run_with_invariants(new, [careless]).unwrap();
    assert_eq!(findings.verdict(), Verdict::Violated);
    assert!(findings.to_string().contains("panics in round 0: index out of bounds"), "{findings}");
}

#[test]
fn the_story_of_a_broken_invariant_ends_with_the_states() {
    let findings = Search::new(Scenario::new([1, 2]).parameter(STRIDE, 9), 1).run(new).unwrap();
    let story = findings.failure().unwrap().story();
    assert!(story.ends_with("1 now has heard: 9.\n     2 now has heard: 9."), "{story}");
}

#[test]
fn a_long_story_keeps_its_faults() {
    let scenario = Scenario::new(1..=9).crash(5, 50).recover(5, 51).crash(5, 90).recover(5, 91);
    let scenario = scenario.crash(4, 70).recover(4, 71).crash(3, 71).recover(3, 72);
    let thrice =
        Invariant::new("two lives", |all: &[(Id, &Counter)]| all.iter().all(|it| it.1.heard < 3));
    let findings =
        Search::new(scenario, 1).fixed_size().run_with_invariants(new, [thrice]).unwrap();
    let story = findings.failure().unwrap().story();
    assert!(story.contains("left out"), "{story}");
    assert_eq!(story.matches("5 crashes").count(), 2, "{story}");
}

#[test]
fn an_option_that_is_not_declared_cannot_be_asked_for() {
    let handler: &Handler = &|cx, _| _ = cx.parameter(STRIDE);
    let report = Scenario::new([1]).run(|_| Script(handler)).unwrap();
    assert!(report.to_string().contains("list stride in `Features::parameters`"), "{report}");
}

#[test]
fn a_process_can_be_stepped_by_hand() {
    let mut two = Scenario::new(1..=3).parameter(STRIDE, 4).stepper(2, new).unwrap();
    assert_eq!((two.start().outputs(), two.timers()), (&[Output::Leader(1)][..], vec![((), 2)]));
    assert_eq!(format!("{:?}", two.timeout(()).sent()), "[(1, Ping(4)), (3, Ping(4))]");
    assert!(two.receive(3, Ping(6)).sent().is_empty() && two.timers().is_empty());
    assert_eq!((two.state().starts, two.state().heard), (4, 6));
    two.restart();
    assert_eq!((two.state().starts, two.state().heard), (8, 0));
}

/// A release wrote these, for stops that no built-in algorithm reaches. Never write them again.
#[test]
fn stored_traces_of_a_broken_invariant_and_of_an_endless_check_replay_and_draw() {
    let restless: &Handler = &|cx, _| cx.send(Port::Right, Ping(0));
    let open = |name| {
        let path = format!("{}/tests/traces/v2-own/{name}.jsonl", env!("CARGO_MANIFEST_DIR"));
        Trace::open(std::fs::File::open(path).unwrap()).unwrap()
    };
    assert_eq!(open("violated").replay(new).unwrap().verdict(), Verdict::Violated);
    assert_eq!(open("endless").replay(|_| Script(restless)).unwrap().limit(), Some(Limit::Endless));
    for name in ["violated", "endless"] {
        open(name).write_html(std::io::sink()).unwrap();
    }
}
