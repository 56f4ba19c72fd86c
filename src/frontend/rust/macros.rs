//! Macro bodies, which syn leaves as tokens.

use proc_macro2::TokenTree;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Expr, Pat, Token};

use super::{Rust, at, fitted};
use crate::limits;
use crate::view::{Draft, Flags, Kind, Slot};

/// `pattern = future, if guard => body`; the fallback arm has only a body.
struct SelectArm {
    awaited: Option<(Pat, Expr)>,
    body: Expr,
}

fn select_arms(input: ParseStream) -> syn::Result<Vec<SelectArm>> {
    if input.peek(syn::Ident) && input.peek2(Token![;]) {
        input.parse::<syn::Ident>()?;
        input.parse::<Token![;]>()?;
    }
    let mut arms = Vec::new();
    while !input.is_empty() {
        let awaited = if input.peek2(Token![=>]) {
            input.parse::<TokenTree>()?;
            None
        } else {
            let pattern = Pat::parse_multi_with_leading_vert(input)?;
            input.parse::<Token![=]>()?;
            let future = input.parse()?;
            if input.parse::<Option<Token![,]>>()?.is_some() {
                input.parse::<Token![if]>()?;
                input.parse::<Expr>()?;
            }
            Some((pattern, future))
        };
        input.parse::<Token![=>]>()?;
        arms.push(SelectArm { awaited, body: Expr::parse_with_earlier_boundary_rule(input)? });
        input.parse::<Option<Token![,]>>()?;
    }
    Ok(arms)
}

impl<'s> Rust<'s> {
    pub(super) fn invocation(&mut self, invocation: &syn::Macro) -> Draft<'s> {
        let name = self.path(&invocation.path);
        let span = name.span.cover(at(invocation.delimiter.span().close()));
        if self.macro_depth >= limits::MACRO_NESTING {
            return Draft::new(Kind::Opaque, span);
        }
        self.macro_depth += 1;
        let arms = name.name.starts_with("select").then(|| invocation.parse_body_with(select_arms).ok()).flatten();
        let lowered = match arms {
            Some(arms) => Draft::new(Kind::Select, span).with(Slot::Item, arms.iter().map(|arm| self.select_arm(arm))),
            None => {
                let arguments = self.arguments(invocation);
                match &*name.name {
                    "vec" => Draft::new(Kind::List, span).with(Slot::Item, arguments),
                    "panic" | "bail" | "unreachable" => Draft::new(Kind::Throw, span).with(Slot::Value, arguments),
                    _ => Draft::new(Kind::Call, span)
                        .flag(Flags::MACRO)
                        .with(Slot::Callee, name)
                        .with(Slot::Arg, arguments),
                }
            }
        };
        self.macro_depth -= 1;
        lowered
    }

    fn select_arm(&mut self, arm: &SelectArm) -> Draft<'s> {
        let head = arm.awaited.as_ref().map(|(pattern, future)| {
            let future = self.expression(future);
            self.pattern(Draft::new(Kind::Arm, future.span), pattern).with(Slot::Test, future)
        });
        let body = self.expression(&arm.body);
        fitted(head.unwrap_or_else(|| Draft::new(Kind::Arm, body.span)).with(Slot::Body, body))
    }

    /// The body as expressions, else as statements, else only its literals.
    fn arguments(&mut self, invocation: &syn::Macro) -> Vec<Draft<'s>> {
        if let Ok(expressions) = invocation.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated) {
            return expressions.iter().map(|expression| self.expression(expression)).collect();
        }
        if let Ok(statements) = invocation.parse_body_with(syn::Block::parse_within) {
            return vec![self.statements(&statements, at(invocation.delimiter.span().join()))];
        }
        let literals = invocation.tokens.clone().into_iter().filter_map(|token| match token {
            TokenTree::Literal(literal) => Some(self.literal(&syn::Lit::new(literal))),
            _ => None,
        });
        literals.collect()
    }
}
