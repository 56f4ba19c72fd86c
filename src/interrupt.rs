//! Holds an interrupt back while temporary files exist, so that they are removed before the process ends.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

struct Signals {
    holds: Mutex<usize>,
    /// There is no hold, so a signal ends the process at once.
    is_free: Arc<AtomicBool>,
    /// The number of the signal that came, or 0.
    pending: Arc<AtomicUsize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let (is_free, pending) = (Arc::new(AtomicBool::new(true)), Arc::default());
    for signal in [SIGINT, SIGTERM] {
        // Where a handler cannot be set, the signal keeps its usual effect.
        let _ = flag::register_conditional_default(signal, Arc::clone(&is_free))
            .and_then(|_| flag::register_usize(signal, Arc::clone(&pending), signal as usize));
    }
    Signals { holds: Mutex::new(0), is_free, pending }
});

/// An interrupt takes effect when the last of these is dropped. Make it before the files that it protects.
pub struct Hold(());

pub fn hold() -> Hold {
    let mut holds = SIGNALS.holds.lock().unwrap_or_else(PoisonError::into_inner);
    *holds += 1;
    SIGNALS.is_free.store(false, SeqCst);
    Hold(())
}

impl Hold {
    /// Whether the work should be given up, since the process is about to end.
    pub fn is_interrupted(&self) -> bool {
        SIGNALS.pending.load(SeqCst) != 0
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let mut holds = SIGNALS.holds.lock().unwrap_or_else(PoisonError::into_inner);
        *holds -= 1;
        SIGNALS.is_free.store(*holds == 0, SeqCst);
        if *holds == 0 && self.is_interrupted() {
            let _ = low_level::emulate_default_handler(SIGNALS.pending.load(SeqCst) as i32);
        }
    }
}
