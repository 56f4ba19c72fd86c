//! Properties as Spring binds them: by relaxed names, with profiles over the shared settings.

use std::collections::{BTreeMap, BTreeSet};

use crate::finding::Fix;
use crate::schedule::text::{Hole, Text};
use crate::schedule::tree::Node;
use crate::schedule::vocabulary::VOCABULARY;
use crate::schedule::{fixes, timespan};
use crate::source::Place;
use crate::substring::Substring;
use crate::wait::{Answer, Delay};

/// How many times placeholders are filled in, since they nest and may loop.
const PLACEHOLDER_ROUNDS: usize = 4;
const LONGEST_VALUE_BYTES: usize = 1024;

pub struct Setting {
    /// The whole key, as it is spelled.
    pub name: String,
    pub node: Node,
}

pub struct Document {
    /// Empty if it holds under every profile.
    profile: String,
    /// By canonical key.
    pub settings: BTreeMap<String, Setting>,
}

/// A key in lower case, without `-` and `_`, and with `[0]` as `.0`.
pub fn canonical(key: &str) -> String {
    let kept = key.chars().filter(|c| !matches!(c, '-' | '_' | ']'));
    let dotted: String = kept.map(|c| if c == '[' { '.' } else { c.to_ascii_lowercase() }).collect();
    dotted.replace("..", ".")
}

impl Document {
    pub fn new(root: &Node, file_profile: &str) -> Self {
        let mut document = Self { profile: file_profile.to_owned(), settings: BTreeMap::new() };
        root.entries().iter().for_each(|(key, value)| document.add(key.clone(), value));
        let keys = ["spring.config.activate.onprofile", "spring.config.activate.onprofile.0", "spring.profiles"];
        if let Some(profile) = keys.iter().find_map(|key| document.settings.get(*key)?.node.scalar()) {
            document.profile = profile.to_owned();
        }
        document
    }

    fn add(&mut self, name: String, node: &Node) {
        node.entries().iter().for_each(|(key, value)| self.add(format!("{name}.{key}"), value));
        node.items().iter().enumerate().for_each(|(index, item)| self.add(format!("{name}[{index}]"), item));
        if node.scalar().is_some_and(|value| !matches!(value, "" | "~" | "null")) {
            self.settings.entry(canonical(&name)).or_insert(Setting { name, node: node.clone() });
        }
    }

    pub fn is_for_workbench(&self) -> bool {
        let profile = self.profile.to_ascii_lowercase();
        profile.split(['-', '_', '.']).any(|word| VOCABULARY.workbench_profiles.contains(word))
    }

    /// The settings below a key, each with the rest of its own.
    pub fn below(&self, prefix: &str) -> impl Iterator<Item = (&str, &Setting)> + use<'_> {
        let (start, skipped) = (format!("{prefix}."), prefix.len() + 1);
        self.settings.range(start..format!("{prefix}/")).map(move |(key, setting)| (key.substring(skipped..), setting))
    }
}

/// What one document's profile sees.
pub struct Settings<'a> {
    pub own: &'a Document,
    /// From the one that wins to the one that yields.
    layers: Vec<&'a Document>,
    /// The documents that may be laid over this one.
    overlays: Vec<&'a Document>,
}

impl<'a> Settings<'a> {
    pub fn new(own: &'a Document, all: &'a [Document]) -> Self {
        let others = all.iter().filter(|document| !std::ptr::eq(*document, own));
        let shared = others.clone().filter(|document| document.profile.is_empty());
        let overlays = others.filter(|document| own.profile.is_empty() || document.profile == own.profile);
        Self { own, layers: std::iter::once(own).chain(shared).collect(), overlays: overlays.collect() }
    }

