//! Jitter in Rust.

use super::{Dialect, Length, Precision, is_pure};
use crate::fix::{Factor, Patch};
use crate::language::Language;
use crate::view::{Flags, Kind, Node};

pub struct Rust;

const HAS_RANDOM_RANGE: [u64; 2] = [0, 9];

/// Whether a dependency is optional, renamed or without its default features.
fn is_restricted(patch: &Patch, name: &str) -> bool {
    let mut manifests = patch.index.manifests_above(patch.focus.path(), "Cargo.toml");
    manifests.any(|manifest| manifest.restricted.iter().any(|restricted| restricted == name))
}

fn usable_version(patch: &Patch, name: &str) -> Option<Vec<u64>> {
    patch.index.version(patch.focus.path(), Language::Rust, name).filter(|_| !is_restricted(patch, name))
}

/// The path of a crate, rooted if something else has its name here.
fn crate_path(patch: &Patch, name: &str) -> String {
    let view = patch.focus.view;
    let is_hidden = view.import(name).is_some_and(|import| import.module != name);
    if is_hidden { format!("::{name}") } else { name.to_owned() }
}

/// A draw from free functions only, so that no generator is held across an `.await`.
fn draw(patch: &mut Patch, factor: Factor) -> String {
    let rand = crate_path(patch, "rand");
    match (usable_version(patch, "rand"), usable_version(patch, "fastrand")) {
        (Some(version), _) if version[..] >= HAS_RANDOM_RANGE[..] => {}
        (Some(_), _) => return factor.operand(&format!("{rand}::random::<f64>()")),
        (None, Some(_)) => return factor.operand(&format!("{}::f64()", crate_path(patch, "fastrand"))),
        (None, None) if is_restricted(patch, "rand") => {
            patch.doubt("this crate's `rand` is optional, renamed or without its default features");
        }
        (None, None) => patch.doubt("the crate has no random numbers yet: run `cargo add rand`"),
    }
    format!("{rand}::random_range({:?}..{:?})", factor.low, factor.high)
}

/// The brackets that an expression needs ahead of `.method()` or `as`.
fn as_receiver(node: Node) -> (&'static str, &'static str) {
    let starts_with = |marks: &[char]| node.has(Flags::WRAPPED) && node.text().starts_with(marks);
    let is_bracketed =
        starts_with(&['(']) && node.children().next().is_some_and(|first| first.span().start > node.span().start);
    let is_postfix = matches!(node.kind(), Kind::Name | Kind::Number | Kind::Field | Kind::Call | Kind::Index);
    if (is_postfix || is_bracketed) && !starts_with(&['*', '&']) { ("", "") } else { ("(", ")") }
}

/// `.mul_f64(…)`, without the brackets that a sum needs only as an operand.
fn times(drawn: &str) -> String {
    format!(".mul_f64({})", drawn.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or(drawn))
}

/// A method can be called only on an expression whose type is known without the call around it.
fn is_plain_duration(length: &Length) -> bool {
    let is_inferred = length.node.text().starts_with('&') || matches!(length.node.callee_name(), "into" | "default");
    let is_duration = length.precision == Precision::Duration || length.amount.is_duration;
    is_duration && !is_inferred && length.declared.is_none_or(|declared| declared.ends_with("Duration"))
}

impl Dialect for Rust {
    fn scale<'p>(&self, patch: &mut Patch<'_, 'p>, length: &Length<'p>, factor: Factor) {
        let (node, drawn) = (length.node, draw(patch, factor));
        let (open, close) = as_receiver(node);
        if length.precision == Precision::Whole {
            let is_digits = node.text().bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
            let (float, integer) = (if is_digits { ".0" } else { " as f64" }, length.declared.unwrap_or("_"));
            return patch.wrap(node, &format!("({open}"), &format!("{close}{float} * {drawn}) as {integer}"));
        }
        if !is_plain_duration(length) {
            patch.doubt("the argument may not be a plain `Duration`");
        }
        patch.wrap(node, open, &format!("{close}{}", times(&drawn)));
    }

    /// The first tick of an interval is a moment, so only a length that is added to it can be scaled.
    fn scale_first<'p>(&self, patch: &mut Patch<'_, 'p>, first: Node<'p>, period: &Length<'p>, factor: Factor) {
        let offset = first.children().last().filter(|_| first.is(Kind::Operator) && first.name() == "+");
        if offset.is_none() {
            patch.doubt("the argument is a moment, so the random part belongs in the length added to it");
        }
        self.scale(patch, &Length { node: offset.unwrap_or(first), ..*period }, factor);
    }

    fn scale_schedule<'p>(&self, patch: &mut Patch<'_, 'p>, first: Node<'p>, period: &Length<'p>, factor: Factor) {
        let (node, is_sum) = (period.node, first.is(Kind::Operator) && first.name() == "+");
        let is_constructed = node.receiver().is_some_and(|of| of.name() == "Duration") && node.args().all(is_pure);
        let takes_a_sum = is_sum || matches!(first.kind(), Kind::Name | Kind::Field | Kind::Call);
        if is_sum && first.children().last().is_some_and(|offset| offset.text() == node.text()) {
            self.scale_first(patch, first, period, Factor::UP_TO_ALL);
        } else if takes_a_sum && (is_pure(node) || is_constructed) && !period.amount.is_a_deadline {
            let ((open, close), part) = (as_receiver(node), times(&draw(patch, Factor::UP_TO_ALL)));
            patch.insert(first.span().end, format!(" + {open}{}{close}{part}", node.text()));
        }
        self.scale(patch, period, factor);
    }

    fn scaled_sample(&self, factor: Factor) -> String {
        format!("delay.mul_f64(rand::random_range({:?}..{:?}))", factor.low, factor.high)
    }

    fn random_sleep(&self) -> &'static str {
        "tokio::time::sleep(Duration::from_secs(rand::random_range(0..600))).await;"
    }

    fn bounded_loop(&self) -> &'static str {
        "for attempt in 0..5 { … }"
    }

    fn backoff(&self) -> &'static str {
        "sleep(Duration::from_secs(1 << attempt.min(5)).mul_f64(rand::random()))"
    }

    fn stable_key(&self) -> &'static str {
        "let idempotency_key = Uuid::new_v4(); // above the retries"
    }
}
