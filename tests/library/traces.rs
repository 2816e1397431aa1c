//! Recording and replay.

use std::convert::Infallible;
use std::io::{self, Write};
use std::time::Duration;

use ringleader::election::{Bully, Hs, Lcr};
use ringleader::mutex::Central;
use ringleader::{
    Context, Engine, Error, Goal, Output, Port, Protocol, Ring, Scenario, Trace, TraceError,
    Verdict,
};

use crate::common::scenarios::{faulty, struck_by_an_operators_faults, struck_in_clocks_and_links};
use crate::common::{Dice, ENGINES, Handler, Ping, Script, for_each};

fn hs_trace() -> String {
    let mut trace = Vec::new();
    Scenario::new([3, 1, 2]).record(Hs::new, &mut trace).unwrap();
    String::from_utf8(trace).unwrap()
}

#[test]
fn replay_gives_the_same_report_for_every_algorithm_and_engine_under_faults() {
    for (engine, seed) in
        ENGINES.into_iter().flat_map(|engine| (0..20).map(move |seed| (engine, seed)))
    {
        let mut scenario = faulty(seed).engine(engine);
        if engine == Engine::Free {
            scenario = scenario.tick(Duration::from_micros(50)).max_rounds(600);
        }
        for_each!(algorithm, |new| {
            let mut trace = Vec::new();
            let report = scenario.record(new, &mut trace).unwrap();
            assert_eq!(Trace::open(&trace[..]).unwrap().replay(new).unwrap(), report, "{scenario}");
            Trace::open(&trace[..]).unwrap().write_svg(io::sink()).unwrap();
        });
    }
}

#[test]
fn so_it_does_under_cuts_pauses_and_amnesia_on_every_topology() {
    for seed in 0..8 {
        for_each!(algorithm, |new| {
            let scenario = struck_by_an_operators_faults(new, seed).engine(Engine::Sim);
            let mut trace = Vec::new();
            let report = scenario.record(new, &mut trace).unwrap();
            assert_eq!(Trace::open(&trace[..]).unwrap().replay(new).unwrap(), report, "{scenario}");
        });
    }
}

#[test]
fn so_does_a_lease_under_faults_of_clocks_and_single_links() {
    for (engine, seed) in ENGINES.into_iter().flat_map(|it| (0..6).map(move |seed| (it, seed))) {
        let mut scenario = struck_in_clocks_and_links(seed).engine(engine);
        if engine == Engine::Free {
            scenario = scenario.tick(Duration::from_micros(200));
        }
        for_each!(lease, |new| {
            let mut trace = Vec::new();
            let report = scenario.record(new, &mut trace).unwrap();
            assert_eq!(Trace::open(&trace[..]).unwrap().replay(new).unwrap(), report, "{scenario}");
            Trace::open(&trace[..]).unwrap().write_svg(io::sink()).unwrap();
        });
    }
}

#[test]
fn a_race_with_timeouts_that_are_too_short_replays() {
    let scenario = Scenario::new(1..=12)
        .engine(Engine::Free)
        .tick(Duration::from_micros(10))
        .timeout(2)
        .max_messages(3000);
    let mut trace = Vec::new();
    let report = scenario.record(Bully::new, &mut trace).unwrap();
    assert_eq!(Trace::open(&trace[..]).unwrap().replay(Bully::new).unwrap(), report);
}

#[test]
fn a_panic_in_a_users_protocol_replays() {
    let handler: &Handler = &|cx, ping| {
        assert!(ping.is_none() || cx.id() != 2, "not now");
        cx.send(Port::Left, Ping(0));
    };
    for engine in ENGINES {
        let mut trace = Vec::new();
        let report = Scenario::new([1, 2, 3])
            .engine(engine)
            .record(|_| Script(handler), &mut trace)
            .unwrap();
        assert_eq!(report.verdict(), Verdict::Panicked);
        assert_eq!(Trace::open(&trace[..]).unwrap().replay(|_| Script(handler)).unwrap(), report);
    }
}

