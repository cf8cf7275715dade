//! Reads doc comments and `#[storm(...)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprLit, Lit, Meta, Token};

pub(crate) struct Attributes {
    pub(crate) doc: String,
    options: Vec<Meta>,
}

impl Attributes {
    pub(crate) fn read(attributes: &[Attribute], allowed: &[&str]) -> syn::Result<Self> {
        let (mut lines, mut options): (Vec<String>, Vec<Meta>) = (Vec::new(), Vec::new());
        for attribute in attributes {
            if attribute.path().is_ident("doc") {
                lines.extend(text_of(&attribute.meta).map(|line| line.trim().to_owned()));
            } else if attribute.path().is_ident("storm") {
                options.extend(attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)?);
            }
        }
        match options.iter().find(|option| !allowed.iter().any(|name| option.path().is_ident(name))) {
            Some(unknown) => {
                Err(syn::Error::new_spanned(unknown, format!("expected one of: {}", allowed.join(", "))))
            }
            None => Ok(Self { doc: lines.join(" "), options }),
        }
    }

    fn find(&self, name: &str) -> Option<&Meta> {
        self.options.iter().find(|option| option.path().is_ident(name))
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    pub(crate) fn text(&self, name: &str) -> syn::Result<Option<String>> {
        let text = |option: &Meta| {
            text_of(option).ok_or_else(|| syn::Error::new_spanned(option, format!("write {name} = \"...\"")))
        };
        self.find(name).map(text).transpose()
    }

    /// What follows `name =`, whatever it is.
    pub(crate) fn value(&self, name: &str) -> syn::Result<Option<TokenStream>> {
        let value =
            |option: &Meta| option.require_name_value().map(|pair| &pair.value).map(|value| quote!(#value));
        self.find(name).map(value).transpose()
    }

    pub(crate) fn list<Item: syn::parse::Parse>(&self, name: &str) -> syn::Result<Vec<Item>> {
        let Some(option) = self.find(name) else { return Ok(Vec::new()) };
        Ok(option
            .require_list()?
            .parse_args_with(Punctuated::<Item, Token![,]>::parse_terminated)?
            .into_iter()
            .collect())
    }
}

fn text_of(meta: &Meta) -> Option<String> {
    match &meta.require_name_value().ok()?.value {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    }
}
