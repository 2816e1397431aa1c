//! A program's states, messages and timers. Each is kept as JSON text with its keys in order, so
//! that equal values are equal text.

use std::collections::HashSet;
use std::fmt::{self, Debug, Display};
use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::protocol::{Id, Message};

/// Any JSON value. A timer is one of these, and traces store its `Debug` text.
#[derive(Clone)]
pub(super) struct Json {
    text: Arc<str>,
    /// The same value in the program's own encoding. It is handed back, and never compared.
    copy: Option<Arc<str>>,
}

impl Json {
    pub(super) fn new(mut value: Value) -> Self {
        value.sort_all_objects();
        Self { text: serde_json::to_string(&value).unwrap_or_default().into(), copy: None }
    }

    pub(super) fn with_copy(self, copy: Option<String>) -> Self {
        Self { copy: copy.map(Arc::from), ..self }
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }
}

/// As it ends a request: its text, and then any `copy` as a further field.
impl Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)?;
        self.copy.iter().try_for_each(|copy| write!(f, ",\"copy\":{}", Value::from(&**copy)))
    }
}

impl Debug for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value: Value = self.text.parse().unwrap_or_default();
        f.write_str(value.as_str().or(own_text(&value)).unwrap_or(&self.text))
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Json {}

impl Hash for Json {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.text.hash(hasher);
    }
}

/// How the program wants a value to be shown, if not as JSON.
fn own_text(value: &Value) -> Option<&str> {
    value["$text"].as_str()
}

/// A program's message.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "Portable", try_from = "Portable")]
pub(super) struct Letter(Arc<Contents>);

/// A message between machines: its text, and its copy.
type Portable = (String, Option<String>);

struct Contents {
    kind: &'static str,
    origin: Option<Id>,
    phase: Option<u32>,
    json: Json,
}

impl Letter {
    pub(super) fn new(message: Value, copy: Option<String>) -> Result<Self, String> {
        let Some(kind) = message["kind"].as_str() else {
            let message = excerpt(message.to_string().as_bytes());
            return Err(format!(
                "a message is an object with a \"kind\" in text, and {message} is not"
            ));
        };
        Ok(Self(Arc::new(Contents {
            kind: kept(kind).map_err(|why| format!("it {why}"))?,
            origin: message["origin"].as_u64(),
            phase: message["phase"].as_u64().and_then(|phase| phase.try_into().ok()),
            json: Json::new(message).with_copy(copy),
        })))
    }

    pub(super) fn json(&self) -> &Json {
        &self.0.json
    }
}

impl Message for Letter {
    fn kind(&self) -> &'static str {
        self.0.kind
    }

    fn origin(&self) -> Option<Id> {
        self.0.origin
    }

    fn phase(&self) -> Option<u32> {
        self.0.phase
    }
}

/// As `probe { hops: 1, origin: 7 }`. Traces store this text, and replay compares it.
impl Debug for Letter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields: Map<String, Value> = self.json().text().parse().unwrap_or_default();
        let mut shown = f.debug_struct(self.0.kind);
        // A name that begins with $ is a helper's own bookkeeping.
        for (name, value) in fields.iter().filter(|it| it.0 != "kind" && !it.0.starts_with('$')) {
            match own_text(value) {
                Some(text) => shown.field(name, &format_args!("{text}")),
                None => shown.field(name, &format_args!("{value}")),
            };
        }
        shown.finish()
    }
}

impl Hash for Letter {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.json.hash(hasher);
    }
}

impl From<Letter> for Portable {
    fn from(letter: Letter) -> Self {
        (letter.json().text().into(), letter.json().copy.as_deref().map(String::from))
    }
}

impl TryFrom<Portable> for Letter {
    type Error = String;

    fn try_from((text, copy): Portable) -> Result<Self, String> {
        Self::new(text.parse::<Value>().map_err(|error| error.to_string())?, copy)
    }
}

/// A name, such as a kind of message, that is kept for good as a Rust protocol's are. The error
/// completes "the program ...".
pub(super) fn kept(name: &str) -> Result<&'static str, String> {
    const MOST_NAMES: usize = 10_000;
    const MOST_BYTES: usize = 1000;
    static NAMES: LazyLock<Mutex<HashSet<&'static str>>> = LazyLock::new(Mutex::default);

    let mut names = NAMES.lock();
    if let Some(known) = names.get(name) {
        return Ok(known);
    } else if name.len() > MOST_BYTES {
        let name = excerpt(name.as_bytes());
        return Err(format!("uses {name} as a name, which has more than {MOST_BYTES} bytes"));
    } else if names.len() == MOST_NAMES {
        return Err(format!(
            "uses more than {MOST_NAMES} names; keep data out of a message's kind"
        ));
    }
    let name = String::from(name).leak();
    names.insert(name);
    Ok(name)
}

/// The beginning of what a program wrote, to quote in a message.
pub(super) fn excerpt(text: &[u8]) -> String {
    const MOST_BYTES: usize = 300;
    let text = text.trim_ascii_end();
    let rest = if text.len() > MOST_BYTES { " ..." } else { "" };
    // In an error, backticks mark the names of methods.
    let beginning = String::from_utf8_lossy(&text[..text.len().min(MOST_BYTES)]).replace('`', "'");
    format!("'{beginning}{rest}'")
}
