//! The `#[query]` attribute of `toolc-core`.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use proc_macro::TokenStream;
use quote::{format_ident, quote};
use syn::{FnArg, Ident, ItemFn, ReturnType, Token, parse_macro_input};

/// A salsa query that the record can follow. Its first parameter is `db: &dyn Db`, and the others are `Argument`s.
///
/// - `#[query]` keeps what it read with its result, so its callers record those reads even when salsa reuses it.
/// - `#[query(fact)]` is a node of the record, with the `Hash` of its result for a digest. Callers record only that node,
///   and are spared when it comes out the same. With `fact = Stage`, it waits for that stage of a build.
/// - It returns a reference to the result, or with `copy` a copy.
#[proc_macro_attribute]
pub fn query(settings: TokenStream, function: TokenStream) -> TokenStream {
    let (mut is_copy, mut stage) = (false, None::<Ident>);
    let parser = syn::meta::parser(|setting| {
        if setting.path.is_ident("copy") {
            is_copy = true;
        } else if setting.path.is_ident("fact") {
            let has_stage = setting.input.peek(Token![=]);
            stage = Some(if has_stage { setting.value()?.parse()? } else { format_ident!("Facts") });
        } else {
            return Err(setting.error("expected `copy`, `fact` or `fact = Stage`"));
        }
        Ok(())
    });
    parse_macro_input!(settings with parser);
    let ItemFn { attrs, vis, sig, block, .. } = parse_macro_input!(function as ItemFn);
    let (name, parameters) = (&sig.ident, &sig.inputs);
    let ReturnType::Type(_, result) = &sig.output else { panic!("the query `{name}` returns nothing") };
    let arguments = parameters.iter().skip(1).filter_map(|it| if let FnArg::Typed(it) = it { Some(it) } else { None });
    let (names, types): (Vec<_>, Vec<_>) = arguments.map(|it| (&it.pat, &it.ty)).unzip();
    // Only facts are keys of the record. The other calls have a table of their own, which is never stored.
    let (table, call) = match stage {
        Some(_) => (quote!(keys), quote!(db.keys().call(id))),
        None => (quote!(calls), quote!(db.calls().get(id))),
    };
    let handle = if stage.is_some() { quote!(handle) } else { quote!(call_handle) };
    let unpack = quote! {
        let mut arguments = #call.arguments();
        #(let #names: #types = crate::record::Argument::take(&mut arguments);)*
    };

    // It tells this query from all others, in the keys of the record.
    let number = BuildHasherDefault::<DefaultHasher>::new().hash_one(quote!(#sig #block).to_string()) as u32;
    let memo = if stage.is_some() { quote!(Digested) } else { quote!(Traced) };
    let registration = stage.map(|stage| {
        quote! {
            inventory::submit!(crate::disk::db::Fact {
                query: QUERY,
                name: stringify!(#name),
                stage: crate::record::Stage::#stage,
                run: |db, id| fetch(db, id).edges(),
                describe: |db, id| {
                    #unpack
                    vec![#(crate::record::Argument::shown(#names)),*]
                },
            });
        }
    });
    let (returned, copy) = if is_copy { (quote!(#result), quote!(*)) } else { (quote!(&'db #result), quote!()) };
    quote! {
        #(#attrs)*
        #[allow(clippy::needless_lifetimes)]
        #vis fn #name<'db>(db: &'db dyn Db, #(#names: #types),*) -> #returned {
            const QUERY: u32 = #number;

            // salsa's name for one call. A table of ours has the arguments, so salsa need not intern them too.
            #[salsa::input]
            struct Handle {
                #[returns(copy)]
                id: crate::record::Id,
            }

            #[salsa::tracked]
            fn memo(db: &dyn Db, handle: Handle) -> crate::record::#memo<#result> {
                let id = handle.id(db);
                #unpack
                crate::record::#memo::query(|| -> #result #block)
            }

            fn fetch(db: &dyn Db, id: crate::record::Id) -> &crate::record::#memo<#result> {
                let new = || Handle::builder(id).durability(salsa::Durability::NEVER_CHANGE).new(db);
                memo(db, crate::disk::db::#handle(db, id, new))
            }

            #registration
            let id = db.#table().id(crate::record::Call::of(QUERY)#(.with(#names))*);
            #copy fetch(db, id).read(id)
        }
    }
    .into()
}
