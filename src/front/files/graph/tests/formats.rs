//! The standard formats, and the weights and names that every format keeps.

use super::{all_are_refused, all_give, network};
use crate::front::files::Reader;

#[test]
fn every_format_keeps_its_weights() {
    for text in [
        "1 2 2.5\n2 3 4",
        "1;2;2,5\n2;3;4",
        "1 2 {'colour': 1, 'weight': 2.5}\n2 3 {'weight': np.float64(4.0)}",
        "id,Cost,source,target\n7,2.5,1,2\n8,4,2,3",
        "from,to,Length\n1,2,2.5\n2,3,4",
        "0 2.5 0\n2.5 0 4\n0 4 0",
        "graph { 1 -- 2 [label=9, weight=2.5]; 2 -- 3 [weight=\"4\"] }",
        "graph { 1 -- 2 [label=2.5]; 2 -- 3 [label=<<b>4</b>>] }",
        "graph { edge [weight=4]; { edge [weight=2.5]; 1 -- 2 } 2 -- 3 }",
        "graph [ edge [ source 1 target 2 weight 2.5 ] edge [ source 2 target 3 value 9 weight 4 ]
         node [ id 1 ] node [ id 2 ] node [ id 3 ] ]",
        r#"<graphml><key id="d" for="edge" attr.name="weight"><default>4</default></key><graph>
           <node id="1"/><node id="2"/><node id="3"/><edge source="1" target="2">
           <data key="d"> 2.5 </data></edge><edge source="2" target="3"/></graph></graphml>"#,
        r#"{"links": [{"source": 1, "target": 2, "weight": 2.5},
            {"source": "2", "target": 3.0, "data": {"weight": 4}}], "nodes": [{"id": 1}, {"id": 2}, {"id": 3}]}"#,
        "%%MatrixMarket matrix coordinate real general\n% note\n3 3 2\n1 2 2.5\n2 3 4e0",
        "%%MatrixMarket matrix array real symmetric\n3 3\n0\n2.5\n0\n0\n4\n0",
        "*Network x\n*Vertices 3\n*Arcs\n1 2 2.5 c Blue\n*Edges\n2 3 4",
        "*vertices 3\n*matrix\n0 2.5 0\n2.5 0 4\n0 4 0",
        "c roads\np sp 3 2\na 1 2 2.5\na 2 3 4",
    ] {
        let network = network(text);
        let mut weights = network.weighted_links().to_vec();
        weights.iter_mut().for_each(|it| *it = (it.0.min(it.1), it.0.max(it.1), it.2));
        assert_eq!(weights, [(1, 2, 2.5), (2, 3, 4.0)], "{text}");
    }
    assert_eq!(network("0 1 0\n1 0 1\n0 1 0").weighted_links(), []);
}

#[test]
fn every_format_keeps_its_names() {
    for text in [
        "Zürich,A & B",
        "graph { Zürich -- \"A & B\" }",
        r#"graph { node [label="\N"]; Zürich [label="\N"]; Zürich -- b; b [label="A &\nB"] }"#,
        "graph { 1 [label=<<b>Zürich</b>>]; 2 [label=<A &amp; B>]; 1 -- 2 }",
        r#"graph [ node [ id 1 ID 7 label "Z&#252;rich" ] node [ id 2 label "A & B" ]
           edge [ source 1 target 2 ] ]"#,
        r#"<graphml><key id="d" attr.name="name"/><graph><node id="Z&#252;rich"/><node id="n1">
           <data key="d">A &amp; B</data></node><edge source="Zürich" target="n1"/></graph></graphml>"#,
        r#"<graphml><graph><node id="n0"><data key="g"><y:ShapeNode><y:NodeLabel>Zürich<y:Model/>
           </y:NodeLabel></y:ShapeNode></data></node><node id="n1"><data key="label"><![CDATA[A & B]]></data>
           </node><edge source="n0" target="n1"/></graph></graphml>"#,
        r#"{"nodes": [{"id": "Zürich"}, {"id": "A & B"}], "links": [{"source": 0, "target": 1}]}"#,
        r#"{"nodes": [{"name": "Zürich"}, {"name": "A & B"}],
            "links": [{"source": "Zürich", "target": "A & B"}]}"#,
        "*Vertices 2\n1 Zürich 0.1 0.2\n2 \"A & B\"\n*Edgeslist\n1 2",
    ] {
        let names: Vec<_> = network(text).names().clone().into_iter().collect();
        assert_eq!(names, [(1, "Zürich".into()), (2, "A & B".into())], "{text}");
    }
    assert!(network("graph { 1 [label=1]; 1 -- 2 }").names().is_empty());
}

