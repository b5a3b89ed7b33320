//! The console and the TypeScript client, with their locked packages installed outside the checkout.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::Result;

use crate::node;
use crate::process::CommandExt as _;
use crate::scripts::{copy_folder, remove};
use crate::workspace::Workspace;

pub(crate) const CLIENT: &str = "sdk/js";
pub(crate) const CONSOLE: &str = "host/console";

/// Copies of both, laid out as in the checkout, since the console reads the client's source.
pub(crate) struct Web {
    pub(crate) root: PathBuf,
    path: OsString,
}

impl Web {
    pub(crate) fn install(workspace: &Workspace) -> Result<Self> {
        let usual = env::var_os("PATH").unwrap_or_default();
        let path = node::provide(&workspace.tools())?.into_iter().chain(env::split_paths(&usual));
        let web = Self { root: workspace.tools().join("web"), path: env::join_paths(path)? };
        for folder in [CLIENT, CONSOLE] {
            let (copy, aside) = (web.root.join(folder), web.root.join("node_modules-aside"));
            let packages = copy.join("node_modules");
            let lock = fs::read(workspace.root.join(folder).join("package-lock.json"))?;
            let is_current = fs::read(packages.join(".installed")).is_ok_and(|it| it == lock);
            if is_current {
                remove(&aside)?;
                fs::rename(&packages, &aside)?;
            }
            remove(&copy)?;
            copy_folder(&workspace.root.join(folder), &copy)?;
            if is_current {
                fs::rename(&aside, &packages)?;
            } else {
                eprintln!("installing {folder}/package-lock.json");
                let quietly = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
                web.npm(folder).arg("ci").args(quietly).run()?;
                fs::write(packages.join(".installed"), lock)?;
            }
        }
        Ok(web)
    }

    /// One of the scripts in that folder's `package.json`.
    pub(crate) fn script(&self, folder: &str, name: &str) -> Command {
        let mut npm = self.npm(folder);
        npm.args(["run", "--silent", name, "--"]);
        npm
    }

    fn npm(&self, folder: &str) -> Command {
        let mut npm = Command::new("npm");
        npm.current_dir(self.root.join(folder)).env("PATH", &self.path);
        npm
    }
}
