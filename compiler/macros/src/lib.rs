//! The `#[query]` attribute of `toolc-core`.

use proc_macro::TokenStream;
use quote::quote;
use syn::{Expr, FnArg, ItemFn, ReturnType, parse_macro_input};

/// A salsa query that remembers what it read, so that its callers record those reads even when salsa reuses it.
///
/// - `#[query]` returns a reference to the result, and `#[query(copy)]` a copy.
/// - With `#[query(fact = …)]`, callers record that one fact instead, and so are spared when it comes out the same.
#[proc_macro_attribute]
pub fn query(settings: TokenStream, function: TokenStream) -> TokenStream {
    let (mut is_copy, mut fact) = (false, None::<Expr>);
    let parser = syn::meta::parser(|setting| {
        if setting.path.is_ident("copy") {
            is_copy = true;
        } else if setting.path.is_ident("fact") {
            fact = Some(setting.value()?.parse()?);
        } else {
            return Err(setting.error("expected `copy` or `fact = …`"));
        }
        Ok(())
    });
    parse_macro_input!(settings with parser);
    let ItemFn { attrs, vis, sig, block, .. } = parse_macro_input!(function as ItemFn);
    let (name, parameters) = (&sig.ident, &sig.inputs);
    let ReturnType::Type(_, result) = &sig.output else { panic!("the query `{name}` returns nothing") };
    let arguments = parameters.iter().filter_map(|it| if let FnArg::Typed(it) = it { Some(&it.pat) } else { None });

    let call = quote! { memo(#(#arguments),*) };
    let traced = quote! { crate::record::trace(None, || -> #result #block) };
    // The fact's id is kept with the result, which spares each caller a search for it.
    let (memo_type, memo, call) = match fact {
        None => (quote! { crate::record::Traced<#result> }, traced, quote! { #call.replay() }),
        Some(fact) => (
            quote! { (crate::record::Id, crate::record::Traced<#result>) },
            quote! { (db.keys().id(#fact), #traced) },
            quote! { ({ let (fact, traced) = #call; crate::record::through(*fact, || traced.replay()) }) },
        ),
    };
    let (returned, call) = if is_copy { (quote! { #result }, quote! { *#call }) } else { (quote! { &#result }, call) };
    quote! {
        #(#attrs)*
        #vis fn #name(#parameters) -> #returned {
            #[salsa::tracked]
            fn memo(#parameters) -> #memo_type {
                #memo
            }
            #call
        }
    }
    .into()
}
