//! The layouts of plain text.

use super::{all_are_refused, all_give, outcome};
use crate::base::error::with_flags;
use crate::front::files::Layout::{self, CountedEdges, Edges, Matrix, Neighbours, Positions};
use crate::front::files::Reader;

#[test]
fn a_path_of_ids_in_every_form() {
    all_give(
        "4 9 6: 4-9 6-9",
        &[
            ("4 9\n9 6", ""),
            ("\t4\t9\n\n\t9\t6\n", ""),
            ("% links\n4 9 # first, of two\n9 6 // last", ""),
            ("\"4\";\"9\";;\n;;;\n\"9\";\"6\";;", ""),
            ("[(4, 9),\n (9, 6)]", ""),
            ("4 -- 9;\n9 - 6;", ""),
            ("4.0,9.0\n9.0,6.0", ""),
            ("4 9\n9 4\n9 6\n4 9", ""),
            ("3\n4 9\n9 6", ""),
            ("3\n2\n4 9\n9 6", ""),
            ("3 2\n4 9\n9 6", ""),
            ("4 9 {}\n9 6 {'weight': 3, 'colour': 1}", "attributes"),
            ("4 9\n9 9\n9 6", "to itself, such as at 9"),
            ("4->9\n9 -> 6", "from 4 to 9, are taken both ways"),
            ("4->9,2.5\n9 -> 6, 1", "weights"),
            ("4;9;2,5\n9;6;1,5", "weights"),
            ("The lab's network\n4 9\n9 6", "line 1 is not used"),
            ("a,b\n4,9\n9,6", "line 1 is not used"),
            ("Lab 2\n\n,Target,Source\n0,9,4\n1,6,9", "line 1 is not used"),
            ("from,to,note\n4,9,\"see\n#12\"\n# spare\n9,6,", "columns"),
            ("4: 9\n9: 4, 6\n6: 9", ""),
            ("3\n4 : [9]\n9 : [6]\n6 :", "taken both ways"),
            ("4 9\n9 4 6\n6 9", ""),
            ("4 9 6\n0 1 0\n1 0 1\n0 1 0", ""),
            ("id;4;9;6\n4;0;1,5;inf\n9;1,5;0;2\n6;inf;2;0", "weights"),
            ("  4 9 6\n4 0 1 0\n9 1 0 1\n6 0 1 0", ""),
            ("3\n4 9 6\n0 1 0\n1 0 1\n0 1 0\n9", "line 6 is not used"),
            ("3\n4 10.0.0.1 80\n9 b:81\n6 c 82\n9\n4,6\n9", "hosts"),
            ("/* [1] */ strict Graph { 4; \"9\" -- {4 6} }", ""),
            ("digraph { {rank=same; 4 9} 4:n -> 9 -> 6 [label=<<b>x</b>>] }", "both ways"),
            (
                "Creator \"C:\\x\" graph [ directed 1 node [ id 4 x -1.5e3 ] node [ id 9 ] \
                 node [ id 6 ] edge [ source 4 target 9 ] edge [ source 9 target 6 ] ]",
                "both ways",
            ),
        ],
    );
}

#[test]
fn ids_of_any_size_are_kept() {
    all_give(
        "4194304 0 4194303 18446744073709551615: 0-4194303 0-4194304 4194304-18446744073709551615",
        &[("4194304 0\n0 4194303\n18446744073709551615 4194304", "")],
    );
}

#[test]
fn names_become_ids() {
    all_give(
        "1 2 3: 1-2 2-3",
        &[
            ("lab-a lab-b\nlab-b lab-c", "\"lab-a\" = 1, \"lab-b\" = 2, \"lab-c\" = 3"),
            ("New York,Room #2\nRoom #2,\"Bath, UK\"", "\"Bath, UK\" = 3"),
            ("node1 node2\nnode2 node3", "\"node1\" = 1"),
            ("Source,Dest\n10.0.0.7,10.0.0.8\n10.0.0.8,gateway", "\"10.0.0.8\" = 2"),
            ("a b\nb A", "\"a\" and \"A\" are two processes"),
            ("A B C\n0 1 0\n1 0 1\n0 1 0", "\"C\" = 3"),
            ("3\n0 1 0\n1 0 1\n0 1 0", "1 to 3"),
            ("graph { 7 -- 07 -- Zürich }", "7 = 1, \"07\" = 2, \"Zürich\" = 3"),
        ],
    );
}

