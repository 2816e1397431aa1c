//! What the page is given to draw: each process's status, and what beat it.

use std::convert::Infallible;

use ringleader::election::{Echo, Lcr, ModifiedRing, Peterson, Raft};
use ringleader::{
    Context, Engine, Goal, Id, Invariant, Mark, Output, Port, Protocol, Report, Ring, Scenario,
    Shape, Verdict,
};
use serde_json::{Value, json};

use super::draw;
use crate::common::scenarios::faulty;
use crate::common::{Ping, for_each};

fn record<P: Protocol>(scenario: &Scenario, new: fn(Id) -> P) -> (Report, String) {
    let mut trace = Vec::new();
    let report = scenario.clone().engine(Engine::Sim).record(new, &mut trace).unwrap();
    (report, String::from_utf8(trace).unwrap())
}

pub(super) fn timeline(trace: &str) -> Value {
    let page = draw(trace.as_bytes(), |trace, out| trace.write_html(out));
    let (_, data) = page.split_once(r#"type="application/json">"#).unwrap();
    serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap()
}

pub(super) fn timeline_of<P: Protocol>(scenario: Scenario, new: fn(Id) -> P) -> Value {
    timeline(&record(&scenario, new).1)
}

pub(super) fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

pub(super) fn texts<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    items(list).iter().map(|item| item[field].as_str().unwrap()).collect()
}

fn without(trace: &str, events: &[&str]) -> String {
    let mut lines: Vec<Value> = trace.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    lines.retain(|line| !events.iter().any(|event| line["event"] == *event));
    let count = lines.len() - 2;
    lines.last_mut().unwrap()["events"] = count.into();
    lines.iter().map(|line| format!("{line}\n")).collect()
}

fn drawn(trace: &str) -> Value {
    let timeline = timeline(trace);
    let marks: Vec<_> = items(&timeline["flights"]).iter().map(|it| &it["mark"]).collect();
    json!([timeline["lives"], timeline["defeats"], timeline["tree_links"], marks])
}

#[test]
fn no_built_in_algorithms_picture_depends_on_a_note_or_a_shown_value() {
    for_each!(algorithm, |new| for seed in 0..3 {
        let (_, trace) = record(&faulty(seed), new);
        assert_eq!(drawn(&without(&trace, &["note", "state"])), drawn(&trace), "{trace}");
    });
}