    /// The first of `keys` that is set.
    pub fn first(&self, keys: &[String]) -> Option<&'a Setting> {
        keys.iter().find_map(|key| self.get(key))
    }

    pub fn get(&self, key: &str) -> Option<&'a Setting> {
        self.layers.iter().find_map(|layer| layer.settings.get(key))
    }

    /// The names in the map at `prefix`.
    pub fn names(&self, prefix: &str) -> BTreeSet<&'a str> {
        self.layers
            .iter()
            .flat_map(|layer| layer.below(prefix))
            .filter_map(|(rest, _)| rest.split('.').next())
            .collect()
    }

    /// A value with its placeholders filled in from other settings, or else from their defaults.
    pub fn text(&self, setting: &Setting) -> Text {
        let mut text = setting.node.text().unwrap_or_else(|| Text::empty(&setting.node.place.source));
        for _ in 0..PLACEHOLDER_ROUNDS {
            if !text.contains('{') || text.len() > LONGEST_VALUE_BYTES {
                break;
            }
            text = text.replacing(regex!(r"[$#]\{([^{}:]*)(?::([^{}]*))?\}"), |found| {
                let named = self.get(&canonical(&found[1])).and_then(|other| other.node.text());
                let default = || found.get(2).map(|default| text.slice(default.range()));
                let hole = || text.part(&found[0]).as_hole(Hole::computed_by(&found[0]));
                named.filter(|value| value.len() <= LONGEST_VALUE_BYTES).or_else(default).unwrap_or_else(hole)
            });
        }
        text.trimmed()
    }

    pub fn number(&self, setting: &Setting) -> Option<f64> {
        self.text(setting).parse().ok()
    }

    pub fn seconds(&self, setting: &Setting) -> Option<f64> {
        timespan::spring(&self.text(setting))
    }

    /// None if it is not set, or is filled in later.
    pub fn flag(&self, setting: Option<&Setting>) -> Option<bool> {
        match &*self.text(setting?).to_ascii_lowercase() {
            "true" | "on" | "yes" | "1" => Some(true),
            "false" | "off" | "no" | "0" => Some(false),
            _ => None,
        }
    }

    /// Whether a switch or an amount of jitter is written as false or zero, with no placeholder to change that.
    pub fn is_off(&self, setting: &Setting) -> bool {
        let is_off = self.flag(Some(setting)) == Some(false) || self.seconds(setting) == Some(0.0);
        is_off && !setting.node.scalar().is_some_and(|value| value.contains('{'))
    }

    /// The jitter that the first of `switches` gives, here or under another profile.
    pub fn jitter(&self, switches: &[String]) -> Option<Answer<Delay>> {
        if let Some(switch) = self.first(switches).filter(|switch| !self.is_off(switch)) {
            let is_certain = !switch.node.place.text().contains('{');
            return Some(switch.answer(if is_certain { Delay::Random } else { Delay::Switchable }, "this adds jitter"));
        }
        let mut elsewhere = self.overlays.iter().flat_map(|it| switches.iter().filter_map(|key| it.settings.get(key)));
        Some(elsewhere.find(|it| !self.is_off(it))?.answer(Delay::Switchable, "another profile adds jitter"))
    }

    /// The spread of a delay that is drawn at start-up, as by `${random.int(…)}`.
    pub fn drawn(&self, delay: &Setting) -> Option<Answer<Delay>> {
        let spread = Hole::within(&self.text(delay)).map(Hole::delay).filter(|delay| delay.spreads())?;
        Some(delay.answer(spread, "this differs between instances"))
    }
}

impl Setting {
    pub fn place(&self) -> &Place {
        &self.node.place
    }

    pub fn answer(&self, delay: Delay, why: &str) -> Answer<Delay> {
        Answer::new(delay, Some(self.place().clone().says(why)))
    }

    pub fn replaced(&self, description: &str, value: &str) -> Fix {
        fixes::edit(description.to_owned(), self.place().clone(), value.to_owned())
    }

    /// Adds settings beside this one, in its style. Their names are given in kebab case.
    pub fn with_siblings(&self, description: &str, siblings: &[(&str, &str)]) -> Fix {
        let Place { source, span } = self.place();
        let line = source.line_span(span.start);
        let before = source.text.get(line.start as usize..span.start as usize).unwrap_or_default();
        let parts = regex!(r"^(\s*(?:[\w\[\]-]+\.)*)([\w-]+)(\s*[:=]\s*|\s+)$").captures(before);
        let ends_entry =
            regex!(r"^[ \t]*(#[^\n]*)?(\s*$|\r?\n\s*[^\s,}])").is_match(source.text.substring(span.end as usize..));
        let is_own_line =
            |parts: &regex::Captures| ends_entry && span.end <= line.end && self.name.ends_with(&parts[2]);
        let Some(parts) = parts.filter(is_own_line) else {
            let code: Vec<_> = siblings.iter().map(|(name, value)| format!("{name}: {value}")).collect();
            return fixes::suggestion(description.to_owned(), code.join("\n"), "there is no plain place for it");
        };
        let spelled = |name: &str| match parts[2].contains(char::is_uppercase) {
            true => regex!("-(.)").replace_all(name, |it: &regex::Captures| it[1].to_uppercase()).into_owned(),
            false => name.to_owned(),
        };
        let lines: Vec<_> = siblings
            .iter()
            .map(|(name, value)| format!("{}{}{}{value}", &parts[1], spelled(name), &parts[3]))
            .collect();
        let code = lines.iter().map(|line| line.trim()).collect::<Vec<_>>().join("\n");
        let text = source.newline().to_owned() + &lines.join(source.newline());
        fixes::insert(description.to_owned(), self.place(), line.end, text, code)
    }
}
