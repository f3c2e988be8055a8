use super::arguments::{Common, Export};
pub fn run(_: &Export, _: &Common) -> crate::error::Result<u8> {
    todo!()
}
