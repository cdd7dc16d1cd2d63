package launch

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// A Binding is the arguments of a launch, laid out for the parameters of a kernel.
type Binding struct {
	Values  []Value // one for each parameter
	Buffers []*Buffer

	parameters []sem.Variable
	places     map[string]*Buffer
}

// A Value is the bytes of one parameter. They are nil if it is not known.
type Value struct {
	Bytes    []byte
	Pointers []Pointer

	align int
	kind  string // for messages
}

// A Pointer is a place in some bytes for an address, which only the machine knows.
type Pointer struct {
	At, Size int
	To       *Buffer
	Offset   int
}

// Link writes every pointer into its place, given the address of each buffer.
func (b *Binding) Link(addressOf func(*Buffer) uint64) {
	link := func(bytes []byte, pointers []Pointer) {
		for _, p := range pointers {
			copy(bytes[p.At:][:p.Size], binary.LittleEndian.AppendUint64(nil, addressOf(p.To)+uint64(p.Offset)))
		}
	}
	for _, v := range b.Values {
		link(v.Bytes, v.Pointers)
	}
	for _, buffer := range b.Buffers {
		if buffer.Pointers != nil {
			link(buffer.Load(), buffer.Pointers)
		}
	}
}

type binder struct {
	Binding
	open        func(path string) (fs.File, error) // nil in a sketch
	addressSize int
	room        int64 // the bytes left for buffers
	depth       int
}

// Bind lays out an argument for every parameter, and reads the files that they
// name. An error about one argument is a [*Mistake].
func (r *Request) Bind(module *sem.Module, kernel sem.Function, open func(path string) (fs.File, error)) (*Binding, error) {
	b := &binder{open: open, addressSize: cmp.Or(module.AddressSize, 64) / 8, room: MaxBytes}
	b.parameters, b.places = slices.Collect(kernel.Parameters()), map[string]*Buffer{}
	if given, wanted := len(r.Arguments), len(b.parameters); given > wanted {
		return nil, &Mistake{"arg", wanted, fmt.Errorf("the kernel has %s, and this launch has %s", phrase.Counted(wanted, "parameter"), phrase.Counted(given, "argument"))}
	} else if given < wanted && open != nil {
		return nil, fmt.Errorf("no --arg is given for %s", b.describe(given))
	}
	b.Values = make([]Value, len(b.parameters))
	for i, argument := range r.Arguments {
		wanted := b.parameters[i].Shape
		v, err := b.value(string(argument), strconv.Itoa(i), wanted)
		if err == nil && v.Bytes != nil && int64(len(v.Bytes)) != wanted.Bytes() {
			err = fmt.Errorf("%s takes %s, and the parameter %d", v.kind, phrase.Counted(len(v.Bytes), "byte"), wanted.Bytes())
		}
		if err != nil {
			return nil, &Mistake{"arg", i, fmt.Errorf("--arg %s for %s: %w", Quote(phrase.Clip(string(argument), 200, "...")), b.describe(i), err)}
		}
		b.Values[i] = v
	}
	return &b.Binding, nil
}

// Sketch is Bind for a launch that may leave arguments out. It opens no file and
// makes no data, so the size of a file is not known, nor is a tensor map of one.
func (r *Request) Sketch(module *sem.Module, kernel sem.Function) (*Binding, error) {
	return r.Bind(module, kernel, nil)
}

func (b *Binding) describe(i int) string {
	return fmt.Sprintf("parameter %d, %s (%s)", i, b.parameters[i].Symbol.Name(), b.parameters[i].Shape)
}

// Buffer finds a buffer by the number or name of its parameter. In a struct with
// several, the number of the member follows, as in 2.1.
func (b *Binding) Buffer(reference string) (*Buffer, error) {
	head, member, _ := strings.Cut(reference, ".")
	i, err := strconv.Atoi(head)
	if err != nil {
		i = slices.IndexFunc(b.parameters, func(p sem.Variable) bool { return p.Symbol.Name() == head })
	}
	if i < 0 || i >= len(b.parameters) {
		return nil, fmt.Errorf("there is no parameter %s: the kernel has %d, counted from 0", head, len(b.parameters))
	}
	place := strings.TrimSuffix(fmt.Sprint(i, ".", member), ".")
	if buffer := b.places[place]; buffer != nil {
		return buffer, nil
	}
	inside := slices.DeleteFunc(slices.Sorted(maps.Keys(b.places)), func(p string) bool { return !strings.HasPrefix(p, place+".") })
	switch len(inside) {
	case 0:
		return nil, fmt.Errorf("there is no buffer at %s, which is %s", place, b.describe(i))
	case 1:
		return b.places[inside[0]], nil
	}
	return nil, fmt.Errorf("%s has several buffers: say %s", b.describe(i), strings.Join(inside, " or "))
}
