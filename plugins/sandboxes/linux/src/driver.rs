use std::marker::PhantomData;

use tenon_plugin_sandbox::Command;
use tenon_plugin_sandbox::driver::{Driver, Order, Outlet, Result, Sandbox, Stamp};

use crate::shell::Script;
use crate::{Machine, files, jobs};

/// The driver for machines of type `M`. It resets none, since a script can change any part of one.
pub struct Linux<M>(PhantomData<M>);

impl<M: Machine> Driver for Linux<M> {
    fn create(order: Order) -> Result<String> {
        let handle = M::create(&order)?;
        let sandbox = Sandbox { id: order.id, handle };
        let script = Script::new(include_str!("scripts/furnish.sh"), &[]).folder::<M>();
        script.succeed(&M::open(&sandbox)?, "prepare the sandbox")?;
        Ok(sandbox.handle)
    }

    fn exec(sandbox: Sandbox, command: Command, outlet: &Outlet) -> Result<i32> {
        jobs::exec(&M::open(&sandbox)?, &command, outlet)
    }

    fn send(sandbox: Sandbox, job: String, bytes: Vec<u8>) -> Result<()> {
        jobs::send(&M::open(&sandbox)?, &job, &bytes)
    }

    fn kill(sandbox: Sandbox, job: String) -> Result<()> {
        jobs::kill(&M::open(&sandbox)?, &job)
    }

    fn list_files(sandbox: Sandbox, skip: Vec<String>) -> Result<Vec<Stamp>> {
        files::list(&M::open(&sandbox)?, &skip)
    }

    fn read_file(sandbox: Sandbox, path: String) -> Result<Vec<u8>> {
        files::read(&M::open(&sandbox)?, &path)
    }

    fn write_file(sandbox: Sandbox, path: String, bytes: Vec<u8>, executable: bool) -> Result<()> {
        files::write(&M::open(&sandbox)?, &path, &bytes, executable)
    }

    fn remove_file(sandbox: Sandbox, path: String) -> Result<()> {
        files::remove(&M::open(&sandbox)?, &path)
    }

    fn port(_: Sandbox, port: u16) -> Result<String> {
        Ok(Script::new(include_str!("scripts/port.sh"), &[&port.to_string()]).into())
    }

    fn sleep(sandbox: Sandbox) -> Result<()> {
        M::sleep(&sandbox)
    }

    fn wake(sandbox: Sandbox) -> Result<()> {
        M::wake(&sandbox)
    }

    fn health(sandbox: Sandbox) -> Result<()> {
        Script::new(":", &[]).succeed(&M::open(&sandbox)?, "run a script").map(drop)
    }

    fn destroy(sandbox: Sandbox) -> Result<()> {
        M::destroy(&sandbox)
    }
}
