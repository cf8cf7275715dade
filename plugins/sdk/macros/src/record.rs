//! Interfaces and messages: structs whose fields are all plain values.

use heck::ToSnakeCase;
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Field, Fields, Ident, LitStr, Type};

use crate::attributes::Attributes;

pub(crate) const FIELD_OPTIONS: [&str; 10] =
    ["unit", "default", "min", "max", "choices", "hidden", "detail", "constant", "since", "formerly"];

pub(crate) fn named_fields(input: &DeriveInput) -> syn::Result<Vec<(&Ident, &Field)>> {
    match &input.data {
        Data::Struct(data) if !matches!(data.fields, Fields::Unnamed(_)) => {
            Ok(data.fields.iter().filter_map(|field| Some((field.ident.as_ref()?, field))).collect())
        }
        _ => Err(syn::Error::new_spanned(&input.ident, "expected a struct with named fields")),
    }
}

/// An expression for the declaration of one field.
pub(crate) fn declaration(name: &Ident, field: &Field) -> syn::Result<TokenStream> {
    let cell: &Type = &field.ty;
    declaration_of(name, &Attributes::read(&field.attrs, &FIELD_OPTIONS)?, &quote!(#cell))
}

pub(crate) fn declaration_of(
    name: &Ident,
    attributes: &Attributes,
    cell: &TokenStream,
) -> syn::Result<TokenStream> {
    let text = |option: &str| attributes.text(option).map(Option::unwrap_or_default);
    let (unit, default, minimum, maximum) = (text("unit")?, text("default")?, text("min")?, text("max")?);
    let (choices, formerly): (Vec<LitStr>, Vec<LitStr>) =
        (attributes.list("choices")?, attributes.list("formerly")?);
    let (hidden, detail): (bool, bool) = (attributes.has("hidden"), attributes.has("detail"));
    let constant = attributes.has("constant");
    let since: TokenStream = attributes.value("since")?.unwrap_or_else(|| quote!(0));
    let (name, doc): (String, &str) = (name.unraw().to_string(), &attributes.doc);
    Ok(quote! {
        ::storm_sdk::__private::field::<#cell>(&::storm_sdk::__private::FieldOptions {
            name: #name, doc: #doc, unit: #unit, default: #default, minimum: #minimum, maximum: #maximum,
            choices: &[#(#choices),*], formerly: &[#(#formerly),*], hidden: #hidden, detail: #detail,
            constant: #constant, since: #since,
        })
    })
}

fn record(input: &DeriveInput) -> syn::Result<TokenStream> {
    let fields: Vec<(&Ident, &Field)> = named_fields(input)?;
    let declarations: Vec<TokenStream> =
        fields.iter().map(|(name, field)| declaration(name, field)).collect::<syn::Result<_>>()?;
    let (names, cells): (Vec<&Ident>, Vec<&Type>) =
        fields.iter().map(|(name, field)| (*name, &field.ty)).unzip();
    let own: &Ident = &input.ident;
    Ok(quote! {
        impl ::storm_sdk::__private::Record for #own {
            fn fields() -> ::std::vec::Vec<::storm_sdk::__private::Field> {
                ::std::vec![#(#declarations),*]
            }
            fn open(_columns: &mut ::storm_sdk::__private::Writers) {
                #(_columns.open::<#cells>();)*
            }
            fn read(_columns: &mut ::storm_sdk::__private::Readers) -> Self {
                Self { #(#names: _columns.next_cell()),* }
            }
            fn write(&self, _columns: &mut ::storm_sdk::__private::Writers) {
                #(_columns.next_cell(&self.#names);)*
            }
        }
    })
}

pub(crate) fn interface(input: &DeriveInput) -> syn::Result<TokenStream> {
    let attributes: Attributes = Attributes::read(&input.attrs, &["id", "commands"])?;
    let (own, doc, record): (&Ident, &str, TokenStream) = (&input.ident, &attributes.doc, record(input)?);
    let id: String =
        attributes.text("id")?.unwrap_or_else(|| format!("{}@1", own.to_string().to_snake_case()));
    let commands: Vec<Type> = attributes.list("commands")?;
    Ok(quote! {
        #record
        impl ::storm_sdk::Interface for #own {
            const ID: &'static str = #id;
            const DOC: &'static str = #doc;
            fn commands() -> ::std::vec::Vec<::storm_sdk::__private::Signature> {
                ::std::vec![#(::storm_sdk::__private::signature::<#commands>()),*]
            }
        }
    })
}

pub(crate) fn message(input: &DeriveInput) -> syn::Result<TokenStream> {
    let attributes: Attributes = Attributes::read(
        &input.attrs,
        &["of", "name", "optional", "starts", "starts_child", "earlier", "verb", "host"],
    )?;
    let (own, doc, record): (&Ident, &str, TokenStream) = (&input.ident, &attributes.doc, record(input)?);
    let name: String = attributes.text("name")?.unwrap_or_else(|| own.to_string().to_snake_case());
    let (owner, name): (TokenStream, String) = match (
        attributes.value("of")?,
        attributes.text("starts")?,
        attributes.text("starts_child")?,
        attributes.text("host")?,
    ) {
        (Some(interface), None, None, None) => (quote!(<#interface as ::storm_sdk::Interface>::ID), name),
        (None, Some(relation), None, None) => (quote!("storm:relations@1"), relation),
        (None, None, Some(relation), None) => (quote!("storm:children@1"), relation),
        (None, None, None, None) if attributes.has("earlier") => (quote!("storm:earlier@1"), name),
        (None, None, None, None) if let Some(verb) = attributes.text("verb")? => {
            (quote!("storm:verbs@1"), verb)
        }
        (None, None, None, Some(owner)) => (quote!(#owner), name),
        _ => {
            return Err(syn::Error::new_spanned(
                own,
                "give one of: of = Interface, starts = \"relation\", starts_child = \"relation\", verb = \"verb\", earlier",
            ));
        }
    };
    let optional: bool = attributes.has("optional");
    Ok(quote! {
        #record
        impl ::storm_sdk::Message for #own {
            const OWNER: &'static str = #owner;
            const NAME: &'static str = #name;
            const DOC: &'static str = #doc;
            const OPTIONAL: bool = #optional;
        }
    })
}
