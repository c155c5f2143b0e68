// says: SIGABRT
#[no_mangle]
pub extern "C" fn Boggle(dimension: i64) -> i64 {
    panic!("no {dimension}");
}
