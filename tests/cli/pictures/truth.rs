//! Each fate and each status that a page has, held against the events of its trace. The claims here
//! rest on deliveries, sends and outputs, and never on the marks that the page was drawn from.

use std::collections::{BTreeSet, HashMap};
use std::fs;

use serde_json::{Value, json};

use crate::{Desk, algorithms, project_file};

const RING_ELECTIONS: [&str; 3] = ["any-leader", "highest-leader", "lowest-leader"];

struct Drawn {
    header: Value,
    /// Each step's events.
    steps: Vec<Vec<Value>>,
    timeline: Value,
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

impl Drawn {
    fn new(desk: &Desk, trace: &str) -> Self {
        desk.write("drawn.jsonl", trace);
        desk.run("view drawn.jsonl --output drawn.html").exits(0);
        let page = desk.read("drawn.html");
        let (_, data) = page.split_once(r#"type="application/json">"#).unwrap();
        let timeline = data.split_once("</script>").unwrap().0.parse().unwrap();
        let lines = Vec::from_iter(trace.lines().map(|line| line.parse::<Value>().unwrap()));
        let inputs = "start deliver drop timeout crash recover pause resume copy request";
        let is_input = |event: &Value| inputs.split(' ').any(|name| event["event"] == name);
        let steps = lines[1..lines.len() - 1].chunk_by(|_, next| !is_input(next));
        Self { header: lines[0].clone(), steps: steps.map(<[_]>::to_vec).collect(), timeline }
    }

    fn id(&self, index: &Value) -> Value {
        self.timeline["ids"][number(index)].as_str().unwrap().parse().unwrap()
    }

    fn is_election(&self) -> bool {
        RING_ELECTIONS.iter().any(|goal| self.header["goal"] == *goal)
    }

    /// Returns the words that it has checked.
    fn check_fates(&self) -> BTreeSet<String> {
        let (drawn_steps, mut words) = (items(&self.timeline["steps"]), BTreeSet::new());
        assert_eq!(drawn_steps.len(), self.steps.len());
        for (drawn, events) in drawn_steps.iter().zip(&self.steps) {
            let first = &events[0];
            assert_eq!(drawn["got"].is_null(), first["from"].is_null(), "{first}");
            let Some(nth) = drawn["got"].as_u64() else { continue };
            let flight = &self.timeline["flights"][nth as usize];
            assert_eq!(
                json!([self.id(&flight["from"]), flight["number"], self.id(&flight["to"])]),
                json!([first["from"], first["number"], first["process"]])
            );
            assert_eq!(flight["ended"], drawn["time"]);
            assert_eq!(flight["is_dropped"] == true, first["event"] == "drop", "{flight}");
            let fate = flight["fate"].as_str().unwrap();
            if first["event"] == "deliver" {
                assert!(self.bears_out(events, first, fate), "{fate}: {events:#?}");
                words.insert(fate.to_owned());
            }
            if let Some(word) = flight["later"]["fate"].as_str() {
                assert_eq!(fate, "deferred");
                let mut steps = drawn_steps.iter().zip(&self.steps).filter(|(it, _)| {
                    (&it["index"], &it["time"]) == (&flight["to"], &flight["later"]["time"])
                });
                assert!(steps.any(|(_, events)| self.bears_out(events, first, word)), "{flight}");
                words.insert(format!("later {word}"));
            }
        }
        words
    }

    /// Whether a step does what a word says of the message of this delivery.
    fn bears_out(&self, step: &[Value], delivery: &Value, word: &str) -> bool {
        let (message, kind) = (&delivery["message"], delivery["message"]["kind"].as_str().unwrap());
        let sends = || step.iter().filter(|event| event["event"] == "send");
        let answers = |kind: &str| {
            sends().any(|it| it["to"] == delivery["from"] && it["message"]["kind"] == kind)
        };
        let passes_on = sends().any(|it| {
            it["message"]["kind"] == kind && it["message"]["origin"] == message["origin"]
        });
        let outputs = step.iter().any(|event| event["event"] == "output");
        match (word, kind) {
            ("", _) => true,
            ("swallowed", _) => self.is_election() && !passes_on,
            ("bounced", _) => self.is_election() && answers("reply"),
            ("absorbed" | "merged", _) => kind == "connect" && answers("initiate"),
            ("rejected", _) => kind == "test" && answers("reject"),
            ("deferred", _) => sends().next().is_none() && !outputs,
            ("refused", "write") => !outputs,
            ("refused", "swap") => answers("conflict"),
            ("refused", "acquire") => answers("denied"),
            ("refused", "prepare" | "accept") => answers("refuse"),
            ("forwarded" | "relayed", _) => sends().any(|it| it["message"]["kind"] == kind),
            // Any other word must be the receiver's first note in that very step.
            _ => step.iter().find(|it| it["event"] == "note").is_some_and(|it| it["text"] == word),
        }
    }

    /// Each bar runs from a request to an answer by the process that was asked, or else is unknown.
    fn check_operations(&self) -> BTreeSet<String> {
        let steps = items(&self.timeline["steps"]).iter().zip(&self.steps);
        let events = steps.flat_map(|(drawn, events)| events.iter().map(|it| (&drawn["time"], it)));
        let calls = Vec::from_iter(events.clone().filter(|(_, it)| it["event"] == "request"));
        let bars = items(&self.timeline["operations"]);
        assert_eq!(bars.len(), calls.len());
        let check = |(bar, (time, call)): (&Value, (&Value, &Value))| {
            let (request, kind) = (&call["request"], bar["kind"].as_str().unwrap());
            assert_eq!(
                (&bar["from"], number(&bar["lane"]) + 1),
                (time, number(&request["client"]))
            );
            let mut outputs = events.clone().filter(|(_, it)| it["process"] == call["process"]);
            let answer = outputs.find(|(_, it)| {
                [&it["output"]["respond"][0], &it["output"]["refuse"]].contains(&&request["id"])
            });
            match answer.filter(|_| kind != "unknown") {
                Some((time, answer)) => {
                    let is_refusal = answer["output"]["respond"].is_null();
                    assert_eq!((&bar["until"], kind == "refused"), (time, is_refusal), "{bar}");
                }
                None => assert_eq!(kind, "unknown", "{bar}"),
            }
            format!("bar {kind}")
        };
        bars.iter().zip(calls).map(check).collect()
    }

    /// Returns the names that it has checked.
    fn check_statuses(&self) -> BTreeSet<String> {
        let (mut known, mut names) = (HashMap::<usize, Known>::new(), BTreeSet::new());
        let steps = Vec::from_iter(items(&self.timeline["steps"]).iter().zip(&self.steps));
        for moment in steps.chunk_by(|(one, _), (other, _)| one["time"] == other["time"]) {
            for (drawn, events) in moment {
                let known = known.entry(number(&drawn["index"])).or_default();
                events.iter().for_each(|event| known.hear(event));
            }
            let time = moment[0].0["time"].as_u64();
            for (index, life) in items(&self.timeline["lives"]).iter().enumerate() {
                let span = items(life).iter().rfind(|it| it["from"].as_u64() <= time).unwrap();
                let known = known.entry(index).or_default();
                assert!(self.is_true(span, known), "{span} at {time:?} of {index}: {known:?}");
                names.insert(span["name"].as_str().unwrap().to_owned());
            }
        }
        names
    }

    fn is_true(&self, span: &Value, known: &Known) -> bool {
        let (status, caption) =
            (span["status"].as_str().unwrap(), span["caption"].as_str().unwrap());
        let is_lock = self.header["goal"] == "mutual-exclusion";
        match (&known.decided, &known.leader, known.place) {
            _ if known.is_down => status == "crashed",
            (Some(value), ..) => caption == format!("decided {value}"),
            (.., Some(place)) => status == place,
            // A leader that calls a new election goes on leading, and a follower may run in it.
            _ if known.leads => status == "leader",
            (_, Some(leader), _) if status == "follower" && span["term"].is_null() => {
                caption == format!("follows {leader}")
            }
            _ => match status {
                "idle" => is_lock || !known.has_sent,
                "active" => known.has_sent && !is_lock,
                "role" => match caption {
                    "store" | "coordinator" => !known.has_asked,
                    _ => self.header["algorithm"] == "ghs",
                },
                "proposer" => {
                    known.proposal.as_ref().is_some_and(|it| caption == format!("proposes {it}"))
                }
                "defeated" if caption == "preempted" => known.proposal.is_some(),
                "defeated" | "relay" => self.is_election(),
                "candidate" | "pre-candidate" => !is_lock && known.proposal.is_none(),
                "follower" => match &known.leader {
                    Some(leader) => [&format!("follows {leader}"), "follower"].contains(&caption),
                    None => caption == "follower" && !span["term"].is_null(),
                },
                _ => false,
            },
        }
    }
}

/// What one process's events have said of it since it last crashed.
#[derive(Debug, Default)]
struct Known {
    is_down: bool,
    has_sent: bool,
    has_asked: bool,
    leads: bool,
    leader: Option<Value>,
    place: Option<&'static str>,
    proposal: Option<Value>,
    /// This alone outlasts a crash.
    decided: Option<Value>,
}

impl Known {
    fn hear(&mut self, event: &Value) {
        let output = &event["output"];
        let (name, value) = match output.as_object().and_then(|it| it.iter().next()) {
            Some((name, value)) => (name.as_str(), Some(value.clone())),
            None => (output.as_str().or(event["event"].as_str()).unwrap(), None),
        };
        match name {
            "crash" => {
                *self = Self { is_down: true, decided: self.decided.take(), ..Self::default() }
            }
            "recover" => self.is_down = false,
            "send" => self.has_sent = true,
            "leader" => (self.leads, self.leader) = (output["leader"] == event["process"], value),
            "resign" | "term" => (self.leads, self.leader) = (false, None),
            "request" if !output.is_null() => {
                (self.place, self.has_asked) = (Some("waiting"), true)
            }
            "enter" => self.place = Some("inside"),
            "exit" => self.place = None,
            "propose" => self.proposal = value,
            "decide" => self.decided = value,
            _ => {}
        }
    }
}

fn check(desk: &Desk, trace: &str, case: &str) -> BTreeSet<String> {
    println!("{case}");
    let drawn = Drawn::new(desk, trace);
    &(&drawn.check_fates() | &drawn.check_statuses()) | &drawn.check_operations()
}

fn assert_met(words: &BTreeSet<String>, wanted: &str) {
    let missing = Vec::from_iter(wanted.split(", ").filter(|it| !words.contains(*it)));
    assert!(missing.is_empty(), "no run had {missing:?}");
}

#[test]
fn every_fate_and_status_of_every_algorithm_is_borne_out_by_the_trace() {
    let (desk, mut words) = (Desk::new(), BTreeSet::new());
    let faults = [
        "",
        "--delay 1..4 --reorder",
        "--delay 1..3 --crash 2@4 --recover 2@9 --amnesia",
        "--loss 0.1 --duplicate 0.1 --pause 1@6..50",
    ];
    let names = algorithms("run");
    assert_met(&BTreeSet::from_iter(names.clone()), "hs, redlock, floodset, paxos, abd, raft-log");
    for (place, name) in names.iter().enumerate() {
        for (nth, faults) in faults.iter().enumerate() {
            let seed = place * 10 + nth;
            let run = format!("run --algorithm {name} --nodes 6 --seed {seed} {faults}");
            let limits = "--engine sim --max-rounds 70 --max-messages 500";
            desk.run(&format!("{run} {limits} --json --trace run.jsonl")).json();
            words.extend(check(&desk, &desk.read("run.jsonl"), &run));
        }
    }
    assert_met(&words, "swallowed, bounced, refused, rejected, later absorbed, later rejected");
    assert_met(&words, "taking part, standby, store, coordinator, searching, preempted, relay");
    assert_met(&words, "bar read, bar write, bar swap, bar unknown");
}

#[test]
fn so_are_those_of_the_traces_that_earlier_releases_stored() {
    let (desk, mut words) = (Desk::new(), BTreeSet::new());
    for folder in ["v1", "v2", "v3"] {
        for entry in fs::read_dir(project_file("tests/traces").join(folder)).unwrap() {
            let path = entry.unwrap().path();
            words.extend(check(&desk, &fs::read_to_string(&path).unwrap(), path.to_str().unwrap()));
        }
    }
    assert_met(&words, "swallowed, refused, later absorbed, later rejected, store, coordinator");
}
