//! A word-ladder entry: breadth-first search.
//! To pay less for time, keep an index between calls.

use std::collections::{HashMap, VecDeque};
use std::ffi::CStr;
use std::os::raw::{c_char, c_long, c_void};
use std::slice;

/// For when you need chance: compare --repeat gives each repeat another seed.
#[allow(dead_code)]
fn seed() -> u64 {
    std::env::var("EGGLOB_SEED").map_or(1, |seed| seed.parse().unwrap())
}

/// # Safety
/// The arguments must be as egglob.h describes them.
#[no_mangle]
pub unsafe extern "C" fn Ladder(
    start: *const c_char,
    end: *const c_char,
    dict_size: c_long,
    dictionary: *const *const c_char,
    chain: *mut *const c_char,
    _priv_storage: *mut c_void,
) -> c_long {
    let text = |word| CStr::from_ptr(word).to_bytes();
    let mut unseen: HashMap<_, _> = slice::from_raw_parts(dictionary, dict_size as usize)
        .iter()
        .map(|&word| (text(word), word))
        .filter(|(word, _)| word.len() == text(start).len())
        .collect();

    let mut queue: VecDeque<_> = unseen.remove(text(start)).map(|w| vec![w]).into_iter().collect();
    while let Some(words) = queue.pop_front() {
        let last = text(words[words.len() - 1]);
        if last == text(end) {
            slice::from_raw_parts_mut(chain, words.len()).copy_from_slice(&words);
            return words.len() as c_long;
        }
        for place in 0..last.len() {
            let mut changed = last.to_vec();
            for letter in b'A'..=b'Z' {
                changed[place] = letter;
                if let Some(word) = unseen.remove(changed.as_slice()) {
                    queue.push_back([&words[..], &[word]].concat());
                }
            }
        }
    }
    0
}
