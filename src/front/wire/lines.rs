//! What a program writes after its first line. A field that is not known here is refused, since
//! it is most likely misspelt.

use std::fmt;

use serde::de::{DeserializeOwned, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::values::{excerpt, kept};
use crate::algorithms::mutex::client::Action;
use crate::protocol::{Id, Mark, Output};

/// A question if it has `ask`, and otherwise the reply to a request.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a JSON object")]
pub(super) struct Line {
    pub(super) ask: Option<Question>,
    pub(super) least: Option<u64>,
    pub(super) most: Option<u64>,
    pub(super) to: Option<Id>,
    /// `Some` even if it is `null`.
    #[serde(default, deserialize_with = "present")]
    pub(super) state: Option<Value>,
    pub(super) effects: Option<Vec<EffectLine>>,
    pub(super) show: Option<Named>,
    pub(super) error: Option<String>,
    pub(super) holds: Option<bool>,
    pub(super) results: Option<Named>,
    pub(super) valid: Option<bool>,
    pub(super) formula: Option<String>,
    pub(super) messages: Option<f64>,
    pub(super) key: Option<String>,
    pub(super) shared: Option<Vec<String>>,
}

/// A question, with its details.
pub(super) type Asked = (Option<Question>, [Option<u64>; 3]);

impl Line {
    /// The error is the program's own.
    pub(super) fn unless_failed(mut self) -> Result<Self, String> {
        self.error.take().map_or(Ok(self), Err)
    }

    pub(super) fn asked(&self) -> Asked {
        (self.ask, [self.least, self.most, self.to])
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Question {
    Size,
    Diameter,
    Parent,
    Members,
    Neighbours,
    Timeout,
    Now,
    Draw,
    Weight,
    IsInitiator,
    StartsWithToken,
    Links,
}

/// One effect, which has only a few of these fields.
#[derive(Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an effect, which is a JSON object")]
pub(super) struct EffectLine {
    pub(super) send: Option<Value>,
    pub(super) message: Option<Value>,
    pub(super) broadcast: Option<Value>,
    pub(super) output: Option<Output>,
    #[serde(default, deserialize_with = "present")]
    pub(super) record: Option<Value>,
    pub(super) set: Option<Value>,
    pub(super) rounds: Option<u64>,
    pub(super) copy: Option<String>,
    pub(super) cancel: Option<Value>,
    pub(super) note: Option<String>,
    pub(super) mark: Option<Mark>,
    pub(super) client: Option<Action>,
    pub(super) respond: Option<u64>,
    /// A write's is `null`, so it may be left out.
    pub(super) result: Option<Value>,
    pub(super) refuse: Option<u64>,
}

fn present<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(input).map(Some)
}

/// Named values for people to read, in the order in which they were written.
pub(super) struct Named(Vec<(String, Value)>);

impl Named {
    pub(super) fn into_texts(self) -> Result<Vec<(&'static str, String)>, String> {
        let mut texts = Vec::new();
        for (name, value) in self.0 {
            let text = if let Value::String(text) = value { text } else { value.to_string() };
            texts.push((kept(&name).map_err(|why| format!("it {why}"))?, text));
        }
        Ok(texts)
    }
}

impl<'de> Deserialize<'de> for Named {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Named {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object of named values")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

/// The error completes "the program ...".
pub(super) fn parse<T: DeserializeOwned>(line: &str) -> Result<T, String> {
    const ENCODE: &str = "encode each object as JSON on one line, as JSON.stringify and json.dumps \
                          do, and print anything else to standard error";
    let cause = if line.trim_start().starts_with('{') {
        let misfit = match serde_json::from_slice(line.as_bytes()) {
            Ok(parsed) => return Ok(parsed),
            Err(error) => error,
        };
        match serde_json::from_slice::<IgnoredAny>(line.as_bytes()) {
            Ok(_) => format!("does not fit the wire: {:.600}", in_plain_words(&misfit)),
            Err(error) => format!("is not one JSON object ({error}); {ENCODE}"),
        }
    } else if line.contains("[object Object]") {
        format!("is not a JSON object; {ENCODE}")
    } else {
        "is not a JSON object; standard output is for the wire, so print anything else to standard \
         error"
            .into()
    };
    Err(format!("wrote {}, which {cause}", excerpt(line.as_bytes())))
}

/// Serde speaks of Rust's types, which the author of a program need not know.
fn in_plain_words(error: &serde_json::Error) -> String {
    const WORDS: [(&str, &str); 12] = [
        ("expected u64", "expected a whole number that is not negative"),
        ("expected u32", "expected a whole number from 0 to 4294967295"),
        ("expected a nonzero u64", "expected a whole number above 0"),
        ("expected f64", "expected a number"),
        ("expected a sequence", "expected a list"),
        ("expected value", "expected a name, or an object with one field"),
        ("unit variant, expected newtype variant", "a name alone, expected a name with a value"),
        ("unit variant, expected struct variant", "a name alone, expected a name with an object"),
        ("expected unit", "expected a name alone"),
        ("unknown variant", "unknown name"),
        ("type: map", "type: object"),
        ("type: sequence", "type: list"),
    ];
    let error = error.to_string().replace('`', "\"");
    let cause = error.rsplit_once(" at line ").map_or(&*error, |(cause, _)| cause);
    WORDS.iter().fold(cause.into(), |text, (rust, plain)| text.replace(rust, plain))
}
