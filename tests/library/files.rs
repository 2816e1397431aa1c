//! The options of `files::Reader`.

use ringleader::Scenario;
use ringleader::election::{FloodMax, Ghs};
use ringleader::files::Reader;

#[test]
fn no_link_removes_that_number_from_every_kind_of_matrix() {
    for text in [
        "0 7 99\n7 0 2\n99 2 0",
        "%%MatrixMarket matrix array real symmetric\n3 3\n0\n7\n99\n0\n2\n0",
        "*Vertices 3\n*Matrix\n0 7 99\n7 0 2\n99 2 0",
    ] {
        assert!(Reader::new().graph(text.as_bytes()).is_err(), "{text}");
        assert_eq!(Reader::new().as_weight(99.0).graph(text.as_bytes()).unwrap().links().len(), 3);
        let path = Reader::new().no_link(99.0).graph(text.as_bytes()).unwrap();
        let links =
            path.weighted_links().iter().map(|&(a, b, weight)| (a.min(b), a.max(b), weight));
        assert_eq!(Vec::from_iter(links), [(1, 2, 7.0), (2, 3, 2.0)], "{text}");
        assert!(path.notes().iter().all(|note| !note.contains("no_link")), "{text}");
    }
}

#[test]
fn no_link_removes_that_number_from_a_list_too() {
    let path = Reader::new().no_link(99.0).graph("1 2 7\n2 3 5\n1 3 99".as_bytes()).unwrap();
    assert_eq!(path.links(), [(1, 2), (2, 3)]);
}

#[test]
fn faulty_weights_stop_only_a_protocol_that_reads_them() {
    let network = Reader::new().graph("1 2 7\n2 3 1O".as_bytes()).unwrap();
    let cause = network.weight_error().unwrap().to_owned();
    let scenario = Scenario::from(network);
    assert_eq!(scenario.clone().run(FloodMax::new).unwrap().leader(), Some(3));
    assert_eq!(scenario.clone().run(Ghs::new).unwrap_err().to_string(), cause);
    let mended = scenario.weighted_links([(1, 2, 0.1), (2, 3, 0.2)]);
    assert_eq!(mended.run(Ghs::new).unwrap().tree_weight(), Some(0.3));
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
