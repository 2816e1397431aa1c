//! What `search` prints, and when.

use crate::run;

#[test]
fn without_seeds_it_stops_at_the_time_limit_and_lists_what_was_reached() {
    let search = "search --algorithm paxos --nodes 3 --chaos loss,duplicate,reorder";
    run(&format!("{search} --seeds 20"))
        .exits(0)
        .prints(&["reached   a value was decided     in 20 runs", "reorder struck"]);
    let found = run("search --algorithm lcr --nodes 1 --time-limit 1 --json").json();
    assert_eq!(
        (&found["verdict"], &found["reached"]["a process led"]),
        (&"ok".into(), &found["seeds"])
    );
    let found = run(&format!("{search} --seeds 1000000000 --time-limit 0.1 --json")).json();
    assert_eq!((&found["verdict"], &found["limit"]), (&"limit".into(), &"time".into()));
}

#[test]
fn a_failure_and_its_command_come_before_the_shrinking() {
    let search = "search --algorithm lcr --nodes 4 --chaos --json";
    let outcome = run(search);
    let lines = Vec::from_iter(outcome.stderr.lines());
    assert!(lines[0].contains("fails with") && lines[2].starts_with("shrinking"), "{lines:?}");
    let again = run(&format!(
        "{} --json",
        lines[1].trim().trim_start_matches("ringleader ").replace('\'', "")
    ));
    assert_eq!(again.json()["verdict"], outcome.json()["verdict"]);

    let unshrunk = run(&format!("{search} --no-shrink")).json();
    assert_eq!(unshrunk["reproduce"], outcome.json()["unshrunk"]);
}
