use super::{Dialect, Length, is_pure};
use crate::fix::{Factor, Patch};
use crate::language::Language;
use crate::view::{Flags, Kind, Node};

pub struct Rust;

const HAS_RANDOM_RANGE: [u64; 2] = [0, 9];

/// A draw from free functions only, so that no generator is held across an `.await`.
fn draw(patch: &mut Patch, factor: Factor) -> String {
    let path = patch.focus.path();
    let is_restricted = |name: &str| {
        patch
            .index
            .manifests_above(path, "Cargo.toml")
            .any(|manifest| manifest.restricted.iter().any(|restricted| restricted == name))
    };
    let usable = |name| patch.index.version(path, Language::Rust, name).filter(|_| !is_restricted(name));
    let rooted = |name: &str| {
        if patch.focus.view.import(name).is_some_and(|import| import.module != name) {
            format!("::{name}")
        } else {
            name.to_owned()
        }
    };
    let range = || format!("{}::random_range({:?}..{:?})", rooted("rand"), factor.low, factor.high);
    match (usable("rand"), usable("fastrand")) {
        (Some(version), _) if version[..] >= HAS_RANDOM_RANGE[..] => range(),
        (Some(_), _) => factor.from_fraction(&format!("{}::random::<f64>()", rooted("rand"))),
        (None, Some(_)) => factor.from_fraction(&format!("{}::f64()", rooted("fastrand"))),
        (None, None) => {
            let suggested = range();
            patch.doubt(match is_restricted("rand") {
                true => "this crate's `rand` is optional, renamed or without its default features",
                false => "the crate has no random numbers yet: run `cargo add rand`",
            });
            suggested
        }
    }
}

fn as_receiver(node: Node) -> (&'static str, &'static str) {
    let is_prefixed = node.has(Flags::WRAPPED) && node.text().starts_with(['*', '&']);
    let is_bracketed = node.has(Flags::WRAPPED)
        && node.text().starts_with('(')
        && node.children().next().is_some_and(|first| first.span().start > node.span().start);
    if is_prefixed || !is_bracketed && !matches!(node.kind(), Kind::Name | Kind::Field | Kind::Call | Kind::Index) {
        ("(", ")")
    } else {
        ("", "")
    }
}

fn bare(operand: &str) -> &str {
    operand.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or(operand)
}

impl Dialect for Rust {
    fn scale<'p>(&self, patch: &mut Patch<'_, 'p>, length: &Length<'p>, factor: Factor) {
        let (drawn, (open, close)) = (draw(patch, factor), as_receiver(length.node));
        match length.declared.filter(|declared| !declared.ends_with("Duration")) {
            Some(number @ ("u32" | "u64" | "usize" | "i32" | "i64")) => {
                patch.wrap(length.node, &format!("({open}"), &format!("{close} as f64 * {drawn}) as {number}"))
            }
            None if length.precision == super::Precision::Whole => {
                patch.wrap(length.node, &format!("({open}"), &format!("{close} as f64 * {drawn}) as _"))
            }
            other => {
                if other.is_some()
                    || length.node.text().starts_with('&')
                    || length.precision != super::Precision::Duration && !length.amount.is_duration
                {
                    patch.doubt("the argument may not be a plain `Duration`");
                }
                patch.wrap(length.node, open, &format!("{close}.mul_f64({})", bare(&drawn)));
            }
        }
    }

    /// The first tick of an interval is a moment, so a part of the period is added to it.
    fn scale_schedule<'p>(&self, patch: &mut Patch<'_, 'p>, first: Node<'p>, period: &Length<'p>, factor: Factor) {
        let is_constructed = period.node.is(Kind::Call)
            && period.node.receiver().is_some_and(|of| of.name() == "Duration")
            && period.node.args().all(is_pure);
        if (is_pure(period.node) || is_constructed)
            && !period.amount.is_a_deadline
            && matches!(first.kind(), Kind::Name | Kind::Field | Kind::Call | Kind::Operator)
        {
            let (drawn, (open, close)) = (draw(patch, Factor::UP_TO_ALL), as_receiver(period.node));
            match first.children().last().filter(|offset| first.name() == "+" && offset.text() == period.node.text()) {
                Some(offset) => patch.wrap(offset, open, &format!("{close}.mul_f64({drawn})")),
                None => patch.wrap(first, "", &format!(" + {open}{}{close}.mul_f64({drawn})", period.node.text())),
            }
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

    fn stable_key(&self) -> &'static str {
        "let idempotency_key = Uuid::new_v4(); // above the retries"
    }
}
