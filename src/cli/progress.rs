//! A progress bar, for scans that are long enough to need one.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::scan::Progress;

const PATIENCE: Duration = Duration::from_secs(1);
const FRAME: Duration = Duration::from_millis(100);

impl Progress for ProgressBar {
    fn add(&self, files: usize) {
        self.inc_length(files as u64);
    }

    fn advance(&self) {
        self.inc(1);
    }
}

/// Runs `work`, and draws its progress if stderr is a terminal and a second has passed.
pub fn showing<T>(work: impl FnOnce(&dyn Progress) -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work(&());
    }
    let bar = &ProgressBar::with_draw_target(Some(0), ProgressDrawTarget::hidden());
    thread::scope(|scope| {
        let (_working, done) = mpsc::channel::<()>();
        let draw = move || {
            let outlasts = |time| done.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            if outlasts(PATIENCE) {
                let style = ProgressStyle::with_template("Checking {bar:30} {human_pos}/{human_len} files");
                bar.set_style(style.expect("the template is valid"));
                bar.set_draw_target(ProgressDrawTarget::stderr());
                while outlasts(FRAME) {
                    bar.tick();
                }
                bar.finish_and_clear();
            }
        };
        // If the thread cannot start, the scan goes on without a bar.
        let _ = thread::Builder::new().spawn_scoped(scope, draw);
        work(bar)
    })
}
