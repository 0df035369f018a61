//! An allocator for one short call. The usual one starts by growing the instance's memory, which
//! costs the host more than the rest of a simple call.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, UnsafeCell};

const BYTES: usize = 640 << 10;
/// Anything larger would use the arena up, and is worth freeing.
const LARGEST: usize = 128 << 10;

/// Hands out the next bytes, and takes back only the last ones. Once it is full, [`System`] takes over.
#[repr(C, align(16))]
struct Arena {
    bytes: UnsafeCell<[u8; BYTES]>,
    used: Cell<usize>,
}

#[global_allocator]
static ARENA: Arena = Arena { bytes: UnsafeCell::new([0; BYTES]), used: Cell::new(0) };

// SAFETY: a plugin has one thread.
unsafe impl Sync for Arena {}

impl Arena {
    fn offset(&self, pointer: *mut u8) -> Option<usize> {
        pointer.addr().checked_sub(self.bytes.get().addr()).filter(|offset| *offset < BYTES)
    }
}

// SAFETY: what is handed out lies within `bytes`, is aligned, and ends at or before `used`.
unsafe impl GlobalAlloc for Arena {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let start = self.used.get().next_multiple_of(layout.align());
        if layout.size() > LARGEST
            || layout.align() > align_of::<Self>()
            || start + layout.size() > BYTES
        {
            return unsafe { System.alloc(layout) };
        }
        self.used.set(start + layout.size());
        self.bytes.get().cast::<u8>().wrapping_add(start)
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        match self.offset(pointer) {
            Some(start) if start + layout.size() == self.used.get() => self.used.set(start),
            Some(_) => {}
            None => unsafe { System.dealloc(pointer, layout) },
        }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match self.offset(pointer) {
            None => unsafe { System.realloc(pointer, layout, size) },
            Some(_) if size <= layout.size() => pointer,
            Some(start) if start + layout.size() == self.used.get() && size <= BYTES - start => {
                self.used.set(start + size);
                pointer
            }
            Some(_) => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(pointer, layout.size());
                }
                moved
            },
        }
    }
}
