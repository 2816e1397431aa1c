//! Pictures: what they say against the trace, and drawing under a limit on memory.

mod truth;

use crate::Desk;

/// The red words among the lanes of a store's clients, which are bold.
fn blamed_in_svg(command: &str) -> Vec<String> {
    let desk = Desk::new();
    desk.run(&format!("{command} --trace run.jsonl"));
    desk.run("view run.jsonl --output run.svg").exits(0);
    let svg = desk.read("run.svg");
    assert!(svg.contains(">client 3<"), "{svg}");
    assert_eq!(svg.contains(">show the failure<"), svg.contains(">not-linearizable<"));
    let red = svg.lines().filter(|line| line.contains(r##"font-weight="bold" fill="#c0392b""##));
    red.map(|line| line.split(['>', '<']).nth(2).unwrap().into()).collect()
}

#[test]
fn the_svg_names_the_operations_that_show_a_failure_and_no_others() {
    assert_eq!(
        blamed_in_svg("check --algorithm abd --nodes 3 --no-write-back"),
        ["client 2", "client 3", "read 1", "read nothing"]
    );
    // These bars are too short for their words.
    let stale = "run --algorithm raft-log --ids 2,3,1 --seed 16 --partition 3@13.. --engine sim";
    let words = blamed_in_svg(&format!("{stale} --local-reads"));
    assert!(words.iter().any(|it| it.contains("write")), "{words:?}");
    assert!(words.contains(&"◂read nothing".into()), "{words:?}");
    for passing in [stale, "run --algorithm abd --nodes 3 --max-rounds 3"] {
        assert_eq!(blamed_in_svg(passing), [""; 0], "{passing}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_picture_that_would_outgrow_its_memory_is_refused() {
    let desk = Desk::new();
    desk.run("elect --nodes 1000 --engine sim --trace run.jsonl").exits(0);
    for (kib, arguments) in [
        (50_000, "view run.jsonl --output run.html"),
        (50_000, "elect --nodes 600 --engine sim --html run.html"),
    ] {
        let outcome = desk.shell(&format!("ulimit -v {kib}; exec $0 {arguments}"));
        outcome.refuses(3, &["too large to draw", "ulimit -v"]);
        assert!(!desk.path("run.html").exists());
    }
}
