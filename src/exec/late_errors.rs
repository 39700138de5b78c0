//! Errors that wgpu reports after the call that caused them has returned, as it does in browsers.

use std::sync::atomic::{AtomicU32, Ordering};

use futures_util::FutureExt;
use futures_util::future::Shared;
use parking_lot::Mutex;

use crate::error::{Error, Result};

#[cfg(not(target_family = "wasm"))]
type Verdict = futures_util::future::BoxFuture<'static, Option<Error>>;
#[cfg(target_family = "wasm")]
type Verdict = futures_util::future::LocalBoxFuture<'static, Option<Error>>;

#[derive(Default)]
pub(crate) struct LateErrors {
    /// Those that are still out, oldest first. Natively there are only deferred errors.
    verdicts: Mutex<Vec<Shared<Verdict>>>,
    reported: AtomicU32,
}

/// The verdicts that were out when some work was submitted. Each task that waits has its own copy.
pub(crate) struct Outstanding(Vec<Shared<Verdict>>);

impl LateErrors {
    /// Returns the verdict if it is in, and keeps it for later if not.
    pub fn judge(&self, verdict: impl Future<Output = Option<Error>> + wgpu::WasmNotSend + 'static) -> Result<()> {
        let mut verdict: Verdict = Box::pin(verdict);
        match (&mut verdict).now_or_never() {
            Some(error) => error.map_or(Ok(()), Err),
            None => {
                self.verdicts.lock().push(verdict.shared());
                Ok(())
            }
        }
    }

    /// Keeps an error that its caller cannot return.
    pub fn defer(&self, error: Error) {
        let verdict: Verdict = Box::pin(std::future::ready(Some(error)));
        self.verdicts.lock().push(verdict.shared());
    }

    /// Forgets the oldest verdicts, as far as they have come in, and returns the first error among them. Later ones follow from it.
    pub fn check(&self) -> Result<()> {
        let mut verdicts = self.verdicts.lock();
        // Not all of them: none comes in while a browser records, so that would take quadratic time.
        let arrived = Vec::from_iter(verdicts.iter().map_while(|verdict| verdict.clone().now_or_never()));
        verdicts.drain(..arrived.len());
        self.report(arrived.into_iter().flatten().next())
    }

    fn report(&self, error: Option<Error>) -> Result<()> {
        let Some(error) = error else { return Ok(()) };
        self.reported.fetch_add(1, Ordering::Relaxed);
        Err(error)
    }

    /// How many errors have been passed on.
    pub fn reported(&self) -> u32 {
        self.reported.load(Ordering::Relaxed)
    }

    pub fn outstanding(&self) -> Outstanding {
        Outstanding(self.verdicts.lock().clone())
    }
}

impl Outstanding {
    /// Waits for them all, and returns the first error, which `errors` then forgets.
    pub async fn settle(&self, errors: &LateErrors) -> Result<()> {
        let mut first_error = None;
        for verdict in &self.0 {
            first_error = first_error.or(verdict.clone().await);
        }
        let mut verdicts = errors.verdicts.lock();
        let newest = self.0.last().and_then(|own| verdicts.iter().position(|verdict| own.ptr_eq(verdict)));
        verdicts.drain(..newest.map_or(0, |position| position + 1));
        errors.report(first_error)
    }
}
