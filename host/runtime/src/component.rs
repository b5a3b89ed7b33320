use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tenon_registry::Docs;
use tenon_types::{Digest, Result, ToolSpec};

use crate::executable::{Executable, Linked, Source};
use crate::exports::described::{self, DescribedTool};
use crate::exports::{Entry, Plain};
use crate::{Bounds, Driver, Hooks, Host, Provider, Runtime, Tool, Workflow};

const MOST_TOOLS: usize = 1000;

/// What a component offers, and the means to call it.
pub struct Component {
    code: Arc<Executable>,
    outline: Outline,
    plain: Vec<Tool>,
    provider: Option<Provider>,
    workflow: Option<Workflow>,
    driver: Option<Driver>,
    hooks: Hooks,
}

/// All that is known of a component while its code is not in memory.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Outline {
    /// The imports that were replaced with traps.
    pub(crate) stubbed: Vec<String>,
    imports: Vec<String>,
    contracts: Vec<String>,
    plain: Vec<(ToolSpec, Arc<Plain>)>,
    warnings: Vec<String>,
    describes_tools: bool,
    abilities: Vec<String>,
    is_workflow: bool,
    is_driver: bool,
    listens: bool,
    serves_http: bool,
}

/// The tools of a component, and the reasons why any were left out.
#[derive(Clone, Default)]
pub struct Listing {
    pub tools: Vec<Tool>,
    pub warnings: Vec<String>,
}

impl Outline {
    fn of(linked: &Linked, stubbed: Vec<String>, docs: &Docs) -> Self {
        let engine = linked.component.engine();
        let types = linked.component.component().component_type();
        let lacks = |name| format!("this host lacks the import `{name}`: calls that reach it fail");
        let mut warnings = stubbed.iter().map(lacks).collect();
        let exports = types.exports(engine).map(|(name, _)| name);
        Self {
            stubbed,
            imports: types.imports(engine).map(|(name, _)| name.into()).collect(),
            contracts: exports.filter(|name| name.contains(':')).map(Into::into).collect(),
            plain: Plain::find_all(&linked.component, docs, &mut warnings),
            warnings,
            describes_tools: linked.tools.is_some(),
            abilities: linked.provider.abilities(),
            is_workflow: linked.workflow.is_some(),
            is_driver: linked.driver.is_some(),
            listens: linked.service.listens(),
            serves_http: linked.service.serves_http(),
        }
    }
}

impl Component {
    pub(crate) fn of_linked(
        runtime: Arc<Runtime>,
        digest: Digest,
        source: Source,
        linked: Linked,
        stubbed: Vec<String>,
        docs: &Docs,
    ) -> Self {
        let outline = Outline::of(&linked, stubbed, docs);
        let code = Executable::unloaded(runtime, digest, source);
        code.hold(Arc::new(linked));
        Self::new(code, outline)
    }

    pub(crate) fn new(code: Arc<Executable>, outline: Outline) -> Self {
        let tool = |(spec, plain): &(ToolSpec, Arc<Plain>)| {
            Tool::new(&code, spec.clone(), Entry::Plain(plain.clone()))
        };
        Self {
            plain: outline.plain.iter().map(tool).collect(),
            provider: Provider::new(&code, &outline.abilities),
            workflow: outline.is_workflow.then(|| Workflow::new(code.clone())),
            driver: outline.is_driver.then(|| Driver(code.clone())),
            hooks: Hooks::new(code.clone(), outline.listens, outline.serves_http),
            code,
            outline,
        }
    }

    pub(crate) fn digest(&self) -> Digest {
        self.code.digest
    }

    pub(crate) fn outline(&self) -> &Outline {
        &self.outline
    }

    /// The tool that an earlier listing showed as `spec`.
    pub(crate) fn tool_as_listed(&self, spec: ToolSpec) -> Tool {
        let plain = self.plain.iter().find(|tool| tool.spec().name == spec.name);
        plain.cloned().unwrap_or_else(|| {
            let entry = Entry::Described(DescribedTool::as_listed(&spec));
            Tool::new(&self.code, spec, entry)
        })
    }

    pub fn imports(&self) -> &[String] {
        &self.outline.imports
    }

    pub fn contracts(&self) -> &[String] {
        &self.outline.contracts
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
        let (mut tools, mut warnings) = (self.plain.clone(), self.outline.warnings.clone());
        if self.outline.describes_tools {
            for listed in described::list(&self.code, bounds, host, MOST_TOOLS + 1).await? {
                match listed {
                    Ok((spec, tool)) => {
                        tools.push(Tool::new(&self.code, spec, Entry::Described(tool)))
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