#[test]
fn notes_and_values_are_drawn_as_marks_only_up_to_format_3() {
    for name in ["hs", "franklin", "peterson", "itai-rodeh", "bully"] {
        let path = format!("{}/tests/traces/v3/{name}-notes.jsonl", env!("CARGO_MANIFEST_DIR"));
        let trace = std::fs::read_to_string(path).unwrap();
        let (unmarked, bare) =
            (without(&trace, &["mark"]), drawn(&without(&trace, &["mark", "note", "state"])));
        assert_eq!(drawn(&unmarked), drawn(&trace), "{name}");
        assert_ne!(bare, drawn(&trace), "{name}");
        assert_eq!(drawn(&unmarked.replace(r#""version":3"#, r#""version":4"#)), bare, "{name}");
    }
}

#[test]
fn at_the_end_of_a_faulty_run_the_statuses_are_those_of_the_report() {
    for_each!(algorithm, |new| for seed in 0..8 {
        let (report, trace) = record(&faulty(seed), new);
        let timeline = timeline(&trace);
        let last = items(&timeline["lives"]).iter().map(|life| items(life).last().unwrap());
        let has_terms = report.algorithm() == "raft";
        for (id, span) in items(&timeline["ids"]).iter().zip(last) {
            let caption = span["caption"].as_str().unwrap();
            match report.leader().filter(|_| report.verdict() == Verdict::Ok) {
                Some(leader) if id.as_str() == Some(&leader.to_string()) => {
                    assert_eq!(caption, "leader", "{trace}")
                }
                Some(leader) if !has_terms && caption != "crashed" => {
                    assert_eq!(caption, format!("follows {leader}"), "{trace}");
                }
                _ => {}
            }
        }
        let has_not_failed =
            matches!(report.verdict(), Verdict::Ok | Verdict::Inconclusive | Verdict::Limit);
        assert_eq!(timeline["failure"].is_null(), has_not_failed);
    });
}

#[test]
fn woken_processes_compete_and_are_beaten() {
    let timeline = timeline_of(Scenario::new([3, 7, 1, 5, 2]).initiator(1, 0), Lcr::new);
    let lives: Vec<_> =
        items(&timeline["lives"]).iter().map(|life| texts(life, "status")).collect();
    assert_eq!(lives[1], ["idle", "candidate", "leader"]);
    assert_eq!(lives[3], ["idle", "candidate", "defeated", "follower"]);
    assert_eq!(lives[4], ["idle", "defeated", "follower"]);
    assert!(texts(&timeline["defeats"], "text").contains(&"2 is beaten by 5 in round 2."));
}

#[test]
fn an_id_that_is_replaced_by_a_higher_one_is_out() {
    let timeline = timeline_of(Scenario::new(1..=8), ModifiedRing::new);
    assert_eq!(texts(&timeline["lives"][0], "status"), ["candidate", "defeated", "follower"]);
    assert_eq!(
        timeline["defeats"][0]["text"],
        "1 is beaten in round 1, when 2 swallows its election."
    );
}

#[test]
fn a_process_that_only_forwards_in_petersons_election_is_a_relay_everywhere() {
    let timeline = timeline_of(Scenario::new([3, 7, 1, 5, 2, 6]), Peterson::new);
    let said = json!([timeline["lives"], timeline["steps"], timeline["flights"]]).to_string();
    assert!(said.contains("becomes a relay") && !said.contains("defeated"), "{said}");
}

#[test]
fn in_raft_the_status_is_always_the_role_that_the_process_shows() {
    for seed in 0..8 {
        let scenario = Scenario::new(1..=4).seed(seed).delay(1..=6).loss(0.2).timeout(10);
        let scenario = if seed % 2 == 0 { scenario.enable(Raft::PRE_VOTE) } else { scenario };
        let timeline = timeline_of(scenario.enable(Raft::CHECK_QUORUM).run_for(150), Raft::new);
        for (life, states) in items(&timeline["lives"]).iter().zip(items(&timeline["states"])) {
            let at = |list: &Value, time: &Value| {
                items(list).iter().rfind(|it| it["from"].as_u64() <= time.as_u64()).unwrap().clone()
            };
            for time in items(life).iter().chain(items(states)).map(|it| &it["from"]) {
                let (span, values) = (at(life, time), &at(states, time)["values"]);
                assert_eq!([&span["status"], &span["term"]], [&values[0][1], &values[1][1]]);
            }
        }
        // A defeat names the term that the process was in just before.
        for defeat in items(&timeline["defeats"]) {
            let life = items(&timeline["lives"][defeat["index"].as_u64().unwrap() as usize]);
            let around = life.iter().filter(|it| it["from"].as_u64() <= defeat["time"].as_u64());
            let text = defeat["text"].as_str().unwrap();
            let mut terms = around.rev().take(2).map(|it| it["term"].as_str().unwrap());
            assert!(terms.any(|term| text.contains(&format!(" term {term} "))), "{text}");
        }
    }
}

#[test]
fn echos_links_to_parents_end_as_the_winners_spanning_tree() {
    let timeline = timeline_of(Scenario::new(1..=9).shape(Shape::Grid), Echo::new);
    let (last, earlier): (Vec<_>, Vec<_>) =
        items(&timeline["tree_links"]).iter().partition(|link| link["until"].is_null());
    assert!(last.len() == 8 && last.iter().all(|link| link["root"] == 8));
    assert!(!earlier.is_empty() && earlier.iter().all(|link| link["root"] != 8));
}

/// Sets these marks on getting the first ping, and those on getting the second.
struct Marking(Vec<Vec<Mark>>);

impl Protocol for Marking {
    const NAME: &'static str = "marking";
    const GOAL: Goal = Goal::AnyLeader;
    type Topology = Ring;
    type Message = Ping;
    type Timer = Infallible;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        cx.send(Port::Right, Ping(0));
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, _: Port, Ping(count): Ping) {
        cx.note("seen");
        self.0.remove(0).into_iter().for_each(|mark| cx.mark(mark));
        if !self.0.is_empty() {
            cx.send(Port::Right, Ping(count + 1));
        }
    }
}

#[test]
fn a_mark_goes_to_the_message_in_hand_and_no_other() {
    let fate = |word: &'static str| Mark::Fate(word.into());
    let second =
        vec![fate("kept"), Mark::TakenUp(1), fate("of none"), Mark::TakenUp(0), fate("née")];
    let mut trace = Vec::new();
    let marking = |_| Marking(vec![vec![Mark::Deferred], second.clone()]);
    Scenario::new([1]).record(marking, &mut trace).unwrap();
    let timeline = timeline(str::from_utf8(&trace).unwrap());
    assert_eq!(texts(&timeline["flights"], "fate"), ["deferred", "kept"]);
    assert_eq!(timeline["flights"][0]["later"], json!({"time": 2, "fate": "née", "mark": "named"}));
    let deeds = json!(["notes \"seen\"", "takes up ping (0) from 1: née"]);
    assert_eq!(timeline["steps"][2]["deeds"], deeds);
}

/// Each process counts the pings that it gets, and may get only one.
struct Counter(u64);

impl Protocol for Counter {
    const NAME: &'static str = "counter";
    const GOAL: Goal = Goal::AnyLeader;
    type Topology = Ring;
    type Message = Ping;
    type Timer = Infallible;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        cx.output(Output::Phase(0));
        cx.send(Port::Right, Ping(0));
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, _: Port, ping: Ping) {
        self.0 += 1;
        cx.mark(Mark::Defeated);
        cx.send(Port::Right, ping);
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        vec![("pings", self.0.to_string())]
    }

    fn invariants() -> Vec<Invariant<Self>> {
        vec![Invariant::<Self>::new("one ping at most", |all| all.iter().all(|(_, it)| it.0 < 2))]
    }
}

#[test]
fn the_story_of_a_broken_invariant_ends_with_the_shown_values() {
    let timeline = timeline_of(Scenario::new([1, 2]), |_| Counter(0));
    assert_eq!(timeline["failure"]["states"], json!(["1 now has pings: 2", "2 now has pings: 2"]));
}
