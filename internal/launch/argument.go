package launch

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/array"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// An Argument is the text of one --arg.
//
//	value  = number | type ":" number | buffer | "tensormap:" buffer | "{" value { "," value } "}" | "&" value | "_" .
//	buffer = ( file | type "[" shape "]" [ "=" fill ] | "@" place ) { ":" option } .
type Argument string

// LeftOut stands for a value that is not known.
const LeftOut Argument = "_"

const (
	tensorMapPrefix = "tensormap:"
	maxNesting      = 8
	maxAlign        = 1 << 15 // No kernel has more bytes of parameters.
)

var (
	bareNumber  = regexp.MustCompile(`^(?i:[+-]?(\.?\d[\w.+-]*|inf|nan))$`)
	typedNumber = regexp.MustCompile(`^\.?([a-z]\w*):([^:]+)$`)
	bufferText  = regexp.MustCompile(`^(?s:@([\w.%$]+)|(.*(?i:\.npy))|\.?(\w+)\[([^\]]*)\](?:=([^:]*))?)((?::[^:]*)*)$`)

	errNoValue = errors.New("this is no value: write 7, f32:1.5, FILE.npy, f32[1024], tensormap:FILE.npy:box=64x64 or {V,V}")
)

// value lays out the text of an argument. Place names it, as 2 or 2.1, and wanted
// is the shape of its parameter, or what it inherits from that.
func (b *binder) value(text, place string, wanted sem.Shape) (Value, error) {
	b.depth++
	defer func() { b.depth-- }()
	text = strings.TrimSpace(text)
	switch typed := typedNumber.FindStringSubmatch(text); {
	case b.depth > maxNesting:
		return Value{}, fmt.Errorf("values nest at most %d deep", maxNesting)
	case text == string(LeftOut):
		return b.leftOut(wanted)
	case strings.HasPrefix(text, "{"):
		return b.structure(text, place, wanted)
	case strings.HasPrefix(text, "&"):
		pointee, err := b.value(text[1:], place, sem.Shape{})
		return b.inMemory(pointee, place), err
	case strings.HasPrefix(text, tensorMapPrefix):
		return b.tensorMap(text[len(tensorMapPrefix):], place, wanted)
	case bufferText.MatchString(text):
		return b.pointer(text, place)
	case typed != nil:
		return typedScalar(typed[1], typed[2], wanted)
	case bareNumber.MatchString(text):
		return bareScalar(text, wanted)
	}
	return Value{}, errNoValue
}

func (b *binder) leftOut(wanted sem.Shape) (Value, error) {
	switch {
	case b.open != nil:
		return Value{}, errors.New("a run needs every value; only a launch comment may leave one out")
	case wanted.Space == "":
		return Value{}, errors.New("only a whole argument can be left out")
	}
	return Value{}, nil
}

// bareScalar gives a number the type of its parameter. In a struct it is an int.
func bareScalar(text string, wanted sem.Shape) (Value, error) {
	_, isInteger := array.ParseInteger(text)
	t, err := array.ParseType(wanted.Type.String())
	size := wanted.Bytes()
	switch {
	case err == nil && !t.IsUntyped() && size == int64(t.Size):
	case isInteger && size == 0:
		t, _ = array.ParseType("s32")
	case isInteger:
		if t, err = array.ParseType(fmt.Sprint("b", 8*size)); err != nil {
			return Value{}, fmt.Errorf("a number cannot fill %d bytes; write a struct such as {u32:%s,f32:1.5}", size, text)
		}
	case err == nil && size == int64(t.Size) && size >= 4: // LLVM declares floats as .b32 and .b64.
		t, _ = array.ParseType(fmt.Sprint("f", 8*size))
	default:
		return Value{}, fmt.Errorf("say which float this is, as in f32:%s", text)
	}
	return scalar(t, text)
}

