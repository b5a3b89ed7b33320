//! The one suite that every sandbox driver has to pass, which `tenon plugin test` runs.

mod scripts;

use std::time::{Duration, Instant};

use futures::future::LocalBoxFuture;
use tenon_kernel::{Channel, Ending, Entry, News};
use tenon_types::view::{Exec, Lease, NewLease};
use tenon_types::{Access, DriverTraits, Error, Place, PluginName, Result};
use tokio::io::AsyncReadExt;

use self::scripts::{IS_GONE, LINGERS, Scripts};
use crate::scratch::Scratch;

/// What the suite enables a driver with, unless its author says otherwise.
pub(crate) const SETTINGS: [(&str, &str); 1] = [("idle", "2s")];
const AWKWARD: &str = "a 'b' \"c\" $(d) `e` \\ é\n-f";
const PATIENCE: Duration = Duration::from_secs(120);

type Case = for<'a> fn(&'a Suite<'a>) -> LocalBoxFuture<'a, Result<()>>;

pub(crate) struct Suite<'a> {
    scratch: &'a Scratch,
    driver: &'a PluginName,
    place: Place,
    scripts: &'static Scripts,
}

#[derive(Debug)]
struct Ran {
    stdout: String,
    stderr: String,
    ending: Option<Ending>,
}

macro_rules! expect {
    ($condition:expr, $($fault:tt)+) => {
        if !$condition {
            return Err(Error::invalid(format!($($fault)+)));
        }
    };
}

impl<'a> Suite<'a> {
    pub(crate) fn new(
        scratch: &'a Scratch,
        driver: &'a PluginName,
        traits: &DriverTraits,
    ) -> Result<Self> {
        let scripts = scripts::of(&traits.kind).ok_or_else(|| {
            Error::invalid(format!("the suite has no scripts for the kind `{}`", traits.kind))
        })?;
        Ok(Self { scratch, driver, place: traits.place, scripts })
    }

    /// Those that apply to where its sandboxes are.
    pub(crate) fn cases(&self) -> Vec<(&'static str, Case)> {
        let (has_folder, has_processes) = (self.place != Place::Device, self.place != Place::Wasm);
        let all: [(bool, &str, Case); 8] = [
            (true, "an exit code is no failure, and the two streams stay apart", |it| {
                Box::pin(it.exits())
            }),
            (true, "arguments, variables and input stay text", |it| Box::pin(it.keeps_text())),
            (has_folder, "the folder is shared, and outlives the lease", |it| {
                Box::pin(it.shares_folder())
            }),
            (true, "an endless loop is stopped, and the sandbox goes on", |it| {
                Box::pin(it.stops_a_loop())
            }),
            (true, "endless output is stopped", |it| Box::pin(it.stops_a_flood())),
            (has_processes, "a job that is killed leaves no process", |it| Box::pin(it.kills())),
            (has_processes, "an idle sandbox sleeps, and wakes as it was", |it| {
                Box::pin(it.sleeps())
            }),
            (true, "a lease that has ended runs nothing, and leaves no sandbox", |it| {
                Box::pin(it.ends())
            }),
        ];
        all.into_iter()
            .filter(|(applies, ..)| *applies)
            .map(|(_, name, case)| (name, case))
            .collect()
    }

    async fn exits(&self) -> Result<()> {
        let ran = self.run(script(self.scripts.fails)).await?;
        let is_right = (&*ran.stdout, &*ran.stderr) == ("out\n", "err\n");
        expect!(is_right && ran.ending == Some(Ending::Exited(3)), "it gave {ran:?}");
        Ok(())
    }

    async fn keeps_text(&self) -> Result<()> {
        let exec = Exec {
            arguments: vec![AWKWARD.into()],
            environment: [("WORD".into(), AWKWARD.into())].into(),
            input: AWKWARD.into(),
            ..script(self.scripts.echoes)
        };
        let ran = self.run(exec).await?;
        expect!(ran.stdout == [AWKWARD; 3].join("|"), "it gave {ran:?}");
        Ok(())
    }

    async fn shares_folder(&self) -> Result<()> {
        let Scratch { kernel, admin, workspace } = self.scratch;
        let files = kernel.files(admin, workspace, Access::Write).await?;
        let mut draft = files.draft("given.txt").await?;
        draft.write(AWKWARD.as_bytes()).await?;
        draft.finish().await?;
        self.succeed(script(self.scripts.moves)).await?;
        self.release().await?;

        let mut copy = String::new();
        if let Entry::File { mut file, .. } = files.open("made/copy.txt").await? {
            file.read_to_string(&mut copy)
                .await
                .map_err(|it| Error::internal("read the copy", it))?;
        }
        expect!(copy == AWKWARD, "the file came back as {copy:?}");
        expect!(files.open("given.txt").await.is_err(), "the file that it deleted is still there");
        Ok(())
    }

