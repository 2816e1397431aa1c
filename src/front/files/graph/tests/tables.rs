//! Tables of links: their headers, and the names in their cells.

use super::{all_are_refused, all_give, network};

#[test]
fn a_cell_is_a_name_whatever_is_in_it() {
    let names = [
        "Kite [red]",
        "(old) Mill",
        "[unknown]",
        "Jon-Umber-(Greatjon)",
        "a->b",
        "A - B",
        "St: Ives",
        "Smile :)",
        "'s-Gravenhage",
        "Rockin'",
        "Room #A",
        "C#",
        "<b>",
        "{x}",
        "1984",
        "1.5",
        "??",
        "a/b",
        "007",
    ];
    for (name, gap) in names.into_iter().flat_map(|name| [",", ";", "\t"].map(|gap| (name, gap))) {
        let rows = [["Source", "Target", "Weight"], [name, "Ford", "4"], ["Weir", name, "6"]];
        let text = rows.map(|row| row.join(gap)).join("\n") + &["\nFord", "Weir", "9"].join(gap);
        let network = network(&text);
        assert_eq!(Vec::from_iter(network.names().values()), [name, "Ford", "Weir"], "{text}");
        assert_eq!(network.weighted_links(), [(1, 2, 4.0), (3, 1, 6.0), (2, 3, 9.0)], "{text}");
    }
}

#[test]
fn a_no_break_space_makes_no_other_name() {
    assert_eq!(network("A,Alt Dorf\nAlt\u{a0}Dorf,C").links(), [(1, 2), (2, 3)]);
}

#[test]
fn a_name_keeps_its_brackets_without_a_header_too() {
    for text in
        ["Kite [red],Mill (old),4", ",Kite [red],Mill (old)\nKite [red],0,4\nMill (old),4,0"]
    {
        assert_eq!(Vec::from_iter(network(text).names().values()), ["Kite [red]", "Mill (old)"]);
    }
}

#[test]
fn a_word_above_a_column_of_numbers_is_a_header() {
    all_give(
        "1 2 3: 1-2 2-3",
        &[
            ("von,nach,km\nAlt Dorf,Ulm,4\nUlm,Hof,5", "\"Alt Dorf\" = 1"),
            ("Roads\nort1 ort2 Distance\nA B 4\nB C 5", "line 1 is not used"),
            ("distance,ort1,ort2\n?,A,Alt Dorf\n5,Alt Dorf,C", "\"C\" = 3"),
            ("a,b,cost\n1,2,4\n2,3,5", "weights"),
            ("A,B,ten\nB,C,5", "\"A\" = 1"),
        ],
    );
}

#[test]
fn a_row_that_could_be_lost_or_misread_is_refused() {
    all_give("1 2 3: 1-2 2-3", &[("from,to\n1,2\n#1,3\n2,3", ""), ("u,v\n\"#a\",b\nb,#c", "#c")]);
    all_are_refused(&[
        ("from,to\na,b\n#rust,b", "line 3 could be a comment or a link"),
        ("from,to\n1,2\n2,3o", "line 3: \"3o\" follows 1"),
        ("from,to\na,b\nb,#N/A", "line 3: \"#N/A\" is no id"),
        ("1: 2 5, 3 7\n2: 3 4", "line 1: expected a process, a colon and its neighbours"),
    ]);
}