func typedScalar(name, text string, wanted sem.Shape) (Value, error) {
	t, err := array.ParseType(name)
	if err != nil {
		return Value{}, err
	}
	declared, err := array.ParseType(wanted.Type.String())
	if err == nil && wanted.Rank == 0 && t.Size == declared.Size && t.IsFloat() != declared.IsFloat() && !t.IsUntyped() && !declared.IsUntyped() {
		return Value{}, fmt.Errorf("%s would be read as the bits of %s; if that is meant, give them as b%d", t, declared, 8*t.Size)
	}
	return scalar(t, text)
}

func scalar(t *array.Type, text string) (Value, error) {
	bits, err := t.Parse(text)
	one := array.Array{Type: t, Data: make([]byte, t.Size)}
	one.Fill(func(int) uint64 { return bits })
	return Value{Bytes: one.Data, align: t.Size, kind: "this " + t.Name}, err
}

// structure lays members out as a C compiler does.
func (b *binder) structure(text, place string, wanted sem.Shape) (Value, error) {
	members, err := splitMembers(text)
	if err != nil {
		return Value{}, err
	}
	// Compilers declare a struct as bytes. Any other array or vector gives its members their type.
	inherited := sem.Shape{Align: wanted.Align}
	if wanted.Type.Bits() > 8 && wanted.Bytes() == int64(len(members)*wanted.Type.Bits()/8) {
		inherited.Type, inherited.Vector, inherited.Elements = wanted.Type, 1, 1
	}
	whole, isKnown := Value{Bytes: []byte{}, align: 1, kind: "this struct"}, true
	for i, text := range members {
		member, err := b.value(text, fmt.Sprint(place, ".", i), inherited)
		if err != nil {
			return Value{}, fmt.Errorf("member %d: %w", i, err)
		}
		whole.pad(member.align)
		for _, pointer := range member.Pointers {
			pointer.At += len(whole.Bytes)
			whole.Pointers = append(whole.Pointers, pointer)
		}
		whole.Bytes, isKnown = append(whole.Bytes, member.Bytes...), isKnown && member.Bytes != nil
	}
	if !isKnown {
		return Value{}, nil
	}
	if whole.pad(whole.align); wanted.Space != "" && int64(len(whole.Bytes)) < wanted.Bytes() {
		whole.pad(int(min(wanted.Align, maxAlign)))
	}
	return whole, nil
}

func (v *Value) pad(align int) {
	if align > 0 {
		v.Bytes = append(v.Bytes, make([]byte, (align-len(v.Bytes)%align)%align)...)
		v.align = max(v.align, align)
	}
}

func splitMembers(text string) (members []string, _ error) {
	depth, start := 0, 1
	for i := range len(text) {
		switch text[i] {
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		switch {
		case depth == 1 && text[i] == ',':
			members, start = append(members, text[start:i]), i+1
		case depth == 0 && text[i:] == "}":
			return append(members, text[start:i]), nil
		case depth == 0:
			return nil, errors.New("the struct does not end at its closing brace")
		}
	}
	return nil, errors.New("the struct has no closing brace")
}

// options are the words after a buffer, such as box=64x64. Each reader takes those that it knows.
type options struct {
	given map[string]string
	known []string
	err   error // the first
}

func parseOptions(text string) *options {
	o := &options{given: map[string]string{}}
	for _, option := range strings.Split(text, ":")[1:] {
		name, value, _ := strings.Cut(option, "=")
		o.given[name] = value
	}
	return o
}

// take parses an option into a variable, and reports whether it was given.
func take[T any](o *options, name string, into *T, parse func(string) (T, error)) bool {
	text, given := o.given[name]
	if o.known = append(o.known, name); !given {
		return false
	}
	if parsed, err := parse(text); err == nil {
		*into = parsed
	} else if o.err == nil {
		o.err = fmt.Errorf("%s=%s: %w", name, text, err)
	}
	return true
}

// finish returns the first mistake, which may be an option that nothing took.
func (o *options) finish() error {
	for _, name := range slices.Sorted(maps.Keys(o.given)) {
		if !slices.Contains(o.known, name) {
			return fmt.Errorf("unknown option %q: this takes %s", name, strings.Join(o.known, ", "))
		}
	}
	return o.err
}
