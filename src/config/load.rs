//! Reads the file, and turns what is wrong with it into an error that points at the line.

use std::path::Path;
use std::sync::Arc;

use super::Config;
use crate::error::{Error, did_you_mean};
use crate::paths;
use crate::source::{self, BOM, Place, Source};

/// `file` is absolute.
pub fn load(file: &Path, working_directory: &Path) -> Result<Config, Error> {
    let shown = paths::relative(file, working_directory);
    let bytes = std::fs::read(file).map_err(|error| Error::new(format!("cannot read {shown}: {error}")))?;
    let text = source::decode(bytes).trim_start_matches(BOM).to_owned();
    let source = Arc::new(Source::new(working_directory.into(), shown, text));
    let mut config: Config = toml::from_str(&source.text).map_err(|error| explain(&error, &source))?;
    config.baseline = config.baseline.map(|baseline| file.parent().unwrap_or(file).join(baseline));
    Ok(config)
}

fn explain(error: &toml::de::Error, source: &Arc<Source>) -> Error {
    let explained = unknown_name(error.message()).unwrap_or_else(|| Error::new(error.message().trim_end()));
    match error.span() {
        Some(span) => explained.at(Place::new(source, span.into())),
        None => Error { message: format!("{}: {}", source.path, explained.message), ..explained },
    }
}

/// serde gives the names that it expected only as prose: "unknown field `a`, expected `b` or `c`".
fn unknown_name(message: &str) -> Option<Error> {
    let (complaint, expected) = message.strip_prefix("unknown ")?.rsplit_once("`, expected ")?;
    let (kind, given) = complaint.split_once(" `")?;
    let kind = match kind {
        "field" => "key",
        "variant" => "value",
        other => other,
    };
    let advice = did_you_mean(given, expected.split('`').skip(1).step_by(2));
    Some(Error::new(format!("unknown {kind} `{given}`")).advise(advice.unwrap_or(format!("expected {expected}"))))
}
