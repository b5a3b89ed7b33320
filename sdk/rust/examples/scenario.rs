//! The scenario that every SDK runs. `tests/interop/sdks` describes it, and sets its stage.

use std::convert::Infallible;
use std::env;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};
use tenon_client::types::agent::{Author, Happening, NewThread, Piece};
use tenon_client::{Error, Result, Tenon, Thread, Token, TryStreamExt, Update, Workspace};

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("{name} is not set"))
}

fn report(step: &str, mut facts: Value) {
    facts["step"] = step.into();
    println!("{facts}");
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let (url, name) = (variable("TENON_URL"), variable("TENON_WORKSPACE"));
    let tenon = Tenon::new(&url, variable("TENON_TOKEN"))?;
    let workspace = tenon.workspace(&name);
    let admin = Tenon::new(&url, variable("TENON_ADMIN_TOKEN"))?.workspace(&name);

    identity(&tenon, &url, &name).await?;
    tools(&workspace).await?;
    files(&workspace).await?;
    let chat = turn(&workspace, &admin, "chat", "What time is it in Tokyo?").await?;
    turn(&workspace, &admin, "approval", "What day is tomorrow?").await?;
    turn(&workspace, &admin, "resume", "Count to six.").await?;
    turn(&workspace, &admin, "lost_send", "Only once.").await?;
    faults(&workspace).await?;
    turn(&workspace, &admin, "cancel", "Go on for ever.").await?;

    let titles = workspace.threads(None).size(2).stream().map_ok(|thread| thread.title);
    let roles = chat.messages().size(2).stream().map_ok(|message| message.role);
    let (titles, roles): (Vec<_>, Vec<_>) =
        (titles.try_collect().await?, roles.try_collect().await?);
    report("paging", json!({ "titles": titles, "roles": roles }));
    Ok(())
}

async fn identity(tenon: &Tenon, url: &str, workspace: &str) -> Result<()> {
    let me = tenon.me().await?;
    report("me", json!({ "role": json!(me.roles)[workspace], "host_admin": me.host_admin }));

    let asked = Arc::new(AtomicU32::new(0));
    let counter = asked.clone();
    let token = Token::from_fn(move || {
        let is_first = counter.fetch_add(1, Ordering::Relaxed) == 0;
        async move {
            Ok::<_, Infallible>(if is_first { "stale".into() } else { variable("TENON_TOKEN") })
        }
    });
    let me = Tenon::new(url, token)?.me().await?;
    let asked = asked.load(Ordering::Relaxed);
    report("refresh", json!({ "role": json!(me.roles)[workspace], "asked": asked }));
    Ok(())
}

async fn tools(workspace: &Workspace) -> Result<()> {
    let mut names: Vec<_> = workspace.tools().await?.into_iter().map(|tool| tool.name).collect();
    names.retain(|name| name.starts_with("time_"));
    let arguments = json!({ "time": "2025-03-09T12:00:00Z", "to": "Asia/Tokyo" });
    let called = workspace.call("time_convert", &arguments).await?;
    report("tools", json!({ "names": names, "time": called.result["time"] }));

    for (step, tool, arguments) in [
        ("not_found", "time_nwo", json!({})),
        ("invalid", "time_between", json!({})),
        ("tool_failed", "files_read", json!({ "path": "absent.txt" })),
    ] {
        let outcome = workspace.call(tool, &arguments).await;
        let Err(Error::Host { status, error }) = outcome else { panic!("{step}: {outcome:?}") };
        report(step, json!({ "code": error.code, "status": status, "reason": error.reason }));
    }
    Ok(())
}

async fn text_of(workspace: &Workspace, path: &str) -> Result<String> {
    Ok(String::from_utf8_lossy(&workspace.files().read(path).await?).into())
}

async fn files(workspace: &Workspace) -> Result<()> {
    let (files, path) = (workspace.files(), "notes/50% a+b #1? é&.txt");
    let names = async || -> Result<Vec<String>> {
        Ok(files.list("notes").await?.into_iter().map(|entry| entry.name).collect())
    };
    let size = files.write(path, "héllo").await?;
    let (before, text) = (names().await?, text_of(workspace, path).await?);
    files.delete(path).await?;
    report(
        "files",
        json!({ "size": size, "before": before, "text": text, "after": names().await? }),
    );
    Ok(())
}

async fn faults(workspace: &Workspace) -> Result<()> {
    let write = async |path: &str, content: &str| {
        workspace.call("files_write", &json!({ "path": path, "content": content })).await
    };
    let error = matches!(write("once.txt", "once").await, Err(Error::Broken { .. }));
    let (error, text) = (error.then_some("connection"), text_of(workspace, "once.txt").await?);
    report("broken_call", json!({ "error": error, "text": text }));

    write("later.txt", "later").await?;
    report("throttled", json!({ "text": text_of(workspace, "later.txt").await? }));
    Ok(())
}

async fn turn(workspace: &Workspace, admin: &Workspace, step: &str, words: &str) -> Result<Thread> {
    let (agent, title) = ("helper".parse().expect("it is a name"), Some(step.into()));
    let new = NewThread { agent, title, project: None, model: None, message: None };
    let thread = workspace.start_thread(&new).await?;
    let (mut events, mut results) = (Vec::new(), Vec::new());
    let (mut streamed, mut reply, mut status) = (String::new(), String::new(), None);
    let word = |value: &Value| value.as_str().unwrap_or_default().to_owned();

    let mut run = thread.chat(words);
    while let Some(update) = run.try_next().await? {
        let event = match update {
            Update::Event(event) => event,
            Update::Reset => {
                streamed.clear();
                continue;
            }
            Update::Delta(delta) => {
                if step == "cancel" && streamed.is_empty() {
                    thread.cancel().await?;
                }
                streamed += &delta.text;
                continue;
            }
        };
        events.push(format!("{} {}", event.id, word(&json!(event)["type"])));
        match event.what {
            Happening::Message { message } if message.role == Author::Assistant => {
                reply = message.text()
            }
            Happening::Message { message } => {
                for part in message.parts {
                    if let Piece::ToolResult { name, status, .. } = part {
                        results.push(format!("{name} {}", word(&json!(status))));
                    }
                }
            }
            Happening::ApprovalRequested { approval, .. } => {
                drop(admin.approve(&approval.id).await?)
            }
            Happening::RunEnded { run } => status = Some(run.status),
            _ => {}
        }
    }
    report(
        step,
        json!({ "events": events, "streamed": streamed, "reply": reply, "results": results, "status": status }),
    );
    Ok(thread)
}
