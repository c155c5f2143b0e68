// Always go to the nearest city that is left. Standard error is your log.
use std::io::Read;

fn main() {
    let mut text = String::new();
    std::io::stdin().read_to_string(&mut text).unwrap();
    let section = text.split("NODE_COORD_SECTION").nth(1).unwrap();
    let numbers: Vec<f64> = section.split_whitespace().map_while(|word| word.parse().ok()).collect();
    let mut left: Vec<&[f64]> = numbers.chunks(3).collect(); // number, x, y

    let (mut x, mut y) = (0.0, 0.0);
    while !left.is_empty() {
        let distance = |at: usize| f64::hypot(left[at][1] - x, left[at][2] - y);
        let nearest = (0..left.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap();
        let city = left.remove(nearest);
        (x, y) = (city[1], city[2]);
        println!("{}", city[0]);
    }
}
