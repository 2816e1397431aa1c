//! All that is particular to Linux or to Unix, and all `unsafe` code. Without Linux no limit is
//! known, a failed spawn is the error, and every thread is `std`'s.

#[cfg(target_os = "linux")]
mod calls;
#[cfg(target_os = "linux")]
mod cgroup;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(unix)]
mod unix;

#[cfg(all(target_os = "linux", feature = "cli"))]
pub(crate) use calls::survive_file_size_limit;
#[cfg(not(target_os = "linux"))]
pub(crate) use elsewhere::*;
#[cfg(unix)]
pub(crate) use unix::{becomes_readable, becomes_writable, detach, set_nonblocking};
#[cfg(target_os = "linux")]
pub(crate) use {
    calls::{
        PooledThreads, can_pool_stacks, current_core, grow_futex_table, name_this_thread,
        page_bytes, whole_stack_bytes,
    },
    limits::{footprint, mappings_left, memory_limits, most_arenas, thread_limits},
};

/// Whether [`memory_limits`] knows of any, so that a run can be stopped before it outgrows them.
pub(crate) const TELLS_MEMORY_LEFT: bool = cfg!(target_os = "linux");

/// What is left under one of the system's limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Left {
    pub(crate) amount: u64,
    /// The limit, as a refusal names it.
    pub(crate) cause: &'static str,
}

/// Which bytes a limit on memory counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub(crate) enum Counted {
    /// All that are mapped, even those that malloc has only set aside.
    Mapped,
    /// Those that may be written, such as a whole stack or a vector's capacity.
    Writable,
    /// Those that have been used.
    Resident,
}

/// The bytes that this program holds.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Footprint {
    pub(crate) writable: u64,
    pub(crate) resident: u64,
}

#[cfg(not(target_os = "linux"))]
mod elsewhere {
    use std::io;

    use super::{Counted, Footprint, Left};

    pub(crate) fn can_pool_stacks() -> bool {
        false
    }

    pub(crate) struct PooledThreads<'a>(std::marker::PhantomData<&'a ()>);

    impl<'a> PooledThreads<'a> {
        pub(crate) fn new(
            _count: u32,
            _stack_bytes: usize,
            _body: std::sync::Arc<dyn Fn(u32) + Send + Sync + 'a>,
        ) -> io::Result<Self> {
            Err(io::ErrorKind::Unsupported.into())
        }

        pub(crate) fn spawn_next(&mut self) -> io::Result<()> {
            Err(io::ErrorKind::Unsupported.into())
        }
    }

    pub(crate) fn current_core() -> usize {
        0
    }

    pub(crate) fn page_bytes() -> u64 {
        4096
    }

    pub(crate) fn whole_stack_bytes(usable_bytes: usize) -> usize {
        usable_bytes
    }

    #[cfg(feature = "cli")]
    pub(crate) fn survive_file_size_limit() {}

    pub(crate) fn name_this_thread(_name: &str) {}

    pub(crate) fn grow_futex_table(_threads: usize) {}

    pub(crate) fn footprint() -> Option<Footprint> {
        None
    }

    pub(crate) fn mappings_left() -> Option<u64> {
        None
    }

    pub(crate) fn memory_limits() -> Vec<(Counted, Left)> {
        Vec::new()
    }

    pub(crate) fn most_arenas() -> u64 {
        0
    }

    pub(crate) fn thread_limits() -> Vec<Left> {
        Vec::new()
    }
}
