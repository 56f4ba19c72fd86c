//! Macro bodies, which syn leaves as tokens.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Expr, Pat, Token, token};

use super::{Rust, at, fitted};
use crate::limits;
use crate::view::{Draft, Flags, Kind, Slot};

/// The fallback arm has only a body.
struct SelectArm {
    awaited: Option<Expr>,
    pattern: Option<Pat>,
    body: Expr,
}

fn select_arms(input: ParseStream) -> syn::Result<Vec<SelectArm>> {
    if input.peek(syn::Ident) && input.peek2(Token![;]) {
        input.parse::<syn::Ident>()?;
        input.parse::<Token![;]>()?;
    }
    let mut arms = Vec::new();
    while !input.is_empty() {
        let (awaited, pattern) = if input.peek2(Token![=>]) {
            input.parse::<TokenTree>()?;
            (None, None)
        } else if input.peek2(token::Paren) && (input.peek3(Token![->]) || input.peek3(Token![=>])) {
            channel_head(input)?
        } else {
            future_head(input)?
        };
        input.parse::<Token![=>]>()?;
        arms.push(SelectArm { awaited, pattern, body: Expr::parse_with_earlier_boundary_rule(input)? });
        input.parse::<Option<Token![,]>>()?;
    }
    Ok(arms)
}

/// `pattern = future, if guard`, as in tokio and futures.
fn future_head(input: ParseStream) -> syn::Result<(Option<Expr>, Option<Pat>)> {
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    input.parse::<Token![=]>()?;
    let future = input.parse()?;
    if input.parse::<Option<Token![,]>>()?.is_some() {
        input.parse::<Token![if]>()?;
        input.parse::<Expr>()?;
    }
    Ok((Some(future), Some(pattern)))
}

/// `recv(channel) -> pattern` or `default(timeout)`, as in crossbeam.
fn channel_head(input: ParseStream) -> syn::Result<(Option<Expr>, Option<Pat>)> {
    let operation = syn::parse2(TokenStream::from_iter([input.parse::<TokenTree>()?, input.parse()?]))?;
    let pattern = input.parse::<Option<Token![->]>>()?.map(|_| Pat::parse_single(input)).transpose()?;
    Ok((Some(operation), pattern))
}

/// The body of `matches!`, without its guard.
fn pattern_test(input: ParseStream) -> syn::Result<(Expr, Pat)> {
    let subject = input.parse()?;
    input.parse::<Token![,]>()?;
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    input.parse::<TokenStream>()?;
    Ok((subject, pattern))
}

/// The body of `lazy_static!`, whose `static ref`s are plain statics once the `ref` is gone.
fn lazy_statics(body: TokenStream) -> Option<syn::File> {
    let is_ref = |token: &TokenTree| matches!(token, TokenTree::Ident(word) if word == "ref");
    syn::parse2(body.into_iter().filter(|token| !is_ref(token)).collect()).ok()
}

impl<'s> Rust<'s> {
    pub(super) fn invocation(&mut self, invocation: &syn::Macro) -> Draft<'s> {
        let name = self.path(&invocation.path);
        let span = name.span.cover(at(invocation.delimiter.span().close()));
        if self.macro_depth >= limits::MACRO_NESTING {
            return Draft::new(Kind::Opaque, span);
        }
        self.macro_depth += 1;
        let known = match &*name.name {
            "lazy_static" => lazy_statics(invocation.tokens.clone()).map(|file| {
                Draft::new(Kind::Opaque, span).with(Slot::Item, file.items.iter().filter_map(|item| self.item(item)))
            }),
            // What its branches declare belongs to the code around it.
            "cfg_if" => {
                let branches = self.fragments(invocation).into_iter();
                Some(Draft::new(Kind::Opaque, span).with(Slot::Item, branches.flat_map(|branch| branch.children)))
            }
            "matches" => invocation.parse_body_with(pattern_test).ok().map(|(subject, pattern)| {
                let subject = self.expression(&subject);
                self.pattern(Draft::new(Kind::Assign, span), &pattern).with(Slot::Value, subject)
            }),
            other if other.starts_with("select") => invocation.parse_body_with(select_arms).ok().map(|arms| {
                Draft::new(Kind::Select, span).with(Slot::Item, arms.iter().map(|arm| self.select_arm(arm)))
            }),
            _ => None,
        };
        let lowered = known.unwrap_or_else(|| {
            let arguments = self.arguments(invocation);
            match &*name.name {
                "vec" => Draft::new(Kind::List, span).with(Slot::Item, arguments),
                "panic" | "bail" | "unreachable" => Draft::new(Kind::Throw, span).with(Slot::Value, arguments),
                _ => {
                    Draft::new(Kind::Call, span).flag(Flags::MACRO).with(Slot::Callee, name).with(Slot::Arg, arguments)
                }
            }
        });
        self.macro_depth -= 1;
        lowered
    }

    fn select_arm(&mut self, arm: &SelectArm) -> Draft<'s> {
        let head = arm.awaited.as_ref().map(|awaited| {
            let awaited = self.expression(awaited);
            self.patterns(Draft::new(Kind::Arm, awaited.span), &arm.pattern).with(Slot::Test, awaited)
        });
        let body = self.expression(&arm.body);
        fitted(head.unwrap_or_else(|| Draft::new(Kind::Arm, body.span)).with(Slot::Body, body))
    }

    /// The body as expressions, else as statements, else in fragments.
    fn arguments(&mut self, invocation: &syn::Macro) -> Vec<Draft<'s>> {
        if let Ok(expressions) = invocation.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated) {
            return expressions.iter().map(|expression| self.expression(expression)).collect();
        }
        if let Ok(statements) = invocation.parse_body_with(syn::Block::parse_within) {
            return vec![self.statements(&statements, at(invocation.delimiter.span().join()))];
        }
        self.fragments(invocation)
    }

    /// The literals and blocks of a body that has a syntax of its own.
    fn fragments(&mut self, invocation: &syn::Macro) -> Vec<Draft<'s>> {
        let fragments = invocation.tokens.clone().into_iter().filter_map(|token| match token {
            TokenTree::Literal(literal) => Some(self.literal(&syn::Lit::new(literal))),
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                let statements = syn::Block::parse_within.parse2(group.stream()).ok()?;
                Some(self.statements(&statements, at(group.span())))
            }
            _ => None,
        });
        fragments.collect()
    }
}
