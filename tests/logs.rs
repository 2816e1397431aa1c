//! The `tracing` events. They have a program of their own, and one test in it, because a call site
//! that is first reached with no subscriber can stay silent.

use std::io::{Read, Seek};

use ringleader::{Engine, Scenario, election::Hs};
use tracing::Level;

fn logs(engine: Engine, level: Level) -> String {
    let mut file = tempfile::tempfile().unwrap();
    let writer = std::sync::Mutex::new(file.try_clone().unwrap());
    let subscriber = tracing_subscriber::fmt()
        .with_max_level(level)
        .with_ansi(false)
        .with_writer(writer)
        .finish();
    let elect = || Scenario::new([3, 7, 1, 5, 2]).engine(engine).run(Hs::new).unwrap();
    tracing::subscriber::with_default(subscriber, elect);
    let mut text = String::new();
    file.rewind().unwrap();
    file.read_to_string(&mut text).unwrap();
    text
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
