//! Graphviz's DOT, parsed by recursive descent.

mod label;
mod tokens;

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::declared::{MAX_DEPTH, TWO_GRAPHS, line_at};
use crate::base::error::Error;
use crate::front::files::Reader;
use crate::front::files::graph::labels::{Label, Place};
use crate::front::files::graph::reading::{MAX_LINKS, Reading};
use crate::front::files::graph::weights::Stated;
use crate::front::files::text::{USUAL_GROWTH, quoted, require_room};

use tokens::Token;

/// The most memory that a link takes. `{a b c} -- {d e f}` makes many from little text.
const BYTES_A_LINK: u64 = 128;

/// Whether it begins with `graph {`, `strict digraph name {` or the like.
pub fn begins(text: &str) -> bool {
    let mut parser = Parser::new(text);
    parser.eat("strict");
    if !parser.eat("graph") && !parser.eat("digraph") {
        return false;
    }
    parser.optional_id();
    // A name that lacks its quotation marks is still best refused as DOT.
    let line = parser.here.lines().next().unwrap_or("");
    let before_brace = line.split_once('{').filter(|(_, after)| !after.starts_with(['\'', '}']));
    parser.is_at("{") || before_brace.is_some_and(|(name, _)| !name.contains(['[', ';', '>']))
}

pub fn read(text: &str, options: &Reader) -> Result<Reading, Error> {
    require_room(text.len(), USUAL_GROWTH)?;
    let mut parser = Parser { reading: Reading::new(options), ..Parser::new(text) };
    parser.reading.has_no_parallels = parser.eat("strict");
    if !parser.eat("graph") && !parser.eat("digraph") {
        return Err(parser.expected("graph or digraph"));
    }
    parser.optional_id();
    parser.block(0, 0)?;
    while parser.eat(";") {}
    match parser.token {
        Token::End => Ok(parser.reading),
        Token::Mark("strict" | "graph" | "digraph") => Err(parser.fault(TWO_GRAPHS)),
        _ => Err(parser.expected("the end of the file")),
    }
}

/// The graph itself, or a subgraph. One with a name can be opened again, and keeps what it had.
#[derive(Default)]
struct Subgraph {
    /// The parts of [`Parser::mentions`] that stand inside it.
    mentions: Vec<Range<usize>>,
    /// What `edge [..]` has set for the edges that follow.
    edge_defaults: Stated,
}

/// What stands on one side of `--`.
enum End {
    Nodes(Range<usize>),
    Subgraph(usize),
}

/// A name and a value, and whether that is HTML.
type Attribute<'a> = ([Cow<'a, str>; 2], bool);

