//! One project that has a file open in the editor, kept in step with the disk.
//!
//! Not every editor watches files, and none watches a shared configuration outside its folders. So the server
//! compares the project's files with how they were from time to time, and an editor's hint only brings that forward.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::error::Error;
use crate::gate::{Flags, Project, Setup, baseline};
use crate::workspace::{Overlay, Request, Stamp};
use crate::{paths, scan};

/// The pause after a look, as a multiple of the time that it took: when idle, and when the editor hints at a change.
const IDLE_REST: u32 = 100;
const HINTED_REST: u32 = 10;
const SHORTEST_IDLE_REST: Duration = Duration::from_secs(2);

pub struct OpenProject {
    root: PathBuf,
    overlay: Overlay,
    setup: Result<Arc<Setup>, Error>,
    /// The project's files, configuration and baselines, by their way from the root.
    stamps: BTreeMap<String, Option<Stamp>>,
    looked_at: Instant,
    look_took: Duration,
    is_hinted: bool,
}

impl OpenProject {
    pub fn open(root: PathBuf) -> Self {
        let (started, overlay) = (Instant::now(), Overlay::remembering());
        let setup = load(&root, &overlay);
        let stamps = setup.as_ref().map(|setup| stamps(setup, &overlay)).unwrap_or_default();
        Self { root, overlay, setup, stamps, looked_at: Instant::now(), look_took: started.elapsed(), is_hinted: false }
    }

    /// With no text, the file on disk counts again.
    pub fn set_text(&mut self, path: &str, text: Option<String>) {
        self.overlay.set(path, text);
    }

    /// What `check` says of one file.
    pub fn check(&self, path: &str) -> Result<Project, Error> {
        let setup = self.setup.clone()?;
        let scan = setup.scan_files(&self.root, &BTreeSet::from([path.to_owned()]), &self.overlay);
        let mut project = Project::review(setup, scan);
        baseline::apply(std::slice::from_mut(&mut project))?;
        Ok(project)
    }

    pub fn look_soon(&mut self) {
        self.is_hinted = true;
    }

    pub fn due(&self) -> Instant {
        let idle = SHORTEST_IDLE_REST.max(self.look_took * IDLE_REST);
        self.looked_at + if self.is_hinted { self.look_took * HINTED_REST } else { idle }
    }

    /// Returns whether anything may have changed.
    pub fn look_if_due(&mut self) -> bool {
        let started = Instant::now();
        if started < self.due() {
            return false;
        }
        self.overlay.forget_listings();
        let setup = load(&self.root, &self.overlay);
        let stamps = setup.as_ref().map(|setup| stamps(setup, &self.overlay)).unwrap_or_default();
        let has_changed = stamps != self.stamps || setup.is_err() || self.setup.is_err();
        if has_changed {
            self.overlay.forget_digests(|path| stamps.get(path).is_none_or(|now| self.stamps.get(path) != Some(now)));
            // An unchanged setup is kept, since it holds the models that it has read.
            (self.setup, self.stamps) = (setup, stamps);
        }
        (self.looked_at, self.look_took, self.is_hinted) = (Instant::now(), started.elapsed(), false);
        has_changed
    }
}

fn load(root: &Path, overlay: &Overlay) -> Result<Arc<Setup>, Error> {
    let request = Request { root: root.to_owned(), paths: vec![root.to_owned()] };
    Setup::load(request, &Flags::none(root), overlay).map(Arc::new)
}

fn stamps(setup: &Setup, overlay: &Overlay) -> BTreeMap<String, Option<Stamp>> {
    let root = &setup.request.root;
    let mut files = scan::files_asked_for(&setup.request, &setup.settings, overlay);
    files.extend(setup.origins.iter().map(|(_, origin)| origin.source.path.clone()));
    files.extend(setup.baselines().into_iter().map(|file| paths::relative(file, root)));
    files.iter().map(|path| (path.clone(), Stamp::of(&root.join(path)))).collect()
}
