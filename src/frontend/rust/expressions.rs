//! Statements and expressions.

use quote::ToTokens;
use syn::{Expr, Lit, Stmt};

use super::items::returning;
use super::{Rust, at, fitted};
use crate::source::Span;
use crate::view::{Draft, Flags, Kind, Slot};

fn node<'s>(kind: Kind, token: proc_macro2::Span) -> Draft<'s> {
    Draft::new(kind, at(token))
}

impl<'s> Rust<'s> {
    pub(super) fn block(&mut self, block: &syn::Block) -> Draft<'s> {
        self.statements(&block.stmts, at(block.brace_token.span.join()))
    }

    pub(super) fn statements(&mut self, statements: &[Stmt], span: Span) -> Draft<'s> {
        let yields = matches!(
            statements.last(),
            Some(Stmt::Expr(_, None) | Stmt::Macro(syn::StmtMacro { semi_token: None, .. }))
        );
        statements.iter().fold(Draft::new(Kind::Block, span).flag_if(yields, Flags::YIELDS), |block, statement| {
            match statement {
                Stmt::Local(local) => block.with(Slot::Item, self.local(local)),
                Stmt::Item(item) => block.with(Slot::Item, self.item(item)),
                Stmt::Expr(expression, _) => block.with(Slot::Item, self.expression(expression)),
                Stmt::Macro(statement) => block.with(Slot::Item, self.invocation(&statement.mac)),
            }
        })
    }

    /// `let … else` becomes the `let`, then a branch on its pattern.
    fn local(&mut self, local: &syn::Local) -> impl Iterator<Item = Draft<'s>> + use<'s> {
        let assign = self.pattern(node(Kind::Assign, local.let_token.span), &local.pat);
        let assign = fitted(assign.with(Slot::Value, local.init.as_ref().map(|init| self.expression(&init.expr))));
        let otherwise = local.init.as_ref().and_then(|init| init.diverge.as_ref()).map(|(keyword, otherwise)| {
            let patterns = assign.children.iter().filter(|part| part.slot == Slot::Pattern).cloned();
            let test = node(Kind::Assign, keyword.span).with(Slot::Pattern, patterns);
            fitted(node(Kind::Branch, keyword.span).with(Slot::Test, test).with(Slot::Else, self.expression(otherwise)))
        });
        std::iter::once(assign).chain(otherwise)
    }

    fn each<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expr>) -> Vec<Draft<'s>> {
        expressions.into_iter().map(|expression| self.expression(expression)).collect()
    }

    pub(super) fn expression(&mut self, expression: &Expr) -> Draft<'s> {
        fitted(match expression {
            Expr::Lit(it) => self.literal(&it.lit),
            Expr::Path(it) => self.path(&it.path),
            Expr::Field(it) => self.member(Kind::Field, &it.member).with(Slot::Object, self.expression(&it.base)),
            Expr::Index(it) => node(Kind::Index, it.bracket_token.span.join())
                .with(Slot::Object, self.expression(&it.expr))
                .with(Slot::Key, self.expression(&it.index)),
            Expr::Call(it) => node(Kind::Call, it.paren_token.span.close())
                .with(Slot::Callee, self.expression(&it.func))
                .with(Slot::Arg, self.each(&it.args)),
            Expr::MethodCall(it) => {
                let method =
                    fitted(self.word(Kind::Field, &it.method).with(Slot::Object, self.expression(&it.receiver)));
                node(Kind::Call, it.paren_token.span.close())
                    .with(Slot::Callee, method)
                    .with(Slot::Arg, self.each(&it.args))
            }
            Expr::Macro(it) => self.invocation(&it.mac),
            Expr::Await(it) => self.expression(&it.base).wrapped(at(it.await_token.span)).flag(Flags::AWAITED),
            Expr::Try(it) => self.expression(&it.expr).wrapped(at(it.question_token.span)).flag(Flags::PROPAGATES),
            Expr::Reference(it) => self.expression(&it.expr).wrapped(at(it.and_token.span)),
            Expr::Paren(it) => self.expression(&it.expr).wrapped(at(it.paren_token.span.join())),
            Expr::Group(it) => self.expression(&it.expr),
            Expr::Unary(it) => match it.op {
                syn::UnOp::Deref(star) => self.expression(&it.expr).wrapped(at(star.span)),
                _ => self.symbol(Kind::Operator, &it.op).with(Slot::Item, self.expression(&it.expr)),
            },
            Expr::Binary(it) => self.binary(it),
            Expr::Range(it) => self
                .symbol(Kind::Operator, &it.limits)
                .named("..", Span::default())
                .with(Slot::Item, self.each(it.start.iter().chain(&it.end).map(|end| &**end))),
            Expr::Cast(it) => {
                let target = self.type_name(&it.ty);
                let span = if target.name.is_empty() { at(it.as_token.span) } else { target.span };
                Draft::leaf(Kind::Cast, target.name, span).with(Slot::Value, self.expression(&it.expr))
            }
            Expr::Struct(it) => self.record(it),
            Expr::Array(it) => node(Kind::List, it.bracket_token.span.join()).with(Slot::Item, self.each(&it.elems)),
            Expr::Tuple(it) => node(Kind::List, it.paren_token.span.join()).with(Slot::Item, self.each(&it.elems)),
            Expr::Repeat(it) => {
                node(Kind::List, it.bracket_token.span.join()).with(Slot::Item, self.expression(&it.expr))
            }
            Expr::Assign(it) => node(Kind::Assign, it.eq_token.span)
                .with(Slot::Target, self.expression(&it.left))
                .with(Slot::Value, self.expression(&it.right)),
            Expr::Let(it) => self
                .pattern(node(Kind::Assign, it.let_token.span), &it.pat)
                .with(Slot::Value, self.expression(&it.expr)),
            Expr::Block(it) => self.block(&it.block),
            Expr::Unsafe(it) => self.block(&it.block),
            Expr::Const(it) => self.block(&it.block),
            Expr::TryBlock(it) => self.block(&it.block),
            Expr::Async(it) => node(Kind::Function, it.async_token.span)
                .flag(Flags::ASYNC | Flags::ASYNC_BLOCK)
                .with(Slot::Body, returning(self.block(&it.block))),
            Expr::Closure(it) => {
                let parameters: Vec<_> =
                    it.inputs.iter().map(|input| self.parameter(input, it.inputs_begin.span)).collect();
                node(Kind::Function, it.inputs_begin.span)
                    .with(Slot::Param, parameters)
                    .with(Slot::Body, returning(self.expression(&it.body)))
            }
            other => self.control(other),
        })
    }

    fn control(&mut self, expression: &Expr) -> Draft<'s> {
        match expression {
            Expr::If(it) => node(Kind::Branch, it.if_token.span)
                .with(Slot::Test, self.expression(&it.cond))
                .with(Slot::Then, self.block(&it.then_branch))
                .with(Slot::Else, it.else_branch.as_ref().map(|(_, otherwise)| self.expression(otherwise))),
            Expr::Match(it) => {
                let head = Draft::new(Kind::Match, at(it.match_token.span).cover(at(it.brace_token.span.close())));
                let head = head.with(Slot::Test, self.expression(&it.expr));
                head.with(
                    Slot::Item,
                    it.arms.iter().map(|arm| {
                        fitted(
                            self.pattern(node(Kind::Arm, arm.fat_arrow_token.spans[0]), &arm.pat)
                                .with(Slot::Body, self.expression(&arm.body)),
                        )
                    }),
                )
            }
            Expr::Loop(it) => {
                self.repetition(it.loop_token.span, it.label.as_ref()).with(Slot::Body, self.block(&it.body))
            }
            Expr::While(it) => self
                .repetition(it.while_token.span, it.label.as_ref())
                .with(Slot::Test, self.expression(&it.cond))
                .with(Slot::Body, self.block(&it.body)),
            Expr::ForLoop(it) => self
                .pattern(self.repetition(it.for_token.span, it.label.as_ref()), &it.pat)
                .with(Slot::Source, self.expression(&it.expr))
                .with(Slot::Body, self.block(&it.body)),
            Expr::Return(it) => {
                node(Kind::Return, it.return_token.span).with(Slot::Value, self.each(it.expr.as_deref()))
            }
            Expr::Break(it) => {
                let exit = it
                    .label
                    .as_ref()
                    .map_or(node(Kind::Break, it.break_token.span), |label| self.word(Kind::Break, &label.ident));
                exit.with(Slot::Value, self.each(it.expr.as_deref()))
            }
            Expr::Continue(it) => it
                .label
                .as_ref()
                .map_or(node(Kind::Continue, it.continue_token.span), |label| self.word(Kind::Continue, &label.ident)),
            other => node(
                Kind::Opaque,
                other
                    .to_token_stream()
                    .into_iter()
                    .next()
                    .map_or_else(proc_macro2::Span::call_site, |token| token.span()),
            ),
        }
    }

    fn repetition(&self, keyword: proc_macro2::Span, label: Option<&syn::Label>) -> Draft<'s> {
        let name = label.map(|label| self.word(Kind::Loop, &label.name.ident).name);
        Draft { name: name.unwrap_or_default(), ..node(Kind::Loop, keyword) }
    }

    fn symbol(&self, kind: Kind, operator: &impl ToTokens) -> Draft<'s> {
        let span = operator
            .to_token_stream()
            .into_iter()
            .map(|token| at(token.span()))
            .reduce(Span::cover)
            .unwrap_or_default();
        Draft::leaf(kind, self.slice(span), span)
    }

    fn binary(&mut self, binary: &syn::ExprBinary) -> Draft<'s> {
        let operator = self.symbol(Kind::Operator, &binary.op);
        let (left, right) = (self.expression(&binary.left), self.expression(&binary.right));
        match self.slice(operator.span).strip_suffix('=') {
            Some("=" | "!" | "<" | ">") | None => operator.with(Slot::Item, [left, right]),
            Some(compound) => {
                Draft::leaf(Kind::Assign, compound, operator.span).with(Slot::Target, left).with(Slot::Value, right)
            }
        }
    }

    fn member(&self, kind: Kind, member: &syn::Member) -> Draft<'s> {
        match member {
            syn::Member::Named(name) => self.word(kind, name),
            syn::Member::Unnamed(index) => Draft::leaf(kind, index.index.to_string(), at(index.span)),
        }
    }

    fn record(&mut self, literal: &syn::ExprStruct) -> Draft<'s> {
        let span = self.path(&literal.path).span.cover(at(literal.brace_token.span.close()));
        let record = Draft::new(Kind::Record, span).with(Slot::Type, self.type_path(&literal.path));
        let record = record.with(
            Slot::Item,
            literal.fields.iter().map(|field| {
                fitted(self.member(Kind::Pair, &field.member).with(Slot::Value, self.expression(&field.expr)))
            }),
        );
        record.with(Slot::Item, self.each(literal.rest.as_deref()))
    }

    pub(super) fn literal(&self, literal: &Lit) -> Draft<'s> {
        let span = at(literal.span());
        match literal {
            Lit::Int(it) => Draft::leaf(Kind::Number, it.base10_digits().to_owned(), span),
            Lit::Float(it) => Draft::leaf(Kind::Number, it.base10_digits().to_owned(), span),
            Lit::Bool(_) => Draft::leaf(Kind::Constant, self.slice(span), span),
            _ => {
                let content = self.slice(span).split_once('"').and_then(|(_, rest)| rest.rsplit_once('"'));
                content.map_or(Draft::new(Kind::Text, span), |(text, _)| {
                    Draft::new(Kind::Text, span).named(text, Span::of(text, self.text))
                })
            }
        }
    }

    pub(super) fn path(&self, path: &syn::Path) -> Draft<'s> {
        let mut words = path.segments.iter().map(|segment| self.word(Kind::Field, &segment.ident));
        let Some(first) = words.next() else { return Draft::new(Kind::Opaque, Span::default()) };
        let root = match (&*first.name, path.segments.len()) {
            ("self", 1) => Draft::new(Kind::This, first.span),
            ("Self", _) => Draft::leaf(Kind::Name, self.self_type.clone(), first.span),
            ("None", 1) => Draft::leaf(Kind::Constant, "null", first.span),
            _ => Draft { kind: Kind::Name, ..first },
        };
        words.fold(root, |object, member| fitted(member.with(Slot::Object, object)))
    }
}
