//! Links a component, and names whatever it imports that the host lacks.

use tenon_types::text::quoted;
use tenon_types::{Code, Error, Result};
use wasmtime::Engine;
use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component, InstancePre, Linker, LinkerInstance, ResourceType};

use crate::instance::State;

/// Each one costs another pass of the linker, and a component that lacks more is not meant for us.
const MOST_MISSING: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MissingImports {
    Refuse,
    /// Only the calls that reach a missing import fail.
    Allow,
}

#[derive(Debug, thiserror::Error)]
#[error("it called `{0}`, which this host does not provide")]
pub(crate) struct MissingImportCalled(String);

/// Returns the linked component, and the imports that were replaced with traps.
pub(crate) fn link(
    host: &Linker<State>,
    component: &Component,
    policy: MissingImports,
) -> Result<(InstancePre<State>, Vec<String>)> {
    // Copying the linker takes longer than linking.
    if let Ok(linked) = host.instantiate_pre(component) {
        return Ok((linked, Vec::new()));
    }
    let engine = host.engine();
    let outline = component.component_type();
    let mut linker = host.clone();
    linker.allow_shadowing(true);
    let mut missing: Vec<String> = Vec::new();

    // The linker has no way to ask what it holds, but its error names the first import that it lacks.
    let linked = loop {
        let fault = match linker.instantiate_pre(component) {
            Ok(linked) => break linked,
            Err(fault) => fault,
        };
        let unlinkable = || {
            Error::new(Code::InvalidComponent, format!("the component cannot be linked: {fault:#}"))
                .hint("build it against WASI 0.2 and the contracts in Tenon's wit/ folder")
        };
        let headline = fault.to_string();
        let mut resources = Vec::new();
        let mut lacking = None;
        for (name, import) in outline.imports(engine) {
            if headline.contains(&format!("`{name}`")) {
                lacking = Some((name, import.ty));
                break;
            }
            collect_resources(engine, &import.ty, &mut resources);
        }
        let (name, item) = lacking.ok_or_else(unlinkable)?;
        if missing.len() == MOST_MISSING || missing.iter().any(|stubbed| stubbed == name) {
            return Err(unlinkable());
        }
        stub(engine, &mut linker.root(), name, name, &item, &mut resources)
            .map_err(|_| unlinkable())?;
        missing.push(name.into());
    };

    if policy == MissingImports::Refuse && !missing.is_empty() {
        let message =
            format!("the component imports {}, which this host does not provide", quoted(&missing));
        return Err(Error::new(Code::InvalidComponent, message)
            .hint("pass --allow-missing-imports to load it anyway: only the calls that reach one will fail"));
    }
    Ok((linked, missing))
}

fn collect_resources(engine: &Engine, item: &ComponentItem, found: &mut Vec<ResourceType>) {
    match item {
        ComponentItem::Resource(resource) => found.push(*resource),
        ComponentItem::ComponentInstance(instance) => {
            instance
                .exports(engine)
                .for_each(|(_, export)| collect_resources(engine, &export.ty, found));
        }
        _ => {}
    }
}

fn stub(
    engine: &Engine,
    parent: &mut LinkerInstance<'_, State>,
    name: &str,
    full_name: &str,
    item: &ComponentItem,
    resources: &mut Vec<ResourceType>,
) -> wasmtime::Result<()> {
    let trap = {
        let full_name = full_name.to_owned();
        move || Err(MissingImportCalled(full_name.clone()).into())
    };
    match item {
        ComponentItem::ComponentFunc(function) if function.async_() => {
            parent.func_new_concurrent(name, move |_, _, _, _| Box::pin(std::future::ready(trap())))
        }
        ComponentItem::ComponentFunc(_) => parent.func_new(name, move |_, _, _, _| trap()),
        ComponentItem::ComponentInstance(instance) => {
            let mut stubs = parent.instance(name)?;
            instance.exports(engine).try_for_each(|(name, export)| {
                stub(
                    engine,
                    &mut stubs,
                    name,
                    &format!("{full_name}#{name}"),
                    &export.ty,
                    resources,
                )
            })
        }
        // A resource that an earlier import defined is only used here.
        ComponentItem::Resource(resource) if !resources.contains(resource) => {
            resources.push(*resource);
            parent.resource(name, ResourceType::host::<MissingImportCalled>(), |_, _| Ok(()))
        }
        _ => Ok(()),
    }
}
