//! Functions, types, constants and `use`.

use quote::ToTokens;
use syn::{Attribute, Generics, ImplItem, Item, TraitItem, UseTree};

use super::{Rust, at, fitted};
use crate::frontend::InlineTests;
use crate::limits;
use crate::source::Span;
use crate::view::{Draft, Flags, Import, Kind, Slot};

fn marks_a_test(attribute: &Attribute) -> bool {
    let path = attribute.path();
    if !path.is_ident("cfg") {
        return path
            .segments
            .last()
            .is_some_and(|last| last.ident == "test" || last.ident == "bench" || last.ident == "rstest");
    }
    let condition = attribute.meta.to_token_stream().to_string().replace(' ', "");
    let is_test = |term: &str| term == "test" || term.starts_with("feature=\"test");
    let terms: Vec<_> = condition.split(['(', ')', ',']).filter(|term| !matches!(*term, "" | "cfg")).collect();
    match terms.as_slice() {
        ["any", alternatives @ ..] => alternatives.iter().all(|term| is_test(term)),
        _ => terms
            .iter()
            .enumerate()
            .any(|(index, term)| is_test(term) && !terms[..index].iter().any(|outer| matches!(*outer, "not" | "any"))),
    }
}

impl<'s> Rust<'s> {
    pub(super) fn skips(&self, attributes: &[Attribute]) -> bool {
        self.tests == InlineTests::Skip && attributes.iter().any(marks_a_test)
    }

