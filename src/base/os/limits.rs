//! What is left under each of Linux's limits. One that cannot be read is left out.

use std::sync::LazyLock;

use procfs::process::{Process, Status};
use procfs::sys::{kernel, vm};
use procfs::{Current, LoadAverage, Meminfo};
use rustix::process::{Resource, getrlimit};

use super::calls::{cores, page_bytes};
use super::cgroup::Groups;
use super::{Counted, Footprint, Left};

/// For the allocator and the rest of the program.
const SPARE_MAPPINGS: u64 = 1024;
/// For other programs.
const SPARE_THREADS: u64 = 32;

/// Found once, since that takes longer than reading their limits.
static GROUPS: LazyLock<Groups> = LazyLock::new(|| {
    let find = |me: Process| Some(Groups::find(&me.cgroups().ok()?, &me.mountinfo().ok()?));
    Process::myself().ok().and_then(find).unwrap_or_default()
});

pub(crate) fn footprint() -> Option<Footprint> {
    let pages = Process::myself().ok()?.statm().ok()?;
    let page = page_bytes();
    Some(Footprint { writable: pages.data * page, resident: pages.resident * page })
}

pub(crate) fn memory_limits() -> Vec<(Counted, Left)> {
    let pages = Process::myself().and_then(|me| me.statm()).ok();
    let mapped = pages.and_then(|it| under(Resource::As, it.size * page_bytes()));
    let writable = pages.and_then(|it| under(Resource::Data, it.data * page_bytes()));
    let available = Meminfo::current().ok().and_then(|memory| memory.mem_available);
    [
        (Counted::Mapped, mapped, "the address space allowed (ulimit -v)"),
        (Counted::Writable, writable, "the data size allowed (ulimit -d)"),
        (Counted::Resident, available, "the memory available"),
        (Counted::Resident, GROUPS.memory_left(), "the control group's limit on memory"),
    ]
    .into_iter()
    .filter_map(|(counted, amount, cause)| Some((counted, Left { amount: amount?, cause })))
    .collect()
}

pub(crate) fn thread_limits() -> Vec<Left> {
    let everyones = LoadAverage::current().ok().map(|load| u64::from(load.max) + SPARE_THREADS);
    let system = |most: Option<u64>| Some(most?.saturating_sub(everyones?));
    let status = Process::myself().and_then(|me| me.status()).ok();
    let status = status.filter(|it| !is_exempt_from_ulimit_u(it));
    let users = status.and_then(|it| under(Resource::Nproc, it.threads));
    let groups = GROUPS.tasks_left().map(|left| left.saturating_sub(SPARE_THREADS));
    [
        (system(kernel::pid_max().ok().and_then(|most| most.try_into().ok())), "kernel.pid_max"),
        (system(kernel::threads_max().ok().map(u64::from)), "kernel.threads-max"),
        (users, "the threads allowed to a user (ulimit -u)"),
        (groups, "the control group's pids.max"),
    ]
    .into_iter()
    .filter_map(|(amount, cause)| Some(Left { amount: amount?, cause }))
    .collect()
}

/// Root in a user namespace only looks exempt. Its spawn then fails, which is an error too.
fn is_exempt_from_ulimit_u(status: &Status) -> bool {
    const CAP_SYS_ADMIN: u64 = 1 << 21;
    const CAP_SYS_RESOURCE: u64 = 1 << 24;
    status.ruid == 0 || status.capeff & (CAP_SYS_ADMIN | CAP_SYS_RESOURCE) != 0
}

pub(crate) fn mappings_left() -> Option<u64> {
    let used = Process::myself().ok()?.maps().ok()?.len() as u64;
    Some(vm::max_map_count().ok()?.saturating_sub(used + SPARE_MAPPINGS))
}

/// How many malloc arenas threads may make. glibc's rule is 8 a core, unless it is told otherwise.
pub(crate) fn most_arenas() -> u64 {
    let told = std::env::var("MALLOC_ARENA_MAX").ok().and_then(|it| it.parse::<u16>().ok());
    told.filter(|&most| most > 0).map_or_else(|| 8 * cores(), u64::from)
}

fn under(resource: Resource, used: u64) -> Option<u64> {
    Some(getrlimit(resource).current?.saturating_sub(used))
}