struct Parser<'a> {
    text: &'a str,
    token: Token<'a>,
    /// The text from the token on, and the text after it.
    here: &'a str,
    rest: &'a str,
    reading: Reading,
    /// Every node, each time that it is mentioned.
    mentions: Vec<Place>,
    subgraphs: Vec<Subgraph>,
    /// A subgraph's name counts only within its parent.
    named: HashMap<(usize, Cow<'a, str>), usize>,
    /// How many links and members of subgraphs have been asked for, repeats included.
    work: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        let here = tokens::skip_spacing(text);
        let (token, rest) = tokens::next(here);
        let (reading, mentions, named) = Default::default();
        let subgraphs = vec![Subgraph::default()];
        Self { text, token, here, rest, reading, mentions, subgraphs, named, work: 0 }
    }

    fn advance(&mut self) -> Token<'a> {
        self.here = tokens::skip_spacing(self.rest);
        let next;
        (next, self.rest) = tokens::next(self.here);
        std::mem::replace(&mut self.token, next)
    }

    fn is_at(&self, mark: &'static str) -> bool {
        self.token == Token::Mark(mark)
    }

    fn eat(&mut self, mark: &'static str) -> bool {
        self.is_at(mark) && self.advance() == Token::Mark(mark)
    }

    fn require(&mut self, mark: &'static str) -> Result<(), Error> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(mark)) }
    }

    fn optional_id(&mut self) -> Option<Cow<'a, str>> {
        let id = match &mut self.token {
            Token::Id(id) => std::mem::take(id),
            Token::Html(id) => Cow::Borrowed(*id),
            _ => return None,
        };
        self.advance();
        Some(id)
    }

    fn id(&mut self) -> Result<Cow<'a, str>, Error> {
        self.optional_id().ok_or_else(|| self.expected("a name"))
    }

    fn fault(&self, cause: &str) -> Error {
        let line = line_at(self.text, self.text.len() - self.here.len());
        Error::invalid(format!("line {line}: {cause}"))
    }

    fn expected(&self, what: &str) -> Error {
        let place = self.here.lines().next().map_or("its end".into(), quoted);
        let cause =
            if let Token::Fault(cause) = self.token { cause } else { &format!("expected {what}") };
        self.fault(&format!("not valid DOT at {place}: {cause}"))
    }

    /// The statements between `{` and `}`, which belong to the subgraph `scope`.
    fn block(&mut self, scope: usize, depth: usize) -> Result<(), Error> {
        if depth > MAX_DEPTH {
            return Err(self.fault(&format!("nested deeper than the limit of {MAX_DEPTH}")));
        }
        let start = self.mentions.len();
        self.require("{")?;
        while !self.eat("}") {
            if self.token == Token::End {
                return Err(self.expected("}"));
            } else if self.eat("edge") {
                self.subgraphs[scope].edge_defaults = self.edge_attributes(scope)?;
            } else if self.eat("node") || self.eat("graph") {
                self.reading.ignores_attributes |= !self.attributes()?.is_empty();
            } else if !self.eat(";") {
                self.statement(scope, depth)?;
            }
        }
        if start < self.mentions.len() {
            self.subgraphs[scope].mentions.push(start..self.mentions.len());
        }
        Ok(())
    }

    /// A setting, some nodes, a subgraph, or a chain of edges such as `a -- b -- {c d}`.
    fn statement(&mut self, scope: usize, depth: usize) -> Result<(), Error> {
        if tokens::skip_spacing(self.rest).starts_with('=') && self.optional_id().is_some() {
            self.reading.ignores_attributes = true;
            return self.require("=").and_then(|()| self.id()).map(drop);
        }
        let first = self.end(scope, depth)?;
        let mut chain = Vec::new();
        while self.is_at("--") || self.is_at("->") {
            let is_mutual = self.advance() == Token::Mark("--");
            chain.push((is_mutual, self.end(scope, depth)?));
        }
        if chain.is_empty() {
            return self.node_attributes(&first);
        }
        let stated = self.edge_attributes(scope)?;
        let mut tails = self.members(&first)?;
        for (is_mutual, end) in chain {
            let heads = self.members(&end)?;
            let pairs = tails.len().saturating_mul(heads.len());
            self.spend(pairs)?;
            for (&from, &to) in tails.iter().flat_map(|it| heads.iter().map(move |to| (it, to))) {
                self.reading.link((from, to), is_mutual, &stated).map_err(Error::invalid)?;
            }
            tails = heads;
        }
        Ok(())
    }

    fn end(&mut self, scope: usize, depth: usize) -> Result<End, Error> {
        let is_subgraph = self.eat("subgraph");
        if is_subgraph || self.is_at("{") {
            let new = self.subgraphs.len();
            let name = self.optional_id();
            let has_body = self.is_at("{") || name.is_none();
            let index = name.map_or(new, |name| *self.named.entry((scope, name)).or_insert(new));
            if index == new {
                self.spend(1)?;
                let edge_defaults = self.subgraphs[scope].edge_defaults.clone();
                self.subgraphs.push(Subgraph { mentions: Vec::new(), edge_defaults });
            }
            if has_body {
                self.block(index, depth + 1)?;
            }
            return Ok(End::Subgraph(index));
        }
        let start = self.mentions.len();
        loop {
            let label = Label::of_string(&self.id()?);
            self.mentions.push(self.reading.process(label));
            // A port and a compass point say only where a line is drawn to.
            while self.eat(":") {
                self.id()?;
            }
            if !self.eat(",") {
                return Ok(End::Nodes(start..self.mentions.len()));
            }
        }
    }

    fn members(&mut self, end: &End) -> Result<Vec<Place>, Error> {
        let index = match end {
            End::Nodes(range) => return Ok(self.mentions[range.clone()].to_vec()),
            End::Subgraph(index) => *index,
        };
        self.spend(self.subgraphs[index].mentions.iter().map(Range::len).sum())?;
        let mentions =
            self.subgraphs[index].mentions.iter().flat_map(|it| &self.mentions[it.clone()]);
        Ok(mentions.copied().collect::<IndexSet<_, RandomState>>().into_iter().collect())
    }

    /// Bounds the time and the memory that a short text can ask for.
    fn spend(&mut self, work: usize) -> Result<(), Error> {
        let before = self.work;
        self.work = before.saturating_add(work);
        if work > MAX_LINKS || self.work > 3 * MAX_LINKS {
            return Err(self.fault(&format!("more links than the limit of {MAX_LINKS}")));
        }
        // Tables grow by doubling, so it is enough to ask each time that the work has doubled.
        if before.leading_zeros() != self.work.leading_zeros() {
            require_room(self.work.min(MAX_LINKS), BYTES_A_LINK)?;
        }
        Ok(())
    }

    /// Any lists such as `[a=1, b=2]`.
    fn attributes(&mut self) -> Result<Vec<Attribute<'a>>, Error> {
        let mut attributes = Vec::new();
        while self.eat("[") {
            while !self.eat("]") {
                let name = self.id()?;
                self.require("=")?;
                let is_html = matches!(self.token, Token::Html(_));
                attributes.push(([name, self.id()?], is_html));
                _ = self.eat(",") || self.eat(";");
            }
        }
        Ok(attributes)
    }

    fn edge_attributes(&mut self, scope: usize) -> Result<Stated, Error> {
        let mut stated = self.subgraphs[scope].edge_defaults.clone();
        for ([name, text], is_html) in self.attributes()? {
            let text = if is_html { label::of_html(&text).into() } else { text };
            stated.add(&self.reading.options, &name, &text);
        }
        Ok(stated)
    }

    fn node_attributes(&mut self, nodes: &End) -> Result<(), Error> {
        let attributes = self.attributes()?;
        self.reading.ignores_attributes |= attributes.iter().any(|it| it.0[0] != "label");
        let found = attributes.into_iter().rfind(|it| it.0[0] == "label");
        let (Some(([_, text], is_html)), End::Nodes(range)) = (found, nodes) else { return Ok(()) };
        // Each node gets a copy of the label.
        self.spend((range.len() - 1).saturating_mul(text.len()))?;
        for &place in &self.mentions[range.clone()] {
            let shown = match self.reading.label(place) {
                _ if is_html => label::of_html(&text),
                Label::Id(id) => label::of_string(&text, &id.to_string()),
                Label::Name(name) => label::of_string(&text, name),
            };
            self.reading.captions.insert(place, shown.into());
        }
        Ok(())
    }
}
