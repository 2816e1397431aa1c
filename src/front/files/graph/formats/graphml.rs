//! GraphML, as parsed by quick-xml, which expands no entities of a file's own and opens no files.

use std::collections::HashMap;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{XmlVersion, escape};

use super::declared::{Caption, Declared, Edge, MAX_DEPTH, TWO_GRAPHS, line_at, unread};
use super::lines::require_count;
use crate::front::files::Reader;
use crate::front::files::graph::labels::Label;
use crate::front::files::graph::reading::Reading;
use crate::front::files::graph::weights::Stated;
use crate::front::files::text::quoted;

/// Any XML, so that another kind can be named in the refusal.
pub fn begins(text: &str) -> bool {
    let rest = text.strip_prefix('<');
    rest.is_some_and(|rest| rest.starts_with(|c: char| c.is_alphabetic() || "?!".contains(c)))
}

pub fn read(text: &str, options: &Reader) -> Result<Reading, String> {
    let mut reader = quick_xml::Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut document = Document { graph: Declared::new(options), ..Document::default() };
    loop {
        let outcome = match reader.read_event() {
            Ok(Event::Eof) if document.open.is_empty() => return document.graph.finish(),
            Ok(event) => document.take(&event),
            Err(error) => Err(invalid(error)),
        };
        let line = || line_at(text, reader.buffer_position() as usize);
        outcome.map_err(|cause| format!("line {}: {cause}", line()))?;
    }
}

fn invalid(error: impl ToString) -> String {
    let cause: String = error.to_string().chars().filter(|c| !c.is_control()).take(120).collect();
    format!("not valid XML: {}", cause.replace('`', "\""))
}

/// An element that has begun and not ended.
enum Open {
    /// A key that edges may have, with its name.
    EdgeKey(String),
    /// It may declare its numbers of nodes and of edges.
    Graph([Option<usize>; 2]),
    Node(Label, Caption),
    Edge(Edge),
    /// One whose text is the value of the attribute with this name.
    Value(String),
    Other,
}

#[derive(Default)]
struct Document {
    graph: Declared,
    has_graph: bool,
    open: Vec<Open>,
    /// The name of the attribute that each key stands for.
    keys: HashMap<String, String>,
    edge_defaults: Stated,
    /// What has been read since the last tag.
    text: String,
}

impl Document {
    fn take(&mut self, event: &Event<'_>) -> Result<(), String> {
        match event {
            Event::Start(tag) => {
                self.start(tag).map(|element| self.open.push(element))?;
                self.text.clear();
            }
            Event::End(_) => self.end()?,
            Event::Text(text) => self.text.push_str(text),
            Event::CData(text) => self.text.push_str(text),
            Event::GeneralRef(name) => {
                self.text += &escape::unescape(&format!("&{};", &**name)).map_err(invalid)?;
            }
            Event::DocType(text) if text.contains("<!ENTITY") => {
                return Err("this file defines XML entities, which are not read".into());
            }
            Event::Eof => return Err("not valid XML: the file ends inside an element".into()),
            _ => {}
        }
        Ok(())
    }

    fn start(&mut self, tag: &BytesStart<'_>) -> Result<Open, String> {
        let name = tag.local_name().into_inner();
        let optional = |key: &str| -> Result<Option<String>, String> {
            let Some(found) = tag.try_get_attribute(key).map_err(invalid)? else { return Ok(None) };
            Ok(Some(found.normalized_value(XmlVersion::default()).map_err(invalid)?.into()))
        };
        let required = |key| optional(key)?.ok_or_else(|| format!("this {name} has no {key}"));
        let label = |key| required(key).map(|text| Label::of_string(&text));
        Ok(match (self.open.last(), name) {
            _ if self.open.len() == MAX_DEPTH => {
                return Err(format!("nested deeper than the limit of {MAX_DEPTH}"));
            }
            (None, "graphml") => Open::Other,
            (None, "gexf") => return Err(unread("GEXF")),
            (None, _) => return Err(unread(&format!("XML with the root {}", quoted(name)))),
            (_, "key") if self.open.len() == 1 => {
                let id = required("id")?;
                // Any name that matters is short, and each use of the key copies it.
                let name = format!("{:.64}", optional("attr.name")?.unwrap_or(id.clone()));
                self.keys.insert(id, name.clone());
                let is_for_edges = optional("for")?.is_none_or(|it| it == "edge" || it == "all");
                if is_for_edges { Open::EdgeKey(name) } else { Open::Other }
            }
            (Some(Open::EdgeKey(name)), "default") => Open::Value(name.clone()),
            (_, "graph") if self.open.len() == 1 => {
                if std::mem::replace(&mut self.has_graph, true) {
                    return Err(TWO_GRAPHS.into());
                }
                self.graph.is_directed = optional("edgedefault")?.as_deref() == Some("directed");
                let count = |key| optional(key).ok()??.parse().ok();
                Open::Graph([count("parse.nodes"), count("parse.edges")])
            }
            (Some(Open::Node(..) | Open::Edge(..)), "graph") => {
                return Err("a graph inside a node or an edge is not read; ungroup it".into());
            }
            (Some(Open::Graph(_)), "node") => Open::Node(label("id")?, Caption::default()),
            (Some(Open::Graph(_)), "edge") => {
                let is_directed = optional("directed")?.map(|it| it == "true" || it == "1");
                // Some editors write the weight into the tag itself.
                let mut stated = self.edge_defaults.clone();
                for attribute in tag.attributes() {
                    let attribute = attribute.map_err(invalid)?;
                    let key = attribute.key.into_inner();
                    if !["id", "source", "target", "directed"].contains(&key) {
                        stated.add(&self.graph.reading.options, key, &attribute.value);
                    }
                }
                Open::Edge(([label("source")?, label("target")?], is_directed, stated))
            }
            (Some(Open::Graph(_)), "hyperedge") => return Err("hyperedges are not read".into()),
            (_, "node" | "edge") if self.open.len() == 1 => {
                return Err(format!("this {name} is outside the graph"));
            }
            (Some(Open::Node(..) | Open::Edge(..)), "data") => {
                let key = required("key")?;
                Open::Value(self.keys.get(&key).cloned().unwrap_or(key))
            }
            // yEd keeps labels among its graphics.
            (_, "NodeLabel" | "EdgeLabel") => Open::Value("label".into()),
            _ => {
                self.use_text();
                Open::Other
            }
        })
    }

    fn end(&mut self) -> Result<(), String> {
        self.use_text();
        match self.open.pop() {
            Some(Open::Node(id, caption)) => self.graph.node(id, caption)?,
            Some(Open::Edge(edge)) => self.graph.edges.push(edge),
            Some(Open::Graph([nodes, edges])) => {
                require_count("nodes", nodes, self.graph.reading.processes())?;
                require_count("edges", edges, self.graph.edges.len())?;
            }
            _ => {}
        }
        Ok(())
    }

    /// If the text so far is an attribute's value, gives it to the node, edge or key around it.
    fn use_text(&mut self) {
        let text = std::mem::take(&mut self.text);
        let Some((Open::Value(name), around)) = self.open.split_last_mut() else { return };
        let options = &self.graph.reading.options;
        match around.iter_mut().rfind(|it| !matches!(it, Open::Other | Open::Value(_))) {
            Some(Open::Node(_, caption)) => caption.add(name, &text),
            Some(Open::Edge((.., stated))) => stated.add(options, name, &text),
            Some(Open::EdgeKey(_)) => self.edge_defaults.add(options, name, &text),
            _ => {}
        }
    }
}
