//! A program with a protocol of its own has the whole command line.

use crate::Desk;

#[test]
fn its_protocol_runs_is_compared_checked_searched_and_replayed() {
    let desk = Desk::new();
    let run = |arguments: &str| desk.run_example("own_program", arguments);
    run("elect --algorithm my-lcr --nodes 100 --html run.html")
        .exits(0)
        .prints(&["n(n + 3)/2 = 5,150"]);
    assert!(desk.read("run.html").contains("my-lcr"));
    run("compare --algorithms my-lcr,hs --nodes 10,100 --plot costs.svg").exits(0);
    assert!(desk.read("costs.svg").contains("my-lcr"));
    assert_eq!(
        run("check --algorithm my-lcr --nodes 4 --all-orders --json").json()["complete"],
        true
    );
    run("search --algorithm my-lcr --nodes 9 --loss 0.1 --seeds 9")
        .exits(1)
        .prints(&["my-lcr assumes no failures", "own_program elect --algorithm my-lcr"]);
    run("elect --help").exits(0).prints(&[
        "my-lcr",
        "larger ids swallow",
        "--leftwards",
        "own_program elect",
    ]);
}

#[test]
fn its_options_are_flags_and_its_traces_keep_them() {
    let desk = Desk::new();
    let run = |arguments: &str| desk.run_example("own_program", arguments);
    let ring = "elect --algorithm my-lcr --nodes 10 --order ascending --json";
    assert_eq!(run(ring).json()["messages"], 29);
    assert_eq!(run(&format!("{ring} --leftwards --trace run.jsonl")).json()["messages"], 65);
    assert_eq!(run("replay run.jsonl --json").json()["messages"], 65);
    run("elect --nodes 3 --leftwards").refuses(2, &["hs has no option --leftwards"]);

    desk.run("replay run.jsonl").refuses(2, &["'my-lcr' is not an algorithm of this program"]);
    desk.run("view run.jsonl --output run.svg").exits(0);
}

#[test]
fn the_tutorial_shows_what_its_check_prints() {
    let page = include_str!("../../docs/rust.md");
    let shown = page.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
    let found =
        Desk::new().run_example("polite", "check --algorithm polite --nodes 3 --json").json();
    let (first, story) = shown.split_once('\n').unwrap();
    assert_eq!(first, format!("overlap: {}", found["explanation"].as_str().unwrap()));
    let told = found["story"].as_array().unwrap().iter().map(|line| line.as_str().unwrap().trim());
    assert_eq!(Vec::from_iter(story.lines().map(str::trim)), Vec::from_iter(told));
}
