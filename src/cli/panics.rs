//! A panic while checking a file is listed as that file's problem, so the usual message would only be noise.

use std::sync::{Mutex, PoisonError};

use super::Error;

static LAST: Mutex<String> = Mutex::new(String::new());

/// Records panics instead of printing them, unless `RUST_BACKTRACE` asks for them.
pub fn silence() {
    let usual = std::env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0").then(std::panic::take_hook);
    std::panic::set_hook(Box::new(move |panic| {
        *LAST.lock().unwrap_or_else(PoisonError::into_inner) = panic.to_string().replace('\n', " ");
        if let Some(usual) = &usual {
            usual(panic);
        }
    }));
}

/// The error for a panic that nothing caught.
pub fn last() -> Error {
    Error::new(format!("jitterlint {}", LAST.lock().unwrap_or_else(PoisonError::into_inner)))
        .advise("this is a bug: please report it, with the command that you ran")
}
