//! Gives up on a client that sends a body, or takes an answer, too slowly.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::BoxError;
use hyper::body::{Body, Bytes, Frame, Incoming, SizeHint};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Instant, Sleep, sleep};

/// What a byte wins back, so a transfer of 1,000 bytes a second can go on for any time.
const TIME_PER_BYTE: Duration = Duration::from_millis(1);

/// Waiting uses it up and bytes restore it, so a trickle ends as silence does. A transfer that
/// never waits sets no timer.
struct Patience {
    most: Duration,
    left: Duration,
    timer: Option<Pin<Box<Sleep>>>,
}

impl Patience {
    fn new(most: Duration) -> Self {
        Self { most, left: most, timer: None }
    }

    fn watch<T>(
        &mut self,
        context: &mut Context,
        transfer: Poll<T>,
        bytes: impl FnOnce(&T) -> usize,
    ) -> Poll<io::Result<T>> {
        let Poll::Ready(done) = transfer else {
            ready!(
                self.timer.get_or_insert_with(|| Box::pin(sleep(self.left))).as_mut().poll(context)
            );
            return Poll::Ready(Err(io::Error::new(
                io::ErrorKind::TimedOut,
                "the client was too slow",
            )));
        };
        if let Some(timer) = self.timer.take() {
            self.left = timer.deadline().saturating_duration_since(Instant::now());
        }
        self.left = self.most.min(self.left + TIME_PER_BYTE * bytes(&done) as u32);
        Poll::Ready(Ok(done))
    }
}

pub struct TimedBody(Incoming, Patience);

impl TimedBody {
    pub fn new(body: Incoming, patience: Duration) -> Self {
        Self(body, Patience::new(patience))
    }
}

impl Body for TimedBody {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
        let frame = Pin::new(&mut self.0).poll_frame(context);
        let frame = ready!(self.1.watch(context, frame, |frame| match frame {
            Some(Ok(frame)) => frame.data_ref().map_or(0, Bytes::len),
            _ => 0,
        }))?;
        Poll::Ready(frame.map(|frame| Ok(frame?)))
    }

    fn is_end_stream(&self) -> bool {
        self.0.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.0.size_hint()
    }
}

/// Only writes are timed: a read also waits while the server works on an answer.
pub struct TimedStream(TcpStream, Patience);

impl TimedStream {
    pub fn new(stream: TcpStream, patience: Duration) -> Self {
        Self(stream, Patience::new(patience))
    }

    fn watch(
        &mut self,
        context: &mut Context,
        write: Poll<io::Result<usize>>,
    ) -> Poll<io::Result<usize>> {
        self.1.watch(context, write, |written| *written.as_ref().unwrap_or(&0)).map(Result::flatten)
    }
}

impl AsyncRead for TimedStream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_read(context, buffer)
    }
}

impl AsyncWrite for TimedStream {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let write = Pin::new(&mut self.0).poll_write(context, bytes);
        self.watch(context, write)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        slices: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        let write = Pin::new(&mut self.0).poll_write_vectored(context, slices);
        self.watch(context, write)
    }

    fn is_write_vectored(&self) -> bool {
        self.0.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(context)
    }
}
