package testenv

import (
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// RandomKernel draws integer code with guards and any branches, loops with two entries included.
func RandomKernel(t *rapid.T) string {
	const labels = 5
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	register := func() string { return pick("r0", "r1", "r2", "r3") }
	source := func() string { return pick(register(), register(), "0", "1", "4", "12", "-8", "31") }
	lines := []string{"mov.u32 r0, %tid.x;", "mov.u32 r1, 8;", "setp.lt.u32 p0, r0, 3;"}
	var body []string
	for range rapid.IntRange(1, 24).Draw(t, "length") {
		guard := pick("", "", "", "@p0 ", "@!p0 ", "@p1 ")
		switch pick("compute", "compute", "compute", "move", "mad", "compare", "branch", "branch", "select", "ret") {
		case "compute":
			op := pick("add.u32", "add.u32", "sub.s32", "mul.lo.u32", "and.b32", "or.b32", "xor.b32", "min.s32", "max.u32")
			body = append(body, fmt.Sprintf("%s%s %s, %s, %s;", guard, op, register(), source(), source()))
		case "move":
			body = append(body, fmt.Sprintf("%smov.u32 %s, %s;", guard, register(), source()))
		case "mad":
			body = append(body, fmt.Sprintf("%smad.lo.s32 %s, %s, %s, %s;", guard, register(), source(), source(), source()))
		case "compare":
			body = append(body, fmt.Sprintf("setp.%s %s, %s, %s;", pick("lt.s32", "lt.u32", "eq.u32"), pick("p0", "p1"), source(), source()))
		case "select":
			body = append(body, fmt.Sprintf("selp.u32 %s, %s, %s, %s;", register(), source(), source(), pick("p0", "p1")))
		case "branch":
			body = append(body, fmt.Sprintf("%sbra L%d;", pick("", "@p0 ", "@!p0 ", "@p1 "), rapid.IntRange(0, labels-1).Draw(t, "label")))
		default:
			body = append(body, pick("@p0 ret;", "@p1 ret;"))
		}
	}
	for label := range labels {
		body = slices.Insert(body, rapid.IntRange(0, len(body)).Draw(t, "place"), fmt.Sprintf("L%d:", label))
	}
	return ".entry k() .reqntid 8 {\n.reg .u32 r<4>; .reg .pred p<2>;\n" + strings.Join(append(lines, body...), "\n") + "\n}\n"
}
