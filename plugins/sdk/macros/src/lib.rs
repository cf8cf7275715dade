//! The derive macros of `storm-sdk`, which documents them.

mod attributes;
mod kind;
mod node;
mod record;

use proc_macro::TokenStream;
use syn::DeriveInput;

fn derive(
    input: TokenStream,
    expand: impl FnOnce(&DeriveInput) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    syn::parse(input).and_then(|input| expand(&input)).unwrap_or_else(syn::Error::into_compile_error).into()
}

#[proc_macro_derive(Interface, attributes(storm))]
pub fn interface(input: TokenStream) -> TokenStream {
    derive(input, record::interface)
}

#[proc_macro_derive(Message, attributes(storm))]
pub fn message(input: TokenStream) -> TokenStream {
    derive(input, record::message)
}

#[proc_macro_derive(Capacity, attributes(storm))]
pub fn capacity(input: TokenStream) -> TokenStream {
    derive(input, |input| kind::expand(input, false))
}

#[proc_macro_derive(Relation, attributes(storm))]
pub fn relation(input: TokenStream) -> TokenStream {
    derive(input, |input| kind::expand(input, true))
}

#[proc_macro_derive(Node, attributes(storm))]
pub fn node(input: TokenStream) -> TokenStream {
    derive(input, node::expand)
}
