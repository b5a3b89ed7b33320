//! A driver implements [`Driver`], names it in [`export_driver!`](crate::export_driver), and has
//! `[driver]` in its manifest. wit/sandbox describes each function.

use std::fmt::Display;
use std::marker::PhantomData;

use crate::bindings::driver::exports::tenon::sandbox::driver::Guest;
pub use crate::bindings::driver::exports::tenon::sandbox::driver::{
    Failure, FailureKind, Order, Sandbox, Stamp,
};
pub use crate::bindings::driver::tenon::sandbox::outlets::Outlet;
use crate::{Command, Error};

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// The defaults do nothing where that is right for some driver, and otherwise refuse.
#[expect(unused_variables, reason = "their names are the documentation")]
pub trait Driver {
    fn create(order: Order) -> Result<String> {
        Ok(String::new())
    }

    fn attach(sandbox: Sandbox) -> Result<()> {
        Ok(())
    }

    fn exec(sandbox: Sandbox, command: Command, outlet: &Outlet) -> Result<i32> {
        Err(lacks("scripts"))
    }

    fn send(sandbox: Sandbox, job: String, bytes: Vec<u8>) -> Result<()> {
        Err(lacks("interactive jobs"))
    }

    fn kill(sandbox: Sandbox, job: String) -> Result<()> {
        Err(lacks("way to kill a job"))
    }

    fn list_files(sandbox: Sandbox, skip: Vec<String>) -> Result<Vec<Stamp>> {
        Err(lacks("files"))
    }

    fn read_file(sandbox: Sandbox, path: String) -> Result<Vec<u8>> {
        Err(lacks("files"))
    }

    fn write_file(sandbox: Sandbox, path: String, bytes: Vec<u8>, executable: bool) -> Result<()> {
        Err(lacks("files"))
    }

    fn remove_file(sandbox: Sandbox, path: String) -> Result<()> {
        Err(lacks("files"))
    }

    fn port(sandbox: Sandbox, port: u16) -> Result<String> {
        Err(lacks("ports"))
    }

    fn sleep(sandbox: Sandbox) -> Result<()> {
        Ok(())
    }

    fn wake(sandbox: Sandbox) -> Result<()> {
        Ok(())
    }

    fn health(sandbox: Sandbox) -> Result<()> {
        Ok(())
    }

    fn reset(sandbox: Sandbox) -> Result<bool> {
        Ok(false)
    }

    fn destroy(sandbox: Sandbox) -> Result<()> {
        Ok(())
    }
}

fn lacks(what: &str) -> Failure {
    Failure::invalid(format!("this driver has no {what}"))
}

impl Failure {
    /// The next driver is tried.
    pub fn unavailable(cause: impl Display) -> Self {
        Self { kind: FailureKind::Unavailable, message: format!("{cause:#}") }
    }

    /// The next driver is tried, and then the caller waits.
    pub fn full(cause: impl Display) -> Self {
        Self { kind: FailureKind::Full, ..Self::unavailable(cause) }
    }

    /// No other driver is tried.
    pub fn invalid(cause: impl Display) -> Self {
        Self { kind: FailureKind::Invalid, ..Self::unavailable(cause) }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::unavailable(error.message)
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self::unavailable(error)
    }
}

/// Exports a type's [`Driver`](crate::driver::Driver).
#[macro_export]
macro_rules! export_driver {
    ($driver:ty) => {
        // Native linkers refuse the names of these exports, and unit tests do not need them.
        #[cfg(target_family = "wasm")]
        const _: () = {
            type Exported = $crate::driver::Exported<$driver>;
    $crate::__private::world::export!(Exported with_types_in $crate::__private::world);
        };
    };
}

/// A driver in the terms of the generated code.
#[doc(hidden)]
pub struct Exported<D>(PhantomData<D>);

macro_rules! forward {
    ($($name:ident($($parameter:ident: $type:ty),*) -> $output:ty;)*) => {
        $(fn $name($($parameter: $type),*) -> Result<$output> {
            D::$name($($parameter),*)
        })*
    };
}

impl<D: Driver> Guest for Exported<D> {
    forward! {
        create(order: Order) -> String;
        attach(sandbox: Sandbox) -> ();
        exec(sandbox: Sandbox, command: Command, outlet: &Outlet) -> i32;
        send(sandbox: Sandbox, job: String, bytes: Vec<u8>) -> ();
        kill(sandbox: Sandbox, job: String) -> ();
        list_files(sandbox: Sandbox, skip: Vec<String>) -> Vec<Stamp>;
        read_file(sandbox: Sandbox, path: String) -> Vec<u8>;
        write_file(sandbox: Sandbox, path: String, bytes: Vec<u8>, executable: bool) -> ();
        remove_file(sandbox: Sandbox, path: String) -> ();
        port(sandbox: Sandbox, port: u16) -> String;
        sleep(sandbox: Sandbox) -> ();
        wake(sandbox: Sandbox) -> ();
        health(sandbox: Sandbox) -> ();
        reset(sandbox: Sandbox) -> bool;
        destroy(sandbox: Sandbox) -> ();
    }
}
