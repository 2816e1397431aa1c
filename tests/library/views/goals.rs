//! What the pictures make of names, clocks, faulty links, and the outputs of each goal.

use ringleader::election::{Bully, Echo, Hs};
use ringleader::{Context, Goal, Graph, Id, Link, Move, Output, Protocol, Scenario};
use serde_json::json;

use super::marks::{items, texts, timeline, timeline_of};
use super::svg_of;
use crate::common::Ping;

/// Makes each of its outputs in the round that is given with it.
struct Says(Vec<(u64, Id, Output)>);

impl Protocol for Says {
    const NAME: &'static str = "says";
    const GOAL: Goal = Goal::ExclusiveLeader;
    type Topology = Graph;
    type Message = Ping;
    type Timer = usize;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        let id = cx.id();
        for (place, &(round, ..)) in self.0.iter().enumerate().filter(|(_, it)| it.1 == id) {
            cx.set_timer(place, round);
        }
    }

    fn receive(&mut self, _: &mut Context<'_, Self>, _: Id, _: Ping) {}

    fn timeout(&mut self, cx: &mut Context<'_, Self>, place: usize) {
        cx.output(self.0[place].2);
    }
}

fn saying(scenario: Scenario, outputs: &[(u64, Id, Output)]) -> serde_json::Value {
    let mut trace = Vec::new();
    scenario.record(|_| Says(outputs.to_vec()), &mut trace).unwrap();
    timeline(str::from_utf8(&trace).unwrap())
}

#[test]
fn a_lease_is_drawn_from_its_claim_to_its_resignation_with_any_overlap() {
    let outputs = [(2, 1, Output::Leader(1)), (5, 2, Output::Leader(2)), (8, 1, Output::Resign)];
    let timeline = saying(Scenario::new([1, 2]).links([(1, 2)]), &outputs);
    assert_eq!(texts(&timeline["lives"][0], "status"), ["idle", "leader", "idle"]);
    assert_eq!(texts(&timeline["defeats"], "text"), ["1 resigns in round 8."]);
    assert_eq!(timeline["overlaps"], json!([{"from": 5, "until": 8, "text": "leaders overlap"}]));
    assert_eq!(timeline["failure"]["time"], 5);
}

#[test]
fn no_value_that_a_process_shows_is_at_odds_with_its_status() {
    use ringleader::{election::Lease, mutex::Lamport};
    let shown = |timeline: serde_json::Value, index: usize| timeline["states"][index].to_string();
    let lease = |index| shown(timeline_of(Scenario::new(1..=3), Lease::new), index);
    assert!(lease(2).contains("store") && !lease(0).contains("role") && !lease(1).contains("role"));

    let lock = timeline_of(Scenario::new(1..=2), Lamport::new);
    let states = items(&lock["states"][0]);
    let is_told = |state: &serde_json::Value| state.to_string().contains("later timestamp");
    assert!(states.iter().any(is_told) && !states.last().is_some_and(is_told));
}

#[test]
fn a_link_joins_the_tree_when_both_ends_have_taken_it() {
    let scenario = Scenario::new(1..=3).weighted_links([(1, 2, 0.5), (2, 3, 7.0)]);
    let outputs = [(1, 1, Output::Branch(2)), (3, 2, Output::Branch(1)), (4, 3, Output::Branch(2))];
    let timeline = saying(scenario, &outputs);
    let links = items(&timeline["tree_links"])
        .iter()
        .map(|it| json!([it["reach"], it["from"], it["until"]]));
    assert_eq!(
        json!(Vec::from_iter(links)),
        json!([["half", 1, 3], ["whole", 3, null], ["half", 4, null]])
    );
    assert_eq!(
        (&timeline["links"], &timeline["weights"]),
        (&json!([[0, 1], [1, 2]]), &json!(["0.5", "7"]))
    );
}

#[test]
fn a_decision_outlasts_a_crash() {
    let scenario = Scenario::new([1, 2]).links([(1, 2)]).crash(1, 4).recover(1, 6).run_for(6);
    let timeline = saying(scenario, &[(1, 1, Output::Propose(9)), (3, 1, Output::Decide(9))]);
    assert_eq!(
        texts(&timeline["lives"][0], "caption"),
        ["", "proposes 9", "decided 9", "crashed", "decided 9"]
    );
}

#[test]
fn slow_and_lossy_links_and_faulty_clocks_are_labelled() {
    let scenario = Scenario::new(1..=4)
        .link_delay(Link::OneWay(1, 2), 3..=5, 0..9)
        .link_loss(Link::AllFrom(3), 0.5, 0..)
        .drift(4, 0.5, 0..)
        .jump(1, -2, 3);
    let svg = svg_of(scenario.clone(), Bully::new);
    for label in ["delay 3..5 on 1→2", "loss 0.5 on what it sends", "clock ×0.5", "clock jumps -2"]
    {
        assert!(svg.contains(&format!(">{label}<")), "{label}");
    }
    let timeline = timeline_of(scenario, Bully::new);
    let halves = items(&timeline["moments"]).iter().map(|round| round.as_u64().unwrap() / 2);
    assert_eq!(timeline["clocks"][1], json!({"index": 3, "at_moments": Vec::from_iter(halves)}));
}

#[test]
fn names_label_rows_and_sentences_and_stay_text() {
    let names = [(1, "Oslo"), (2, "<Bergen>")];
    let scenario = Scenario::new([1, 2]).links([(1, 2)]).names(names);
    assert!(svg_of(scenario.clone(), Echo::new).contains(">2 (&lt;Bergen&gt;)<"));
    let timeline = timeline_of(scenario, Echo::new);
    assert_eq!(timeline["names"], json!(["Oslo", "<Bergen>"]));
    assert_eq!(timeline["defeats"][0]["text"], "1 (Oslo) is beaten by 2 (<Bergen>) in round 1.");
}

#[test]
fn a_run_without_a_leader_marks_the_process_that_crashed() {
    let timeline = timeline_of(Scenario::new(1..=6).crash(4, 1), Hs::new);
    assert_eq!(
        (&timeline["verdict"], &timeline["failure"]["indices"]),
        (&json!("no-leader"), &json!([3]))
    );
}

#[test]
fn a_copy_that_is_made_by_hand_leaves_when_it_is_made() {
    let mut system = Scenario::new(1..=2).execution(Bully::new).unwrap();
    system.take(Move::Duplicate { from: 1, to: 2, nth: 0 }).unwrap();
    let mut trace = Vec::new();
    system.record(&mut trace).unwrap();
    let timeline = timeline(str::from_utf8(&trace).unwrap());
    assert_eq!(
        (&timeline["flights"][1]["sent"], &timeline["flights"][1]["is_copy"]),
        (&json!(1), &json!(true))
    );
    assert_eq!((&timeline["verdict"], &timeline["failure"]), (&json!("unfinished"), &json!(null)));
}