#[test]
fn changed_code_is_caught_at_the_first_event_that_differs() {
    let sending = |count: u64| {
        move |cx: &mut Context<'_, Script<'_>>, ping: Option<u64>| {
            (0..count)
                .filter(|_| ping.is_none())
                .for_each(|number| cx.send(Port::Right, Ping(number)));
        }
    };
    let (recorded, mut trace) = (sending(2), Vec::new());
    Scenario::new([1]).record(|_| Script(&recorded), &mut trace).unwrap();
    let difference = |count| {
        let changed = sending(count);
        Trace::open(&trace[..]).unwrap().replay(|_| Script(&changed)).unwrap_err().to_string()
    };
    assert_eq!(
        difference(1),
        "line 4: the replay differs\n  recorded: in round 0, 1 sends Ping(1) to 1\n  now:      that does not happen"
    );
    assert!(
        difference(3).starts_with("line 5: ")
            && difference(3).ends_with("in round 0, 1 sends Ping(2) to 1")
    );
    let other = Trace::open(hs_trace().as_bytes()).unwrap().replay(Lcr::new);
    assert!(matches!(other, Err(TraceError::Diverged { line: 3, .. })), "{other:?}");
    assert!(other.unwrap_err().to_string().ends_with("(this is lcr, and the trace is of hs)"));
}

#[test]
fn a_damaged_trace_gets_its_line_and_cause() {
    let whole = hs_trace();
    let lines: Vec<&str> = whole.lines().collect();
    let last = lines.len();
    for (text, expected) in [
        (String::new(), "line 1: the file is empty".into()),
        ("40 7 93".into(), "line 1: this is not a ringleader trace".into()),
        (
            whole.replace("\"version\":4", "\"version\":5"),
            "line 1: the trace has format version 5".into(),
        ),
        (lines[..9].join("\n"), "line 9: the trace is cut off".into()),
        (whole[..whole.len() - 9].into(), format!("line {last}: the line is cut off")),
        (whole.replacen("\"start\"", "\"begin\"", 1), "line 2: unknown variant `begin`".into()),
        (
            whole.replacen("\"process\":3", "\"process\":9", 1),
            "line 2: there is no process with id 9".into(),
        ),
        (whole.repeat(2), format!("line {}: something follows", last + 1)),
    ] {
        let replayed =
            Trace::open(text.as_bytes()).and_then(|trace| trace.replay(Hs::new).map(drop));
        let drawn = Trace::open(text.as_bytes()).and_then(|trace| trace.write_html(io::sink()));
        for error in [replayed, drawn].map(|result| result.unwrap_err().to_string()) {
            assert!(error.starts_with::<&String>(&expected), "{error}");
        }
    }
    // A line that nothing later depends on.
    let shortened = [&lines[..2], &lines[3..]].concat().join("\n");
    let error = Trace::open(shortened.as_bytes()).unwrap().write_svg(io::sink()).unwrap_err();
    assert!(error.to_string().contains("events were written"), "{error}");
}

