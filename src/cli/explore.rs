use super::arguments::{Common, Explorer};
pub fn run(_: Option<&std::path::Path>, _: &Explorer, _: &Common, _: bool) -> crate::error::Result<u8> {
    todo!()
}
