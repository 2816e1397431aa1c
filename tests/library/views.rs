//! The pictures, as far as they can be tested without a browser.

use std::collections::HashSet;
use std::io;

use ringleader::election::{Bully, Ghs, Hs, Lcr, Raft, Timeslice};
use ringleader::{Engine, Id, Port, Protocol, Scenario, Shape, Trace, TraceError};
use serde_json::Value;

use crate::common::{ENGINES, Handler, Ping, Script};

mod goals;
mod marks;

type Picture = fn(Trace<'_>, &mut Vec<u8>) -> Result<(), TraceError>;

fn draw(trace: &[u8], write: Picture) -> String {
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
    let trace = String::from_utf8(trace)
        .unwrap()
        .replace("\"ping\"", r#""</script><b>&\u0000<!--STYLE-->""#);

    let page = draw(trace.as_bytes(), |trace, out| trace.write_html(out));
    assert_eq!((page.matches("</script>").count(), page.matches("<b>").count()), (3, 0));
    assert!(page.contains("!--STYLE-->") && page.contains("\"18446744073709551615\""));
    let svg = draw(trace.as_bytes(), |trace, out| trace.write_svg(out));
    assert!(
        svg.contains(">&lt;/script&gt;&lt;b&gt;&amp; &lt;!--STYLE--&gt;<")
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

/// Returns how many flows there are.
fn assert_flows_run_forwards_between_slices(trace: &[u8]) -> u64 {
    let file: Value =
        serde_json::from_str(&draw(trace, |trace, out| trace.write_chrome_json(out))).unwrap();
    let of = |phase: &'static str| {
        file["traceEvents"].as_array().unwrap().iter().filter(move |it| it["ph"] == phase)
    };
    let time = |event: &Value, field: &str| event[field].as_f64().unwrap();
    for (start, finish) in of("s").zip(of("f")) {
        assert!(start["id"] == finish["id"] && time(start, "ts") < time(finish, "ts"));
        for end in [start, finish] {
            let on_its_track = of("X")
                .filter(|slice| (&slice["pid"], &slice["tid"]) == (&end["pid"], &end["tid"]));
            let around = on_its_track
                .filter(|it| (0.0..time(it, "dur")).contains(&(time(end, "ts") - time(it, "ts"))));
            assert_eq!(around.count(), 1);
        }
    }
    of("s").count() as u64
}

#[test]
fn perfetto_has_a_flow_for_each_message_and_each_copy() {
    for engine in ENGINES {
        let mut trace = Vec::new();
        let scenario = Scenario::new(1..=5).engine(engine).crash(5, 0).duplicate(0.2);
        let report = scenario.record(Bully::new, &mut trace).unwrap();
        let flows = assert_flows_run_forwards_between_slices(&trace);
        assert_eq!(flows, report.messages() + report.duplicated());
    }
}

/// A check drops a message to a crashed process in the very step that sends it.
#[cfg(feature = "check")]
#[test]
fn no_flow_of_a_check_runs_backwards() {
    let check = ringleader::Check::new(Scenario::new(1..=4).crash(4, 0)).early_timeouts();
    let mut trace = Vec::new();
    check.run(Bully::new).unwrap().failure().unwrap().record(&mut trace).unwrap();
    assert!(assert_flows_run_forwards_between_slices(&trace) > 0);
}

fn svg_of<P: Protocol + Send>(scenario: Scenario, new: fn(Id) -> P) -> String {
    let mut trace = Vec::new();
    scenario.engine(Engine::Sim).record(new, &mut trace).unwrap();
    draw(&trace, |trace, out| trace.write_svg(out))
}

fn lines_with(svg: &str, text: &str) -> usize {
    svg.lines().filter(|line| line.contains(text)).count()
}

#[test]
fn a_large_svg_names_its_leaders_row() {
    let ids = (1..=300).map(|id| if id == 101 { 777 } else { id });
    assert_eq!(lines_with(&svg_of(Scenario::new(ids), Hs::new), ">777</text>"), 1);
}

#[test]
fn a_limit_names_its_flag() {
    let svg = svg_of(Scenario::new([1, 2, 3]).max_rounds(1), Lcr::new);
    assert!(svg.contains("--max-rounds") && !svg.contains('`'), "{svg}");
}

#[test]
fn lost_copied_and_unfinished_messages_each_look_different() {
    let ring = || Scenario::new([1, 2, 3]).max_rounds(1);
    let looks = |scenario| {
        let svg = svg_of(scenario, Lcr::new);
        let arrows: Vec<_> =
            svg.lines().filter(|it| it.contains(r##""#0072b2" stroke-width="1.3""##)).collect();
        ["\"5 3\"", "\"1.5 2.5\"", "marker-end"]
            .map(|look| arrows.iter().any(|it| it.contains(look)))
    };
    assert_eq!(looks(ring().loss(1.0)), [true, false, false]);
    assert_eq!(looks(ring().duplicate(1.0)), [false, true, true]);
    assert_eq!(looks(ring().delay(5..=5)), [false, false, false]);
}

#[test]
fn a_kind_keeps_its_colour_whichever_kinds_come_before_it() {
    for initiator in [1, 3] {
        let svg = svg_of(Scenario::new(1..=3).initiator(initiator, 0), Bully::new);
        let mut from_its_name = svg.lines().skip_while(|line| !line.contains(">coordinator<"));
        assert!(from_its_name.nth(1).unwrap().contains("#009e73"));
    }
}

#[test]
fn eight_kinds_differ_in_colour_and_their_arrowheads_in_shape() {
    let svg = svg_of(Scenario::new(1..=16).shape(Shape::Grid), Ghs::new);
    let heads = Vec::from_iter(svg.lines().filter(|line| line.starts_with("<marker")));
    let heads = heads.iter().map(|it| it.split_once("auto").unwrap().1.split_once("fill").unwrap());
    let (shapes, colours): (HashSet<_>, HashSet<_>) = heads.unzip();
    assert!(colours.len() == 8 && shapes.len() > 2, "{colours:?} {shapes:?}");
}

#[test]
fn the_svg_marks_a_failure_and_those_involved() {
    let split = Scenario::new(1..=4).partition([vec![1, 2], vec![3, 4]], 0..);
    let svg = svg_of(split.initiator(1, 0).initiator(3, 0), Bully::new);
    assert_eq!(lines_with(&svg, ">multiple-leaders</text>"), 1);
    assert_eq!(lines_with(&svg, r##"fill="none" stroke="#c0392b""##), 2);
    assert_eq!(lines_with(&svg, r#"opacity="0.25""#), 2, "a tint for each side");
}

#[test]
fn the_svg_shows_terms_pauses_cuts_and_draws() {
    let svg = svg_of(Scenario::new(1..=3).pause(2, 10..30).cut(1, 2, 5..20), Raft::new);
    for word in [">term 1<", ">paused<", ">cut 1–2<", ">random choices<"] {
        assert!(svg.contains(word), "{word}");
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

#[test]
fn a_long_wait_takes_little_of_the_svg() {
    let svg = svg_of(Scenario::new([1_000_002, 1_000_001]), Timeslice::new);
    for word in [">2000000 quiet rounds<", ">2000002<", ">2000003<"] {
        assert!(svg.contains(word), "{word}");
    }
}

#[test]
fn the_svg_has_a_title_its_options_and_the_phases() {
    for (size, phase) in [(5, ">phase 3<"), (100, ">phase 7<")] {
        let svg = svg_of(Scenario::new(1..=size).delay(1..=2), Hs::new);
        let title = format!("<title>hs on {size} processes (sim): {size} leads");
        for words in [&title, " --delay 1..2<", phase] {
            assert!(svg.contains(words), "{words}");
        }
    }
}

#[test]
fn the_phase_in_which_all_begin_leaves_the_room_to_the_next() {
    let svg = svg_of(Scenario::new([8, 6, 5, 7, 3, 4, 2, 1]), Hs::new);
    assert_eq!([lines_with(&svg, ">phase 0<"), lines_with(&svg, ">phase 1<")], [0, 3]);
}

#[test]
fn an_arrow_says_which_id_it_carries_where_there_is_room() {
    // Its row, and the three hops of its probe.
    let svg = svg_of(Scenario::new([31, 77, 52]), Lcr::new);
    assert!(lines_with(&svg, ">77<") >= 4 && svg.contains("the id that the message carries"));
    assert_eq!(lines_with(&svg, ">31<"), 2);
    assert!(!svg_of(Scenario::new(1..=100), Lcr::new).contains("the id that"));
}

#[test]
fn a_large_svg_names_a_crashed_row() {
    assert_eq!(lines_with(&svg_of(Scenario::new(1..=200).crash(78, 3), Hs::new), ">78</text>"), 1);
}

#[test]
fn a_crowded_svg_draws_every_lost_message_and_every_copy() {
    let crowd = || Scenario::new(1..=60).engine(Engine::Sim).max_rounds(4);
    for (scenario, dashes) in [(crowd().loss(0.01), "5 3"), (crowd().duplicate(0.01), "1.5 2.5")] {
        let report = scenario.run(Bully::new).unwrap();
        let svg = svg_of(scenario, Bully::new);
        let arrows = lines_with(&svg, &format!(r#"width="0.6" stroke-dasharray="{dashes}""#));
        assert!(svg.contains(" drawn</text>"));
        assert_eq!(arrows as u64, report.dropped() + report.duplicated());
    }
}

#[test]
fn perfettos_times_fit_in_its_nanoseconds_however_long_the_run() {
    let mut trace = Vec::new();
    let ids = [1 << 60, (1 << 60) + 1];
    Scenario::new(ids).engine(Engine::Sim).record(Timeslice::new, &mut trace).unwrap();
    assert_eq!(assert_flows_run_forwards_between_slices(&trace), 2);
    let file: Value =
        serde_json::from_str(&draw(&trace, |trace, out| trace.write_chrome_json(out))).unwrap();
    let events = file["traceEvents"].as_array().unwrap();
    let micros = |event: &Value, field: &str| event[field].as_f64().unwrap_or(0.0);
    assert!(events.iter().all(|it| (micros(it, "ts") + micros(it, "dur")) * 1e3 < i64::MAX as f64));
    assert!(events.iter().any(|it| it["args"]["round"] == "2305843009213693952"));
}

#[test]
fn a_crowded_svg_draws_a_sample_and_says_so() {
    let svg = svg_of(Scenario::new(1..=80).crash(80, 0), Bully::new);
    let notice = svg.lines().find(|line| line.ends_with(" drawn</text>")).unwrap();
    let drawn = lines_with(&svg, r#"stroke-width="0.6""#);
    assert!(drawn < 4000 && notice.contains(&format!(">{drawn} of 6319 drawn<")), "{notice}");
}

/// Each picture refuses it with these words, and writes nothing.
fn assert_refused(lines: &[&str], words: &str) {
    let trace = lines.join("\n");
    let pictures: [Picture; 3] = [
        |trace, out| trace.write_html(out),
        |trace, out| trace.write_svg(out),
        |trace, out| trace.write_chrome_json(out),
    ];
    for write in pictures {
        let mut picture = Vec::new();
        let error = write(Trace::open(trace.as_bytes()).unwrap(), &mut picture).unwrap_err();
        assert!(matches!(error, TraceError::Damaged { .. }), "{error}");
        assert!(error.to_string().contains(words) && picture.is_empty(), "{error}");
    }
}

#[test]
fn no_picture_is_drawn_of_a_trace_that_no_run_could_have_written() {
    let mut trace = Vec::new();
    Scenario::new([3, 7, 1]).record(Lcr::new, &mut trace).unwrap();
    let trace = String::from_utf8(trace).unwrap();
    let lines: Vec<&str> = trace.lines().collect();
    let (last, place_of) = (lines.len() - 1, |text| lines.iter().position(|it| it.contains(text)));

    let mut swapped = lines.clone();
    swapped.swap(1, 2);
    assert_refused(&swapped, "line 2: this is no part of the step");
    let mut swapped = lines.clone();
    swapped.swap(place_of("\"round\":1").unwrap(), place_of("\"round\":2").unwrap());
    assert_refused(&swapped, "not in flight");

    let footer = lines[last].replace("\"ok\"", "\"no-leader\"");
    assert_refused(&[&lines[..last], &[&footer]].concat(), "by the events the verdict is ok");

    let array = format!("[{}0]", "0,".repeat(200_000));
    let huge = lines[1].replace('}', &format!(",\"more\":{array}}}"));
    assert_refused(&[lines[0], &huge], "line 2: the line has more than the limit");
}
