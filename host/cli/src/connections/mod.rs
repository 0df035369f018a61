//! Accepting connections: how many, for how long, and letting them finish at the end.

mod patience;

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::response::Response;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use prometheus_client::metrics::gauge::Gauge;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;
use tokio::task::{self, JoinSet};

use patience::{TimedBody, TimedStream};

/// For databases, indexes and the server's own requests.
const OTHER_FILES: u64 = 1000;
/// When there is no room, this long passes before one more connection is asked to close.
const CLOSE_WAIT: Duration = Duration::from_millis(50);

#[derive(clap::Args, Clone, Copy)]
pub struct Limits {
    /// How many connections may be open; for a further one, the oldest is closed once it is idle
    #[arg(long, default_value_t = 2000, value_name = "NUMBER", value_parser = clap::value_parser!(u32).range(1..))]
    pub max_connections: u32,
    /// How long a client may stay silent, or take over a request's headers
    // Longer than the minute for which proxies keep an idle connection, so that they close first.
    #[arg(long, default_value_t = 75, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    pub client_timeout: u32,
}

impl Limits {
    /// The usual limit of 1,024 open files would be met first.
    pub fn allow_enough_files(self) {
        let needed = u64::from(self.max_connections) + OTHER_FILES;
        if let Ok(allowed) = rlimit::increase_nofile_limit(u64::MAX)
            && allowed < needed
        {
            tracing::warn!(
                allowed,
                needed,
                "the limit on open files is too low for --max-connections"
            );
        }
    }
}

pub trait Handler: Send + Sync + 'static {
    fn answer(&self, request: Request, peer: IpAddr) -> impl Future<Output = Response> + Send;
}

/// After `stop` it accepts no more, and returns once the running requests are answered.
pub async fn serve(
    mut listener: TcpListener,
    handler: Arc<impl Handler>,
    limits: Limits,
    count: Gauge,
    stop: impl Future<Output = ()>,
) {
    let mut open = Open { count, ..Open::default() };
    let accept = async {
        loop {
            tokio::select! {
                // Unlike tokio's own, it waits and tries again after an error.
                (stream, peer) = Listener::accept(&mut listener) => {
                    open.make_room(limits.max_connections as usize).await;
                    open.add(|close| converse(stream, peer.ip(), handler.clone(), limits, close));
                }
                Some(()) = open.next_closed() => {}
            }
        }
    };
    tokio::select! {
        () = accept => {}
        () = stop => {}
    }
    drop(listener);
    open.closers.clear();
    while open.next_closed().await.is_some() {}
}

#[derive(Default)]
struct Open {
    tasks: JoinSet<()>,
    /// Dropping one asks its connection to close. Tasks are numbered upwards, so the oldest is first.
    closers: BTreeMap<task::Id, oneshot::Sender<()>>,
    count: Gauge,
}

impl Open {
    fn add<Task: Future<Output = ()> + Send + 'static>(
        &mut self,
        start: impl FnOnce(oneshot::Receiver<()>) -> Task,
    ) {
        let (closer, close) = oneshot::channel();
        self.closers.insert(self.tasks.spawn(start(close)).id(), closer);
        self.count.inc();
    }

    async fn next_closed(&mut self) -> Option<()> {
        let ended = self.tasks.join_next_with_id().await?;
        self.closers.remove(&ended.map_or_else(|panic| panic.id(), |(id, ())| id));
        self.count.dec();
        Some(())
    }

    async fn make_room(&mut self, most: usize) {
        while self.tasks.len() >= most {
            self.closers.pop_first();
            let _ = tokio::time::timeout(CLOSE_WAIT, self.next_closed()).await;
        }
    }
}

async fn converse(
    stream: TcpStream,
    peer: IpAddr,
    handler: Arc<impl Handler>,
    limits: Limits,
    close: oneshot::Receiver<()>,
) {
    let patience = Duration::from_secs(limits.client_timeout.into());
    let _ = stream.set_nodelay(true);
    let handler = &*handler;
    let service = service_fn(|request: Request<_>| async move {
        let request = request.map(|body| Body::new(TimedBody::new(body, patience)));
        Ok::<_, Infallible>(handler.answer(request, peer).await)
    });
    // The time for the headers starts when the last answer ends, so it bounds idleness too.
    let mut connection = pin!(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(patience)
            .serve_connection(TokioIo::new(TimedStream::new(stream, patience)), service)
    );
    let ended = tokio::select! {
        biased;
        ended = &mut connection => ended,
        _ = close => {
            connection.as_mut().graceful_shutdown();
            connection.await
        }
    };
    if let Err(error) = ended {
        tracing::trace!(%peer, %error, "a connection ended early");
    }
}
