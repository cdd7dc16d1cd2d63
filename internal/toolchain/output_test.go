package toolchain

import (
	"path/filepath"
	"strings"
	"testing"
)

// FuzzOutput gives one text to the readers of ptxas, nvcc and nvdisasm.
func FuzzOutput(f *testing.F) {
	f.Add("ptxas input.ptx, line 9; error   : Unknown symbol 'x'\nptxas fatal   : Ptx assembly aborted due to errors\n")
	f.Add("ptxas info    : Function properties for k\n    8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads\n" +
		"ptxas info    : Used 12 registers, 16 bytes cumulative stack size\nptxas info    : (C7510) Potential Performance Loss: wgmma in line 7\n")
	f.Add("cc1plus: bad flag\nnvcc fatal   : Failed to preprocess host compiler properties.\nk.cu(3): error #20-D: x is undefined\n")
	f.Add("input.ptx : unit.cu \\\n    /src/a\\ b.cuh \\\n    \"/src/k.cu\"\n")
	f.Add(".section .text.k,\"ax\",@progbits\n//## File \".nv_debug_ptx_txt\", line 12\n/*0000*/ @!P0 STL.64 [R1], R2 ;\n.L_x_0:\n$k$f:\n/*0010*/ NOP;\n")
	f.Fuzz(func(t *testing.T, output string) {
		for _, finding := range parseOutput(output).Findings {
			if finding.Line < 0 || strings.Contains(finding.Message, "\n") {
				t.Errorf("the finding %+v is not on one line", finding)
			}
		}
		if first := firstError(output); strings.ContainsAny(first, "\r\n") {
			t.Errorf("the first error %q has several lines", first)
		}
		for _, path := range prerequisites(output) {
			if !filepath.IsAbs(path) {
				t.Errorf("the input %q is relative", path)
			}
		}
		for function, code := range parseListing(output) {
			for _, instruction := range code {
				if instruction.Line < 0 || !strings.Contains(instruction.Text, instruction.Opcode()) {
					t.Errorf("%s has %+v, with the opcode %q", function, instruction, instruction.Opcode())
				}
			}
		}
	})
}
