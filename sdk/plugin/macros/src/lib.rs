//! The `#[tool]` attribute. Use it through `tenon-plugin`, which documents it.

mod expand;
mod inputs;
mod options;

use proc_macro::TokenStream;
use syn::{ItemFn, parse_macro_input};

use crate::options::Options;

#[proc_macro_attribute]
pub fn tool(attribute: TokenStream, item: TokenStream) -> TokenStream {
    let mut options = Options::default();
    let parser = syn::meta::parser(|meta| options.parse(&meta));
    parse_macro_input!(attribute with parser);
    let function = parse_macro_input!(item as ItemFn);
    expand::tool(&options, function).unwrap_or_else(syn::Error::into_compile_error).into()
}