#[test]
fn a_stray_byte_is_refused_in_a_name_and_harmless_elsewhere() {
    for text in [
        &b"graph { \xe5s -- x -- \xf8s }"[..],
        b"\xef\xbb\xbf\xe5s x\nx \xf8s",
        b"source,target\n\xcc\xee\xf1,x",
        b"*Vertices 2\n1 \"\xe5s\"\n*Edges\n1 2",
        b"<?xml version='1.0'?><graphml><graph><node id='\xe5'/></graph></graphml>",
        b"1\xa02",
    ] {
        let refusal = Reader::new().graph(text).unwrap_err().to_string();
        assert!(refusal.contains("save the file as UTF-8"), "{refusal}");
    }
    for text in [
        &b"\xdcbersicht\n1 2"[..],
        b"\xd1\xe5\xf2\xfc\nsource,target,note\n1,2,caf\xe9",
        b"1 2 # caf\xe9",
        b"graph { label=\"caf\xe9\"; 1 -- 2 /* \xe9 */ }",
        b"Creator \"\xe9\" graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 ] ]",
    ] {
        assert_eq!(network(text).links(), [(1, 2)]);
    }
}

#[test]
fn a_declared_encoding_is_honoured_unless_a_byte_order_mark_overrules_it() {
    let xml = |encoding: &str, name: &[u8]| {
        let top = format!("<?xml version='1.0' encoding='{encoding}'?><graphml><graph><node id='");
        [top.as_bytes(), name, b"'/></graph></graphml>"].concat()
    };
    let wide = String::from_utf8(xml("UTF-16", "Мир".as_bytes())).unwrap();
    for bytes in [
        xml("windows-1251", b"\xcc\xe8\xf0"),
        xml("KOI8-R", b"\xed\xc9\xd2"),
        [&b"\xef\xbb\xbf"[..], &xml("ISO-8859-1", "Мир".as_bytes())].concat(),
        [0xfeff].into_iter().chain(wide.encode_utf16()).flat_map(u16::to_be_bytes).collect(),
        wide.into_bytes(),
    ] {
        assert_eq!(network(bytes).names()[&1], "Мир");
    }
}

#[test]
fn entities_are_decoded_beside_a_bare_ampersand() {
    let text = r#"graph [ node [ id 1 label "&Aring;s & M&uuml;nchen &#38; &eacute;" ] ]"#;
    assert_eq!(network(text).names()[&1], "Ås & München & é");
}

