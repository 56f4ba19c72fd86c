//! Reads a file and those that it extends, and turns what is wrong with them into an error that points at the line.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Config, Origin};
use crate::error::{Error, did_you_mean};
use crate::paths;
use crate::source::{self, BOM, Place, Source};

/// `file` is absolute.
pub fn load(file: &Path, working_directory: &Path) -> Result<Config, Error> {
    let (mut file, mut chain) = (file.to_owned(), Vec::new());
    let mut config = Config::default();
    loop {
        let (source, base) = read(&file, working_directory, !chain.is_empty())?;
        let extends = base.extends.clone();
        config = base.beneath(config);
        chain.push(file.canonicalize().unwrap_or(file));
        let Some(named) = extends else { return Ok(config) };
        let place = Place::new(&source, named.span().into());
        file = extended(named.get_ref(), &chain, working_directory).map_err(|error| error.at(place))?;
    }
}

/// The file that the last one of `chain` names.
fn extended(named: &Path, chain: &[PathBuf], working_directory: &Path) -> Result<PathBuf, Error> {
    let folder = chain.last().and_then(|file| file.parent()).unwrap_or(working_directory);
    let Some(file) = folder.join(named).canonicalize().ok().filter(|file| file.is_file()) else {
        return Err(Error::new(format!("there is no file {} to extend", named.display()))
            .advise("`extends` takes the path of a file on this machine, relative to the file that says it"));
    };
    let Some(start) = chain.iter().position(|earlier| *earlier == file) else { return Ok(file) };
    let cycle = chain[start..].iter().chain([&file]).map(|file| paths::relative(file, working_directory));
    Err(Error::new(format!("`extends` goes round in a cycle: {}", Vec::from_iter(cycle).join(" → "))))
}

fn read(file: &Path, working_directory: &Path, is_shared: bool) -> Result<(Arc<Source>, Config), Error> {
    let shown = paths::relative(file, working_directory);
    let bytes = std::fs::read(file).map_err(|error| Error::new(format!("cannot read {shown}: {error}")))?;
    let text = source::decode(bytes).trim_start_matches(BOM).to_owned();
    let source = Arc::new(Source::new(working_directory.into(), shown, text));
    let mut config: Config = toml::from_str(&source.text).map_err(|error| explain(&error, &source))?;
    config.baseline = config.baseline.map(|baseline| file.parent().unwrap_or(file).join(baseline));
    let changes_analysis = config.fix.is_some() || config.models.is_some();
    config.origins = vec![Origin { source: Arc::clone(&source), is_shared, changes_analysis }];
    Ok((source, config))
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
