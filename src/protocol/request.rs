//! What clients ask of a store, and what it answers.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What a client wants done to one key of a store. A key has no value until one is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "the variants explain their fields")]
pub enum Operation {
    /// Its answer is the key's value, or nothing.
    Read { key: u64 },
    /// It sets the value, and its answer is nothing.
    Write { key: u64, value: u64 },
    /// Compare-and-swap: if the value is `from`, it becomes `to`. The answer says whether it did.
    Cas { key: u64, from: u64, to: u64 },
}

/// The result of an [`Operation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    /// That of a write, or of a read of a key that has no value.
    Nothing,
    /// That of any other read.
    Value(u64),
    /// That of a compare-and-swap.
    Swapped(bool),
}

impl Operation {
    /// The key that it is about.
    pub fn key(self) -> u64 {
        let (Self::Read { key } | Self::Write { key, .. } | Self::Cas { key, .. }) = self;
        key
    }

    /// Does it to one copy of its key's value, as a store on a single machine would.
    pub fn apply(self, stored: &mut Option<u64>) -> Answer {
        match self {
            Self::Read { .. } => stored.map_or(Answer::Nothing, Answer::Value),
            Self::Write { value, .. } => {
                *stored = Some(value);
                Answer::Nothing
            }
            Self::Cas { from, to, .. } if *stored == Some(from) => {
                *stored = Some(to);
                Answer::Swapped(true)
            }
            Self::Cas { .. } => Answer::Swapped(false),
        }
    }

    /// The value that it stores if it takes effect.
    pub(crate) fn written(self) -> Option<u64> {
        match self {
            Self::Read { .. } => None,
            Self::Write { value, .. } | Self::Cas { to: value, .. } => Some(value),
        }
    }

    /// As the wire and `--json` have it.
    pub(crate) fn json(self) -> serde_json::Value {
        use serde_json::json;
        match self {
            Self::Read { key } => json!({"op": "read", "key": key}),
            Self::Write { key, value } => json!({"op": "write", "key": key, "value": value}),
            Self::Cas { key, from, to } => json!({"op": "cas", "key": key, "from": from, "to": to}),
        }
    }
}

/// Such as "write 4 to key 1".
impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read { key } => write!(f, "read key {key}"),
            Self::Write { key, value } => write!(f, "write {value} to key {key}"),
            Self::Cas { key, from, to } => write!(f, "swap key {key} from {from} to {to}"),
        }
    }
}

impl Answer {
    /// As the wire and `--json` have it.
    pub(crate) fn json(self) -> serde_json::Value {
        match self {
            Self::Nothing => serde_json::Value::Null,
            Self::Value(value) => value.into(),
            Self::Swapped(has_swapped) => has_swapped.into(),
        }
    }
}

/// "nothing", a number, "true" or "false".
impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nothing => f.pad("nothing"),
            Self::Value(value) => value.fmt(f),
            Self::Swapped(has_swapped) => has_swapped.fmt(f),
        }
    }
}

/// An operation that a client has handed to a process. It may be kept, and sent in messages.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Request {
    pub(crate) id: u64,
    pub(crate) client: u32,
    pub(crate) operation: Operation,
}

impl Request {
    /// No other request of the run has this number, and a client's later requests have higher ones.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Whose it is. Clients are counted from 1.
    pub fn client(&self) -> u32 {
        self.client
    }

    /// What is to be done.
    pub fn operation(&self) -> Operation {
        self.operation
    }
}

/// Short, since it is part of the text of messages: "#7 write 7 to key 1".
impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{} {}", self.id, self.operation)
    }
}
