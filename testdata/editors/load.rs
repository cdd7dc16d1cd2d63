pub unsafe fn load(address: *const f32) -> f32 {
    let value;
    core::arch::asm!(
        "ld.global.f32 {0}, [{1}];",
        out(reg32) value,
        in(reg64) address,
    );
    value
}
