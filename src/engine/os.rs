//! All that is particular to Linux. Elsewhere no limit is known, and a failed spawn is the error.

/// The most processes that one of the system's limits allows.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ceiling {
    pub(super) limit: usize,
    pub(super) cause: &'static str,
}

/// What is left under each limit that could be read.
#[derive(Default)]
pub(super) struct Room {
    threads: Vec<(u64, &'static str)>,
    address_bytes: Option<u64>,
    memory_bytes: Option<u64>,
    /// How many malloc arenas the threads may create.
    arenas: u64,
}

const ADDRESS_SPACE: &str = "the address space allowed (ulimit -v)";
const ARENA_BYTES: u64 = 64 << 20;

impl Room {
    #[cfg(not(target_os = "linux"))]
    pub(super) fn measure() -> Self {
        Self::default()
    }

    /// For threads of `bytes_each`, beside those that other runs have taken.
    pub(super) fn thread_ceilings(
        &self,
        bytes_each: u64,
        taken_threads: usize,
        taken_bytes: u64,
    ) -> impl Iterator<Item = Ceiling> {
        let by_count = self.threads.iter().map(move |&(left, cause)| Ceiling {
            limit: (left as usize).saturating_sub(taken_threads),
            cause,
        });
        let by_size = self.address_bytes.map(|left| {
            // Each of the first threads gets an arena, and making one briefly takes twice its size.
            let left = left.saturating_sub(taken_bytes).saturating_sub(ARENA_BYTES);
            let with_an_arena_each = left / bytes_each.saturating_add(ARENA_BYTES);
            let with_all_arenas = left.saturating_sub(self.arenas * ARENA_BYTES) / bytes_each;
            let with_an_arena_each = with_an_arena_each.saturating_sub(taken_threads as u64);
            Ceiling {
                limit: with_an_arena_each.max(with_all_arenas) as usize,
                cause: ADDRESS_SPACE,
            }
        });
        by_count.chain(by_size)
    }

    pub(super) fn memory_ceilings(&self, bytes_each: u64) -> impl Iterator<Item = Ceiling> {
        // A growing vector may hold twice the address space that it fills.
        let address_bytes = self.address_bytes.map(|left| left / 2);
        [(self.memory_bytes, "the memory available"), (address_bytes, ADDRESS_SPACE)]
            .into_iter()
            .filter_map(move |(left, cause)| {
                Some(Ceiling { limit: (left? / bytes_each) as usize, cause })
            })
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) fn grow_futex_table(_threads: usize) {}

#[cfg(target_os = "linux")]
pub(super) use linux::grow_futex_table;

#[cfg(target_os = "linux")]
mod linux {
    use std::fs::read_to_string;

    use parking_lot::Mutex;

    use super::Room;

    /// A stack and a signal stack, each with its guard page.
    const MAPPINGS_PER_THREAD: u64 = 4;
    /// For the allocator and the rest of the program.
    const SPARE_MAPPINGS: u64 = 1024;
    /// For other programs.
    const SPARE_THREADS: u64 = 32;

    /// The number after `label` in a file. "unlimited" and "max" are none.
    fn number(path: &str, label: &str) -> Option<u64> {
        read_to_string(path).ok()?.split_once(label)?.1.split_whitespace().next()?.parse().ok()
    }

    fn left(limit: Option<u64>, used: Option<u64>, spare: u64) -> Option<u64> {
        Some(limit?.saturating_sub(used?).saturating_sub(spare))
    }

    /// The least that is left of a resource in this program's control group and those above it.
    fn left_in_cgroup(limit_file: &str, used_file: &str, spare: u64) -> Option<u64> {
        let groups = read_to_string("/proc/self/cgroup").ok()?;
        let group = groups.lines().find_map(|line| line.strip_prefix("0::"))?;
        let left_in = |group: &std::path::Path| {
            let read = |file| number(&format!("/sys/fs/cgroup{}/{file}", group.display()), "");
            left(read(limit_file), read(used_file), spare)
        };
        std::path::Path::new(group).ancestors().filter_map(left_in).min()
    }

    impl Room {
        pub(in crate::engine) fn measure() -> Self {
            let mappings =
                read_to_string("/proc/self/maps").ok().map(|it| it.lines().count() as u64);
            let mappings = left(number("/proc/sys/vm/max_map_count", ""), mappings, SPARE_MAPPINGS);
            let system_threads = number("/proc/loadavg", "/");
            let system = |path| left(number(path, ""), system_threads, SPARE_THREADS);
            let own = |limit, used, unit: u64| {
                let used = number("/proc/self/status", used).map(|used| used * unit);
                left(number("/proc/self/limits", limit), used, 0)
            };
            let threads = [
                (
                    mappings.map(|left| left / MAPPINGS_PER_THREAD),
                    "vm.max_map_count, at 4 mappings a thread",
                ),
                (system("/proc/sys/kernel/pid_max"), "kernel.pid_max"),
                (system("/proc/sys/kernel/threads-max"), "kernel.threads-max"),
                (own("Max processes", "Threads:", 1), "the threads allowed to a user (ulimit -u)"),
                (
                    left_in_cgroup("pids.max", "pids.current", SPARE_THREADS),
                    "the control group's pids.max",
                ),
            ];
            // glibc's rule: 8 arenas a core, unless it is told otherwise.
            let cores = read_to_string("/proc/stat").map_or(1, |it| it.matches("\ncpu").count());
            let arenas =
                std::env::var("MALLOC_ARENA_MAX").ok().and_then(|it| it.parse::<u16>().ok());
            Self {
                threads: threads
                    .into_iter()
                    .filter_map(|(left, cause)| Some((left?, cause)))
                    .collect(),
                address_bytes: own("Max address space", "VmSize:", 1024),
                memory_bytes: number("/proc/meminfo", "MemAvailable:").map(|kib| kib * 1024),
                arenas: arenas.filter(|&most| most > 0).map_or(8 * cores as u64, u64::from),
            }
        }
    }

    /// Recent kernels give each program a futex table sized for its cores, so thousands of
    /// sleeping threads share a few slots. The table belongs to the whole program: only grow it,
    /// and carry on if the kernel refuses.
    #[allow(unsafe_code)]
    pub(in crate::engine) fn grow_futex_table(threads: usize) {
        const PR_FUTEX_HASH: libc::c_int = 78;
        const SET_SLOTS: libc::c_ulong = 1;
        const GET_SLOTS: libc::c_ulong = 2;
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

        if threads < 256 {
            return;
        }
        let prctl = |operation: libc::c_ulong, slots: libc::c_ulong| {
            let unused: libc::c_ulong = 0;
            // SAFETY: std has no wrapper for this call. It takes integers only, and touches no
            // memory of ours.
            unsafe { libc::prctl(PR_FUTEX_HASH, operation, slots, unused, unused) }
        };
        let _guard = ONE_AT_A_TIME.lock();
        let wanted = (2 * threads).next_power_of_two();
        if usize::try_from(prctl(GET_SLOTS, 0)).is_ok_and(|slots| slots < wanted) {
            prctl(SET_SLOTS, wanted as libc::c_ulong);
        }
    }
}
