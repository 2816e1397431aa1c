//! What a pass is worth: how often each thing of interest happened.

/// The counts are of a search's runs, or of a check's states.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reached {
    pub(crate) counts: Vec<(String, u64)>,
    /// What no run did, such as "elected anyone", if that leaves the pass worth nothing.
    pub(crate) missing: Option<String>,
}

impl Reached {
    pub(crate) fn list<'a>(&mut self, counts: impl IntoIterator<Item = (impl ToString, &'a u64)>) {
        self.counts.extend(counts.into_iter().map(|(name, &count)| (name.to_string(), count)));
    }

    /// Lists the protocol's `sometimes` claims, each of which must have been met.
    pub(crate) fn require(&mut self, claims: Vec<String>, counts: &[u64]) {
        let mut unmet = Vec::new();
        for (claim, &count) in claims.into_iter().zip(counts) {
            if count == 0 {
                unmet.push(format!("\"{claim}\""));
            }
            self.counts.push((claim, count));
        }
        self.missing = (!unmet.is_empty()).then(|| format!("reached {}", unmet.join(" or ")));
    }
}
