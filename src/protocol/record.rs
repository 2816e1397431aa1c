//! What a process has put on record, such as a delivery or a commit.

use std::fmt;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::Value;

/// One recorded value, as JSON with its keys in order, so that equal values are equal text.
#[derive(Clone, Hash)]
pub(crate) struct Record(Arc<str>);

impl Record {
    pub(crate) fn new(mut value: Value) -> Self {
        value.sort_all_objects();
        Self(value.to_string().into())
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.0).unwrap_or_default()
    }

    /// # Panics
    ///
    /// If it is no `T`.
    pub(crate) fn read<T: DeserializeOwned>(&self) -> T {
        serde_json::from_str(&self.0).unwrap_or_else(|_| {
            panic!("the record {self} cannot be read as {}", std::any::type_name::<T>())
        })
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