#[test]
fn two_readings_are_both_named_and_the_flag_settles_it() {
    for (text, readings) in [
        ("3 2\n1 2\n1 3", [(CountedEdges, "1 2 3: 1-2 1-3"), (Edges, "3 2 1: 1-2 1-3 2-3")]),
        (
            "3 2\n1 2\n2 1\n1 3\n3 1",
            [(CountedEdges, "1 2 3: 1-2 1-3"), (Edges, "3 2 1: 1-2 1-3 2-3")],
        ),
        ("0 1\n1 0", [(Matrix, "1 2: 1-2"), (Neighbours, "0 1: 0-1")]),
        ("1 2 3\n2 1 3\n3 1 2", [(Neighbours, "1 2 3: 1-2 1-3 2-3"), (Edges, "1 2 3: 1-2 1-3")]),
        (
            "1 -> 2, 3\n2->4,5",
            [(Neighbours, "1 2 3 4 5: 1-2 1-3 2-4 2-5"), (Edges, "1 2 4: 1-2 2-4")],
        ),
        ("1 → 2 3\n2 → 3", [(Neighbours, "1 2 3: 1-2 1-3 2-3"), (Edges, "1 2 3: 1-2 2-3")]),
        ("1 2 3\n2 3", [(Neighbours, "1 2 3: 1-2 1-3 2-3"), (Edges, "1 2 3: 1-2 2-3")]),
    ] {
        let refusal = outcome(text, None).unwrap_err();
        for (layout, graph) in readings {
            assert!(refusal.contains(&with_flags(&layout.option())), "{refusal}");
            assert_eq!(outcome(text, Some(layout)).unwrap().0, graph);
        }
    }
}

#[test]
fn a_refusal_names_its_cause() {
    let deep = |open: &str, close: &str| open.repeat(5_000) + &close.repeat(5_000);
    let group: String = (0..4_000).map(|id| format!("{id} ")).collect();
    all_are_refused(&[
        ("# nothing", "no links"),
        ("source,target", "no processes"),
        ("4 9\n9 6o", "line 2: \"6o\" follows 4"),
        ("4 9\n-9 6", "line 2: \"-9\" is not an id"),
        ("from,to\n#N/A,9\n9,6", "line 2: \"#N/A\" is no id"),
        ("1.2E+12,1.3E+12", "line 1: \"1.2E+12\" has an exponent"),
        ("A-B-C\nA-D", "line 1: a link has two ends"),
        ("1-2,2-3", "give each link a line of its own"),
        ("[[1,2],[2,3]]", "give each link a line of its own"),
        ("4 9\n9", "line 2: a link has two ends"),
        ("from,to\n4,\n", "line 2: \"\" is no id"),
        ("from,to,note\n4,9,\"a\n9,6,\"b\n", "line 2: a quotation mark is never closed"),
        ("n,a,b\n1,4,9\n2,9,6\n3,6,2\n4,2,7", "line 1: name two columns source and target"),
        ("4 2\n1 2 5\n2 3 5", "the counts say 4 and 2, and there follow 3 processes with 2 links"),
        ("4\n0 1 0 0\n1 0 1 0\n0 1 0 1", "4 columns and 3 rows"),
        ("3\n4 9 4\n0 1 0\n1 0 1\n0 1 0", "line 2: 4 is listed twice"),
        (",4E+00,9,6\n4,0,1,0\n9,1,0,1\n6,0,1,0", "line 1: \"4E+00\" has an exponent"),
        ("2\n0 -3\n-3 0", "add --as-weight -3, or --no-link -3"),
        (",a,b,c\na,0,1,0\nc,0,1,0\nb,1,0,1", "line 3: expected the row of \"b\""),
        ("3\n1 a 1\n2 b 1\n3 c 1\n2\n3\n2", "1 lists 2 as a neighbour, and 2 does not list 1"),
        ("graph {\n1 -- 2\n3 }", "no path leads from 1 to 3"),
        ("graph {\n1 -- 2\n2 -- ? 3 }", "line 3: not valid DOT"),
        ("graph { 1 -- 2 } graph { 2 -- 3 }", "two graphs"),
        ("graph [\nnode [ id ]\n]", "line 2: not valid GML"),
        ("graph [ node [ id 1 ] edge [ source 1 target 2 ] ]", "the target 2, which is no node"),
        ("graph [ node [ id 1 ] node [ id 1 ] ]", "two nodes have the id 1"),
        (&format!("graph {}", deep("{", "}")), "deeper than the limit of 64"),
        (&format!("graph {}", deep("[ a ", "]")), "deeper than the limit of 64"),
        (&format!("graph {{ {{{group}}} -- {{{group}}} }}"), "more links than the limit"),
        (&"\n".repeat(10_000_001), "more lines than the limit of 10000000"),
    ]);
}

