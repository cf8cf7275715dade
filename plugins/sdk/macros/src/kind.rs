//! Capacities and relations: structs of values, implemented interfaces, roles and views.

use heck::ToSnakeCase;
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{DeriveInput, Field, GenericArgument, Ident, PathArguments, Type, Visibility};

use crate::attributes::Attributes;
use crate::record::{FIELD_OPTIONS, declaration, named_fields};

const ROLE_OPTIONS: [&str; 11] = [
    "actor",
    "resource_of",
    "held_by",
    "relation_of",
    "from",
    "parts_of",
    "members",
    "links",
    "exclusive",
    "takeover",
    "watch",
];

/// The code for one field of the struct, in each of the generated functions.
struct Member {
    declare: TokenStream,
    open: TokenStream,
    read: TokenStream,
    write: TokenStream,
}

pub(crate) fn expand(input: &DeriveInput, is_relation: bool) -> syn::Result<TokenStream> {
    let attributes: Attributes = Attributes::read(&input.attrs, &["name", "phrase", "handles", "sends"])?;
    let (own, doc): (&Ident, &str) = (&input.ident, &attributes.doc);
    let name: String = attributes.text("name")?.unwrap_or_else(|| own.to_string().to_snake_case());
    let phrase: TokenStream = match (attributes.text("phrase")?, is_relation) {
        (Some(phrase), true) => quote!(::std::option::Option::Some(#phrase)),
        (None, false) => quote!(::std::option::Option::None),
        (None, true) => {
            return Err(syn::Error::new_spanned(
                own,
                "a relation needs #[storm(phrase = \"{a} does this to {b}\")]",
            ));
        }
        (Some(_), false) => return Err(syn::Error::new_spanned(own, "only a relation has a phrase")),
    };
    let members: Vec<Member> = named_fields(input)?
        .into_iter()
        .map(|(name, field)| member(name, field, is_relation))
        .collect::<syn::Result<_>>()?;
    let part = |pick: fn(&Member) -> &TokenStream| members.iter().map(pick).collect::<Vec<&TokenStream>>();
    let (declare, open, read, write) =
        (part(|m| &m.declare), part(|m| &m.open), part(|m| &m.read), part(|m| &m.write));
    let (handles, sends): (Vec<Type>, Vec<Type>) = (attributes.list("handles")?, attributes.list("sends")?);
    let positions = 0..handles.len() as u32;
    Ok(quote! {
        impl ::storm_sdk::__private::Kind for #own {
            const SENDS: &'static [fn() -> ::std::any::TypeId] = &[#(::std::any::TypeId::of::<#sends>),*];
            fn describe() -> ::storm_sdk::Declaration {
                let mut kind = ::storm_sdk::Declaration::new(#name, #doc, #phrase);
                #(#declare)*
                #(kind.add_handled::<#handles>();)*
                #(kind.add_sent::<#sends>();)*
                kind
            }
            fn open(_columns: &mut ::storm_sdk::__private::Writers) {
                #(#open)*
            }
            fn read(_columns: &mut ::storm_sdk::__private::Readers, _views: &mut ::storm_sdk::__private::Views) -> Self {
                Self { #(#read),* }
            }
            fn write(&self, _columns: &mut ::storm_sdk::__private::Writers) {
                #(#write)*
            }
            fn dispatch(&mut self, _signature: u32, _arguments: &mut ::storm_sdk::__private::Readers, _cx: &mut ::storm_sdk::Context) {
                #(if _signature == #positions {
                    ::storm_sdk::Handles::<#handles>::handle(self, ::storm_sdk::__private::Record::read(_arguments), _cx);
                })*
            }
        }
    })
}

fn member(name: &Ident, field: &Field, is_relation: bool) -> syn::Result<Member> {
    let own: &Type = &field.ty;
    if let Some(is_role) = seen_as_role(own) {
        if is_role && !is_relation {
            return Err(syn::Error::new_spanned(
                own,
                "only a relation has roles: a capacity sees its own object through a View",
            ));
        }
        return Ok(Member {
            declare: if is_role { role(name, field)? } else { view(field)? },
            open: quote!(),
            read: quote!(#name: _views.next_view()),
            // A role that only the engine uses is not dead code.
            write: quote!(let _ = &self.#name;),
        });
    }
    let allowed: Vec<&str> = FIELD_OPTIONS.into_iter().chain(["implements"]).collect();
    if Attributes::read(&field.attrs, &allowed)?.has("implements") {
        return Ok(Member {
            declare: quote!(kind.add_interface::<#own>();),
            open: quote!(<#own as ::storm_sdk::__private::Record>::open(_columns);),
            read: quote!(#name: ::storm_sdk::__private::Record::read(_columns)),
            write: quote!(::storm_sdk::__private::Record::write(&self.#name, _columns);),
        });
    }
    let (declaration, is_public): (TokenStream, bool) =
        (declaration(name, field)?, matches!(field.vis, Visibility::Public(_)));
    Ok(Member {
        declare: quote!(kind.add_field(#declaration, #is_public);),
        open: quote!(_columns.open::<#own>();),
        read: quote!(#name: _columns.next_cell()),
        write: quote!(_columns.next_cell(&self.#name);),
    })
}

/// True for `Role<_>` and false for `View<_>`, alone or in an `Option` or a `Vec`.
pub(crate) fn seen_as_role(own: &Type) -> Option<bool> {
    let Type::Path(path) = own else { return None };
    let last = path.path.segments.last()?;
    match (last.ident.to_string().as_str(), &last.arguments) {
        ("Role", _) => Some(true),
        ("View", _) => Some(false),
        ("Option" | "Vec", PathArguments::AngleBracketed(inner)) => match inner.args.first()? {
            GenericArgument::Type(inner) => seen_as_role(inner),
            _ => None,
        },
        _ => None,
    }
}

fn role(name: &Ident, field: &Field) -> syn::Result<TokenStream> {
    let attributes: Attributes = Attributes::read(&field.attrs, &ROLE_OPTIONS)?;
    let mut source: TokenStream = quote!(Named);
    for (option, case) in [("actor", quote!(Actor)), ("members", quote!(Members)), ("links", quote!(Links))] {
        if attributes.has(option) {
            source = case;
        }
    }
    let with_text: [(&str, TokenStream); 5] = [
        ("resource_of", quote!(Resource)),
        ("held_by", quote!(Held)),
        ("relation_of", quote!(RelationOf)),
        ("from", quote!(Expression)),
        ("parts_of", quote!(PartsOf)),
    ];
    for (option, case) in with_text {
        if let Some(text) = attributes.text(option)? {
            source = quote!(#case(#text.into()));
        }
    }
    let access: TokenStream = match (attributes.has("takeover"), attributes.has("exclusive")) {
        (true, _) => quote!(Takeover),
        (false, true) => quote!(Exclusive),
        (false, false) => quote!(Shared),
    };
    let (name, own, watched): (String, &Type, bool) =
        (name.unraw().to_string(), &field.ty, attributes.has("watch"));
    Ok(quote! {
        kind.add_role::<#own>(#name, ::storm_sdk::__private::Source::#source, ::storm_sdk::__private::Access::#access);
        kind.add_view::<#own>(#name, #watched);
    })
}

fn view(field: &Field) -> syn::Result<TokenStream> {
    let attributes: Attributes = Attributes::read(&field.attrs, &["of", "watch"])?;
    let (role, own, watched) =
        (attributes.text("of")?.unwrap_or_else(|| "self".to_owned()), &field.ty, attributes.has("watch"));
    Ok(quote!(kind.add_view::<#own>(#role, #watched);))
}
