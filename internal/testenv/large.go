package testenv

import (
	"fmt"
	"strings"
)

// LargeModule returns a correct module of about size bytes: one kernel in the style of a compiler.
func LargeModule(size int) string {
	const block = `$L__BB0_%[1]d:
	.loc	1 %[1]d 5
	mad.lo.s32 	%%r%[1]d, %%r0, 128, %%r0;
	mul.wide.s32 	%%rd%[1]d, %%r%[1]d, 4;
	add.s64 	%%rd%[1]d, %%rd0, %%rd%[1]d;
	ld.global.f32 	%%f%[1]d, [%%rd%[1]d+16];
	fma.rn.f32 	%%f%[1]d, %%f%[1]d, %%f%[1]d, 0f3F800000;
	st.global.f32 	[%%rd%[1]d], %%f%[1]d;
	setp.lt.s32 	%%p%[1]d, %%r%[1]d, 64;
	@%%p%[1]d bra 	$L__BB0_%[1]d;
`
	var body strings.Builder
	count := 1
	for ; body.Len() < size; count++ {
		fmt.Fprintf(&body, block, count)
	}
	return fmt.Sprintf(`.version 8.6
.target sm_80
.address_size 64
.file 1 "large.cu"
.visible .entry large(.param .u64 data)
{
	.reg .pred %%p<%[1]d>;
	.reg .b32 %%r<%[1]d>;
	.reg .f32 %%f<%[1]d>;
	.reg .b64 %%rd<%[1]d>;
	ld.param.u64 %%rd0, [data];
	mov.u32 %%r0, %%tid.x;
%s	ret;
}
`, count, body.String())
}
