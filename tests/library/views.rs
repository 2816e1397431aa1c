//! The pictures, as far as they can be tested without a browser.

use std::collections::HashSet;
use std::io;

use ringleader::election::{Bully, Hs};
use ringleader::{Engine, Port, Scenario, Trace, TraceError};
use serde_json::Value;

use crate::common::{ENGINES, Handler, Ping, Script};

fn draw(trace: &[u8], write: fn(Trace<'_>, &mut Vec<u8>) -> Result<(), TraceError>) -> String {
    let mut picture = Vec::new();
    write(Trace::open(trace).unwrap(), &mut picture).unwrap();
    String::from_utf8(picture).unwrap()
}

#[test]
fn users_text_stays_text() {
    let handler: &Handler = &|cx, ping| {
        if ping.is_none() {
            cx.send(Port::Right, Ping(0));
        }
    };
    let mut trace = Vec::new();
    Scenario::new([u64::MAX]).record(|_| Script(handler), &mut trace).unwrap();
    let trace =
        String::from_utf8(trace).unwrap().replace("\"ping\"", r#""</script><b>&\u0000/*STYLE*/""#);

    let page = draw(trace.as_bytes(), |trace, out| trace.write_html(out));
    assert_eq!((page.matches("</script>").count(), page.matches("<b>").count()), (2, 0));
    assert!(page.contains("/*STYLE*/") && page.contains("\"18446744073709551615\""));
    let svg = draw(trace.as_bytes(), |trace, out| trace.write_svg(out));
    assert!(
        svg.contains(">&lt;/script&gt;&lt;b&gt;&amp; /*STYLE*/<")
            && svg.contains(">18446744073709551615<")
    );
}

#[test]
fn the_svg_has_an_arrow_for_each_message_and_one_in_the_legend_for_each_kind() {
    let mut trace = Vec::new();
    Scenario::new([3, 7, 1, 5, 2]).record(Hs::new, &mut trace).unwrap();
    assert_eq!(
        draw(&trace, |trace, out| trace.write_svg(out)).matches("marker-end").count(),
        60 + 3
    );
}

#[test]
fn messages_that_travel_together_do_not_hide_each_other() {
    let twins: &Handler = &|cx, ping| {
        if ping.is_none() && cx.id() == 1 {
            cx.send(Port::Right, Ping(0));
            cx.send(Port::Right, Ping(1));
        }
    };
    let mut trace = Vec::new();
    Scenario::new([1, 2]).record(|_| Script(twins), &mut trace).unwrap();
    let svg = draw(&trace, |trace, out| trace.write_svg(out));
    let arrows: HashSet<&str> = svg.lines().filter(|line| line.contains("marker-end")).collect();
    assert_eq!(arrows.len(), 2 + 1);
}

#[test]
fn both_ends_of_every_perfetto_flow_lie_inside_a_slice() {
    for engine in ENGINES {
        let mut trace = Vec::new();
        let report =
            Scenario::new(1..=5).engine(engine).crash(5, 0).record(Bully::new, &mut trace).unwrap();
        let file: Value =
            serde_json::from_str(&draw(&trace, |trace, out| trace.write_chrome_json(out))).unwrap();
        let of = |phase: &'static str| {
            file["traceEvents"].as_array().unwrap().iter().filter(move |it| it["ph"] == phase)
        };
        let time = |event: &Value, field: &str| event[field].as_f64().unwrap();
        assert_eq!(of("s").count() as u64, report.messages());
        for (start, finish) in of("s").zip(of("f")) {
            assert!(start["id"] == finish["id"] && time(start, "ts") < time(finish, "ts"));
            for end in [start, finish] {
                let on_its_track = of("X")
                    .filter(|slice| (&slice["pid"], &slice["tid"]) == (&end["pid"], &end["tid"]));
                let around = on_its_track.filter(|it| {
                    (0.0..time(it, "dur")).contains(&(time(end, "ts") - time(it, "ts")))
                });
                assert_eq!(around.count(), 1);
            }
        }
    }
}

#[test]
fn a_run_past_the_stated_size_is_refused_with_advice() {
    let mut trace = Vec::new();
    Scenario::new(1..=4097).engine(Engine::Sim).max_rounds(0).record(Hs::new, &mut trace).unwrap();
    let error = Trace::open(&trace[..]).unwrap().write_html(io::sink()).unwrap_err();
    assert!(
        matches!(error, TraceError::TooLarge { .. })
            && error.to_string().contains("4096 processes; use fewer")
    );
}
