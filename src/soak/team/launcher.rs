//! Telling from the environment whether `mpirun` or `srun` has started this process.

use std::env;
use std::fs::File;

/// What a launcher says about the processes that it has started.
pub struct Launch {
    /// The environment variable that says so.
    pub variable: &'static str,
    /// PMIx alone gives no more than a lower bound.
    pub processes: usize,
}

impl Launch {
    /// `None` if there is no launcher, or if it says that this is the only process.
    pub fn detect() -> Option<Self> {
        // A launcher that is run from an interactive shell passes that shell's variables on too,
        // but its processes have no terminal.
        let is_in_shell = is_in_slurm_shell();
        let was_typed = is_in_shell && File::open("/dev/tty").is_ok();
        let launch = |variable, is_inherited: bool| {
            let processes = number(variable).filter(|_| !is_inherited)?;
            Some(Self { variable, processes })
        };
        let sized = launch("OMPI_COMM_WORLD_SIZE", false)
            .or_else(|| launch("PMI_SIZE", was_typed))
            .or_else(|| launch("SLURM_STEP_NUM_TASKS", is_in_shell));
        match sized {
            Some(launch) => (launch.processes > 1).then_some(launch),
            None => launch("PMIX_RANK", was_typed)
                .map(|rank| Self { processes: rank.processes.saturating_add(1), ..rank }),
        }
    }
}

/// Whether this process descends from the shell of `srun --pty bash`. That shell is task 0 of a job
/// step, so Slurm's variables count shells, and not copies of this process.
fn is_in_slurm_shell() -> bool {
    env::var_os("SLURM_PTY_PORT").is_some()
        && number("SLURM_PROCID").unwrap_or(0) == 0
        && number("SLURM_TASK_PID") != Some(std::process::id() as usize)
}

fn number(variable: &str) -> Option<usize> {
    env::var(variable).ok()?.parse().ok()
}
