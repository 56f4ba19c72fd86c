//! Questions about single expressions, for the proof that a fix is safe.

use super::delay::{Tracer, Value};
use super::{Analyser, Site, calls};
use crate::view::Node;

impl<'p> Analyser<'p> {
    pub fn value(&self, expression: Node<'p>) -> Value<'p> {
        self.values.get(&expression, || Tracer::new(&self.sites).of(expression))
    }

    /// The least and the most seconds that a site waits.
    pub fn seconds(&self, site: &Site<'p>) -> Option<(f64, f64)> {
        Tracer::new(&self.sites).at_site(site, site.delay).range
    }

    pub fn site(&self, call: Node<'p>) -> Option<Site<'p>> {
        self.sites.site(call)
    }

    pub fn is_logging(&self, call: Node<'p>) -> bool {
        calls::is_logging(call)
    }

    pub fn reads_clock(&self, call: Node<'p>) -> bool {
        calls::reads_clock(&self.sites.index, call)
    }
}
