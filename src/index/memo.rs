use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::budget;

/// Remembers the results of a pure function. Two threads may compute the same one; neither waits.
pub struct Memo<K, V>(Mutex<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Memo<K, V> {
    pub fn get(&self, key: &K, compute: impl FnOnce() -> V) -> V {
        let table = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = table().get(key) {
            return known.clone();
        }
        let value = budget::apart(compute);
        table().insert(key.clone(), value.clone());
        value
    }
}
