// says: an allocation was refused
#[no_mangle]
pub extern "C" fn Boggle(dimension: i64) -> i64 {
    let block = Vec::<u8>::with_capacity((dimension as usize) << 31);
    block.as_ptr() as i64
}
