//! Pictures: what they say against the trace, and drawing under a limit on memory.

mod truth;

#[cfg(target_os = "linux")]
#[test]
fn a_picture_that_would_outgrow_its_memory_is_refused() {
    let desk = crate::Desk::new();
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
