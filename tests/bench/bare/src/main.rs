//! The least that a server can do to run a component afresh for each request: axum and a tuned
//! wasmtime, with no token, schema, limit or record. It is the ceiling for Tenon's REST calls.
//!
//! Takes the word-count fixture as its argument, and prints its origin once it listens. Given a
//! folder too, it keeps [`accounts`] and [`readings`] there.

mod accounts;
mod readings;

use std::sync::Arc;

use anyhow::{Context, Result};
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::post;
use axum::serve::ListenerExt as _;
use axum::{Json, Router};
use serde::{Deserialize, Serialize};
use surrealdb::Surreal;
use surrealdb::engine::local::SurrealKv;
use tokio::net::TcpListener;
use wasmtime::component::{Component, ComponentExportIndex, InstancePre, Linker, ResourceTable};
use wasmtime::{Config, Enabled, Engine, PoolingAllocationConfig, Store};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Up to this much of an instance is reset by writing, which is cheaper than faulting it back in.
const KEEP_RESIDENT: usize = 2 << 20;

#[tokio::main]
async fn main() -> Result<()> {
    let component = std::env::args().nth(1).context("usage: bare WORD_COUNT.wasm [FOLDER]")?;
    let tool = Arc::new(WordCount::load(&component)?);
    let mut app = Router::new()
        .route("/v1/workspaces/default/tools/words_count", post(count))
        .with_state(tool.clone());
    if let Some(folder) = std::env::args().nth(2) {
        let database = Surreal::new::<SurrealKv>(folder).await?;
        database.use_ns("bare").use_db("bare").await?;
        app = app
            .merge(accounts::routes(database.clone(), tool))
            .merge(readings::routes(database).await?);
    }

    let listener = TcpListener::bind("127.0.0.1:0").await?;
    println!("http://{}", listener.local_addr()?);
    let listener = listener.tap_io(|stream| {
        stream.set_nodelay(true).expect("a connected socket takes TCP_NODELAY");
    });
    Ok(axum::serve(listener, app).await?)
}

#[derive(Deserialize)]
struct Arguments {
    text: String,
}

#[derive(Serialize)]
struct Reply {
    result: u32,
}

type Answer = Result<Json<Reply>, (StatusCode, String)>;

async fn count(State(tool): State<Arc<WordCount>>, Json(arguments): Json<Arguments>) -> Answer {
    answer(tool.call(&arguments.text).await)
}

fn answer(outcome: Result<u32>) -> Answer {
    match outcome {
        Ok(result) => Ok(Json(Reply { result })),
        Err(error) => Err((StatusCode::INTERNAL_SERVER_ERROR, format!("{error:#}"))),
    }
}

struct WordCount {
    linked: InstancePre<Guest>,
    count: ComponentExportIndex,
}

impl WordCount {
    fn load(path: &str) -> Result<Self> {
        let mut pool = PoolingAllocationConfig::new();
        pool.linear_memory_keep_resident(KEEP_RESIDENT)
            .table_keep_resident(KEEP_RESIDENT)
            .pagemap_scan(Enabled::Auto)
            // Room for an interpreter.
            .max_tables_per_module(2)
            .table_elements(50_000)
            .max_core_instance_size(16 << 20)
            .max_component_instance_size(64 << 20);
        // A synchronous export needs none of the bookkeeping for concurrent calls.
        let engine =
            Engine::new(Config::new().allocation_strategy(pool).concurrency_support(false))?;

        let mut linker = Linker::new(&engine);
        wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
        let component = Component::from_file(&engine, path)?;
        Ok(Self {
            linked: linker.instantiate_pre(&component)?,
            count: component.get_export_index(None, "count").context("no export `count`")?,
        })
    }

    async fn call(&self, text: &str) -> Result<u32> {
        let guest = Guest { wasi: WasiCtx::builder().build(), table: ResourceTable::new() };
        let mut store = Store::new(self.linked.engine(), guest);
        let instance = self.linked.instantiate_async(&mut store).await?;
        let count = instance.get_typed_func::<(&str,), (u32,)>(&mut store, self.count)?;
        let (words,) = count.call_async(&mut store, (text,)).await?;
        Ok(words)
    }
}

struct Guest {
    wasi: WasiCtx,
    table: ResourceTable,
}

impl WasiView for Guest {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}
