use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use tenon_registry::Docs;
use tenon_types::Result;

use crate::exports::{Described, Entry, Plain};
use crate::{
    Bounds, Driver, Hooks, Host, MissingImports, Provider, Runtime, Tool, Workflow, imports,
};

const MOST_TOOLS: usize = 1000;

/// Compiled and linked code, ready to be instantiated.
pub struct Component {
    runtime: Arc<Runtime>,
    imports: Vec<String>,
    contracts: Vec<String>,
    plain: Vec<Tool>,
    described: Option<Described>,
    provider: Option<Provider>,
    workflow: Option<Workflow>,
    driver: Option<Driver>,
    hooks: Hooks,
    warnings: Vec<String>,
}

/// The tools of a component, and the reasons why any were left out.
#[derive(Clone, Default)]
pub struct Listing {
    pub tools: Vec<Tool>,
    pub warnings: Vec<String>,
}

impl Component {
    pub(crate) fn link(
        runtime: Arc<Runtime>,
        code: &wasmtime::component::Component,
        docs: &Docs,
        missing: MissingImports,
    ) -> Result<Self> {
        let (linked, stubbed) = imports::link(&runtime.linker, code, missing)?;
        let mut warnings: Vec<String> = stubbed
            .iter()
            .map(|name| format!("this host lacks the import `{name}`: calls that reach it fail"))
            .collect();
        let plain = Plain::find_all(&linked, docs, &mut warnings);
        Ok(Self {
            imports: code
                .component_type()
                .imports(code.engine())
                .map(|(name, _)| name.into())
                .collect(),
            contracts: code
                .component_type()
                .exports(code.engine())
                .map(|(name, _)| name)
                .filter(|name| name.contains(':'))
                .map(Into::into)
                .collect(),
            plain: plain
                .into_iter()
                .map(|(spec, plain)| Tool::new(&runtime, spec, Entry::Plain(plain)))
                .collect(),
            described: Described::find(&linked)?,
            provider: Provider::find(&runtime, &linked)?,
            workflow: Workflow::find(&runtime, &linked)?,
            driver: Driver::find(&runtime, &linked)?,
            hooks: Hooks::find(&runtime, &linked)?,
            warnings,
            runtime,
        })
    }

    pub fn imports(&self) -> &[String] {
        &self.imports
    }

    pub fn contracts(&self) -> &[String] {
        &self.contracts
    }

    pub fn provider(&self) -> Option<&Provider> {
        self.provider.as_ref()
    }

    pub fn workflow(&self) -> Option<&Workflow> {
        self.workflow.as_ref()
    }

    pub fn driver(&self) -> Option<&Driver> {
        self.driver.as_ref()
    }

    pub fn hooks(&self) -> &Hooks {
        &self.hooks
    }

    /// Runs the guest's `list`, if it has one, with `config` and no other capability.
    pub async fn tools(&self, config: BTreeMap<String, String>) -> Result<Listing> {
        self.list(Bounds::with_config_only(config), None).await
    }

    /// Runs it with more than its settings. What it logs as a warning becomes one of the listing's.
    pub async fn discover(&self, bounds: Arc<Bounds>, host: Box<dyn Host>) -> Result<Listing> {
        self.list(bounds, Some(host)).await
    }

    async fn list(&self, bounds: Arc<Bounds>, host: Option<Box<dyn Host>>) -> Result<Listing> {
        let (mut tools, mut warnings) = (self.plain.clone(), self.warnings.clone());
        if let Some(described) = &self.described {
            for listed in described.list(&self.runtime, bounds, host, MOST_TOOLS + 1).await? {
                match listed {
                    Ok((spec, tool)) => {
                        tools.push(Tool::new(&self.runtime, spec, Entry::Described(tool)))
                    }
                    Err(warning) => warnings.push(warning),
                }
            }
        }
        let mut names = HashSet::new();
        tools.retain(|tool| {
            let name = &tool.spec().name;
            let is_first = names.insert(name.clone());
            warnings
                .extend((!is_first).then(|| format!("a second tool named `{name}` is left out")));
            is_first
        });
        if tools.len() > MOST_TOOLS {
            tools.truncate(MOST_TOOLS);
            warnings.push(format!("a plugin may have {MOST_TOOLS} tools: the rest are left out"));
        }
        if tools.is_empty()
            && self.provider.is_none()
            && self.workflow.is_none()
            && self.driver.is_none()
            && !self.hooks.listens()
            && !self.hooks.serves_http()
        {
            warnings.push("the component exports nothing that can be a tool".into());
        }
        Ok(Listing { tools, warnings })
    }
}
