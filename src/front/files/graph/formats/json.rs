//! Node-link JSON, as NetworkX and D3 write it.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::declared::{Caption, Declared, line_at};
use crate::front::files::Reader;
use crate::front::files::graph::labels::Label;
use crate::front::files::graph::reading::Reading;
use crate::front::files::graph::weights::Stated;

/// Each node and link is parsed in its turn, so that no tree of the whole file is built.
#[derive(Deserialize)]
struct Document<'a> {
    #[serde(default)]
    directed: bool,
    #[serde(borrow)]
    nodes: Vec<&'a RawValue>,
    #[serde(borrow, alias = "edges")]
    links: Vec<&'a RawValue>,
}

/// A comment above it is no JSON, but is best refused as such.
pub fn begins(text: &str) -> bool {
    text.lines().take(3).any(|line| line.trim_start().starts_with('{'))
        && text.contains("\"nodes\"")
}

/// A short value can take much memory, so what counts is how many values and objects there are.
pub fn growth(text: &str) -> u64 {
    let bytes = 256 * text.matches([',', '[']).count() + 640 * text.matches('{').count();
    4 + (bytes / text.len().max(1)) as u64
}

pub fn read(file: &str, options: &Reader) -> Result<Reading, String> {
    let invalid = |line, cause: String| {
        let cause = cause.split(" at line ").next().unwrap_or("").replace('`', "\"");
        format!("line {line}: not valid node-link JSON: {cause:.120}")
    };
    let line = |raw: &RawValue| line_at(file, raw.get().as_ptr().addr() - file.as_ptr().addr());
    let object = |raw: &RawValue| match raw.get().parse() {
        Ok(Value::Object(object)) => Ok(object),
        Ok(id) => Ok(Map::from_iter([("id".into(), id)])),
        Err(error) => Err(invalid(line(raw), error.to_string())),
    };
    let Document { directed, nodes, links } =
        serde_json::from_str(file).map_err(|error| invalid(error.line(), error.to_string()))?;
    let mut graph = Declared { is_directed: directed, ..Declared::new(options) };
    // D3 and early versions of NetworkX refer to a node by its index.
    let mut by_index = !links.is_empty();
    for raw in links {
        let (mut link, mut stated) = (object(raw)?, Stated::default());
        let mut end = |key, other| link.remove(key).or_else(|| link.remove(other));
        let (Some(from), Some(to)) = (end("source", "from"), end("target", "to")) else {
            return Err(invalid(line(raw), "a link needs a source and a target".into()));
        };
        by_index &= from.is_number() && to.is_number();
        attributes(link, &mut |name, text| stated.add(options, name, text));
        graph.edges.push(([from, to].map(label), None, stated));
    }
    let id_of = |raw: &&RawValue| label(object(raw).ok()?.remove("id")?).id();
    by_index &= nodes.iter().find_map(id_of).is_none();
    for (raw, index) in nodes.into_iter().zip(0..) {
        let (mut node, mut caption) = (object(raw)?, Caption::default());
        let id = node.remove("id").or(node.get("name").filter(|_| !by_index).cloned());
        attributes(node, &mut |name, text| caption.add(name, text));
        graph.node(id.map_or(Label::Id(index), label), caption)?;
    }
    for end in graph.edges.iter_mut().flat_map(|edge| &mut edge.0).filter(|_| by_index) {
        if let Some(index) = end.id().filter(|&it| it < graph.reading.processes() as u64) {
            *end = graph.reading.label(index as _).clone();
        }
    }
    graph.finish()
}

/// A string as it is, and anything else, such as a grid's `[0,1]`, as JSON.
fn text(value: Value) -> String {
    if let Value::String(text) = value { text } else { value.to_string() }
}

/// Some writers put `4.0` for 4.
fn label(value: Value) -> Label {
    let whole = value.is_f64().then(|| value.to_string().strip_suffix(".0").map(Label::of_string));
    whole.flatten().unwrap_or_else(|| Label::of_string(&text(value)))
}

/// Some writers keep them in an object of their own, such as `data`.
fn attributes(object: Map<String, Value>, add: &mut dyn FnMut(&str, &str)) {
    for (name, value) in object {
        match value {
            Value::Null => {}
            Value::Object(inner) => attributes(inner, add),
            value => add(&name, &text(value)),
        }
    }
}
