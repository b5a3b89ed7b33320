//! The built-in `js` driver. Each script has a fresh instance, so its limits are the instance's.

mod console;
mod files;
mod globals;
mod timers;
mod tools;

use std::cell::RefCell;
use std::rc::Rc;

use boa_engine::builtins::promise::{OperationType, Promise, PromiseState};
use boa_engine::context::HostHooks;
use boa_engine::module::IdleModuleLoader;
use boa_engine::object::builtins::JsPromise;
use boa_engine::{Context, JsError, JsNativeError, JsObject, JsResult, Script, Source};
use tenon_plugin_sandbox::driver::{Driver, Failure, Outlet, Result, Sandbox};
use tenon_plugin_sandbox::{Channel, Command, export_driver};

use crate::console::Console;

tenon_plugin::manifest!();
export_driver!(Js);

pub struct Js;

/// The promises that have been rejected with nobody to hear of it.
#[derive(Default)]
struct Rejections(RefCell<Vec<JsObject<Promise>>>);

impl HostHooks for Rejections {
    fn promise_rejection_tracker(
        &self,
        promise: &JsObject<Promise>,
        operation: OperationType,
        _: &mut Context,
    ) {
        match operation {
            OperationType::Reject => self.0.borrow_mut().push(promise.clone()),
            OperationType::Handle => self.0.borrow_mut().retain(|other| other != promise),
        }
    }
}

impl Driver for Js {
    fn exec(_: Sandbox, command: Command, outlet: &Outlet) -> Result<i32> {
        let rejections = Rc::new(Rejections::default());
        let builder = Context::builder().module_loader(Rc::new(IdleModuleLoader));
        let mut context =
            builder.host_hooks(rejections.clone()).build().map_err(Failure::unavailable)?;
        Console::open(outlet);
        let code = match run(&command, &rejections, &mut context) {
            Ok(code) => code,
            Err(error) => globals::exit_code().unwrap_or_else(|| {
                let thrown = console::describe_error(error, &mut context);
                outlet.print(Channel::Stderr, format!("Uncaught {thrown}\n").as_bytes());
                1
            }),
        };
        // The instance is thrown away, and collecting its garbage first would take as long as starting.
        std::mem::forget(context);
        Ok(code)
    }
}

fn run(command: &Command, rejections: &Rejections, context: &mut Context) -> JsResult<i32> {
    globals::install(command, context)?;
    let mut value = parse(&command.script, context)?.evaluate(context)?;
    timers::run_all(context)?;
    let unheard = rejections.0.borrow().first().cloned().map(JsPromise::from);
    if let Some(promise) = unheard.or_else(|| value.as_promise()) {
        value = match promise.state() {
            PromiseState::Fulfilled(value) => value,
            PromiseState::Rejected(reason) => return Err(JsError::from_opaque(reason)),
            PromiseState::Pending => {
                let message = "the script waits for a promise that nothing will settle";
                return Err(JsNativeError::error().with_message(message).into());
            }
        };
    }
    if !value.is_undefined() {
        Console::line(Channel::Stdout, &[value], context);
    }
    Ok(0)
}

/// As a script, whose last expression is its value, or else as the body of an async function.
fn parse(code: &str, context: &mut Context) -> JsResult<Script> {
    let code = code.trim_start_matches('\u{feff}');
    Script::parse(Source::from_bytes(code), None, context).or_else(|fault| {
        let wrapped = format!("(async () => {{{code}\n}})()");
        let needs_function = code.contains("await") || code.contains("return");
        if needs_function {
            Script::parse(Source::from_bytes(&wrapped), None, context)
        } else {
            Err(fault)
        }
    })
}