#[test]
fn labels_are_the_ids_where_the_format_only_counts_its_nodes() {
    let gml = |[a, b]: [&str; 2], [x, y]: [u8; 2]| {
        let nodes = format!(r#"node [ id {x} label "{a}" ] node [ id {y} label "{b}" ]"#);
        network(format!("graph [ {nodes} edge [ source {x} target {y} ] ]")).ids
    };
    assert_eq!(gml(["30", "10"], [0, 1]), [30, 10]);
    assert_eq!(gml(["30", "30"], [0, 1]), [0, 1]);
    assert_eq!(gml(["30", "Ulm"], [0, 1]), [0, 1]);
    assert_eq!(gml(["30", "10"], [4, 9]), [4, 9]);
    assert_eq!(network("*vertices 2\n1 30 0.0 0.0 ellipse\n2 10\n*edges\n1 2").links(), [(30, 10)]);
}

#[test]
fn a_declared_count_is_checked() {
    all_give("1 2 3: 1-2 2-3", &[("p edge 3 2\ne 1 2\ne 2 1\ne 2 3\ne 3 2", "")]);
    all_are_refused(&[
        ("p edge 3 4\ne 1 2\ne 2 3", "the count says 4 links, and 2 follow"),
        ("p edge 3 1\ne 1 2\ne 2 3", "the count says 1 links, and 2 follow"),
        ("*Vertices 3\n*Edges 3\n1 2\n2 3", "the count says 3 links, and 2 follow"),
        ("*Vertices 3 1\n*Matrix\n1 1 1", "the count says 2 entries, and 3 follow"),
        ("<graphml><graph parse.edges='1'><node id='1'/></graph></graphml>", "says 1 edges"),
        ("4 6\n1 2\n2 3\n3 4", "the counts say 4 and 6"),
        ("4 4\n1 2\n2 3\n3 4", "the counts say 4 and 4"),
        ("4 6\n1 2 5\n2 3 5\n3 4 5", "the counts say 4 and 6"),
    ]);
}

#[test]
fn dot_is_read_as_graphviz_reads_it() {
    all_give(
        "1 2 3: 1-2 2-3",
        &[
            ("graph {\n graph [bb=\"0,0\"];\n 1 -- 2 -- 3 }", "attributes"),
            ("graph { <1> -- 2; 2 -- \"3\"; 1 };", ""),
            ("/* a graph [ of\n three { */\n# 1 \"x.dot\"\n// graph [\ngraph { 1 -- 2 -- 3 }", ""),
            ("graph \"a [ b\" { 1 -- 2 -- 3 }", ""),
            ("graph\nG\n{ label=\"graph [ x\"; 1--2--3 }", "attributes"),
            ("GRAPH { NODE [a=b; c=d][e=f] 1:p:n -- 2:s -- 3 }", "attributes"),
            ("graph { \"a\" + \"b\" -- \"c\\\\\" -- \"\\\"\"; \"a\\\nb\" }", "\"ab\" = 1"),
            ("graph { -1 -- .5 -- 1. }", "\"-1\" = 1"),
            ("graph { 1; 2; subgraph s { 1 { 3 } } 2 -- subgraph s {} }", ""),
            ("graph { subgraph s { 1 } 1 -- 2 { subgraph s { 3 } 2 -- subgraph s {} } }", ""),
        ],
    );
    all_are_refused(&[
        ("graph { 1a -- 1b }", "needs quotation marks"),
        ("graph { 1 -- 2\n/* 3", "line 2: not valid DOT at \"/* 3\": a comment is never closed"),
        ("digraph my-net { 1 -> 2 }", "not valid DOT"),
        ("graph { 1 -- 2", "expected }"),
    ]);
}

#[test]
fn a_format_that_is_not_read_is_named() {
    all_are_refused(&[
        ("<?xml version=\"1.0\"?>\n<!-- x -->\n<gexf><graph/></gexf>", "GEXF"),
        ("<gxl><graph/></gxl>", "XML with the root \"gxl\""),
        ("---\ntitle: lab\n---\nflowchart LR\n A --> B", "Mermaid"),
        ("graph TD\n  A --> B", "Mermaid"),
        ("%% lab\ngraph LR; A{x} --> B", "Mermaid"),
        ("flowchart LR\n  1 --- 2", "Mermaid"),
        ("dl n = 2, format = fullmatrix\ndata:\n0 1\n1 0", "UCINET's DL"),
        ("LEDA.GRAPH\nstring\nint\n2", "LEDA"),
        ("p cnf 2 1\n1 2 0", "a formula"),
    ]);
}

#[test]
fn a_damaged_file_in_a_standard_format_is_refused() {
    all_are_refused(&[
        (
            "<!DOCTYPE g [<!ENTITY a \"aa\"><!ENTITY b \"&a;&a;\">]><graphml>&b;</graphml>",
            "entities",
        ),
        ("<!DOCTYPE g SYSTEM \"x.dtd\"><graphml><graph><node id=\"&x;\"/>", "not valid XML"),
        ("<graphml><graph>\n<node id=\"1\"/>", "line 2: not valid XML"),
        ("<graphml><graph/><graph/></graphml>", "two graphs"),
        ("<graphml><graph><hyperedge/></graph></graphml>", "hyperedges"),
        (&format!("<graphml>{}", "<a>".repeat(100)), "deeper than the limit of 64"),
        ("graph [ node [ ID 1 ] ]", "exactly one id"),
        ("graph [ node [ id 1 ] ] graph [ ]", "two graphs"),
        ("{\"nodes\": [],\n\"links\": [{\"source\": 1}]}", "line 2: not valid node-link JSON"),
        (
            "%%MatrixMarket matrix coordinate pattern general\n3 3 3\n1 2\n2 3",
            "the count says 3 entries, and 2 follow",
        ),
        ("%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 2", "2 rows and 3 columns"),
        ("*Vertices 2\n*Edges\n0 1", "line 3: 0 is not among the processes 1 to 2"),
        ("p edge 3 3\ne 1 2\ne 2 3", "the count says 3 links, and 2 follow"),
    ]);
}
