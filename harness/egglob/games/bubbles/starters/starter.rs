//! A Bubbles entry: take the first group that there is. Larger groups earn far more.

use std::os::raw::{c_long, c_void};
use std::slice;

/// For when you need chance: compare --repeat gives each repeat another seed.
#[allow(dead_code)]
fn seed() -> u64 {
    std::env::var("EGGLOB_SEED").map_or(1, |seed| seed.parse().unwrap())
}

const SAMEGAME: c_long = 1;
const TAKEN: u8 = b'*';

/// Each column, from the bottom up.
struct Board(Vec<Vec<u8>>);

impl Board {
    fn at(&self, x: c_long, y: c_long) -> Option<u8> {
        self.0.get(x as usize)?.get(y as usize).copied()
    }

    fn mark(&mut self, x: c_long, y: c_long, colour: Option<u8>) {
        if self.at(x, y) == colour {
            self.0[x as usize][y as usize] = TAKEN;
            for (x, y) in [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)] {
                self.mark(x, y, colour);
            }
        }
    }

    fn begins_group(&self, x: c_long, y: c_long) -> bool {
        self.at(x, y).is_some() && [self.at(x + 1, y), self.at(x, y - 1)].contains(&self.at(x, y))
    }
}

/// # Safety
/// The arguments must be as egglob.h describes them.
#[no_mangle]
pub unsafe extern "C" fn Bubbles(
    rows: c_long,
    columns: c_long,
    board: *const u8,
    style: c_long,
    moves: *mut c_long,
    _priv_storage: *mut c_void,
) -> c_long {
    let mut now = Board(vec![vec![]; columns as usize]);
    let cells = slice::from_raw_parts(board, (rows * columns) as usize);
    for (cell, &colour) in cells.iter().enumerate().rev() {
        now.0[cell % columns as usize].push(colour);
    }

    let places = (0..rows * columns).map(|cell| (cell, cell % columns, rows - 1 - cell / columns));
    let mut count = 0;
    while let Some((cell, x, y)) = places.clone().find(|&(_, x, y)| now.begins_group(x, y)) {
        *moves.add(count) = cell;
        count += 1;
        now.mark(x, y, now.at(x, y));
        now.0.iter_mut().for_each(|stack| stack.retain(|&colour| colour != TAKEN));
        now.0.retain(|stack| style != SAMEGAME || !stack.is_empty());
    }
    count as c_long
}