    async fn stops_a_loop(&self) -> Result<()> {
        let ran = self.run(Exec { timeout_ms: Some(2000), ..script(self.scripts.spins) }).await?;
        expect!(ran.was_stopped_by("time limit"), "it gave {ran:?}");
        self.exits().await
    }

    async fn stops_a_flood(&self) -> Result<()> {
        let ran = self.run(script(self.scripts.floods)).await?;
        expect!(ran.was_stopped_by("printed more than"), "it ended with {:?}", ran.ending);
        self.exits().await
    }

    async fn kills(&self) -> Result<()> {
        let (Scratch { kernel, admin, workspace }, lease) = (self.scratch, self.lease().await?);
        let about = |text| Exec { arguments: vec![format!("tenon-{}", lease.id)], ..script(text) };
        let mut news = kernel.exec(admin, workspace, &lease.id, about(LINGERS)).await?;
        let first = tokio::time::timeout(PATIENCE, news.recv()).await.ok().flatten();
        let is_running = first.as_ref().is_some_and(|news| news.ending.is_none());
        expect!(is_running, "its output did not arrive while it ran: {first:?}");
        drop(news);
        self.succeed(about(IS_GONE)).await.map_err(|it| it.context("its child still runs"))
    }

    async fn sleeps(&self) -> Result<()> {
        let (Scratch { kernel, admin, workspace }, lease) = (self.scratch, self.lease().await?);
        let about = |text| Exec { arguments: vec![format!("tenon-{}", lease.id)], ..script(text) };
        self.succeed(about(r#"echo kept >"${TMPDIR:-/tmp}/$1""#)).await?;
        let (show, began) = (|| kernel.show_lease(admin, workspace, &lease.id), Instant::now());
        while !show()?.asleep {
            expect!(began.elapsed() < PATIENCE, "it has not fallen asleep");
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        self.succeed(about(r#"grep -q kept "${TMPDIR:-/tmp}/$1""#)).await?;
        expect!(show()?.restarts == 0, "it has been replaced");
        Ok(())
    }

    async fn ends(&self) -> Result<()> {
        let (Scratch { kernel, admin, workspace }, id) = (self.scratch, self.release().await?);
        let late = kernel.exec(admin, workspace, &id, script(self.scripts.fails)).await;
        expect!(late.is_err(), "it has run a script");
        let drivers = kernel.sandboxes(admin, workspace).await?.drivers;
        let left: usize = drivers.iter().map(|it| it.sandboxes - it.warm).sum();
        expect!(left == 0, "{left} are left");
        Ok(())
    }

    async fn lease(&self) -> Result<Lease> {
        let Scratch { kernel, admin, workspace } = self.scratch;
        let wanted = NewLease { drivers: vec![self.driver.to_string()], ..NewLease::default() };
        kernel.lease(admin, workspace, wanted).await
    }

    /// Gives the id that it had.
    async fn release(&self) -> Result<String> {
        let (Scratch { kernel, admin, workspace }, id) = (self.scratch, self.lease().await?.id);
        kernel.release(admin, workspace, &id, None).await.map(|()| id)
    }

    async fn run(&self, exec: Exec) -> Result<Ran> {
        let (Scratch { kernel, admin, workspace }, id) = (self.scratch, self.lease().await?.id);
        let mut news = kernel.exec(admin, workspace, &id, exec).await?;
        let (mut stdout, mut stderr, mut last) = (Vec::new(), Vec::new(), None);
        while let Some(News { chunks, ending, .. }) = news.recv().await {
            for (channel, bytes) in chunks {
                let kept = if channel == Channel::Stdout { &mut stdout } else { &mut stderr };
                kept.extend(bytes.into_iter().take(4096_usize.saturating_sub(kept.len())));
            }
            last = ending;
        }
        let [stdout, stderr] = [stdout, stderr].map(|it| String::from_utf8_lossy(&it).into());
        Ok(Ran { stdout, stderr, ending: last })
    }

    async fn succeed(&self, exec: Exec) -> Result<()> {
        let ran = self.run(exec).await?;
        expect!(ran.ending == Some(Ending::Exited(0)), "it gave {ran:?}");
        Ok(())
    }
}

impl Ran {
    fn was_stopped_by(&self, words: &str) -> bool {
        matches!(&self.ending, Some(Ending::Stopped(why)) if why.contains(words))
    }
}

fn script(text: &str) -> Exec {
    Exec { script: text.into(), timeout_ms: Some(PATIENCE.as_millis() as u64), ..Exec::default() }
}
