//! The tests of the tutorial in `docs/rust.md`, and that the page shows the code that they test.

#[path = "../examples/polite.rs"]
#[expect(dead_code, reason = "its main is run by the command line's tests")]
mod polite;

#[test]
fn the_page_shows_the_code_of_the_example() {
    let (page, code) = (include_str!("../docs/rust.md"), include_str!("../examples/polite.rs"));
    // Each is a part of one program, so none is a doctest.
    let blocks = page.split("```rust,ignore\n").skip(1).filter_map(|rest| rest.split("```").next());
    let shown = blocks.collect::<Vec<_>>().join("\n");
    assert!(shown.contains("fn tickets_mend_it") && code.ends_with(&shown));
}