    pub(super) fn item(&mut self, item: &Item) -> Option<Draft<'s>> {
        let outer = (self.bounds.len(), self.self_type.clone());
        let lowered = match item {
            Item::Fn(it) if !self.skips(&it.attrs) => Some(self.function(&it.sig, Some(&it.block))),
            Item::Const(it) if !self.skips(&it.attrs) => Some(self.constant(&it.ident, &it.ty, &it.expr)),
            Item::Static(it) if !self.skips(&it.attrs) => Some(self.constant(&it.ident, &it.ty, &it.expr)),
            Item::Struct(it) if !self.skips(&it.attrs) => Some(self.structure(it)),
            Item::Enum(it) if !self.skips(&it.attrs) => Some(self.word(Kind::Class, &it.ident)),
            Item::Type(it) => Some(self.word(Kind::Class, &it.ident).with(Slot::Base, self.type_name(&it.ty))),
            Item::Trait(it) if !self.skips(&it.attrs) => Some(self.interface(it)),
            Item::Impl(it) if !self.skips(&it.attrs) => Some(self.implementation(it)),
            Item::Mod(it) if !self.skips(&it.attrs) => self.module(it),
            Item::Macro(it) if it.ident.is_none() && !self.skips(&it.attrs) => Some(self.invocation(&it.mac)),
            Item::Use(it) if !self.skips(&it.attrs) => {
                self.import(&it.tree, &mut Vec::new(), at(it.use_token.span).cover(at(it.semi_token.span)));
                None
            }
            _ => None,
        };
        self.bounds.truncate(outer.0);
        self.self_type = outer.1;
        lowered
    }

    /// An inline module's items join the file's own, and its name stands for the file.
    fn module(&mut self, module: &syn::ItemMod) -> Option<Draft<'s>> {
        let (name, span) = (module.ident.to_string(), at(module.mod_token.span));
        let members: &[&str] = if module.content.is_some() { &[] } else { &[&name] };
        self.facts.imports.push(Import::new(&name, "self", members, span));
        let (brace, items) = module.content.as_ref()?;
        let items: Vec<_> = items.iter().filter_map(|item| self.item(item)).collect();
        Some(Draft::new(Kind::Opaque, span.cover(at(brace.span.join()))).with(Slot::Item, items))
    }

    fn import(&mut self, tree: &UseTree, path: &mut Vec<String>, span: Span) {
        let depth = path.len();
        if depth > limits::COPIED_NAMES {
            return;
        }
        let local = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                self.import(&step.tree, path, span);
                None
            }
            UseTree::Group(group) => {
                group.items.iter().for_each(|tree| self.import(tree, path, span));
                None
            }
            UseTree::Glob(_) => Some("*".to_owned()),
            UseTree::Name(syn::UseName { ident }) | UseTree::Rename(syn::UseRename { ident, .. }) => {
                path.extend((ident != "self").then(|| ident.to_string()));
                if let UseTree::Rename(alias) = tree { Some(alias.rename.to_string()) } else { path.last().cloned() }
            }
        };
        if let (Some(local), [module, members @ ..]) = (local, path.as_slice()) {
            self.facts.imports.push(Import { local, module: module.clone(), members: members.to_vec(), span });
        }
        path.truncate(depth);
    }

    fn constant(&mut self, name: &syn::Ident, declared: &syn::Type, value: &syn::Expr) -> Draft<'s> {
        let target = self.word(Kind::Bind, name).with(Slot::Type, self.type_name(declared));
        fitted(
            Draft::new(Kind::Assign, target.span).with(Slot::Target, target).with(Slot::Value, self.expression(value)),
        )
    }

    fn enter(&mut self, generics: &Generics) {
        for parameter in generics.type_params() {
            self.bounds.push((parameter.ident.to_string(), self.bounded(&parameter.bounds)));
        }
        for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
            if let syn::WherePredicate::Type(syn::PredicateType {
                bounded_ty: syn::Type::Path(bounded), bounds, ..
            }) = predicate
                && let Some(name) = bounded.path.get_ident()
            {
                self.bounds.push((name.to_string(), self.bounded(bounds)));
            }
        }
    }

    fn structure(&mut self, item: &syn::ItemStruct) -> Draft<'s> {
        self.enter(&item.generics);
        let class = self.word(Kind::Class, &item.ident);
        let fields: Vec<_> = item
            .fields
            .iter()
            .enumerate()
            .map(|(position, field)| {
                let bind = match &field.ident {
                    Some(name) => self.word(Kind::Bind, name),
                    None => Draft::leaf(Kind::Bind, position.to_string(), class.span),
                };
                bind.flag_if(matches!(field.vis, syn::Visibility::Inherited), Flags::PRIVATE)
                    .with(Slot::Type, self.type_name(&field.ty))
            })
            .collect();
        fitted(class.with(Slot::Item, fields))
    }

    fn interface(&mut self, item: &syn::ItemTrait) -> Draft<'s> {
        self.self_type = item.ident.to_string();
        let class = self
            .word(Kind::Class, &item.ident)
            .flag(Flags::INTERFACE)
            .with(Slot::Base, self.bounded(&item.supertraits).children);
        let methods = item.items.iter().filter_map(|member| match member {
            TraitItem::Fn(method) => Some(self.function(&method.sig, method.default.as_ref())),
            _ => None,
        });
        fitted(class.with(Slot::Item, methods))
    }

    fn implementation(&mut self, item: &syn::ItemImpl) -> Draft<'s> {
        self.enter(&item.generics);
        let target = self.type_name(&item.self_ty);
        self.self_type = target.name.rsplit('.').next().unwrap_or_default().to_owned();
        let class = Draft::leaf(Kind::Class, self.self_type.clone(), at(item.impl_token.span))
            .flag(Flags::EXTENSION)
            .with(Slot::Base, item.trait_.as_ref().map(|(path, _)| self.type_path(path)));
        let members = item.items.iter().filter_map(|member| match member {
            ImplItem::Fn(it) if !self.skips(&it.attrs) => Some(self.function(&it.sig, Some(&it.block))),
            ImplItem::Const(it) => Some(self.constant(&it.ident, &it.ty, &it.expr)),
            _ => None,
        });
        fitted(class.with(Slot::Item, members))
    }

    fn function(&mut self, signature: &syn::Signature, body: Option<&syn::Block>) -> Draft<'s> {
        let outer = self.bounds.len();
        self.enter(&signature.generics);
        let parameters: Vec<_> = signature
            .inputs
            .iter()
            .filter_map(|input| match input {
                syn::FnArg::Typed(typed) => Some(
                    self.parameter(&typed.pat, signature.fn_token.span).with(Slot::Type, self.type_name(&typed.ty)),
                ),
                syn::FnArg::Receiver(_) => None,
            })
            .collect();
        let result = match &signature.output {
            syn::ReturnType::Type(_, result) => Some(self.type_name(result)),
            syn::ReturnType::Default => None,
        };
        let body = body.map(|body| self.block(body)).map(|body| if result.is_some() { returning(body) } else { body });
        self.bounds.truncate(outer);
        let function = self.word(Kind::Function, &signature.ident).flag_if(signature.asyncness.is_some(), Flags::ASYNC);
        let function = function.flag_if(result.as_ref().is_some_and(|it| it.name.ends_with("Result")), Flags::FALLIBLE);
        fitted(function.with(Slot::Param, parameters).with(Slot::Type, result).with(Slot::Body, body))
    }
}

/// Makes a body's tail expression an explicit return.
pub(super) fn returning(mut body: Draft<'_>) -> Draft<'_> {
    if body.kind != Kind::Block {
        return body.returned();
    }
    let yields = body.flags.contains(Flags::YIELDS);
    let tail = body.children.pop_if(|tail| yields && tail.kind != Kind::Loop);
    body.flags.remove(Flags::YIELDS);
    body.with(Slot::Item, tail.map(Draft::returned))
}
