//! The Graph Modelling Language: keys and values, where a value may be a list of more.

use html_escape::decode_html_entities as unescaped;

use super::declared::{Caption, Declared, MAX_DEPTH, TWO_GRAPHS, line_at};
use crate::front::files::Reader;
use crate::front::files::graph::labels::Label;
use crate::front::files::graph::reading::Reading;
use crate::front::files::graph::weights::Stated;
use crate::front::files::text::{MAX_TITLE_LINES, quoted};

/// Whether `graph [` comes first, or after keys such as `Creator`.
pub fn begins(text: &str) -> bool {
    let mut parser = Parser { text, rest: text };
    let pairs = std::iter::from_fn(|| parser.pair(0).ok().flatten()).take(MAX_TITLE_LINES);
    let mut lists = pairs.filter(|(_, value)| matches!(value, Value::List));
    // `Graph [` is no GML, but is best refused as such.
    lists.next().is_some_and(|(key, _)| key.eq_ignore_ascii_case("graph"))
}

pub fn read(text: &str, options: &Reader) -> Result<Reading, String> {
    let mut parser = Parser { text, rest: text };
    let mut graph = None;
    while let Some(pair) = parser.pair(0)? {
        match pair {
            ("graph", Value::List) if graph.is_some() => return Err(parser.fault(TWO_GRAPHS)),
            ("graph", Value::List) => graph = Some(parser.graph(options)?),
            (_, value) => parser.skip(&value, 1)?,
        }
    }
    graph.ok_or("a GML file must hold a graph [ ], with its keys in lower case")?.finish()
}

enum Value<'a> {
    Text(&'a str),
    /// Its pairs are still to be read.
    List,
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn fault(&self, cause: &str) -> String {
        format!("line {}: {cause}", line_at(self.text, self.text.len() - self.rest.len()))
    }

    /// A bracket, a word, or a string with its quotation marks. It is empty at the end.
    fn token(&mut self) -> Result<&'a str, String> {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with('#') {
            self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest.trim_start());
        }
        let length = match self.rest.chars().next() {
            Some('[' | ']') => 1,
            Some('"') => match self.rest[1..].find('"') {
                Some(length) => length + 2,
                None => return Err(self.fault("not valid GML: a quotation mark is never closed")),
            },
            _ => self
                .rest
                .find(|c: char| c.is_whitespace() || "[]\"".contains(c))
                .unwrap_or(self.rest.len()),
        };
        let token;
        (token, self.rest) = self.rest.split_at(length);
        Ok(token)
    }

    /// The next key and value of a list that is `depth` deep, or `None` at its end.
    fn pair(&mut self, depth: usize) -> Result<Option<(&'a str, Value<'a>)>, String> {
        let key = match self.token()? {
            "" if depth == 0 => return Ok(None),
            "]" if depth > 0 => return Ok(None),
            "" => return Err(self.fault("not valid GML: a [ is never closed")),
            key if key.starts_with(|c: char| c.is_alphabetic() || c == '_') => key,
            other => return Err(self.fault(&format!("not valid GML: {} is no key", quoted(other)))),
        };
        match self.token()? {
            "" | "]" => Err(self.fault(&format!("not valid GML: {} has no value", quoted(key)))),
            "[" => Ok(Some((key, Value::List))),
            value => Ok(Some((key, Value::Text(value.trim_matches('"'))))),
        }
    }

    fn skip(&mut self, value: &Value<'_>, depth: usize) -> Result<(), String> {
        if depth > MAX_DEPTH {
            return Err(self.fault(&format!("nested deeper than the limit of {MAX_DEPTH}")));
        }
        if let Value::List = value {
            while let Some((_, value)) = self.pair(depth)? {
                self.skip(&value, depth + 1)?;
            }
        }
        Ok(())
    }

    fn graph(&mut self, options: &Reader) -> Result<Declared, String> {
        let mut graph = Declared::new(options);
        graph.reading.prefers_labels = true;
        while let Some(pair) = self.pair(1)? {
            match pair {
                ("node", Value::List) => {
                    let mut caption = Caption::default();
                    let [id] = self.item("a node", ["id"], |key, text| caption.add(key, text))?;
                    graph.node(id, caption).map_err(|cause| self.fault(&cause))?;
                }
                ("edge", Value::List) => {
                    let mut stated = Stated::default();
                    let add = |key: &str, text: &str| stated.add(options, key, text);
                    let ends = self.item("an edge", ["source", "target"], add)?;
                    graph.edges.push((ends, None, stated));
                }
                ("node" | "edge", _) | ("Node" | "Edge" | "NODE" | "EDGE", Value::List) => {
                    return Err(self.fault("expected node [ ] or edge [ ], in lower case"));
                }
                ("directed", Value::Text(value)) => graph.is_directed = value != "0",
                (_, value) => self.skip(&value, 2)?,
            }
        }
        Ok(graph)
    }

    /// A node or an edge, which has each of `keys` once.
    fn item<const N: usize>(
        &mut self,
        what: &str,
        keys: [&str; N],
        mut add: impl FnMut(&str, &str),
    ) -> Result<[Label; N], String> {
        let mut found = [(0, ""); N];
        while let Some((key, value)) = self.pair(2)? {
            match (keys.iter().position(|&it| it == key), &value) {
                (Some(index), Value::Text(text)) => found[index] = (found[index].0 + 1, text),
                (None, Value::Text(text)) => add(key, &unescaped(text)),
                (_, Value::List) => self.skip(&value, 3).map(|()| add(key, "[ ]"))?,
            }
        }
        if let Some((key, _)) = keys.iter().zip(found).find(|(_, (times, _))| *times != 1) {
            return Err(self.fault(&format!("{what} must have exactly one {key}, in lower case")));
        }
        let label = |(_, text): (u64, &str)| {
            text.parse().map_or_else(|_| Label::Name(unescaped(text).into()), Label::Id)
        };
        Ok(found.map(label))
    }
}
