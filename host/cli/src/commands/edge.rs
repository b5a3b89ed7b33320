use std::net::SocketAddr;
use std::time::Duration;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use serde_json::json;
use tenon_edge::MOST_CONNECTIONS;
use tenon_types::{Concealed, Error, Result, WebRtcPort};

use crate::grant_flags::duration;
use crate::options::Options;
use crate::ports::{self, Certificate};
use crate::{input, process, terminal};

const SHORTEST_SECRET: usize = 16;

#[derive(Args)]
#[command(
    after_help = "TENON_EDGE_SECRET has to be the same here and for `tenon serve --edge URL`."
)]
pub(crate) struct Edge {
    /// Where clients connect, by TCP and UDP; port 0 takes a free one
    #[arg(long, env = "TENON_EDGE_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:7879", value_parser = ports::address)]
    listen: SocketAddr,
    /// Where the host connects
    #[arg(long, env = "TENON_TUNNEL_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:7880", value_parser = ports::address)]
    tunnel_listen: SocketAddr,
    /// Where WebRTC peers reach it from beyond a NAT [default: the address that their request came to]
    #[arg(long, env = "TENON_PUBLIC_ADDRESS", value_name = "IP[:PORT]", value_delimiter = ',', value_parser = ports::public_address)]
    public_address: Vec<SocketAddr>,
    #[command(flatten)]
    certificate: Certificate,
    /// Clients' connections at once. Further ones get 503
    #[arg(long, value_name = "N", default_value_t = MOST_CONNECTIONS, value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_CONNECTIONS as u64))]
    max_connections: usize,
    /// How long requests may go on once it is told to stop
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = duration)]
    drain: Duration,
}

impl Edge {
    pub(crate) async fn run(self, options: &Options) -> Result<()> {
        process::prepare();
        let (secret, tls) = (secret()?, self.certificate.load()?.map(|it| it.0));
        let (clients, packets) = ports::tcp_and_udp(self.listen, "--listen")?;
        let hosts = ports::tcp(self.tunnel_listen, "--tunnel-listen")?;
        let (bound, tunnel) = (ports::address_of(&clients)?, ports::address_of(&hosts)?);
        if tls.is_none() && ![bound, tunnel].iter().all(|it| it.ip().is_loopback()) {
            terminal::warning(
                "other machines can connect, and tokens travel unencrypted: give --tls-cert",
            );
        }
        let scheme = if tls.is_some() { "https" } else { "http" };
        let [url, tunnel] = [bound, tunnel].map(|address| format!("{scheme}://{address}"));
        let stop = process::stop_on_signal()?;
        match options.json {
            true => drop(terminal::json_line(&json!({ "url": url, "tunnel": tunnel }))),
            false => terminal::line(format_args!(
                "The edge takes clients at {url}, and waits for `tenon serve --edge {tunnel}`"
            )),
        }
        let port = WebRtcPort { bound, public: self.public_address };
        let (most_connections, drain_time) = (self.max_connections, self.drain);
        let edge = tenon_edge::Edge {
            clients,
            packets,
            port,
            hosts,
            tls,
            secret,
            most_connections,
            drain_time,
        };
        edge.serve(stop).await;
        Ok(())
    }
}

pub(super) fn secret() -> Result<Concealed> {
    let is_usable = |it: &Concealed| {
        it.reveal().len() >= SHORTEST_SECRET
            && it.reveal().bytes().all(|byte| byte.is_ascii_graphic())
    };
    input::secret_from_environment("TENON_EDGE_SECRET").filter(is_usable).ok_or_else(|| {
        Error::invalid(format!("TENON_EDGE_SECRET has to hold {SHORTEST_SECRET} or more characters of ASCII, with no space"))
            .hint("make one with `openssl rand -hex 32`, and give it to both the edge and the host")
    })
}
