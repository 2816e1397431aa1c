//! The limits of this program's control groups, of version 1 or 2.

use std::fs::read_to_string;
use std::path::{Path, PathBuf};

use procfs::ProcessCGroups;
use procfs::process::MountInfos;

/// The folders of the program's own groups and of those above them, whose limits hold too.
#[derive(Default)]
pub(super) struct Groups {
    memory: Vec<PathBuf>,
    pids: Vec<PathBuf>,
}

/// What a version calls the limit, the use, and the lines of `memory.stat` for cached files.
const MEMORY_NAMES: [(&str, &str, [&str; 2]); 2] = [
    ("memory.max", "memory.current", ["active_file", "inactive_file"]),
    (
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        ["total_active_file", "total_inactive_file"],
    ),
];

/// Version 1 writes "no limit" as a number near 2^63.
const NO_LIMIT: u64 = 1 << 62;

impl Groups {
    pub(super) fn find(groups: &ProcessCGroups, mounts: &MountInfos) -> Self {
        let folders = |controller: &str| {
            let mut folders = Vec::new();
            for mount in mounts.iter() {
                let group = groups.0.iter().find(|group| match &*mount.fs_type {
                    "cgroup2" => group.hierarchy == 0,
                    "cgroup" if mount.super_options.contains_key(controller) => {
                        group.controllers.iter().any(|name| name == controller)
                    }
                    _ => false,
                });
                // A container mounts only its own part of the tree.
                if let Some(group) = group
                    && let Ok(below) = Path::new(&group.pathname).strip_prefix(&mount.root)
                {
                    folders.extend(below.ancestors().map(|it| mount.mount_point.join(it)));
                }
            }
            folders
        };
        Self { memory: folders("memory"), pids: folders("pids") }
    }

    pub(super) fn memory_left(&self) -> Option<u64> {
        let left = |folder: &Path, (limit, used, cached): (&str, &str, [&str; 2])| {
            let limit = number(folder, limit).filter(|&limit| limit < NO_LIMIT)?;
            // The kernel drops cached files before it kills anything.
            let stat = read_to_string(folder.join("memory.stat")).unwrap_or_default();
            let lines = stat.lines().filter_map(|line| line.split_once(' '));
            let cached = lines.filter(|(name, _)| cached.contains(name));
            let cached = cached.filter_map(|(_, bytes)| bytes.parse::<u64>().ok()).sum();
            Some(limit.saturating_sub(number(folder, used)?.saturating_sub(cached)))
        };
        let least = |it: &PathBuf| MEMORY_NAMES.iter().filter_map(|&names| left(it, names)).min();
        self.memory.iter().filter_map(least).min()
    }

    pub(super) fn tasks_left(&self) -> Option<u64> {
        let left = |it| Some(number(it, "pids.max")?.saturating_sub(number(it, "pids.current")?));
        self.pids.iter().map(PathBuf::as_path).filter_map(left).min()
    }
}

/// A file that is missing, or that says "max", has none.
fn number(folder: &Path, file: &str) -> Option<u64> {
    read_to_string(folder.join(file)).ok()?.trim().parse().ok()
}

#[cfg(test)]
mod tests {
    use procfs::FromBufRead;

    use super::*;

    /// The memory and tasks left. Each mount is a root, a folder, and a type with its options.
    fn left(
        groups: &str,
        mounts: &[(&str, &str, &str)],
        files: &[(&str, &str)],
    ) -> (Option<u64>, Option<u64>) {
        let top = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = top.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, format!("{text}\n")).unwrap();
        }
        let line = |&(root, folder, kind): &(&str, &str, &str)| {
            format!("40 36 0:36 {root} {} rw - {kind}\n", top.path().join(folder).display())
        };
        let mounts: String = mounts.iter().map(line).collect();
        let groups = Groups::find(
            &ProcessCGroups::from_buf_read(groups.as_bytes()).unwrap(),
            &MountInfos::from_buf_read(mounts.as_bytes()).unwrap(),
        );
        (groups.memory_left(), groups.tasks_left())
    }

    const VERSION_2: (&str, &str, &str) = ("/", "all", "cgroup2 cgroup2 rw");

    #[test]
    fn version_2_takes_the_tightest_group_above_and_does_not_count_cached_files() {
        let files = [
            ("all/user/memory.max", "1000"),
            ("all/user/memory.current", "900"),
            ("all/user/memory.stat", "anon 600\nfile 300\ninactive_file 200\nactive_file 50"),
            ("all/user/pids.max", "max"),
            ("all/user/pids.current", "70"),
            ("all/user/job/memory.max", "800"),
            ("all/user/job/memory.current", "100"),
            ("all/user/job/pids.max", "50"),
            ("all/user/job/pids.current", "8"),
            ("all/other/memory.max", "1"),
            ("all/other/memory.current", "1"),
        ];
        assert_eq!(left("0::/user/job\n", &[VERSION_2], &files), (Some(350), Some(42)));
    }

    #[test]
    fn version_1_has_a_tree_for_each_controller_and_a_container_sees_part_of_it() {
        let mounts = [
            ("/docker/abc", "memory", "cgroup cgroup rw,memory"),
            ("/", "pids", "cgroup cgroup rw,pids"),
            VERSION_2,
        ];
        let files = [
            ("memory/memory.limit_in_bytes", "5000"),
            ("memory/memory.usage_in_bytes", "3000"),
            ("memory/memory.stat", "inactive_file 7\ntotal_inactive_file 1000"),
            ("pids/job/pids.max", "10"),
            ("pids/job/pids.current", "12"),
        ];
        let groups = "8:pids:/job\n4:memory:/docker/abc\n0::/\n";
        assert_eq!(left(groups, &mounts, &files), (Some(3000), Some(0)));
    }

    #[test]
    fn a_group_without_limits_gives_none() {
        let files = [
            ("all/memory.max", "max"),
            ("all/memory.current", "5"),
            ("memory/memory.limit_in_bytes", "9223372036854771712"),
            ("memory/memory.usage_in_bytes", "5"),
        ];
        let mounts = [VERSION_2, ("/", "memory", "cgroup cgroup rw,memory")];
        assert_eq!(left("4:memory:/\n0::/\n", &mounts, &files), (None, None));
    }
}
