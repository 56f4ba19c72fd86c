//! Which cron runs a crontab, where the project shows it.

use crate::paths;
use crate::workspace::Files;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Daemon {
    /// It may be cronie, which has `RANDOM_DELAY`.
    Unknown,
    BusyBox,
    Debian,
    Supercronic,
}

impl Daemon {
    pub fn of_dockerfile(text: &str) -> Self {
        match Self::of_script(text) {
            _ if names_another(text) => Self::Unknown,
            _ if regex!(r"(?im)^\W*FROM\s.*(alpine|busybox)").is_match(text) => Self::BusyBox,
            _ if text.contains("supercronic") => Self::Supercronic,
            _ if regex!(r"(?i)FROM\s+(\S+\s+)?(\S+/)?(debian|ubuntu)\b").is_match(last_stage(text)) => Self::Debian,
            installed => installed,
        }
    }

    /// A script that also knows another package manager may run on any distribution.
    pub fn of_script(text: &str) -> Self {
        let installs =
            regex!(r"\bapt(-get)?\s[^;&|\n]*\binstall\b(?:[^;&|\n]|\\\r?\n)*\scron($|[\s;=])").is_match(text);
        let is_portable = regex!(r"\b(yum|dnf|zypper|pacman|apk)\b").is_match(text);
        if installs && !is_portable && !names_another(text) { Self::Debian } else { Self::Unknown }
    }

    /// A file in a Debian package runs under Debian's cron, unless the package asks for another.
    pub fn of_package(files: &Files, path: &str) -> Self {
        let folder = paths::ancestors(path).find(|folder| matches!(paths::file_name(folder), "debian" | "deb"));
        let asks_for_another = |folder| {
            let controls = ["control", "DEBIAN/control"].map(|name| files.read(&paths::join(folder, name)));
            controls.iter().flatten().any(|control| names_another(&control.text))
        };
        if folder.is_some_and(|folder| !asks_for_another(folder)) { Self::Debian } else { Self::Unknown }
    }

    /// Why `RANDOM_DELAY` does nothing here, if that is so.
    pub fn ignores_random_delay(self) -> Option<&'static str> {
        match self {
            Self::Unknown => None,
            Self::BusyBox => Some("BusyBox's cron ignores `RANDOM_DELAY`"),
            Self::Debian => Some("Debian's cron ignores `RANDOM_DELAY`"),
            Self::Supercronic => Some("Supercronic ignores `RANDOM_DELAY`"),
        }
    }
}

fn names_another(text: &str) -> bool {
    text.contains("cronie") || text.contains("systemd-cron")
}

/// The `FROM` line of the stage that becomes the image.
fn last_stage(dockerfile: &str) -> &str {
    regex!(r"(?im)^\W*FROM\s.*").find_iter(dockerfile).last().map_or("", |line| line.as_str())
}
