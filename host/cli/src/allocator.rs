//! mimalloc, but for blocks as large as the database's memtable.
//!
//! That is asked for as zeroes and filled slowly. mimalloc clears a block that it has used before,
//! which makes all of it resident at once. The system maps a new one, whose pages cost nothing until
//! they are written and are returned when it is freed.

use std::alloc::{GlobalAlloc, Layout, System};

use mimalloc::MiMalloc;

const LARGE: usize = 32 << 20;

pub(crate) struct Allocator;

#[expect(unsafe_code, reason = "an allocator cannot be written without it")]
// SAFETY: each call is passed on unchanged. A block's size decides who makes it, and since a caller
// has to give that size back, the same one frees or resizes it.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see above.
        unsafe { if layout.size() < LARGE { MiMalloc.alloc(layout) } else { System.alloc(layout) } }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see above.
        unsafe {
            if layout.size() < LARGE {
                MiMalloc.alloc_zeroed(layout)
            } else {
                System.alloc_zeroed(layout)
            }
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: see above.
        unsafe {
            if layout.size() < LARGE {
                MiMalloc.dealloc(block, layout)
            } else {
                System.dealloc(block, layout)
            }
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller vouches for `size` with this alignment. A block that changes hands is
        // copied as far as both reach, and freed only once the new one exists.
        unsafe {
            match (layout.size() < LARGE, size < LARGE) {
                (true, true) => MiMalloc.realloc(block, layout, size),
                (false, false) => System.realloc(block, layout, size),
                _ => {
                    let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                        self.dealloc(block, layout);
                    }
                    moved
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_keeps_its_bytes_as_it_changes_hands() {
        let mut bytes = b"kept".to_vec();
        for capacity in [LARGE, 2 * LARGE, LARGE, LARGE - 1, 4] {
            bytes.reserve_exact(capacity - bytes.len());
            bytes.shrink_to(capacity);
            assert_eq!((bytes.capacity(), &bytes[..]), (capacity, &b"kept"[..]));
        }
    }
}
