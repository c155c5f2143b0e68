//! An EggLob entry. It looks for each word on the cubes as dealt.
//! To score more, rearrange `cubes` first; to pay less for time, index the dictionary.

use std::ffi::CStr;
use std::os::raw::{c_char, c_long, c_void};
use std::slice;

/// For when you need chance: compare --repeat gives each repeat another seed.
#[allow(dead_code)]
fn seed() -> u64 {
    std::env::var("EGGLOB_SEED").map_or(1, |seed| seed.parse().unwrap())
}

/// Can `word` be spelled from `cell` on, without the cells in `used`?
fn spells(word: &[u8], cubes: &[u8], side: usize, cell: usize, used: u64) -> bool {
    let face: &[u8] = if cubes[cell] == b'Q' { b"QU" } else { &cubes[cell..=cell] };
    let touches = |other: usize| {
        (other / side).abs_diff(cell / side) <= 1 && (other % side).abs_diff(cell % side) <= 1
    };
    match word.strip_prefix(face) {
        None => false,
        Some([]) => true,
        Some(rest) => (0..cubes.len())
            .filter(|&next| cubes[next] == rest[0] && used >> next & 1 == 0 && touches(next))
            .any(|next| spells(rest, cubes, side, next, used | 1 << next)),
    }
}

/// # Safety
/// The arguments must be as egglob.h describes them.
#[no_mangle]
pub unsafe extern "C" fn Boggle(
    dimension: c_long,
    puzzle: *mut u8,
    dict_size: c_long,
    dictionary: *const *const c_char,
    words_found: *mut *const c_char,
    _priv_storage: *mut c_void,
) -> c_long {
    let side = dimension as usize;
    let cubes = slice::from_raw_parts_mut(puzzle, side * side);
    let slots = slice::from_raw_parts_mut(words_found, dict_size as usize);
    let mut found = 0;
    for &pointer in slice::from_raw_parts(dictionary, dict_size as usize) {
        let word = CStr::from_ptr(pointer).to_bytes();
        let starts_at = |cell| cubes[cell] == word[0] && spells(word, cubes, side, cell, 1 << cell);
        if word.len() >= 3 && (0..cubes.len()).any(starts_at) {
            slots[found] = pointer; // the pointer itself, not a copy
            found += 1;
        }
    }
    found as c_long
}
