//! The built-in `bubblewrap` driver. What a sandbox is lies in the command of its manifest, which the
//! operator grants. The keeper that this starts does the rest.

use tenon_plugin_sandbox::driver::{Driver, Failure, Order, Result, Sandbox};
use tenon_plugin_sandbox::{export_driver, process};

tenon_plugin_base::manifest!();
export_driver!(Bubblewrap);

pub struct Bubblewrap;

impl Driver for Bubblewrap {
    fn create(order: Order) -> Result<String> {
        match order.image {
            Some(_) => {
                Err(Failure::invalid("it runs the host's own system, and so takes no `image`"))
            }
            None => start().map(|()| order.id),
        }
    }

    /// Nothing can be mounted in a running sandbox, so it starts again, with its home as it was.
    fn attach(_: Sandbox) -> Result<()> {
        start()
    }
}

fn start() -> Result<()> {
    Ok(process::keep("start", &[])?)
}