#[test]
fn the_parts_of_a_plain_file_mix_freely() {
    let counts = ["", "4\n", "4 30 0.5 6 100 12\n"];
    let ids = [
        "70 21 95 33\n",
        "70\n21\n95\n33\n",
        "70 a.example 5000\n21 b.example 5001\n95 c.example 5002\n33 d.example 5003\n",
    ];
    let links = [
        "0 1 0 1\n1 0 1 1\n0 1 0 0\n1 1 0 0\n",
        "0 3\t0 1\n3\t0 2 8\n0 2 0\t0\n1 8 0 0\n",
        "70: 21 33\n21: 70 95 33\n95: 21\n33: 70 21\n",
        "70 21 33\n21 70 95 33\n95 21\n33 70 21\n",
        "21 33\n70 95 33\n21\n70 21\n",
        "2 4\n1 3 4\n2\n1 2\n",
        "1 3\n0 2 3\n1\n0 1\n",
        "70 21\n21 95\n21 33\n33 70\n",
        "70,21 5\n21,95 2\n21,33 1\n33,70 9\n",
        "(70, 21) 5\n(21, 95) 2\n(21, 33) 1\n(33, 70) 9\n",
        "(70,21)\t5\n(21,95)\t2\n(21,33)\t1\n(33,70)\t9\n",
    ];
    let mut wrong = String::new();
    for (counts, ids) in counts.into_iter().flat_map(|counts| ids.map(|ids| (counts, ids))) {
        for text in
            links.iter().flat_map(|links| ["", "END"].map(|end| [counts, ids, links, end].concat()))
        {
            let graph = outcome(&text, None).map(|(graph, _)| graph);
            if graph.as_deref() != Ok("70 21 95 33: 21-33 21-70 21-95 33-70") {
                wrong += &format!("{text:?}: {graph:?}\n");
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn a_path_of_four_in_the_forms_of_course_files() {
    all_give(
        "1 2 3 4: 1-2 2-3 3-4",
        &[
            ("-9 1 -9 -9\n1 -9 1 -9\n-9 1 -9 1\n-9 -9 1 -9", "-9 fills the diagonal"),
            ("4\n1e9 1 1e9 1e9\n1 1e9 1 1e9\n1e9 1 1e9 1\n1e9 1e9 1 1e9", "fills the diagonal"),
            ("4\n0 1 0 0 1 0 1 0 0 1 0 1 0 0 1 0", "1 to 4"),
            ("4 1 2 3 4 0 1 0 0 1 0 1 0 0 1 0 1 0 0 1 0", ""),
            ("4 0.5 100\n0 1 0 0\n1 0 1 0\n0 1 0 1\n0 0 1 0", "settings"),
            ("4\n1 0 1 0 0\n2 1 0 1 0\n3 0 1 0 1\n4 0 0 1 0", ""),
            ("4 3\n2\n1 3\n2 4\n3", "1 to 4"),
            ("4 3 7 50\n1 2\n2 1 3\n3 2 4\n4 3", "settings"),
            ("4 30 0.5\n1 2\n2 3\n3 4", "settings"),
            ("4 3 1 0\n1 2 5\n2 3 5\n3 4 5\n-1", "line 5 is not used"),
            ("4 3\n1 2 5\n2 3 5\n3 4 5\n1", "line 5 is not used"),
            ("3\n1 2\n2 3\n3 4", "line 1 is read as the number of links"),
            ("1 2\n2 3\n3 4\n4", "taken both ways"),
            ("A\nB\nC\nD\nC D\nA B\nB C\nEND OF INPUT", "line 8 is not used"),
            ("4\nA\nB\nC\nD\nA B 1\nB C 2\nC D 3\nA", "line 9 is not used"),
            ("A B C D\nA B 1\nB C 2\nC D 3", "\"D\" = 4"),
            ("4\nA a.lab 1\nB b.lab 1\nC c.lab 1\nD d.lab 1\nB\nA C\nB D\nC", "hosts"),
            ("A\nB\nC\nD\n0 1 0 0\n1 0 1 0\n0 1 0 1\n0 0 1 0", "\"D\" = 4"),
            ("4\n1 2 3 4\n2\n0 1 0 0\n1 0 1 0\n0 1 0 1\n0 0 1 0", "line 3 is not used"),
            ("4\nA B C D\nA B\nB C\nC D\nfin", "line 6 is not used"),
            ("start a\na b\nb end", "\"end\" = 4"),
        ],
    );
}

#[test]
fn a_declared_process_is_never_dropped() {
    all_are_refused(&[
        ("A\nB\nC\nA B\nEND", "\"C\" has no link"),
        ("A\nB\nA B\nC", "line 4"),
        ("3\n4 a 1\n9 b 2\n6 c 3\n(4,9) 2", "6 has no link"),
        ("4\n1 2\n2 3", "the count says 4"),
        ("4\n70 21 95 33\n70 21\n21 95\n95 34", "line 5: 34 is not among the processes"),
        ("p edge 4 2\ne 1 2\ne 2 3", "4 has no link"),
        ("*Vertices 3\n*Edges\n2 3", "1 has no link"),
        ("*Vertices 99999999999\n*Edges\n1 2", "too short to link 99999999999 processes"),
        (r#"{"nodes": [{"id": 1}, {"id": 2}], "links": []}"#, "2 has no link"),
    ]);
}

#[test]
fn a_slip_in_one_layout_is_not_read_as_another() {
    all_are_refused(&[
        ("5\n1 a\n2 b\n3 c\n4 d\n5 e\n2 5\n1 3\n2 4\n3 5\n1 3", "does not list"),
        ("4 30 0.5 6\n1 2 4\n2 1 3\n3 2 4\n4 3 2", "--layout neighbours"),
        ("4 31 8 17 52\n0 1 0 0\n1 0 1 0\n0 1 0 1\n0 0 1 0", "could be ids or settings"),
        ("3 1 5\n1 2\n2 3", "a count with settings or a link with a weight"),
        ("4 5 1\n1 2 7\n1 3 4\n1 4 2\n2 3 2\n3 4 9", "two ways"),
        ("4 100 0.5\n1 2 7\n2 3 4\n3 4 2", "two ways"),
        ("4 3 100 50\n2 4\n1 3 4\n2\n1 2", "--layout positions --count-line no --id-lines yes for"),
        ("1 2 5 100\n2 3 4 101\n3 1 2 102", "4 columns and 3 rows"),
        ("2\n5 a 3332 8\n8 b 5231 5", "no links follow the processes"),
        ("1 234;5\n5;6", "line 1"),
    ]);
}

#[test]
fn advice_never_makes_a_process_of_a_setting() {
    for text in [
        "4 30 7 6\n1 2 4\n2 3\n3 4\n4 1",
        "5 30 7 6\n1 2 4\n2 3 1\n3 4 2\n4 5 3",
        "5 3 70 60\n1 2 4\n2 3\n3 4\n4 1",
        "4 2 70\n1 2 4\n2 1 3 4\n3 4\n4 3",
    ] {
        let Err(refusal) = outcome(text, None) else { continue };
        for layout in [Layout::Edges, Layout::CountedEdges, Layout::Neighbours] {
            if refusal.contains(&with_flags(&layout.option())) {
                let graph = outcome(text, Some(layout)).unwrap().0;
                assert!(graph.split(':').next().unwrap().len() == 7, "{refusal}: {graph}");
            }
        }
    }
}

#[test]
fn advice_never_takes_a_row_of_processes_for_one_link() {
    for text in ["0 1 0 0\n1 0 1 1\n0 1 0 0\n0 1 0", "4\n4\n1 2 3 4\n2 4\n1 3\n1 3"] {
        let refusal = outcome(text, None).unwrap_err();
        assert!(!refusal.contains("edges"), "{refusal}");
    }
}

/// Found by fuzzing: the advice was worked out with the tab as a space, and taken with it as a tab.
#[test]
fn advice_describes_the_reading_that_it_leads_to() {
    let text = "3\n1 4 x\ty\n2 3\n3 1 0 0";
    let refusal = outcome(text, None).unwrap_err();
    assert!(refusal.contains("counted-edges for 3 processes with 2 links"), "{refusal}");
    assert_eq!(outcome(text, Some(Layout::CountedEdges)).unwrap().0, "2 3 1: 1-3 2-3");
}

#[test]
fn each_reading_that_a_refusal_offers_is_what_its_flags_give() {
    for text in [
        "0 1\n1 0\nEND",
        "2 1 7\n2 3 5",
        "3\n1 2 3\n1 3 5\n2 3 4",
        "4 3 100 50\n2 4\n1 3 4\n2\n1 2",
        "0,1,2,3\n1,0,6,4\n2,6,0,8\n3,4,8,0",
        "2 5\n1 3\n2 4\n3 5\n1 4",
    ] {
        let refusal = outcome(text, None).unwrap_err();
        let mut graphs = Vec::new();
        for offer in refusal.split("--layout ").skip(1) {
            let is_named =
                |it: &Layout| with_flags(&it.option())[9..] == offer[..offer.find(' ').unwrap()];
            let layout =
                [Edges, CountedEdges, Matrix, Neighbours, Positions].into_iter().find(is_named);
            let answer = |flag| offer.split_once(flag).map(|it| it.1.starts_with(" yes"));
            let (count_line, id_lines) = (answer("--count-line"), answer("--id-lines"));
            let reader = Reader { layout, count_line, id_lines, ..Reader::new() };
            let graph = reader.graph(text.as_bytes()).unwrap();
            let size = format!("{} processes with {} link", graph.ids.len(), graph.links().len());
            assert!(offer.contains(&size) && !graphs.contains(&graph), "{refusal}");
            graphs.push(graph);
        }
        assert!(graphs.len() > 1, "{refusal}");
    }
}

#[test]
fn a_corner_of_zero_is_above_ids_only_where_the_file_shows_it() {
    all_give(
        "4 9 6: 4-9 6-9",
        &[("0,4,9,6\n4,0.0,2.0,0.0\n9,2.0,0.0,3.0\n6,0.0,3.0,0.0", "weights")],
    );
    all_give("1 2 3: 1-2 1-3 2-3", &[("0 1 2\n1 0 3\n2 3 0", "1 to 3")]);
    all_give("1 2 3: 1-2 2-3", &[("0,A,B,C\nA,0,4,0\nB,4,0,6\nC,0,6,0", "\"C\" = 3")]);
    for text in [
        "0 4 9 6\n4 0 1 0\n9 1 0 1\n6 0 1 0",
        "0 4 9 6\n4 0 2.5 0\n9 2.5 0 1.5\n6 0 1.5 0",
        "0 10 20 30\n10 0 4 5\n20 4 0 6\n30 5 6 0",
        "0.0 1.0 2.0 3.0\n1.0 0.0 6.5 4.5\n2.0 6.5 0.0 8.5\n3.0 4.5 8.5 0.0",
    ] {
        all_are_refused(&[(text, "--id-lines yes for 3 processes")]);
    }
    all_are_refused(&[("0 1e+0 2e+0 3e+0\n1e+0 0 6 4\n2e+0 6 0 8\n3e+0 4 8 0", "--id-lines")]);
}

#[test]
fn a_small_graph_is_not_taken_for_another_layout() {
    all_give("1 0: 0-1", &[("1 0\n0 1", "")]);
    all_give("1 2: 1-2", &[("1 2\n2\n1\n2", "line 4"), ("1\n2\n2 1\n2", "line 4")]);
    all_give("1 2: 1-2", &[("1\n2\n2 1\n-1", "line 4")]);
    all_give("1 2 3: 1-2 2-3", &[("3\n1 2 3\n2 3 3", "weights")]);
    all_give("1 2 3: 1-2 1-3", &[("3\n0 2 9\n2 0 0\n9 0 0", "1 to 3")]);
    all_give("1 2 3: 1-2 1-3 2-3", &[("3\n1 a\n2 b\n3 c\n1 2\n3 1\n2 3", "hosts")]);
}

#[test]
fn the_number_of_links_is_not_taken_for_an_id() {
    let matrix = "0 1 0\n1 0 1\n0 1 0";
    all_give("4 9 6: 4-9 6-9", &[(&format!("3\n2\n4\n9\n6\n{matrix}"), "line 2 is not used")]);
    all_are_refused(&[(
        &format!("3\n4\n9\n6\n4\n{matrix}"),
        "line 2: expected the number of links",
    )]);
}

#[test]
fn names_with_hosts_are_neither_a_title_nor_links() {
    for links in ["0 1 0\n1 0 1\n0 1 0", "2\n1 3\n2", "A B 4\nB C 2"] {
        let text = format!("A a.lab 5000\nB b.lab 5001\nC c.lab 5002\n{links}");
        all_give("1 2 3: 1-2 2-3", &[(&text, "\"C\" = 3")]);
    }
}
