//! The options of `files::Reader`.

use ringleader::files::Reader;

#[test]
fn no_link_removes_that_number_from_every_kind_of_matrix() {
    for text in [
        "0 7 99\n7 0 2\n99 2 0",
        "%%MatrixMarket matrix array real symmetric\n3 3\n0\n7\n99\n0\n2\n0",
        "*Vertices 3\n*Matrix\n0 7 99\n7 0 2\n99 2 0",
    ] {
        assert_eq!(Reader::new().graph(text.as_bytes()).unwrap().links().len(), 3, "{text}");
        let path = Reader::new().no_link(99.0).graph(text.as_bytes()).unwrap();
        let links =
            path.weighted_links().iter().map(|&(a, b, weight)| (a.min(b), a.max(b), weight));
        assert_eq!(Vec::from_iter(links), [(1, 2, 7.0), (2, 3, 2.0)], "{text}");
        assert!(path.notes().iter().all(|note| !note.contains("no_link")), "{text}");
    }
}

#[test]
fn no_link_says_that_it_has_no_effect_outside_a_matrix() {
    for text in ["1 2 7\n2 3 99", "graph { 1 -- 2 -- 3 [weight=99] }"] {
        let path = Reader::new().no_link(99.0).graph(text.as_bytes()).unwrap();
        assert_eq!(path.links(), [(1, 2), (2, 3)]);
        assert!(path.notes().iter().any(|note| note.contains("`no_link` has no effect")), "{text}");
    }
}

#[test]
fn count_line_says_whether_the_first_number_is_an_id() {
    let text = "2\n7\n5".as_bytes();
    let unsaid = Reader::new().ring(text).unwrap();
    assert!(unsaid.ids() == [7, 5] && unsaid.notes()[0].contains("count_line"));
    for (is_count, ids) in [(true, &[7, 5][..]), (false, &[2, 7, 5])] {
        let ring = Reader::new().count_line(is_count).ring(text).unwrap();
        assert_eq!((ring.ids(), ring.notes()), (ids, &[][..]));
    }
}

#[test]
fn count_line_refuses_a_count_that_is_wrong() {
    let refusal = Reader::new().count_line(true).ring("3\n7\n5".as_bytes()).unwrap_err();
    assert!(refusal.to_string().contains("line 1"), "{refusal}");
}
