//! `wasi:config`: the grant's settings.

use wasmtime::component::{HasSelf, Linker};

use self::bindings::wasi::config::store;
use crate::instance::State;

mod bindings {
    wasmtime::component::bindgen!({ path: "../../wit/wasi-config", interfaces: "import wasi:config/store@0.2.0-rc.1;" });
}

pub(super) fn link(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    ["wasi:config/store@0.2.0-rc.1", "wasi:config/store@0.2.0-draft"].into_iter().try_for_each(
        |name| {
            store::add_to_linker_instance::<_, HasSelf<State>>(
                &mut linker.instance(name)?,
                |state| state,
            )
        },
    )
}

impl store::Host for State {
    fn get(&mut self, key: String) -> Result<Option<String>, store::Error> {
        Ok(self.ledger.bounds.config.get(&key).cloned())
    }

    fn get_all(&mut self) -> Result<Vec<(String, String)>, store::Error> {
        Ok(self.ledger.bounds.config.clone().into_iter().collect())
    }
}
