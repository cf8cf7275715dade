//! Tree nodes: structs of ports and memory.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{DeriveInput, Field, Ident, Type};

use crate::attributes::Attributes;
use crate::kind::seen_as_role;
use crate::record::{FIELD_OPTIONS, declaration_of, named_fields};

const SHAPES: [&str; 4] = ["action", "condition", "decorator", "control"];
const PORTS: [&str; 4] = ["input", "required", "output", "inout"];

struct Member {
    declare: TokenStream,
    read: TokenStream,
    /// None for a view, which has no column.
    is_written: Option<bool>,
}

pub(crate) fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let attributes: Attributes = Attributes::read(&input.attrs, &[&SHAPES[..], &["name", "sends"]].concat())?;
    let (own, doc): (&Ident, &str) = (&input.ident, &attributes.doc);
    let name: String = attributes.text("name")?.unwrap_or_else(|| own.to_string());
    let shape: &str = SHAPES.into_iter().find(|shape| attributes.has(shape)).unwrap_or(SHAPES[0]);
    let (mut members, mut open, mut write): (Vec<Member>, Vec<TokenStream>, Vec<TokenStream>) =
        Default::default();
    for (name, field) in named_fields(input)? {
        let member: Member =
            member(name, field, members.iter().filter(|member| member.is_written.is_some()).count())?;
        if member.is_written == Some(true) {
            let (cell, position): (&Type, usize) = (&field.ty, open.len());
            open.push(quote!(_columns.open::<#cell>();));
            write.push(quote!(_columns.put(#position, &self.#name);));
        }
        members.push(member);
    }
    let (declare, read) =
        (members.iter().map(|member| &member.declare), members.iter().map(|member| &member.read));
    let written = members.iter().filter_map(|member| member.is_written);
    let (sends, has_children): (Vec<Type>, bool) = (attributes.list("sends")?, SHAPES[2..].contains(&shape));
    Ok(quote! {
        impl ::storm_sdk::__private::Ports for #own {
            const SENDS: &'static [fn() -> ::std::any::TypeId] = &[#(::std::any::TypeId::of::<#sends>),*];
            const WRITTEN: &'static [bool] = &[#(#written),*];
            const HAS_CHILDREN: bool = #has_children;
            fn describe() -> ::storm_sdk::Declaration {
                let mut kind = ::storm_sdk::Declaration::new(#name, #doc, ::std::option::Option::None);
                #(#declare)*
                #(kind.add_sent::<#sends>();)*
                kind.make_node(#shape, #has_children);
                kind
            }
            fn open(_columns: &mut ::storm_sdk::__private::Writers) {
                #(#open)*
            }
            #[inline(always)]
            fn read(_columns: &mut ::storm_sdk::__private::Readers, _views: &mut ::storm_sdk::__private::Views) -> Self {
                Self { #(#read),* }
            }
            #[inline(always)]
            fn write(&self, _columns: &mut ::storm_sdk::__private::Writers) {
                #(#write)*
            }
        }
    })
}

fn member(name: &Ident, field: &Field, column: usize) -> syn::Result<Member> {
    let attributes: Attributes =
        Attributes::read(&field.attrs, &[&FIELD_OPTIONS[..], &PORTS, &["of"]].concat())?;
    let (own, text): (&Type, String) = (&field.ty, name.unraw().to_string());
    let port: &str = PORTS.into_iter().find(|port| attributes.has(port)).unwrap_or_default();
    Ok(match seen_as_role(own) {
        Some(false) => {
            let of: String = attributes.text("of")?.unwrap_or_else(|| "self".to_owned());
            Member {
                declare: quote!(kind.add_view::<#own>(#of, false);),
                read: quote!(#name: _views.next_view()),
                is_written: None,
            }
        }
        Some(true) if !PORTS[..2].contains(&port) => {
            return Err(syn::Error::new_spanned(
                own,
                "a node's Role is a port: mark it `input` or `required`",
            ));
        }
        Some(true) => {
            let declaration: TokenStream = declaration_of(name, &attributes, &quote!(::storm_sdk::Id))?;
            Member {
                declare: quote!(kind.add_seen_port::<#own>(#declaration, #port, #text);),
                read: quote!(#name: _views.next_view()),
                is_written: Some(false),
            }
        }
        None => {
            let declaration: TokenStream = declaration_of(name, &attributes, &quote!(#own))?;
            Member {
                declare: quote!(kind.add_port(#declaration, #port);),
                read: quote!(#name: _columns.cell(#column)),
                is_written: Some(!PORTS[..2].contains(&port)),
            }
        }
    })
}
