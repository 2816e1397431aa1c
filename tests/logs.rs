//! The `tracing` events. They have a program of their own, in which every run has a subscriber, because
//! a call site that is first reached with none can stay silent.

use std::convert::Infallible;
use std::io::{Read, Seek};

use parking_lot::Mutex;
use ringleader::election::Hs;
use ringleader::{Context, Engine, Goal, Message, Output, Port, Protocol, Ring, Scenario, Verdict};
use tracing::{Level, info_span};

const ENGINES: [Engine; 3] = [Engine::Lockstep, Engine::Free, Engine::Sim];

/// What `work` logs, with `RUST_LOG` set to `filter`.
fn logged(filter: &str, work: impl FnOnce()) -> String {
    // Call sites remember what the subscribers want, so there is one at a time.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    let mut file = tempfile::tempfile().unwrap();
    let writer = std::sync::Mutex::new(file.try_clone().unwrap());
    let subscriber =
        tracing_subscriber::fmt().with_env_filter(filter).without_time().with_ansi(false);
    tracing::subscriber::with_default(subscriber.with_writer(writer).finish(), work);
    let mut text = String::new();
    file.rewind().unwrap();
    file.read_to_string(&mut text).unwrap();
    text
}

fn five(engine: Engine) -> Scenario {
    Scenario::new([3, 7, 1, 5, 2]).engine(engine)
}

fn logs(engine: Engine, level: Level) -> String {
    logged(level.as_str(), || _ = five(engine).run(Hs::new).unwrap())
}

fn sorted(text: &str) -> Vec<&str> {
    let mut lines = Vec::from_iter(text.lines());
    lines.sort_unstable();
    lines
}

/// Each process greets the next, which logs that itself and makes a note that would clear a screen.
struct Greeter;

#[derive(Clone, Debug)]
struct Hello;

impl Message for Hello {
    fn kind(&self) -> &'static str {
        "hello"
    }
}

impl Protocol for Greeter {
    const NAME: &'static str = "greeter";
    const GOAL: Goal = Goal::AnyLeader;
    type Topology = Ring;
    type Message = Hello;
    type Timer = Infallible;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        cx.output(Output::Leader(1));
        cx.send(Port::Right, Hello);
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, _: Port, _: Hello) {
        tracing::debug!("greeted");
        cx.note("\x1b[2J\r\nforged\u{9b}");
    }
}

#[test]
fn a_scoped_subscriber_sees_each_level_from_every_thread() {
    for engine in [Engine::Lockstep, Engine::Free, Engine::Sim] {
        let info = logs(engine, Level::INFO);
        assert_eq!(info.lines().count(), 4 + 1, "{info}");
        assert!(
            info.contains("phase=1 candidates=2 messages=14")
                && info.contains("verdict=ok leader=7")
        );

        let debug = logs(engine, Level::DEBUG);
        let count = |words: &[&str]| {
            debug.lines().filter(|line| words.iter().all(|word| line.contains(word))).count()
        };
        assert_eq!(count(&["message process=", "round=", "port=", "origin=", "action="]), 60);
        // 5's probes of phase 1 meet 7 on the left, and bounce at 3 on the right.
        assert_eq!(
            count(&["process=7", "phase=1", "port=right", "origin=5", "action=swallowed"]),
            1
        );
        assert_eq!(count(&["process=3", "phase=1", "port=left", "origin=5", "action=bounced"]), 1);
        assert_eq!(count(&["kind=probe", "phase=1", "origin=5", "action=forwarded"]), 2);
        assert_eq!(count(&["thread"]), 0);

        let trace = logs(engine, Level::TRACE);
        assert_eq!(
            trace.matches("thread started").count(),
            if engine == Engine::Sim { 0 } else { 5 }
        );
        assert_eq!(
            trace.matches("awake=").count(),
            if engine == Engine::Lockstep { 25 } else { 0 }
        );
    }
}

