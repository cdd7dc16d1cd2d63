import triton.language as tl


def load(address, space):
    """Uses ld.global.u32 a, [b]; in prose."""
    tl.inline_asm_elementwise(f"{{ prefetch.{space}.L2 [$1]; mov.b32 $0, 0; }}", "=r,l", [address], tl.int32, False, 1)
    return tl.inline_asm_elementwise(
        "ld.global.f32 $0, [$1];",
        "=f,l",
        [address],
        dtype=tl.float32,
        is_pure=False,
        pack=1,
    )
