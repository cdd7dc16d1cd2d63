package launch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/layout"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// Template returns r with a placeholder in capitals for the block and for each argument that it lacks.
func (r Request) Template(kernel sem.Function) string {
	parameters := slices.Collect(kernel.Parameters())
	arguments := Request{Arguments: slices.Clone(r.Arguments)}
	for _, parameter := range parameters[min(len(parameters), len(r.Arguments)):] {
		arguments.Arguments = append(arguments.Arguments, placeholder(parameter))
	}
	r.Grid, r.Arguments = cmp.Or(r.Grid, r.Cluster, sem.Extent{1, 1, 1}), nil
	shape := r.String()
	if r.Block == absent {
		shape += " --block THREADS"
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
