//! What a file calls its processes.

use std::fmt;

use crate::Id;
use crate::front::files::text::quoted;

/// A process's place in the order of first mention.
pub type Place = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Label {
    Id(Id),
    Name(Box<str>),
}

impl Label {
    /// In formats whose nodes are strings, `7` is an id, and `07` is the name of another node.
    pub fn of_string(text: &str) -> Self {
        let is_plain = text == "0" || !text.starts_with(['0', '+']);
        text.parse().ok().filter(|_| is_plain).map_or_else(|| Self::Name(text.into()), Self::Id)
    }

    pub fn id(&self) -> Option<Id> {
        if let Self::Id(id) = self { Some(*id) } else { None }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id(id) => id.fmt(f),
            Self::Name(name) => f.write_str(&quoted(name)),
        }
    }
}
