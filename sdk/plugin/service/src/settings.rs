//! The host asks a plugin for its tools whenever its settings change, and an error refuses the change.

use std::marker::PhantomData;

use serde_json::{Map, Value};
use tenon_plugin::{Definition, Reply, Result, Toolset, bail};

/// Has `tenon enable` refuse settings for which a `fn() -> Result<_>` fails. It takes the place of a toolset.
#[macro_export]
macro_rules! check_settings {
    ($read:path) => {
        const _: () = {
            use $crate::__private::{Check, Checked, tenon_plugin};
            struct Reader;
            impl Check for Reader {
                fn check() -> tenon_plugin::Result<()> {
                    $read().map(drop)
                }
            }
            tenon_plugin::toolset!(Checked<Reader>);
        };
    };
}

pub trait Check {
    fn check() -> Result<()>;
}

pub struct Checked<C>(PhantomData<C>);

impl<C: Check> Toolset for Checked<C> {
    fn list() -> Result<Vec<Definition>> {
        C::check().map(|()| Vec::new())
    }

    fn call(name: &str, _: Map<String, Value>) -> Result<Reply<Value>> {
        bail!("there is no method `{name}`")
    }
}
