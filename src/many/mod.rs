//! Many runs, or many machines: searches, checks, and MPI.

#[cfg(feature = "check")]
pub(crate) mod check;
#[cfg(feature = "mpi")]
pub(crate) mod cluster;
pub(crate) mod findings;
pub(crate) mod search;
