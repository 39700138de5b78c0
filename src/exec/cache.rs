//! The most recently used of some things that are slow to make.

use std::hash::Hash;
use std::num::NonZeroUsize;

use lru::LruCache;
use parking_lot::Mutex;

use crate::error::Result;

pub(super) struct Cache<K, V>(pub Mutex<LruCache<K, V>>);

impl<K: Clone + Eq + Hash, V: Clone> Cache<K, V> {
    pub fn new(most: NonZeroUsize) -> Self {
        Self(Mutex::new(LruCache::sparse(most)))
    }

    pub fn get_or_make(&self, key: &K, make: impl FnOnce() -> Result<V>) -> Result<V> {
        if let Some(value) = self.0.lock().get(key) {
            return Ok(value.clone());
        }
        // Unlocked, so that other threads' warm calls do not wait for the driver.
        let value = make()?;
        self.0.lock().put(key.clone(), value.clone());
        Ok(value)
    }
}
