//! The record is stored as pieces, and a run decodes only those that it reaches. The others are stored again as they are.

use std::collections::VecDeque;
use std::sync::OnceLock;

use bytes::Bytes;
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// A value that stays encoded until it is asked for. One that was never stored has no bytes.
pub(super) struct Packed<T> {
    pub(super) bytes: Bytes,
    pub(super) value: OnceLock<T>,
}

impl<T> Default for Packed<T> {
    fn default() -> Self {
        Packed { bytes: Bytes::new(), value: OnceLock::new() }
    }
}

impl<T> Packed<T> {
    #[inline(always)]
    pub(super) fn get(&self, unpack: fn(&[u8]) -> T) -> &T {
        self.value.get_or_init(|| unpack(&self.bytes))
    }

    #[inline(always)]
    pub(super) fn get_mut(&mut self, unpack: fn(&[u8]) -> T) -> &mut T {
        if self.value.get_mut().is_none() {
            self.get(unpack);
        }
        self.value.get_mut().expect("it was just unpacked")
    }

    pub(super) fn pack<'a>(&'a self, pack: impl FnOnce(&'a T) -> Bytes) -> Bytes {
        self.value.get().map_or_else(|| self.bytes.clone(), pack)
    }
}

pub(super) fn encode(value: &(impl Serialize + ?Sized)) -> Bytes {
    postcard::to_extend(value, Vec::with_capacity(1000)).expect("these types encode").into()
}

pub(super) fn decode<'a, T: Deserialize<'a> + Default>(bytes: &'a [u8]) -> T {
    if bytes.is_empty() { T::default() } else { postcard::from_bytes(bytes).expect("the checksum held") }
}

/// They are taken in the order in which they were put.
#[derive(Default)]
pub(crate) struct Pieces(pub(crate) VecDeque<Bytes>);

impl Pieces {
    pub(crate) fn put<T: Serialize>(&mut self, value: &T) {
        self.0.push_back(encode(value));
    }

    pub(crate) fn take<T: DeserializeOwned + Default>(&mut self) -> T {
        decode(&self.0.pop_front().unwrap_or_default())
    }

    pub(super) fn put_all(&mut self, count: usize, pack: impl Fn(usize) -> Bytes + Send + Sync) {
        self.put(&count);
        self.0.par_extend((0..count).into_par_iter().with_min_len(16).map(pack));
    }

    pub(super) fn take_all<T>(&mut self) -> impl Iterator<Item = Packed<T>> {
        let count: usize = self.take();
        self.0.drain(..count).map(|bytes| Packed { bytes, value: OnceLock::new() })
    }
}
