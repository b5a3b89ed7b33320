//! Turns a function's parameters into the one type that its arguments are decoded into.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Error, FnArg, Ident, Pat, PatType, Result, Signature, Type};

pub(crate) struct Inputs {
    /// Defines the type `__Arguments`.
    pub(crate) definition: TokenStream,
    /// What to pass to the function, given a value of that type in `__arguments`.
    pub(crate) passed: TokenStream,
}

impl Inputs {
    /// Takes from `signature` the attributes that rustc does not allow on parameters.
    pub(crate) fn extract(signature: &mut Signature) -> Result<Self> {
        let count = signature.inputs.len();
        let (mut fields, mut names) = (Vec::new(), Vec::new());
        for input in &mut signature.inputs {
            let parameter = owned_parameter(input)?;
            let whole = take_attributes(parameter, &["arguments"]);
            let attributes = take_attributes(parameter, &["doc", "serde", "schemars"]);
            let ty = &parameter.ty;
            match whole.first() {
                Some(marker) if count > 1 => {
                    return Err(Error::new_spanned(
                        marker,
                        "`#[arguments]` must be the only parameter",
                    ));
                }
                Some(_) => {
                    let definition = quote!(type __Arguments = #ty;);
                    return Ok(Self { definition, passed: quote!(__arguments) });
                }
                None => {
                    let name = parameter_name(parameter)?;
                    fields.push(quote!(#(#attributes)* #name: #ty));
                    names.push(name.to_token_stream());
                }
            }
        }
        let definition = quote! {
            #[derive(::tenon_plugin::serde::Deserialize, ::tenon_plugin::schemars::JsonSchema)]
            #[serde(crate = "::tenon_plugin::serde", deny_unknown_fields)]
            #[schemars(crate = "::tenon_plugin::schemars")]
            struct __Arguments { #(#fields),* }
        };
        Ok(Self { definition, passed: quote!(#(__arguments.#names),*) })
    }
}

fn owned_parameter(input: &mut FnArg) -> Result<&mut PatType> {
    match input {
        FnArg::Receiver(receiver) => Err(Error::new_spanned(receiver, "a tool is a free function")),
        FnArg::Typed(parameter) => match &*parameter.ty {
            Type::Reference(reference) => Err(Error::new_spanned(
                reference,
                "a tool owns its arguments: use `String` or `Vec`",
            )),
            _ => Ok(parameter),
        },
    }
}

fn parameter_name(parameter: &PatType) -> Result<&Ident> {
    match &*parameter.pat {
        Pat::Ident(pattern) => Ok(&pattern.ident),
        other => {
            Err(Error::new_spanned(other, "give this parameter a name: it becomes the JSON key"))
        }
    }
}

fn take_attributes(parameter: &mut PatType, names: &[&str]) -> Vec<Attribute> {
    let is_named =
        |attribute: &mut Attribute| names.iter().any(|name| attribute.path().is_ident(name));
    parameter.attrs.extract_if(.., is_named).collect()
}
