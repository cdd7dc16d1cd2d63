package ide

import (
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

func TestWrappedFormsFitATerminalAndLoseNothing(t *testing.T) {
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for _, name := range isa.OpNames() {
		for _, form := range isa.LookupOp(name).DocumentedForms() {
			wrapped := wrapForm(form.String(), "  // remark")
			if squeezed(wrapped) != squeezed(form.String())+"//remark" {
				t.Errorf("%s became\n%s", form, wrapped)
			}
			for line := range strings.SplitSeq(wrapped, "\n") {
				if len(line) > 80 && strings.Contains(line, ".") {
					t.Errorf("%s has the line %q", name, line)
				}
			}
		}
	}
}
