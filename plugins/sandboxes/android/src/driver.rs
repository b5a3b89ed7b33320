//! Devices as a pool. A sandbox's handle is its device's serial.

use tenon_plugin::config;
use tenon_plugin_sandbox::driver::{Driver, Failure, Order, Outlet, Result, Sandbox};
use tenon_plugin_sandbox::{Command, Ending};

use crate::adb::{self, Device};
use crate::scripts::{self, ROOT};

/// A request to adb's server has its length in four hex digits.
const LONGEST_LINE: usize = 32 * 1024;

pub struct Android;

impl Driver for Android {
    fn create(order: Order) -> Result<String> {
        if order.image.is_some() {
            return Err(Failure::invalid("it uses devices as they are, and so takes no `image`"));
        }
        let (taken, free): (Vec<_>, Vec<_>) =
            pool()?.into_iter().partition(|device| order.taken.contains(&device.serial));
        let mut faults = Vec::new();
        for device in free {
            if !device.is_ready() {
                faults.push(format!("{} is {}", device.serial, device.state));
                continue;
            }
            match prepare(&device.serial) {
                Ok(()) => return Ok(device.serial),
                Err(failure) => faults.push(failure.message),
            }
        }
        if !taken.is_empty() {
            faults.insert(0, "every device that works is in use".into());
            return Err(Failure::full(faults.join("; ")));
        }
        faults.insert(0, "adb has no device to use".into());
        Err(Failure::unavailable(faults.join("; ")))
    }

    fn exec(sandbox: Sandbox, command: Command, outlet: &Outlet) -> Result<i32> {
        if command.interactive {
            return Err(Failure::invalid("this driver has no interactive jobs"));
        }
        let (serial, id) = (&sandbox.handle, outlet.id());
        let mut line = scripts::job(&id, &command);
        if line.len() > LONGEST_LINE {
            let (file, text) = (format!("{ROOT}/{id}.sh"), format!("rm \"$0\"; {line}"));
            adb::run(serial, "send a script to", &format!("cat >{file}"), text.as_bytes())?;
            line = format!("exec sh {file}");
        }
        let job = adb::start(serial, &line, &command.input)?;
        match job.follow(|channel, bytes| outlet.print(channel, bytes)) {
            // These are also adb's own codes for a device that it cannot reach.
            Ending::Exited(code @ (1 | 255)) => Self::health(sandbox).map(|()| code),
            Ending::Exited(code) => Ok(code),
            Ending::Stopped(why) => Err(Failure::unavailable(why)),
        }
    }

    fn kill(sandbox: Sandbox, job: String) -> Result<()> {
        adb::run(&sandbox.handle, "kill a job on", &format!("{} true", scripts::kill(&job)), b"")
    }

    fn health(sandbox: Sandbox) -> Result<()> {
        adb::run(&sandbox.handle, "reach", "true", b"")
    }

    fn reset(sandbox: Sandbox) -> Result<bool> {
        prepare(&sandbox.handle).map(|()| true)
    }

    /// One that has been unplugged is cleaned before its next use.
    fn destroy(sandbox: Sandbox) -> Result<()> {
        let is_its = |device: &Device| device.serial == sandbox.handle && device.is_ready();
        if sandbox.handle.is_empty() || !adb::devices()?.iter().any(is_its) {
            return Ok(());
        }
        adb::run(&sandbox.handle, "clean", &scripts::clean(), b"")
    }
}

fn pool() -> Result<Vec<Device>> {
    let mut devices = adb::devices()?;
    if let Some(serials) = config::get::<String>("serials").map_err(Failure::invalid)? {
        devices.retain(|device| serials.split(',').any(|serial| serial.trim() == device.serial));
    }
    Ok(devices)
}

fn prepare(serial: &str) -> Result<()> {
    adb::run(serial, "clean", &scripts::prepare(), b"")
}