#[test]
fn a_filter_on_the_callers_span_gives_the_same_lines_on_threads_as_on_sim() {
    let in_ring = |engine| {
        logged("[ring]=debug", || {
            five(engine).run(Hs::new).unwrap();
            info_span!("ring").in_scope(|| five(engine).run(Hs::new).unwrap());
        })
    };
    let [lockstep, free, sim] = ENGINES.map(in_ring);
    assert_eq!(sorted(&lockstep), sorted(&sim));
    assert_eq!([&sim, &free].map(|log| log.matches("ring: ringleader: message").count()), [60; 2]);
    assert_eq!(free.lines().count(), sim.lines().count());

    let hop = "content=Probe { origin: 7, phase: 1, hops_left: 2 } \
               sent=Probe { origin: 7, phase: 1, hops_left: 1 } to the right";
    assert!(sim.contains(hop) && sim.contains("output process=7 round=19 output=leader value=7"));
}

/// tracing-subscriber has room for the spans of 4,096 threads.
#[cfg(target_os = "linux")]
#[test]
fn so_it_does_past_4096_threads_and_a_handlers_own_events_have_their_process_and_round() {
    let in_ring = |engine| {
        logged("[ring]=debug", || {
            let _ring = info_span!("ring").entered();
            let report = Scenario::new(1..=4200).engine(engine).run(|_| Greeter).unwrap();
            assert_eq!(report.verdict(), Verdict::Ok, "{report}");
        })
    };
    let [lockstep, free, sim] = ENGINES.map(in_ring);
    assert!(sorted(&lockstep) == sorted(&sim));
    assert!(sim.contains("ring:step{process=4200 round=1}: logs: greeted"));
    for log in [&sim, &free] {
        let is_own = |line: &&str| line.contains("ring:step{process=") && line.ends_with("greeted");
        assert_eq!((log.lines().filter(is_own).count(), log.lines().count()), (4200, 4 * 4200 + 1));
    }
}

#[test]
fn two_live_rings_are_told_apart() {
    for engine in ENGINES {
        let log = logged("debug", || {
            let spawn = |name, scenario: Scenario| {
                info_span!("ring", name).in_scope(|| scenario.spawn(Hs::new).unwrap())
            };
            let mut large = spawn("large", five(engine));
            let small = spawn("small", Scenario::new([8]).engine(engine));
            large.wait_for_leader().unwrap();
            small.finish().unwrap();
            large.finish().unwrap();
        });
        let is_small = |line: &&str| line.contains(r#"ring{name="small"}"#);
        let (small, large): (Vec<_>, Vec<_>) = log.lines().partition(is_small);
        assert!(large.iter().all(|it| it.contains(r#"ring{name="large"}"#)), "{log}");
        let messages = |lines: &[&str], of| lines.iter().filter(|it| it.contains(of)).count();
        assert_eq!([messages(&large, " message "), messages(&large, "process=8")], [60, 0]);
        assert_eq!([messages(&small, " message "), messages(&small, " message process=8")], [3; 2]);
    }
}

#[test]
fn following_a_process_keeps_its_steps_and_those_of_its_messages() {
    for engine in [Engine::Lockstep, Engine::Sim] {
        let ring = Scenario::new((1..=80).rev()).engine(engine);
        let log = |ring: Scenario| logged("debug", || _ = ring.run(Hs::new).unwrap());
        let (all, followed) = (log(ring.clone()), log(ring.follow(7)));
        let lines = |log| Vec::from_iter(sorted(log).into_iter().filter(|it| it.contains("DEBUG")));
        let mut wanted = lines(&all);
        wanted.retain(|line| line.contains(" process=7 ") || line.contains(" origin=7 "));
        assert!(wanted.iter().any(|line| !line.contains(" process=7 ")));
        assert_eq!(lines(&followed), wanted);
    }
}

#[test]
fn a_note_cannot_drive_the_terminal_or_begin_a_line() {
    let log = logged("debug", || _ = Scenario::new([1]).run(|_| Greeter).unwrap());
    assert!(log.contains(r"action=\u{1b}[2J\r\nforged\u{9b}"), "{log}");
    assert!(!log.contains(|it: char| it.is_control() && it != '\n'));
}
