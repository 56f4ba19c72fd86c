//! Calendar schedules outside source code, and the cron expressions of all hosts.

pub mod cron;
mod times;

use crate::scan::Checked;
use crate::workspace::{Files, ReadError};

pub fn check(_files: &Files, _path: &str) -> Result<Checked, ReadError> {
    Err(ReadError::Foreign)
}
