//! `--spec` and `--id-range`, with programs in the shell's language.
#![cfg(target_os = "linux")]

use std::fs;

use serde_json::{Value, json};

use crate::{Desk, project_file, run};

const BOTH: &[&str] = &["--exec", "sh it.sh", "--spec", "sh spec.sh"];
const CUSTOM: &str = r#""goal":"custom","topology":"ring""#;

/// The submission records "done" as it starts, and says that all its own claims hold. The spec
/// writes down what it is asked, and its claim fails once a process is down.
fn desk(submission: &str, spec: &str) -> Desk {
    let desk = Desk::new();
    let program = |name, declared, cases| {
        let hello = format!(r#"echo '{{"ringleader":1,"name":"{name}",{declared}}}'"#);
        let each = format!(r#"echo "$line" >>{name}.heard; case $line in {cases} esac"#);
        desk.write(&format!("{name}.sh"), format!("{hello}; while read -r line; do {each}; done"));
    };
    let steps = r#"*'"start"'*) echo '{"state":7,"effects":[{"record":"done"},{"send":"right","message":{"kind":"m"}}]}';;
        *) echo '{"state":7,"holds":true}';;"#;
    program("it", submission, steps);
    let claims = r#"*'"is_up":false'*) echo '{"holds":false}';; *) echo '{"holds":true}';;"#;
    program("spec", &format!(r#"{spec},"invariants":[{{"name":"all stay up"}}]"#), claims);
    desk
}

#[test]
fn the_spec_judges_by_records_and_the_submission_only_takes_steps() {
    let own = r#","invariants":[{"name":"mine"}],"handles":["validate","results","cost"]"#;
    let desk = desk(&format!("{CUSTOM}{own}"), CUSTOM);
    desk.run_with("run --ids 1,2", BOTH).exits(0);
    desk.run_with("run --ids 1,2 --crash 1@1 --trace run.jsonl", BOTH).exits(1);
    desk.run_with("replay run.jsonl", BOTH).exits(1).prints(&["all stay up", "1 has recorded"]);

    let asked: Value = desk.read("spec.heard").lines().next().unwrap().parse().unwrap();
    let records = [1, 2].map(|id| json!({"id": id, "is_up": true, "values": ["done"]}));
    let name = "all stay up";
    assert_eq!(
        asked,
        json!({"event": "invariant", "name": name, "members": [1, 2], "records": records})
    );
    assert!(desk.read("it.heard").lines().all(|line| line.starts_with(r#"{"id":"#)));
}

#[test]
fn another_goal_topology_or_feature_is_refused() {
    let allowed = format!(r#"{CUSTOM},"features":["knows-size",{{"timeout-round-trips":2}}]"#);
    for (declared, refusal) in [
        (CUSTOM.replace("custom", "any-leader"), r#"it declares the goal "any-leader""#),
        (CUSTOM.replace("ring", "complete"), r#"the topology "complete""#),
        (allowed.replace("size", "diameter"), r#"the feature "knows-diameter""#),
        (allowed.replace('2', "9"), r#"the feature {"timeout-round-trips":9}"#),
    ] {
        desk(&declared, &allowed).run_with("run --ids 1,2", BOTH).refuses(2, &[refusal]);
    }
    let harmless = format!(r#"{CUSTOM},"features":["knows-size","no-timeouts","always-ends"]"#);
    desk(&harmless, &allowed).run_with("run --ids 1,2 --timeout 5", BOTH).exits(0);
}

#[test]
fn an_option_of_the_submission_hides_no_flag() {
    let desk = desk(&format!(r#"{CUSTOM},"options":[{{"name":"max-crashes"}}]"#), CUSTOM);
    desk.run_with("check --ids 1,2 --max-crashes 1", BOTH)
        .exits(1)
        .prints(&["--spec 'sh spec.sh'"]);
}

#[test]
fn the_spec_is_in_the_command_that_reproduces_a_failure_and_is_never_overwritten() {
    let desk = desk(CUSTOM, CUSTOM);
    let found = desk.run_with("search --ids 1,2 --crash 2@1 --seeds 1 --json", BOTH).json();
    let words =
        Vec::from_iter(found["reproduce"].as_array().unwrap().iter().flat_map(Value::as_str));
    desk.run_with(words[0], &words[1..]).exits(1).prints(&["all stay up"]);
    desk.run_with("run --ids 1,2 --trace spec.sh", BOTH).refuses(2, &["--spec names this file"]);
    desk.run_with("run --ids 1,2 --algorithm lcr", &BOTH[2..]).exits(2);
}

#[test]
fn a_spec_that_breaks_down_gives_no_verdict() {
    let desk = desk(CUSTOM, CUSTOM);
    desk.write("spec.sh", desk.read("spec.sh").replace(r#"echo '{"holds":true}'"#, "exit 3"));
    desk.run_with("run --ids 1,2", BOTH).refuses(2, &["'sh spec.sh' ended"]);
}

#[test]
fn the_seed_picks_the_ids_from_a_range() {
    let desk = Desk::new();
    let ids = |flags: &str| -> Vec<u64> {
        desk.run(&format!("elect --engine sim --trace run.jsonl {flags}")).exits(0);
        let header: Value = desk.read("run.jsonl").lines().next().unwrap().parse().unwrap();
        serde_json::from_value(header["scenario"]["ids"].clone()).unwrap()
    };
    assert_eq!(ids("--nodes 4 --id-range 7..10 --order descending"), [10, 9, 8, 7]);
    let [one, again, other] = [1, 1, 2].map(|seed| {
        ids(&format!("--nodes 20 --id-range 100..1000000 --order ascending --seed {seed}"))
    });
    assert!(one == again && one != other && one.is_sorted_by(|a, b| a < b));
    assert!(one[0] >= 100 && one[19] <= 1_000_000 && one[19] - one[0] > 500_000);

    run("elect --nodes 5 --id-range 1..4").refuses(2, &["--id-range has fewer than 5 ids"]);
    run("elect --nodes 2 --id-range 9..4").refuses(2, &["runs backwards"]);
    run("elect --nodes 2 --id-range 9").refuses(2, &["MIN..MAX"]);
    run("elect --ids 1,2 --id-range 1..9").exits(2);
}

#[test]
fn each_seed_of_a_search_or_a_comparison_has_ids_of_its_own() {
    for command in ["search --seeds 3", "compare --runs 3"] {
        let desk = Desk::new();
        fs::copy(project_file("tests/wire/lcr.sh"), desk.path("lcr.sh")).unwrap();
        let flags = format!("{command} --nodes 1 --id-range 1000..1000000000");
        desk.run_with(&flags, &["--exec", "sh -c 'tee -a heard | sh lcr.sh'"]).exits(0);
        let heard = desk.read("heard");
        let id = |line: &str| line.parse::<Value>().unwrap()["id"].as_u64().unwrap();
        let ids = std::collections::BTreeSet::from_iter(heard.lines().map(id));
        assert!(ids.len() == 3 && ids.iter().all(|&id| id >= 1000), "{command}: {ids:?}");
    }
}
