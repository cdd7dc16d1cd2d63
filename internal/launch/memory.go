package launch

import (
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/machine"
)

// Allocate puts the buffers of a whole binding into memory, and returns the bytes of each parameter.
func (b *Binding) Allocate(memory *machine.Memory) [][]byte { return b.allocate(memory, MaxBytes) }

// AllocateUnknown is Allocate for a sketch. Files and large buffers are left open, so that it is quick.
func (b *Binding) AllocateUnknown(memory *machine.Memory) [][]byte { return b.allocate(memory, 1<<20) }

func (b *Binding) allocate(memory *machine.Memory, room int) (arguments [][]byte) {
	addresses := map[*Buffer]uint64{}
	for _, buffer := range b.Buffers {
		allocation := machine.Buffer{Name: b.nameOf(buffer.Place), Open: true}
		if buffer.Array != nil && buffer.Size <= room {
			allocation.Data, allocation.Unset, allocation.Open, room = buffer.Load(), buffer.Unset, false, room-buffer.Size
		}
		addresses[buffer] = memory.Allocate(allocation)
	}
	b.Link(func(buffer *Buffer) uint64 { return addresses[buffer] })
	for _, v := range b.Values {
		arguments = append(arguments, v.Bytes)
	}
	return arguments
}

// NameAt names the buffer that a parameter points to.
func (b *Binding) NameAt(parameter int) string { return b.nameOf(strconv.Itoa(parameter)) }

// nameOf prefers the name of the parameter, unless a compiler made that up from a long one.
func (b *Binding) nameOf(place string) string {
	const longest = 24
	place = strings.TrimLeft(place, "&")
	if i, err := strconv.Atoi(place); err == nil {
		if name := b.parameters[i].Symbol.Name(); len(name) <= longest && !strings.Contains(name, "_param_") {
			return "the buffer " + name
		}
	}
	return "the buffer of argument " + place
}
