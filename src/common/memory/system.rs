//! What the operating system says about memory.

use std::fs;
use std::path::Path;

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// The least of the machine's memory, the limits of our cgroups and the process's own limits.
pub(super) fn available_bytes() -> u64 {
    const WHEN_UNKNOWN: u64 = 4 << 30;
    let mut system = System::new();
    system.refresh_memory();
    let physical = Some(system.total_memory()).filter(|&bytes| bytes > 0).unwrap_or(WHEN_UNKNOWN);
    // Only Linux has this file.
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let limits = [cgroup_limit(&groups, Path::new("/sys/fs/cgroup")), process_limit()];
    limits.into_iter().flatten().fold(physical, u64::min)
}

/// The lowest limit on the `groups` that a process is in, and on their ancestors.
///
/// sysinfo reads only the root, which finds a container's limit but not Slurm's or systemd's.
fn cgroup_limit(groups: &str, mount: &Path) -> Option<u64> {
    let limit_of = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (root, file) = match controllers {
            "" => (mount.to_owned(), "memory.max"),
            "memory" => (mount.join("memory"), "memory.limit_in_bytes"),
            _ => return None,
        };
        let read =
            |group| fs::read_to_string(root.join(group).join(file)).ok()?.trim().parse().ok();
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(read).min()
    };
    groups.lines().filter_map(limit_of).min()
}

/// How much more the process can allocate under `ulimit`, or `u64::MAX` if that sets no limit.
///
/// The program's code and the stacks of its threads count against the limit too. A sixteenth is
/// kept back for buffers, which nothing counts.
pub(super) fn left_by_ulimit() -> u64 {
    let Some(limit) = process_limit() else { return u64::MAX };
    (limit - limit / 16).saturating_sub(of_this_process(Process::virtual_memory).min(limit / 2))
}

/// What `ulimit -v` and `ulimit -d` allow.
#[cfg(unix)]
fn process_limit() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    // Elsewhere the limit on data does not cover mapped memory, which large allocations are.
    let data = cfg!(target_os = "linux").then_some(Resource::Data);
    [Resource::As].into_iter().chain(data).filter_map(|it| getrlimit(it).current).min()
}

#[cfg(not(unix))]
fn process_limit() -> Option<u64> {
    None
}

/// The memory that this process occupies now, or 0 if the system does not say.
pub(crate) fn resident_bytes() -> u64 {
    of_this_process(Process::memory)
}

fn of_this_process(measure: fn(&Process) -> u64) -> u64 {
    let Ok(own) = sysinfo::get_current_pid() else { return 0 };
    let mut system = System::new();
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, wanted);
    system.process(own).map_or(0, measure)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case::its_own("0::/job/small", Some(100))]
    #[case::an_ancestors("0::/job/step", Some(500))]
    #[case::none("0::/", None)]
    #[case::version_1("5:cpu:/job/small\n4:memory:/job\n0::/", Some(700))]
    #[case::a_container_that_sees_its_group_as_the_root("4:memory:/docker/1f", Some(900))]
    #[case::not_linux("", None)]
    fn the_lowest_cgroup_limit_is_found(#[case] groups: &str, #[case] limit: Option<u64>) {
        let mount = tempfile::tempdir().unwrap();
        for (file, text) in [
            ("job/memory.max", "500\n"),
            ("job/small/memory.max", "100\n"),
            ("job/step/memory.max", "max\n"),
            ("memory/memory.limit_in_bytes", "900\n"),
            ("memory/job/memory.limit_in_bytes", "700\n"),
        ] {
            let path = mount.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        assert_eq!(cgroup_limit(groups, mount.path()), limit);
    }
}
