//! A file that is mapped into memory, and that another program may cut short or write over at any time.
#![allow(unsafe_code)]

use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use memmap2::Mmap;

pub struct MappedFile {
    pub path: PathBuf,
    map: Mmap,
    /// As it was when it was mapped. None for bytes that are in no file.
    metadata: Option<Metadata>,
}

impl MappedFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        // SAFETY: the bytes are only read, and any bytes are valid numbers. Whoever uses a result asks `has_changed` first.
        let map = unsafe { Mmap::map(&file) }?;
        guard::watch(&map);
        Ok(Self { path: path.into(), map, metadata: Some(metadata) })
    }

    pub(super) fn of_bytes(bytes: &[u8]) -> io::Result<Self> {
        let mut map = memmap2::MmapMut::map_anon(bytes.len())?;
        map.copy_from_slice(bytes);
        Ok(Self { path: PathBuf::new(), map: map.make_read_only()?, metadata: None })
    }

    /// A file that was deleted, or replaced by renaming, lives on as it was for as long as it is mapped.
    pub fn has_changed(&self) -> bool {
        let Some(then) = &self.metadata else { return false };
        let differs = |now: Metadata| now.len() != then.len() || now.modified().ok() != then.modified().ok();
        let now = self.path.metadata().ok().filter(|now| guard::is_same_file(now, then));
        now.is_some_and(differs) || guard::was_cut(&self.map)
    }
}

impl std::ops::Deref for MappedFile {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.map
    }
}

impl Drop for MappedFile {
    fn drop(&mut self) {
        guard::forget(&self.map);
    }
}

/// Reading past the end of a file that was cut short raises SIGBUS. The mapping then becomes zeros, and is marked.
#[cfg(unix)]
mod guard {
    use std::fs::Metadata;
    use std::ops::Range;
    use std::os::unix::fs::MetadataExt;
    use std::sync::{Mutex, OnceLock};

    use libc::{MAP_ANON, MAP_FAILED, MAP_FIXED, MAP_PRIVATE, PROT_READ, SIGBUS, c_int, c_void, sigaction, siginfo_t};

    use crate::tensor::workers::lock;

    /// Each mapping's addresses, and whether it was cut. No thread reads a mapping while it holds this lock.
    static WATCHED: Mutex<Vec<(Range<usize>, bool)>> = Mutex::new(Vec::new());
    static EARLIER_ACTION: OnceLock<sigaction> = OnceLock::new();

    fn addresses(map: &[u8]) -> Range<usize> {
        map.as_ptr().addr()..map.as_ptr().addr() + map.len()
    }

    pub fn watch(map: &[u8]) {
        // SAFETY: all zeros is a valid `sigaction`, and the handler has the form that SA_SIGINFO asks for.
        EARLIER_ACTION.get_or_init(|| unsafe {
            let [mut own, mut earlier]: [sigaction; 2] = std::mem::zeroed();
            own.sa_sigaction = on_bus_error as *const () as usize;
            own.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            sigaction(SIGBUS, &raw const own, &raw mut earlier);
            earlier
        });
        lock(&WATCHED).push((addresses(map), false));
    }

    pub fn forget(map: &[u8]) {
        lock(&WATCHED).retain(|(watched, _)| *watched != addresses(map));
    }

    pub fn was_cut(map: &[u8]) -> bool {
        lock(&WATCHED).contains(&(addresses(map), true))
    }

    pub fn is_same_file(a: &Metadata, b: &Metadata) -> bool {
        (a.dev(), a.ino()) == (b.dev(), b.ino())
    }

    /// When this returns, the read that failed is tried again.
    extern "C" fn on_bus_error(_: c_int, info: *mut siginfo_t, _: *mut c_void) {
        // SAFETY: the system passes a valid `siginfo_t`.
        let address = unsafe { (*info).si_addr() }.addr();
        if let Some((range, was_cut)) = lock(&WATCHED).iter_mut().find(|(range, _)| range.contains(&address)) {
            *was_cut = true;
            let flags = MAP_FIXED | MAP_PRIVATE | MAP_ANON;
            // SAFETY: this replaces exactly a mapping of our own, with memory that is as readable.
            if unsafe { libc::mmap(range.start as *mut c_void, range.len(), PROT_READ, flags, -1, 0) } != MAP_FAILED {
                return;
            }
        }
        // SAFETY: the action is one that the system gave out. It deals with the second try.
        unsafe {
            sigaction(SIGBUS, EARLIER_ACTION.get().map_or(std::ptr::null(), std::ptr::from_ref), std::ptr::null_mut())
        };
    }
}

/// Windows lets no one cut short or replace a file that is mapped.
#[cfg(not(unix))]
mod guard {
    use std::fs::Metadata;

    pub fn watch(_: &[u8]) {}

    pub fn forget(_: &[u8]) {}

    pub fn was_cut(_: &[u8]) -> bool {
        false
    }

    pub fn is_same_file(_: &Metadata, _: &Metadata) -> bool {
        true
    }
}
