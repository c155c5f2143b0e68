//! An Alchemy entry: take the first square that fits. Filling lines on purpose earns far more.

use std::os::raw::{c_long, c_void};
use std::slice;

/// For when you need chance: compare --repeat gives each repeat another seed.
#[allow(dead_code)]
fn seed() -> u64 {
    std::env::var("EGGLOB_SEED").map_or(1, |seed| seed.parse().unwrap())
}

const WILD: u8 = 255;
const DISCARD: c_long = -1;

/// # Safety
/// The arguments must be as egglob.h describes them.
#[no_mangle]
pub unsafe extern "C" fn Alchemy(
    size: c_long,
    board: *const u8,
    cleared: *const u8,
    piece: c_long,
    _pieces_left: c_long,
    _priv_storage: *mut c_void,
) -> c_long {
    let board = slice::from_raw_parts(board, (size * size) as usize);
    let cleared = slice::from_raw_parts(cleared, board.len());
    let (piece, anywhere) = (piece as u8, board.iter().all(|&other| other == 0));

    let at = |(x, y): (c_long, c_long)| match (0..size).contains(&x) && (0..size).contains(&y) {
        true => board[(x + size * y) as usize],
        false => 0,
    };
    let suits = |other: u8| {
        let free = other == 0 || other == WILD || piece == WILD;
        free || piece / 16 == other / 16 || piece % 16 == other % 16
    };
    let fits = |cell: &c_long| {
        let (x, y) = (cell % size, cell / size);
        let around = [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)].map(at);
        at((x, y)) == 0 && (anywhere || around != [0; 4]) && around.into_iter().all(suits)
    };
    (0..size * size).filter(fits).min_by_key(|&cell| cleared[cell as usize]).unwrap_or(DISCARD)
}
