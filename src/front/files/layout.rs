//! The ways of reading a graph file that a user can choose among.

/// How a graph file is laid out. It is needed only where the contents leave that open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Layout {
    /// A link on each line.
    Edges,
    /// The number of processes, of links or of both, and then a link on each line.
    CountedEdges,
    /// An adjacency matrix, perhaps after its size and the ids.
    Matrix,
    /// On each line a process, and then its neighbours.
    Neighbours,
    /// The processes, perhaps with their hosts, and then a line of neighbours for each.
    Hosts,
    /// The same, where a neighbour is given by its position among the processes.
    Positions,
    /// The language of Graphviz.
    Dot,
    /// The Graph Modelling Language.
    Gml,
}

impl Layout {
    /// The option that chooses it, for a message.
    pub(super) fn option(self) -> String {
        format!("`layout` {}", format!("{self:?}").to_lowercase().replace("counted", "counted-"))
    }

    pub(super) fn description(self) -> &'static str {
        match self {
            Self::Edges => "a list of links",
            Self::CountedEdges => "counts and then a list of links",
            Self::Matrix => "a matrix",
            _ => "rows of neighbours",
        }
    }
}
