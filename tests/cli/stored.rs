//! What releases have stored in `tests/traces` and `tests/wire`. Never write those files again:
//! later code must open them. Each name that the formats have must be in one of them.

use std::fs;
use std::path::PathBuf;

use ringleader::Verdict;
use serde_json::Value;

use crate::{Desk, algorithms, project_file};

/// The files with this ending in some folders under `tests`, each with its text.
fn stored(folders: &str, ending: &str) -> Vec<(PathBuf, String)> {
    let list = |folder| fs::read_dir(project_file("tests").join(folder)).unwrap();
    let paths = folders.split(' ').flat_map(list).map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|it| it == ending));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The names that a reader would have taken, as its refusal of another lists them. So a name that
/// is added to a format is asked for here at once.
fn offered(refusal: &str) -> Vec<String> {
    let (_, list) = refusal.rsplit_once("expected ").unwrap_or_else(|| panic!("{refusal}"));
    let names = Vec::from_iter(list.split(['`', '"']).skip(1).step_by(2).map(String::from));
    assert!(names.len() > 1, "{refusal}");
    names
}

/// Replays a trace with these flags, and draws it. Returns the name of its algorithm.
fn replay_and_draw(desk: &Desk, trace: &str, flags: &[&str]) -> Value {
    desk.write("old.jsonl", trace);
    let footer: Value = trace.lines().last().unwrap().parse().unwrap();
    let report = desk.run_with("replay old.jsonl --json", flags).json();
    assert_eq!(report["verdict"], footer["verdict"]);
    assert_eq!(report["messages"], trace.matches(r#""event":"send""#).count());
    for picture in ["old.html", "old.svg", "old.json"] {
        desk.run(&format!("view old.jsonl --output {picture}")).exits(0);
    }
    report["algorithm"].clone()
}

#[test]
fn the_traces_of_every_algorithm_and_format_version_replay_and_draw() {
    let (desk, traces) = (Desk::new(), stored("traces/v1 traces/v2 traces/v3 traces/v4", "jsonl"));
    let names = Vec::from_iter(traces.iter().map(|(_, trace)| replay_and_draw(&desk, trace, &[])));
    for name in algorithms("check") {
        assert!(names.contains(&name.as_str().into()), "store a trace of {name}");
    }
}

#[test]
fn an_old_ok_that_was_not_earned_opens_with_the_right_verdict() {
    let desk = Desk::new();
    for (name, verdict) in
        [("fenced-lease", "no-leader"), ("paxos", "undecided"), ("central", "inconclusive")]
    {
        let path = project_file(&format!("tests/traces/v3-overruled/{name}.jsonl"));
        let trace = fs::read_to_string(path).unwrap();
        assert!(trace.contains(r#""verdict":"ok""#));
        desk.write("old.jsonl", &trace);
        assert_eq!(desk.run("replay old.jsonl --json").json()["verdict"], verdict);
        desk.run("view old.jsonl --output old.html").exits(0);

        desk.write("new.jsonl", trace.replace(r#""version":3"#, r#""version":4"#));
        desk.run("replay new.jsonl").refuses(2, &["by the events the verdict is", verdict]);
    }
}

/// In these runs a recovered process met its own old lap, and a client entered with its keys nearly expired.
#[test]
fn an_old_trace_of_an_algorithm_since_corrected_draws_and_replay_says_why_it_differs() {
    let desk = Desk::new();
    for name in ["ring", "modified-ring", "redlock"] {
        let path = project_file(&format!("tests/traces/corrected/{name}.jsonl"));
        desk.write("old.jsonl", fs::read(path).unwrap());
        for picture in ["old.html", "old.svg", "old.json"] {
            desk.run(&format!("view old.jsonl --output {picture}")).exits(0);
        }
        desk.run("replay old.jsonl").refuses(2, &[&format!("{name} has since been corrected")]);
    }
}

#[test]
fn every_name_in_the_format_is_in_a_trace() {
    // A run takes over a million timeouts to reach that limit, and such a trace is too long to keep.
    const TOO_LONG: &str = "max-timeouts";
    let folders =
        "traces/v1 traces/v2 traces/v2-own traces/v3 traces/v3-own traces/v4 traces/v4-own wire";
    let all: String = stored(folders, "jsonl").into_iter().map(|(_, trace)| trace).collect();
    let (desk, mut missing) = (Desk::new(), Vec::new());
    let mut require = |key: &str, refusal: &str| {
        let forms = |name| [format!(r#""{key}":"{name}""#), format!(r#""{key}":{{"{name}":"#)];
        let is_stored = |name: &String| forms(name.clone()).iter().any(|it| all.contains(it));
        let absent = offered(refusal).into_iter().filter(|it| !is_stored(it) && it != TOO_LONG);
        missing.extend(absent.map(|name| format!("{key} {name}")));
    };
    desk.run("elect --ids 1 --engine sim --trace run.jsonl").exits(0);
    let trace = desk.read("run.jsonl");
    let refusal = |from: &str, to: &str| {
        desk.write("odd.jsonl", trace.replacen(from, to, 1));
        desk.run("replay odd.jsonl").exits(2).stderr
    };
    for (key, from, to) in [
        ("topology", r#""ring""#, r#""?""#),
        ("goal", r#""highest-leader""#, r#""?""#),
        ("engine", r#""sim""#, r#""?""#),
        ("link", r#""faults":[]"#, r#""faults":[{"link-loss":{"link":"?"}}]"#),
        ("event", r#""start""#, r#""?""#),
        ("output", r#""start""#, r#""output","output":"?""#),
        ("mark", r#""start""#, r#""mark","mark":"?""#),
        ("cause", r#""start""#, r#""drop","cause":"?""#),
        ("stop", r#""finished""#, r#""?""#),
    ] {
        require(key, &refusal(from, to));
    }
    require("verdict", &serde_json::from_str::<Verdict>(r#""?""#).unwrap_err().to_string());

    // The faults of format 1 have a list each, in place of a key.
    let faults = offered(&refusal(r#""faults":[]"#, r#""faults":[{"?":0}]"#)).into_iter();
    let faults = faults.map(|fault| match &*fault {
        "crash" => r#""crashes":[{"#.into(),
        "recover" => r#""recoveries":[{"#.into(),
        "partition" => r#""partitions":[{"#.into(),
        _ => format!(r#"{{"{fault}":{{"#),
    });
    let settings = [
        r#""names":{""#,
        r#""weights":["#,
        r#""timed":true"#,
        r#""draws_lengths":true"#,
        r#""at_end":true"#,
        r#""aimed":[{"#,
        r#""struck":null"#,
        r#""round_nanos":"#,
    ];
    missing.extend(faults.chain(settings.map(String::from)).filter(|it| !all.contains(it)));
    assert!(missing.is_empty(), "store a trace with each of {missing:#?}");
}

/// A conversation has the command's arguments after `$`, what the program said after `<`, and what
/// it was told after `>`. Fields of the JSON report follow `=`, and a part of a printed one `~`.
#[cfg(target_os = "linux")]
mod conversations {
    use super::*;

    const RECITE: &[&str] = &["--exec", "sh copies.sh said.txt"];

    fn marked<'a>(conversation: &'a str, mark: &'a str) -> impl Iterator<Item = &'a str> {
        conversation.lines().filter_map(move |line| line.strip_prefix(mark))
    }

    /// A desk at which the arguments `RECITE` say the program's lines of this conversation.
    fn reciting(conversation: &str) -> Desk {
        let desk = Desk::new();
        desk.write("said.txt", conversation);
        for script in ["copies.sh", "recite.sh"] {
            fs::copy(project_file("tests/wire").join(script), desk.path(script)).unwrap();
        }
        desk
    }

    #[test]
    fn each_still_goes_as_it_did() {
        for (path, conversation) in stored("wire", "txt") {
            let (desk, lines) = (reciting(&conversation), |mark| marked(&conversation, mark));
            // A later release may add fields.
            let require_fields = |expected: &str, actual: &Value| {
                let expected: Value = expected.parse().unwrap();
                for (name, value) in expected.as_object().unwrap() {
                    assert_eq!(actual.get(name), Some(value), "{name} of {actual} in {path:?}");
                }
            };
            let outcome = desk.run_with(lines("$ ").next().unwrap(), RECITE);
            let heard = desk.read("heard.jsonl");
            assert_eq!(heard.lines().count(), lines("> ").count(), "{path:?}: {outcome:#?}");
            for (expected, actual) in lines("> ").zip(heard.lines()) {
                require_fields(expected, &actual.parse().unwrap());
            }
            match lines("~ ").next() {
                Some(printed) => _ = outcome.exits(0).prints(&[printed]),
                None => require_fields(lines("= ").next().unwrap(), &outcome.json()),
            }
        }
    }

    /// A trace holds the text that we make of a program's messages and timers, and replay compares it.
    #[test]
    fn a_trace_of_one_replays_and_draws() {
        let traces = stored("wire", "jsonl");
        assert!(!traces.is_empty());
        for (path, trace) in traces {
            let conversation = fs::read_to_string(path.with_extension("txt")).unwrap();
            replay_and_draw(&reciting(&conversation), &trace, RECITE);
        }
    }

    #[test]
    fn every_name_that_a_program_may_write_is_in_one() {
        const HELLO: &str =
            r#"< {"ringleader":1,"name":"it","goal":"any-leader","topology":"ring""#;
        let all = stored("wire", "txt");
        let said = |name: &String| {
            let mut lines = all.iter().flat_map(|(_, conversation)| marked(conversation, "< "));
            lines.any(|line| line.contains(&format!("\"{name}\"")))
        };
        let in_hello = [
            r#""?":0"#,
            r#""features":["?"]"#,
            r#""handles":["?"]"#,
            r#""options":[{"?":0}]"#,
            r#""invariants":[{"?":0}]"#,
        ];
        let in_reply = [
            r#""?":0"#,
            r#""ask":"?""#,
            r#""effects":[{"?":0}]"#,
            r#""effects":[{"output":"?"}]"#,
            r#""effects":[{"mark":"?"}]"#,
            r#""effects":[{"client":"?"}]"#,
        ];
        let in_hello = in_hello.map(|odd| format!("{HELLO},{odd}}}\n"));
        let in_reply = in_reply.map(|odd| format!("{HELLO}}}\n> start\n< {{{odd}}}\n"));
        let names = in_hello.iter().chain(&in_reply).flat_map(|conversation| {
            offered(&reciting(conversation).run_with("run --ids 1", RECITE).exits(2).stderr)
        });
        let missing = Vec::from_iter(names.filter(|name| !said(name)));
        assert!(missing.is_empty(), "store a conversation with each of {missing:?}");
    }
}
