//! Patterns and types.

use syn::punctuated::Punctuated;
use syn::{GenericArgument, Pat, PathArguments, Type, TypeParamBound};

use super::{Rust, at};
use crate::limits;
use crate::source::Span;
use crate::view::{Draft, Kind, Slot};

impl<'s> Rust<'s> {
    /// Adds to `node` what a pattern tests for, the variables it declares, and its guard.
    pub(super) fn pattern(&mut self, node: Draft<'s>, pattern: &Pat) -> Draft<'s> {
        match pattern {
            Pat::Ident(it) => {
                let word = self.word(Kind::Bind, &it.ident);
                let node = match word.name.starts_with(char::is_uppercase) {
                    true => node.with(Slot::Pattern, Draft { kind: Kind::Name, ..word }),
                    false => node.with(Slot::Target, word),
                };
                self.patterns(node, it.subpat.iter().map(|(_, inner)| &**inner))
            }
            Pat::Type(it) => {
                let mut node = self.pattern(node, &it.pat);
                let only = node.children.pop_if(|_| matches!(*it.pat, Pat::Ident(_)));
                node.with(Slot::Target, only.map(|bind| bind.with(Slot::Type, self.type_name(&it.ty))))
            }
            Pat::Guard(it) => self.pattern(node, &it.pat).with(Slot::Test, self.expression(&it.guard)),
            Pat::TupleStruct(it) => self.patterns(node.with(Slot::Pattern, self.path(&it.path)), &it.elems),
            Pat::Struct(it) => {
                it.fields.iter().fold(node.with(Slot::Pattern, self.path(&it.path)), |node, field| {
                    match (&field.member, &*field.pat) {
                        (syn::Member::Named(key), Pat::Ident(bound)) => node.with(
                            Slot::Target,
                            self.word(Kind::Bind, &bound.ident).with(Slot::Key, self.word(Kind::Text, key)),
                        ),
                        (_, inner) => self.pattern(node, inner),
                    }
                })
            }
            Pat::Path(it) => node.with(Slot::Pattern, self.path(&it.path)),
            Pat::Lit(it) => node.with(Slot::Pattern, self.literal(&it.lit)),
            Pat::Range(it) => node.with(Slot::Pattern, it.start.as_ref().map(|start| self.expression(start))),
            Pat::Tuple(it) => self.patterns(node, &it.elems),
            Pat::Slice(it) => self.patterns(node, &it.elems),
            Pat::Or(it) => self.patterns(node, &it.cases),
            Pat::Paren(it) => self.pattern(node, &it.pat),
            Pat::Reference(it) => self.pattern(node, &it.pat),
            _ => node,
        }
    }

    pub(super) fn patterns<'p>(&mut self, node: Draft<'s>, patterns: impl IntoIterator<Item = &'p Pat>) -> Draft<'s> {
        patterns.into_iter().fold(node, |node, pattern| self.pattern(node, pattern))
    }

    pub(super) fn parameter(&mut self, pattern: &Pat, near: proc_macro2::Span) -> Draft<'s> {
        let mut whole = self.pattern(Draft::new(Kind::Bind, at(near)), pattern);
        let is_plain =
            |only: &mut Draft| only.kind == Kind::Bind && only.children.iter().all(|part| part.slot != Slot::Key);
        if whole.children.len() == 1 { whole.children.pop_if(is_plain).unwrap_or(whole) } else { whole }
    }

    pub(super) fn type_name(&self, declared: &Type) -> Draft<'s> {
        let nameless = Draft::new(Kind::Type, Span::default());
        match declared {
            Type::Path(it) => self.type_path(&it.path),
            Type::Reference(it) => self.type_name(&it.elem),
            Type::Paren(it) => self.type_name(&it.elem),
            Type::TraitObject(it) => self.bounded(&it.bounds),
            Type::ImplTrait(it) => self.bounded(&it.bounds),
            Type::Slice(it) => nameless.named("[]", Span::default()).with(Slot::Item, self.type_name(&it.elem)),
            Type::Array(it) => nameless.named("[]", Span::default()).with(Slot::Item, self.type_name(&it.elem)),
            Type::Tuple(it) => nameless.with(Slot::Item, it.elems.iter().map(|part| self.type_name(part))),
            _ => nameless,
        }
    }

    pub(super) fn bounded(&self, bounds: &Punctuated<TypeParamBound, syn::Token![+]>) -> Draft<'s> {
        let traits = bounds.iter().filter_map(|bound| match bound {
            // A bound's own arguments are dropped: substituting them could double the tree at each step.
            TypeParamBound::Trait(bound) => Some(self.plain_type(&bound.path)),
            _ => None,
        });
        Draft::new(Kind::Type, Span::default()).with(Slot::Item, traits.take(limits::COPIED_NAMES))
    }

    fn plain_type(&self, path: &syn::Path) -> Draft<'s> {
        let span = path.segments.last().map_or_else(Span::default, |last| at(last.ident.span()));
        match path.segments.len() {
            1 if self.slice(span) == "Self" => Draft::leaf(Kind::Type, self.self_type.clone(), span),
            1 => Draft::leaf(Kind::Type, self.slice(span), span),
            _ => Draft::leaf(
                Kind::Type,
                path.segments.iter().map(|step| step.ident.to_string()).collect::<Vec<_>>().join("."),
                span,
            ),
        }
    }

    pub(super) fn type_path(&self, path: &syn::Path) -> Draft<'s> {
        let plain = self.plain_type(path);
        if let Some((_, bound)) = self.bounds.iter().rfind(|(name, _)| *name == plain.name) {
            return bound.clone();
        }
        let Some(PathArguments::AngleBracketed(list)) = path.segments.last().map(|last| &last.arguments) else {
            return plain;
        };
        let arguments = list.args.iter().filter_map(|argument| match argument {
            GenericArgument::Type(argument) => Some(self.type_name(argument)),
            _ => None,
        });
        plain.with(Slot::Item, arguments)
    }
}
