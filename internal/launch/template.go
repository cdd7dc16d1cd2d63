package launch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/layout"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// Template returns r with a placeholder in capitals for each thing that it lacks.
func (r Request) Template(p *machine.Program) string {
	var arguments Request
	for i, parameter := range slices.Collect(p.Kernel.Parameters()) {
		argument := placeholder(parameter)
		if i < len(r.Arguments) && r.Arguments[i] != LeftOut {
			argument = r.Arguments[i]
		}
		arguments.Arguments = append(arguments.Arguments, argument)
	}
	r.Grid, r.Arguments = cmp.Or(r.Grid, r.Cluster, sem.Extent{1, 1, 1}), nil
	shape := r.String()
	if r.Block == absent {
		shape += " --block THREADS"
	}
	if p.UsesDynamicShared() && !r.StatesShared {
		shape += " --shared BYTES"
	}
	return strings.TrimSpace(shape + " " + arguments.String())
}

func placeholder(parameter sem.Variable) Argument {
	_, isPointer := parameter.Pointer()
	switch name := parameter.Type.String(); {
	case parameter.Bytes() == layout.TensorMapBytes && parameter.Align >= layout.TensorMapAlign:
		return tensorMapPrefix + "FILE.npy:box=ROWSxCOLUMNS"
	case parameter.Rank > 0 || parameter.Vector > 1:
		return Argument(fmt.Sprintf("{MEMBERS_OF_%d_BYTES}", parameter.Bytes()))
	case isPointer, name == "u64", name == "b64":
		return "f32[LENGTH]"
	}
	return "NUMBER"
}
