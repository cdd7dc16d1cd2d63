package inline

import (
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// instructions returns those that are understood, and whether that is all of the template.
func (f *fragment) instructions(module *sem.Module) (understood []sem.Instruction, complete bool) {
	reader := sem.NewReader(module)
	complete = len(f.holes) == 0
	for s := range f.statements() {
		if s.Kind() != syntax.Instruction {
			continue
		}
		in := reader.Instruction(s)
		if at, _ := f.inTemplate(s.Span()); !in.Fits || s.Broken() || overlapsAny(at, f.holes) {
			complete = false
		} else {
			understood = append(understood, in)
		}
	}
	return understood, complete
}
