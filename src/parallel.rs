//! Threads with stacks deep enough for the parsers.
//!
//! Workers block on files that another worker is parsing, so a work-stealing pool could deadlock.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::limits;

fn builder() -> thread::Builder {
    thread::Builder::new().stack_size(limits::STACK_BYTES)
}

pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> std::io::Result<thread::Result<T>> {
    thread::scope(|scope| Ok(builder().spawn_scoped(scope, work)?.join()))
}

/// Maps `items` in order. The calling thread takes part, so a thread that cannot start costs only time.
pub fn map<T: Sync, R: Send>(threads: usize, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let drain = || {
        let claim = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < items.len());
        std::iter::from_fn(claim).map(|index| (index, work(&items[index]))).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        let helpers: Vec<_> =
            (1..threads.min(items.len())).filter_map(|_| builder().spawn_scoped(scope, drain).ok()).collect();
        let mut results = drain();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