#[test]
fn replay_does_not_take_the_recorded_verdict_on_trust() {
    let text = hs_trace().replace(r#""verdict":"ok""#, r#""verdict":"no-leader""#);
    let error = Trace::open(text.as_bytes()).unwrap().replay(Hs::new).unwrap_err().to_string();
    assert!(error.contains("verdict is no-leader") && error.contains("verdict is ok"), "{error}");
}

/// What replay and each of the pictures say of a trace of the central lock.
fn refusals(text: &str) -> [String; 4] {
    let open = || Trace::open(text.as_bytes());
    [
        open().and_then(|trace| trace.replay(Central::new).map(drop)),
        open().and_then(|trace| trace.write_html(io::sink())),
        open().and_then(|trace| trace.write_svg(io::sink())),
        open().and_then(|trace| trace.write_chrome_json(io::sink())),
    ]
    .map(|result| result.unwrap_err().to_string())
}

#[test]
fn a_trace_that_no_run_could_have_written_is_neither_replayed_nor_drawn() {
    let record = |scenario: Scenario| {
        let mut trace = Vec::new();
        scenario.record(Central::new, &mut trace).unwrap();
        String::from_utf8(trace).unwrap()
    };
    let (whole, crashed) =
        (record(Scenario::new(1..=3)), record(Scenario::new(1..=3).crash(1, 20)));
    let mut swapped: Vec<&str> = whole.lines().collect();
    let last_delivery = swapped.iter().rposition(|line| line.contains(r#""deliver""#)).unwrap();
    swapped.swap(1, last_delivery);
    let huge = format!(r#""event":"start","x":[{}0]"#, "0,".repeat(200_000));
    for (text, cause) in [
        (whole.replace(r#""round":7"#, r#""round":1"#), "the rounds run backwards"),
        (crashed.replace(r#"[{"id":1,"round":20}]"#, "[]"), "not those of the header"),
        (whole.replace(r#""crashes":[]"#, r#""crashes":[{"id":1,"round":20}]"#), "do not end as"),
        (whole.replacen(r#""event":"start""#, r#""event":"start","x":1"#, 1), "unknown field `x`"),
        (whole.replacen(r#""seed":0"#, r#""seed":0,"x":1"#, 1), "unknown field `x`"),
        (whole.replace(r#""event":"end""#, r#""event":"end","x":1"#), "unknown field `x`"),
        (swapped.join("\n"), "not in flight"),
        (whole.replace(r#""verdict":"ok""#, r#""verdict":"overlap""#), "the verdict is ok"),
        (whole.replace(r#""stop":"finished""#, r#""stop":"panic""#), "do not end as"),
        (whole.replacen(r#""event":"start""#, &huge, 1), "limit of 100000 values"),
    ] {
        for refusal in refusals(&text) {
            assert!(refusal.starts_with("line ") && refusal.contains(cause), "{cause}: {refusal}");
        }
    }
}

#[test]
fn a_trace_that_went_through_windows_still_opens() {
    let text = format!("\u{feff}{}\r\n", hs_trace().replace('\n', "\r\n"));
    assert_eq!(Trace::open(text.as_bytes()).unwrap().replay(Hs::new).unwrap().messages(), 26);
}

#[test]
fn mutated_traces_give_a_result_or_an_error_with_a_line() {
    let mut original = Vec::new();
    let scenario = Scenario::new(1..=3)
        .crash(3, 0)
        .recover(3, 9)
        .partition([[1]], 2..4)
        .duplicate(0.3)
        .delay(1..=2);
    scenario.record(Bully::new, &mut original).unwrap();
    let mut refused = 0;
    for seed in 0..3000 {
        let bytes = Dice::new(seed).mutate(&original);
        let open = || Trace::open(&bytes[..]);
        let results = [
            open()
                .and_then(|trace| trace.replay(Bully::new))
                .map(|it| assert_ne!(it.verdict(), Verdict::Panicked)),
            open().and_then(|trace| trace.write_html(io::sink())),
            open().and_then(|trace| trace.write_svg(io::sink())),
            open().and_then(|trace| trace.write_chrome_json(io::sink())),
        ];
        for error in results.into_iter().filter_map(Result::err) {
            refused += 1;
            assert!(error.to_string().starts_with("line "), "seed {seed}: {error}");
        }
    }
    assert!(refused > 6000);
}

#[test]
fn a_full_disk_stops_the_run_with_an_error() {
    struct Full;
    impl Write for Full {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(io::ErrorKind::StorageFull.into())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    // The small one fails only at the last flush.
    for (engine, n) in ENGINES.into_iter().flat_map(|engine| [(engine, 2), (engine, 200)]) {
        assert!(matches!(
            Scenario::new(1..=n).engine(engine).record(Hs::new, Full),
            Err(Error::Write { .. })
        ));
    }
}

/// It elects itself, and cannot show its state.
struct Shy;

impl Protocol for Shy {
    const NAME: &'static str = "shy";
    const GOAL: Goal = Goal::AnyLeader;
    type Topology = Ring;
    type Message = Ping;
    type Timer = Infallible;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        cx.output(Output::Leader(cx.id()));
    }

    fn receive(&mut self, _: &mut Context<'_, Self>, _: Port, _: Ping) {}

    fn show(&self) -> Vec<(&'static str, String)> {
        panic!("too shy")
    }
}

#[test]
fn a_panic_in_show_is_shown_and_changes_no_verdict() {
    let mut trace = Vec::new();
    let report = Scenario::new([1]).record(|_| Shy, &mut trace).unwrap();
    assert_eq!(report.verdict(), Verdict::Ok);
    assert_eq!(Trace::open(&trace[..]).unwrap().replay(|_| Shy).unwrap(), report);
    assert!(String::from_utf8(trace).unwrap().contains(r#"[["panicked","too shy"]]"#));
}
