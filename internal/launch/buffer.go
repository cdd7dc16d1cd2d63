package launch

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/array"
)

// MaxBytes is the most that the buffers of one launch take together.
const MaxBytes = 2 << 30

// A Buffer is one allocation in global memory.
type Buffer struct {
	// Place is the number of its argument, and in a struct that of its member: 2, or 2.1.
	Place string
	// Array is nil for a file that was not opened. Its data are there only after [Buffer.Load].
	Array *array.Array
	Size  int
	// Unset means that nothing has written the bytes yet, as after cudaMalloc.
	Unset bool
	// Pointers are the addresses that the data hold.
	Pointers []Pointer

	fill func(i int) uint64
}

// Load returns the data, and makes them when first asked.
func (b *Buffer) Load() []byte {
	if b.Array.Data == nil {
		if b.Array.Data = make([]byte, b.Size); b.fill != nil {
			b.Array.Fill(b.fill)
		}
	}
	return b.Array.Data
}

func (b *binder) pointer(text, place string) (Value, error) {
	to, o, err := b.buffer(text, place)
	if err != nil {
		return Value{}, err
	}
	return b.address(to, "the address of a buffer"), o.finish()
}

func (b *binder) address(to Pointer, kind string) Value {
	to.Size = b.addressSize
	return Value{Bytes: make([]byte, to.Size), Pointers: []Pointer{to}, align: to.Size, kind: kind}
}

// inMemory puts a value into a buffer of its own, and returns the address.
func (b *binder) inMemory(v Value, place string) Value {
	buffer := &Buffer{Place: "&" + place, Size: len(v.Bytes), Pointers: v.Pointers}
	if v.Bytes != nil {
		bytes, _ := array.ParseType("u8")
		buffer.Array = &array.Array{Type: bytes, Shape: []int{len(v.Bytes)}, Data: v.Bytes}
	}
	b.Buffers = append(b.Buffers, buffer)
	return b.address(Pointer{To: buffer}, "an address")
}

// buffer returns the options that it did not take, for the caller to finish.
func (b *binder) buffer(text, place string) (to Pointer, o *options, err error) {
	match := bufferText.FindStringSubmatch(text)
	if match == nil {
		return to, nil, errors.New("this is no buffer: write FILE.npy, f32[64x64] or @0")
	}
	alias, file, typeName, shape, fill := match[1], match[2], match[3], match[4], match[5]
	switch o = parseOptions(match[6]); {
	case alias != "":
		to.To, err = b.Buffer(alias)
	case file != "":
		to.To, err = b.fromFile(file, o)
	default:
		to.To, err = b.fresh(typeName, shape, fill, o)
	}
	if err != nil {
		return to, nil, err
	}
	if alias == "" {
		to.To.Place, b.Buffers, b.room = place, append(b.Buffers, to.To), b.room-int64(to.To.Size)
	}
	b.places[place] = to.To
	if take(o, "offset", &to.Offset, parseCount) && to.To.Array != nil && to.Offset > to.To.Size {
		return to, nil, fmt.Errorf("offset=%d is past the %d bytes of the buffer", to.Offset, to.To.Size)
	}
	return to, o, nil
}

func (b *binder) fromFile(path string, o *options) (*Buffer, error) {
	var as *array.Type
	if take(o, "as", &as, array.ParseType); b.open == nil {
		return &Buffer{}, nil
	}
	file, err := b.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	a, err := array.ReadNPY(file, b.room)
	if err == nil && as != nil {
		a, err = a.View(as)
	}
	if err != nil {
		return nil, withLimit(err)
	}
	return &Buffer{Array: a, Size: len(a.Data)}, nil
}

func withLimit(err error) error {
	if _, ok := errors.AsType[*array.TooLargeError](err); ok {
		return fmt.Errorf("%w, and the buffers of a launch may take %d GB together", err, MaxBytes>>30)
	}
	return err
}

func (b *binder) fresh(typeName, shapeText, fill string, o *options) (*Buffer, error) {
	t, err := array.ParseType(typeName)
	if err != nil {
		return nil, err
	}
	shape, err := parseShape(shapeText)
	if err != nil {
		return nil, err
	}
	buffer := &Buffer{Array: &array.Array{Type: t, Shape: shape}}
	if buffer.Size, err = array.Size(t, shape, b.room); err != nil {
		return nil, withLimit(err)
	}
	switch fill {
	case "":
	case "unset":
		buffer.Unset = true
	case "ramp":
		from, step := 0.0, 1.0
		take(o, "from", &from, array.ParseFloat)
		take(o, "step", &step, array.ParseFloat)
		buffer.fill = func(i int) uint64 { return t.Encode(from + float64(step*float64(i))) }
	case "random":
		buffer.fill, err = noise(t, len(b.Buffers), o)
	default:
		bits, err := t.Parse(fill)
		if err != nil {
			return nil, fmt.Errorf("%w; a buffer is filled with a number, ramp, random or unset", err)
		}
		buffer.fill = func(int) uint64 { return bits }
	}
	return buffer, err
}

// noise uses only the bits of PCG, which every release of Go computes alike.
func noise(t *array.Type, seed int, o *options) (func(int) uint64, error) {
	from, to := 0.0, 100.0
	if t.IsFloat() {
		from, to = -1, 1
	}
	take(o, "from", &from, array.ParseFloat)
	take(o, "to", &to, array.ParseFloat)
	take(o, "seed", &seed, parseCount)
	if width := to - from; !(width > 0) || math.IsInf(width, 0) {
		return nil, fmt.Errorf("there are no random numbers from %g up to %g", from, to)
	}
	source := rand.NewPCG(uint64(seed), 0)
	return func(int) uint64 {
		x := from + float64(float64(source.Uint64()>>11)/(1<<53)*(to-from))
		if !t.IsFloat() {
			x = math.Floor(x)
		}
		return t.Encode(x)
	}, nil
}

// parseShape reads lengths such as 64x32, the outermost first.
func parseShape(text string) (shape []int, _ error) {
	for length := range strings.SplitSeq(strings.ReplaceAll(text, ",", "x"), "x") {
		n, err := strconv.Atoi(strings.TrimSpace(length))
		if n < 0 || err != nil && n != math.MaxInt {
			return nil, fmt.Errorf("%q is no shape: write lengths such as 1024 or 64x32", text)
		}
		shape = append(shape, n)
	}
	return shape, nil
}

func parseCount(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return 0, errors.New("give a whole number")
	}
	return n, nil
}
