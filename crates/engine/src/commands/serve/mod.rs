mod guard;
mod routes;
mod run;

use std::convert::Infallible;
use std::io::Write;
use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use clap::Args;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_io_timeout::TimeoutStream;

use self::guard::Guard;
use self::routes::Routes;
use self::run::Runs;
use crate::Program;
use crate::arguments::ThreadsArgument;
use crate::terminal;

const MAX_CONNECTIONS: usize = 256;
/// How long a request's head may take to arrive, and then its body.
const READ_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a client may leave an answer unread, while it holds one of the connections.
const WRITE_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct Serve {
    /// Runs to watch and compare, and whose checkpoints to play
    #[arg(value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 8080)]
    port: u16,
    /// Where to listen. Anyone who can reach it can use the engines: there is no password
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
    /// A name, other than localhost, by which browsers reach the server. May be repeated
    #[arg(long = "allow-host", value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    threads: ThreadsArgument,
}

impl Serve {
    pub(super) fn run(self, program: Program) -> Result<()> {
        let runs = Runs::open(program, &self.runs)?;
        let routes = Routes::new(program, runs, Guard::new(self.host, self.names), self.threads.count())?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(async {
            let taken = |error| {
                anyhow!("cannot listen on port {} of {}: {error}; --port picks another", self.port, self.host)
            };
            let listener = TcpListener::bind((self.host, self.port)).await.map_err(taken)?;
            writeln!(terminal::stdout(), "Serving at http://{}/ (Ctrl-C stops).", listener.local_addr()?)?;
            accept(listener, Arc::new(routes)).await
        })
    }
}

async fn accept(listener: TcpListener, routes: Arc<Routes>) -> Result<()> {
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    loop {
        let place = Arc::clone(&places).acquire_owned().await?;
        let Ok((stream, _)) = listener.accept().await else {
            // Running out of descriptors passes as connections close.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let routes = Arc::clone(&routes);
        tokio::spawn(async move {
            let service = service_fn(|request| async { Ok::<_, Infallible>(routes.respond(request).await) });
            let mut builder = http1::Builder::new();
            builder.timer(TokioTimer::new()).header_read_timeout(READ_TIMEOUT).max_buf_size(1 << 16);
            let mut stream = TimeoutStream::new(stream);
            stream.set_write_timeout(Some(WRITE_TIMEOUT));
            // A connection that breaks concerns nobody else.
            let _ = builder.serve_connection(TokioIo::new(Box::pin(stream)), service).await;
            drop(place);
        });
    }
}
