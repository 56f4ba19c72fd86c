//! Jitter in JavaScript and TypeScript.

use super::{Dialect, Length, Precision, as_factor};
use crate::fix::{Factor, Patch};
use crate::index::Referent;
use crate::view::{Kind, Node};

pub struct JavaScript;

/// Whether it is declared as `name?: number`. A timer takes such a value, but arithmetic on it fails the type check.
fn is_optional<'p>(patch: &Patch<'_, 'p>, node: Node<'p>) -> bool {
    let is_marked = |variable: Node| {
        let after_name = variable.view.source.text.get(variable.name_span().end as usize..);
        after_name.is_some_and(|rest| rest.starts_with("?:"))
    };
    matches!(node.kind(), Kind::Name | Kind::Field)
        && patch.index.meaning(node).iter().any(|referent| matches!(*referent, Referent::Variable(it) if is_marked(it)))
}

impl Dialect for JavaScript {
    fn scale<'p>(&self, patch: &mut Patch<'_, 'p>, length: &Length<'p>, factor: Factor) {
        let may_be_null = length.amount.may_be_null && !length.amount.is_known;
        if may_be_null || length.declared.is_none() && is_optional(patch, length.node) {
            patch.doubt("the delay may be null or undefined");
        }
        let math = if patch.is_free("Math") { "Math" } else { "globalThis.Math" };
        let (open, close) = as_factor(length.node);
        let product = format!("{close} * {}", factor.operand(&format!("{math}.random()")).replace("1.0 ", "1 "));
        match length.precision {
            Precision::Whole => patch.wrap(length.node, &format!("{math}.round({open}"), &format!("{product})")),
            _ => patch.wrap(length.node, open, &product),
        }
    }

    fn scaled_sample(&self, factor: Factor) -> String {
        format!("delay * {}", factor.operand("Math.random()"))
    }

    fn random_sleep(&self) -> &'static str {
        "await new Promise((resolve) => setTimeout(resolve, Math.random() * 600_000));"
    }

    fn bounded_loop(&self) -> &'static str {
        "for (let attempt = 0; attempt < 5; attempt++) { … }"
    }

    fn backoff(&self) -> &'static str {
        "setTimeout(again, Math.random() * 1000 * 2 ** Math.min(attempt, 5));"
    }

    fn stable_key(&self) -> &'static str {
        "const idempotencyKey = crypto.randomUUID(); // above the retries"
    }
}
