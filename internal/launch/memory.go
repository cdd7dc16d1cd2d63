package launch

import (
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/machine"
)

// Allocate puts the buffers of a whole binding into memory, and returns the bytes of each parameter.
func (b *Binding) Allocate(memory *machine.Memory) (arguments [][]byte) {
	addresses := map[*Buffer]uint64{}
	for _, buffer := range b.Buffers {
		addresses[buffer] = memory.Allocate(machine.Buffer{Name: b.nameOf(buffer), Data: buffer.Load(), Unset: buffer.Unset})
	}
	b.Link(func(buffer *Buffer) uint64 { return addresses[buffer] })
	for _, v := range b.Values {
		arguments = append(arguments, v.Bytes)
	}
	return arguments
}

// nameOf prefers the name of the parameter, unless a compiler made that up from a long one.
func (b *Binding) nameOf(buffer *Buffer) string {
	const longest = 24
	place := strings.TrimLeft(buffer.Place, "&")
	if i, err := strconv.Atoi(place); err == nil {
		if name := b.parameters[i].Symbol.Name(); len(name) <= longest && !strings.Contains(name, "_param_") {
			return "the buffer " + name
		}
	}
	return "the buffer of argument " + place
}
