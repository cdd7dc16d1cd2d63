package launch

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
)

// Doubts words what is legal in a whole binding, but likely a slip. NumPy makes
// f64 unless told otherwise, and a kernel for f32 would read that as noise.
func (b *Binding) Doubts(p *machine.Program) (doubts []string) {
	var narrow, wide bool
	for _, in := range p.Code {
		if in.IsWritten() {
			wide = wide || slices.Contains(in.Types, isa.F64)
			narrow = narrow || slices.ContainsFunc(in.Types, func(t isa.Type) bool { return t.Class() == isa.Float })
		}
	}
	for _, buffer := range b.Buffers {
		if narrow && !wide && buffer.Array.Type.Name == "f64" {
			doubts = append(doubts, b.nameOf(buffer.Place)+" holds f64, but the kernel uses only narrower floats; in NumPy, convert it with astype")
		}
	}
	return doubts
}
