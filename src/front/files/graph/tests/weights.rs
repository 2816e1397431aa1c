//! The rule for a weight, which is the same in every format.

use super::{all_are_refused, network};
use crate::base::error::with_flags;
use crate::front::files::Reader;

/// The weights in ascending order, or what is wrong with them.
fn weights(reader: Reader, text: &str) -> Result<Vec<f64>, String> {
    let network = reader.graph(text.as_bytes()).unwrap_or_else(|it| panic!("{text}: {it}"));
    let mut all = Vec::from_iter(network.weighted_links().iter().map(|link| link.2));
    all.sort_by(f64::total_cmp);
    network.weight_error().map(with_flags).map_or(Ok(all), Err)
}

/// The links 1-2, 2-3 and 1-3 with these words under this name, in each format that has names.
fn named(name: &str, words: [&str; 3]) -> Vec<String> {
    let each = |link: &dyn Fn(u8, u8, &str) -> String, gap| {
        Vec::from_iter(
            [(1, 2), (2, 3), (1, 3)].iter().zip(words).map(|(it, w)| link(it.0, it.1, w)),
        )
        .join(gap)
    };
    let nodes = "<node id='1'/><node id='2'/><node id='3'/>";
    let xml = |keys, edges| format!("<graphml>{keys}<graph>{nodes}{edges}</graph></graphml>");
    let data =
        |a, b, w: &str| format!("<edge source='{a}' target='{b}'><data key='d'>{w}</data></edge>");
    let gml = each(&|a, b, w| format!("edge [ source {a} target {b} {name} \"{w}\" ]"), " ");
    let json =
        each(&|a, b, w| format!(r#"{{"source": {a}, "target": {b}, "{name}": "{w}"}}"#), ",");
    vec![
        format!("from,to,{name}\n{}", each(&|a, b, w| format!("{a},{b},\"{w}\""), "\n")),
        each(&|a, b, w| format!("{a} {b} {{'{name}': '{w}'}}"), "\n"),
        format!("graph {{ {} }}", each(&|a, b, w| format!("{a} -- {b} [{name}=\"{w}\"]"), ";")),
        format!("graph [ node [ id 1 ] node [ id 2 ] node [ id 3 ] {gml} ]"),
        format!(r#"{{"nodes": [1, 2, 3], "links": [{json}]}}"#),
        xml(format!("<key id='d' for='edge' attr.name='{name}'/>"), each(&data, "")),
        xml(
            String::new(),
            each(&|a, b, w| format!("<edge source='{a}' target='{b}' {name}='{w}'/>"), ""),
        ),
    ]
}

/// The same in every format that lists its links.
fn listed(words: [&str; 3]) -> Vec<String> {
    let [a, b, c] = words;
    let bare = [
        format!("*Vertices 3\n*Edges\n1 2 {a}\n2 3 {b}\n1 3 {c}"),
        format!("p edge 3 3\ne 1 2 {a}\ne 2 3 {b}\ne 1 3 {c}"),
        format!("from\tto\tcost\n1\t2\t{a}\n2\t3\t{b}\n1\t3\t{c}"),
    ];
    [named("weight", words), bare.into()].concat()
}

/// The same in every format of full matrix.
fn matrices([a, b, c]: [&str; 3]) -> [String; 3] {
    let rows = format!("0\t{a}\t{c}\n{a}\t0\t{b}\n{c}\t{b}\t0");
    let market = "%%MatrixMarket matrix array real symmetric";
    [
        format!("*Vertices 3\n*Matrix\n{rows}"),
        format!("{market}\n3 3\n0\n{a}\n{c}\n0\n{b}\n0"),
        rows,
    ]
}

#[test]
fn a_word_means_the_same_in_every_format() {
    for (words, expected) in [
        (["2.5", "4", "7e0"], &[2.5, 4.0, 7.0][..]),
        (["2,5", "4", "1,125"], &[1.125, 2.5, 4.0]),
        (["1.125", "4", "5"], &[1.125, 4.0, 5.0]),
        (["1,200.5", "900", "950"], &[900.0, 950.0, 1200.5]),
        (["12.299999999999999", "4", "inf"], &[4.0, 12.3]),
        (["-2", "-4", "Infinity"], &[-4.0, -2.0]),
    ] {
        for text in listed(words).iter().chain(&matrices(words)) {
            assert_eq!(weights(Reader::new(), text).as_deref(), Ok(expected), "{text}");
        }
    }
}

#[test]
fn a_faulty_weight_is_an_error_that_leaves_the_links_whole() {
    for (word, cause) in [
        ("1O", "\"1O\" is no number"),
        ("12km", "\"12km\" is no number"),
        ("NaN", "\"NaN\" is no number"),
        ("1e999", "\"1e999\" is no number"),
        ("", "unlike other links"),
        ("1,200", "add --decimal-comma no for 1200, or --decimal-comma yes for 1.2"),
        ("1.200", "add --decimal-comma no for 1.2, or --decimal-comma yes for 1200"),
    ] {
        for text in listed(["4", word, "5"]) {
            let error = weights(Reader::new(), &text).unwrap_err();
            assert!(error.contains(cause), "{text}: {error}");
            assert_eq!(network(&text).links().len(), 3, "{text}");
            assert_eq!(weights(Reader::new().weights("none"), &text), Ok(vec![]), "{text}");
        }
    }
    for text in ["A B 4\nB C\nA C 5", "1,2,8\n2,3,\n1,3,5"] {
        assert!(weights(Reader::new(), text).unwrap_err().contains("line 2 has no weight"));
    }
    assert!(weights(Reader::new(), "A;B;1.234\nB;C;900").is_err());
    assert!(weights(Reader::new(), "graph { 1 -- 2 [weight=1]; 2 -- 3 [cost=2] }").is_err());
}

#[test]
fn decimal_comma_settles_the_thousands() {
    for text in listed(["900", "1,200", "950"]) {
        let read = |is_comma| weights(Reader::new().decimal_comma(is_comma), &text).unwrap();
        assert_eq!([read(true), read(false)], [[1.2, 900.0, 950.0], [900.0, 950.0, 1200.0]]);
    }
}

#[test]
fn numbers_under_another_name_are_weights_only_if_the_user_says_so() {
    for text in named("km", ["4", "2", "5"]) {
        assert!(weights(Reader::new(), &text).unwrap_err().contains("--weights \"km\""), "{text}");
        assert_eq!(weights(Reader::new().weights("km"), &text), Ok(vec![2.0, 4.0, 5.0]), "{text}");
        assert!(weights(Reader::new().weights("mi"), &text).unwrap_err().contains("no link has"));
    }
    for text in
        [named("colour", ["red"; 3]), named("label", ["slow"; 3]), named("key", ["0"; 3])].concat()
    {
        assert_eq!(weights(Reader::new(), &text), Ok(vec![]), "{text}");
    }
    assert_eq!(weights(Reader::new().weights("4"), "p min 2 1\na 1 2 7 8"), Ok(vec![8.0]));
}

#[test]
fn zero_and_minus_one_are_weights_in_a_list_and_no_link_in_a_matrix() {
    for (word, number) in [("0", 0.0), ("-1", -1.0)] {
        for text in listed(["4", "5", word]) {
            assert_eq!(weights(Reader::new(), &text), Ok(vec![number, 4.0, 5.0]), "{text}");
        }
        for text in matrices(["4", "5", word]) {
            assert_eq!(weights(Reader::new(), &text), Ok(vec![4.0, 5.0]), "{text}");
        }
    }
}

#[test]
fn a_number_that_may_mean_no_link_is_refused_with_an_option_for_each_reading() {
    let sparse = |it| {
        format!("%%MatrixMarket matrix coordinate real symmetric\n3 3 3\n2 1 7\n3 2 2\n3 1 {it}")
    };
    let full = ["9999", "99", "1e9", "2147483647", "-9"]
        .map(|it| matrices(["7", "2", it]).map(|text| (text, it)));
    for (text, word) in full.into_iter().flatten().chain(["0", "-1"].map(|it| (sparse(it), it))) {
        let number: f64 = word.parse().unwrap();
        all_are_refused(&[(&text, &format!("add --as-weight {number}, or --no-link {number}"))]);
        assert_eq!(weights(Reader::new().no_link(number), &text), Ok(vec![2.0, 7.0]), "{text}");
        assert!(weights(Reader::new().as_weight(number), &text).unwrap().contains(&number));
    }
    all_are_refused(&[
        ("0 0 inf\n0 0 2\ninf 2 0", "--as-weight 0"),
        ("2 2 0 0\n2 2 1 0\n0 1 2 1\n0 0 1 2", "--as-weight 2"),
    ]);
}

#[test]
fn the_lightest_of_parallel_links_counts_and_two_directions_must_agree() {
    for text in [
        "1 2 6\n1 2 5.001\n2 3 7",
        "graph { 1 -- 2 [weight=6]; 2 -- 1 [weight=5.001]; 2 -- 3 [weight=7] }",
        "digraph { edge [oneway=True]; 1 -> 2 [length=6]; 2 -> 1 [length=5.001]; 2 -> 3 [length=7] }",
    ] {
        assert_eq!(weights(Reader::new(), text), Ok(vec![5.001, 7.0]), "{text}");
        assert!(network(text).notes().iter().any(|it| it.contains("the lightest counts")));
    }
    let rounded = network("1 2 512.346\n2 1 512.345\n2 3 7\n3 2 7");
    assert_eq!((rounded.weighted_links()[0].2, rounded.notes().len()), (512.345, 1));
    for text in [
        "1 2 5\n2 1 6\n2 3 7\n3 2 7",
        "1 2 1000000\n2 1 1000001\n2 3 7\n3 2 7",
        "3\n1 2 3\n0 5 0\n6 0 2\n0 2 0",
        "digraph { 1 -> 2 [weight=5]; 2 -> 1 [weight=6]; 2 -> 3 [weight=7] }",
        "strict graph { 1 -- 2 [weight=5]; 1 -- 2 [weight=6] }",
        "%%MatrixMarket matrix array real skew-symmetric\n2 2\n5",
    ] {
        assert!(weights(Reader::new(), text).unwrap_err().contains("two weights"), "{text}");
    }
}
