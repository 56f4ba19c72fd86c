//! Reports go to stdout, and everything else to stderr.

use std::io::{self, Write};

use super::Error;

/// Writes bytes to stdout exactly as they are.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    deliver(io::stdout().lock(), bytes.as_ref())
}

/// Writes text to stdout, without its colours where they are not wanted.
pub fn print_styled(text: &str) -> Result<(), Error> {
    deliver(anstream::AutoStream::auto(io::stdout().lock()), text.as_bytes())
}

/// Writes text to stderr, without its colours where they are not wanted.
pub fn tell(text: &str) {
    // If stderr is gone, there is nowhere left to say so.
    let _ = anstream::stderr().write_all(text.as_bytes());
}

/// A reader that leaves early, as `head` does, changes nothing about the verdict.
fn deliver(mut stream: impl Write, bytes: &[u8]) -> Result<(), Error> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to stdout: {error}")))
        }
        _ => Ok(()),
    }
}
