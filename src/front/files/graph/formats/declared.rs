//! What GML, GraphML and node-link JSON share: nodes and edges are declared, in any order.

use crate::front::files::Reader;
use crate::front::files::graph::labels::Label;
use crate::front::files::graph::reading::Reading;
use crate::front::files::graph::weights::Stated;

/// How deep lists, elements and subgraphs may be nested.
pub const MAX_DEPTH: usize = 64;
pub const TWO_GRAPHS: &str = "the file holds two graphs, and the second begins here; keep only one";

pub fn unread(format: &str) -> String {
    format!(
        "this file is {format}, which is not read; save the graph as GraphML, GML, DOT or a list \
         of links"
    )
}

/// The line on which this byte stands.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// What a file says of a node besides its id.
#[derive(Default)]
pub struct Caption {
    text: Option<Box<str>>,
    has_others: bool,
}

impl Caption {
    /// A `label` counts before a `name`.
    pub fn add(&mut self, name: &str, text: &str) {
        let is = |known: &str| known.eq_ignore_ascii_case(name);
        self.has_others |= !is("label") && !is("name");
        if !text.trim().is_empty() && (is("label") || (is("name") && self.text.is_none())) {
            self.text = Some(text.into());
        }
    }
}

/// Its ends, whether it is directed if it does not leave that to the graph, and the rest.
pub type Edge = ([Label; 2], Option<bool>, Stated);

#[derive(Default)]
pub struct Declared {
    pub reading: Reading,
    pub edges: Vec<Edge>,
    pub is_directed: bool,
}

impl Declared {
    pub fn new(options: &Reader) -> Self {
        Self { reading: Reading::new(options), ..Self::default() }
    }

    pub fn node(&mut self, id: Label, caption: Caption) -> Result<(), String> {
        if self.reading.find(&id).is_some() {
            return Err(format!("two nodes have the id {id}"));
        }
        let place = self.reading.process(id);
        self.reading.captions.extend(caption.text.map(|text| (place, text)));
        self.reading.ignores_attributes |= caption.has_others;
        Ok(())
    }

    pub fn finish(mut self) -> Result<Reading, String> {
        for (([from, to], is_directed, stated), number) in self.edges.into_iter().zip(1_u64..) {
            let unknown = |key, end| format!("edge {number} has the {key} {end}, which is no node");
            let find = |key, end| self.reading.find(end).ok_or_else(|| unknown(key, end));
            let (from, to) = (find("source", &from), find("target", &to));
            self.reading.link((from?, to?), !is_directed.unwrap_or(self.is_directed), &stated)?;
        }
        Ok(self.reading)
    }
}
