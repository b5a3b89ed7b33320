//! Leaves the function as it was, and registers it beside its description and schemas.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Error, Expr, ExprLit, ItemFn, Lit, Result, ReturnType, Type};

use crate::inputs::Inputs;
use crate::options::Options;

pub(crate) fn tool(options: &Options, mut function: ItemFn) -> Result<TokenStream> {
    let Inputs { definition, passed } = Inputs::extract(&mut function.sig)?;
    let signature = &function.sig;
    if let Some(keyword) = signature.asyncness {
        return Err(Error::new_spanned(keyword, "a tool is not `async`: the host lets it block"));
    }
    if !signature.generics.params.is_empty() {
        return Err(Error::new_spanned(&signature.generics, "a tool cannot be generic"));
    }
    let ident = &signature.ident;
    let name = options.tool_name(ident)?;
    let description = description(&function.attrs);
    if description.is_empty() {
        return Err(Error::new_spanned(
            ident,
            "add a doc comment: it tells models what the tool does",
        ));
    }
    let read_only = options.read_only;
    let idempotent = options.idempotent || read_only;

    let private = quote!(::tenon_plugin::__private);
    let (success, unwrap) = match &signature.output {
        ReturnType::Default => (quote!(()), quote!()),
        ReturnType::Type(_, ty) if is_result(ty) => {
            (quote!(<#ty as #private::Fallible>::Success), quote!(?))
        }
        ReturnType::Type(_, ty) => (quote!(#ty), quote!()),
    };

    Ok(quote! {
        #function

        const _: () = {
            #definition

            #private::submit! {
                #private::Tool {
                    name: #name,
                    description: #description,
                    read_only: #read_only,
                    idempotent: #idempotent,
                    input_schema: #private::input_schema::<__Arguments>,
                    output_schema: <#success as #private::IntoOutput>::schema,
                    call: |__json| {
                        let __arguments: __Arguments = #private::decode(__json)?;
                        #private::IntoOutput::into_output(#ident(#passed) #unwrap)
                    },
                }
            }
        };
    })
}

/// By name, since a trait cannot tell a `Result` from the other types that serde can write.
fn is_result(ty: &Type) -> bool {
    match ty {
        Type::Path(ty) => ty.path.segments.last().is_some_and(|last| last.ident == "Result"),
        Type::Group(group) => is_result(&group.elem),
        _ => false,
    }
}

fn description(attributes: &[Attribute]) -> String {
    let docs = attributes.iter().filter(|attribute| attribute.path().is_ident("doc"));
    let lines = docs.filter_map(|doc| match &doc.meta.require_name_value().ok()?.value {
        Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value()),
        _ => None,
    });
    let text: String =
        lines.map(|line| format!("{}\n", line.strip_prefix(' ').unwrap_or(&line))).collect();
    text.trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_cannot_be_a_tool_is_told_why() {
        for (function, complaint) in [
            ("fn f() {}", "add a doc comment"),
            ("async fn f() {}", "not `async`"),
            ("fn f<T>(value: T) {}", "cannot be generic"),
            ("fn f(text: &str) {}", "owns its arguments"),
            ("fn f((x, y): (u8, u8)) {}", "give this parameter a name"),
            ("fn f(#[arguments] all: All, more: u8) {}", "the only parameter"),
            ("fn größe() {}", "only ASCII"),
        ] {
            let error = tool(&Options::default(), syn::parse_str(function).unwrap()).unwrap_err();
            assert!(error.to_string().contains(complaint), "{function}: {error}");
        }
    }
}
