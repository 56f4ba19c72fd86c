use crate::language::Language;
use crate::scan::Checked;
use crate::workspace::{Files, ReadError};

pub struct Analyser<'p>(&'p Files<'p>);

impl<'p> Analyser<'p> {
    pub fn new(files: &'p Files<'p>, _targets: &[String]) -> Self {
        Self(files)
    }

    pub fn check(&self, path: &str, _language: Language) -> Result<Checked, ReadError> {
        let view = self.0.view(path).map_err(Clone::clone)?;
        let directives =
            view.facts.directives.iter().map(|&span| crate::source::Place::new(&view.source, span)).collect();
        Ok(Checked { directives, ..Checked::default() })
    }
}
