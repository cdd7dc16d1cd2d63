package insight

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/bits"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
)

// A Description is a descriptor taken apart.
type Description struct {
	Fields   []Field
	Warnings []string       // of what cannot be right
	Swizzle  layout.Swizzle // of a matrix in shared memory
}

// A Field is one fact of a Description.
type Field struct {
	Key   string // in JSON
	Value any
	Name  string // for people; empty if another field's Text says it too
	Text  string
}

func (d *Description) add(key string, value any, name, format string, args ...any) {
	d.Fields = append(d.Fields, Field{key, value, name, fmt.Sprintf(format, args...)})
}

func (d *Description) warn(format string, args ...any) {
	d.Warnings = append(d.Warnings, fmt.Sprintf(format, args...))
}

// DescribeWgmma takes apart a shared-memory descriptor of wgmma.
func DescribeWgmma(v uint64) Description { return describeMatrix(layout.WgmmaDescriptor(v), nil) }

// DescribeTcgen05 takes apart a shared-memory descriptor of tcgen05.
func DescribeTcgen05(v uint64) Description {
	m, err := layout.Tcgen05Descriptor(v)
	d := describeMatrix(m, err)
	d.add("swizzleAtom", m.Swizzle.AtomBytes(), "", "")
	d.add("leadingAbsolute", m.LeadingAbsolute, "", "")
	return d
}

func describeMatrix(m layout.MatrixDescriptor, err error) Description {
	d := Description{Swizzle: m.Swizzle}
	leading, stride := "bytes; if K-major, to the next 16 bytes along K", "bytes; if K-major, to the next 8 rows"
	switch {
	case m.LeadingAbsolute:
		leading = "as an address, at which K goes on"
	case m.Swizzle.Bytes != 0:
		leading = "bytes; unused if K-major"
	}
	d.add("startAddress", m.Start, "start address", "%d (%#[1]x)", m.Start)
	d.add("leadingByteOffset", m.Leading, "leading offset", "%d %s", m.Leading, leading)
	d.add("strideByteOffset", m.Stride, "stride offset", "%d %s", m.Stride, stride)
	d.add("baseOffset", m.BaseOffset, "base offset", "%d", m.BaseOffset)
	d.add("swizzle", m.Swizzle.Bytes, "swizzle", "%s", m.Swizzle)
	d.complain(err, m.Reserved)
	// A start within a row is how a kernel steps along K, so only whole lines count.
	period := m.Swizzle.Period()
	switch {
	case m.Swizzle.Bytes == 0 && m.BaseOffset != 0:
		d.warn("a base offset needs a swizzle")
	case m.Start%period >= lineBytes && m.BaseOffset == 0:
		d.warn("the start is %d bytes into the swizzle's pattern of %d: unless it skips rows of an aligned tile, align the tile or set the base offset to %d",
			m.Start%period, period, m.Start/lineBytes%8)
	}
	return d
}

// DescribeInstruction takes apart the instruction descriptor of one of layout.Kinds.
func DescribeInstruction(v uint32, kind string) Description {
	i, err := layout.DecodeInstruction(v, kind)
	var d Description
	d.add("m", i.M, "shape", "m%dn%dk%d", i.M, i.N, i.K)
	d.add("n", i.N, "", "")
	d.add("k", i.K, "", "")
	d.add("aType", i.A.String(), "A", "%s", describeOperand(i.A, i.TransposeA, i.NegateA, "M")+when(i.Sparse, ", sparse"))
	d.add("bType", i.B.String(), "B", "%s", describeOperand(i.B, i.TransposeB, i.NegateB, "N"))
	d.add("dType", i.D.String(), "D", "%s", typeName(i.D)+when(i.Saturate, ", saturated"))
	d.add("transposeA", i.TransposeA, "", "")
	d.add("transposeB", i.TransposeB, "", "")
	d.add("negateA", i.NegateA, "", "")
	d.add("negateB", i.NegateB, "", "")
	d.add("sparse", i.Sparse, "", "")
	if i.IsScaled() {
		d.add("scaleType", i.Scale.String(), "scale factors", "%s, from byte %d for A and byte %d for B", typeName(i.Scale), i.ScaleIDA, i.ScaleIDB)
		d.add("scaleIdA", i.ScaleIDA, "", "")
		d.add("scaleIdB", i.ScaleIDB, "", "")
	} else {
		d.add("sparsitySelector", i.Selector, when(i.Sparse, "sparsity selector"), "%d", i.Selector)
		d.add("saturate", i.Saturate, "", "")
		d.add("maxShift", i.MaxShift, when(i.MaxShift != 0, "greatest shift"), "%d columns of B, with .ws", i.MaxShift)
	}
	// The value does not say which form takes it, so its shape is wrong only if none does.
	if i.CheckShape(1, false) != nil && i.CheckShape(2, false) != nil && (i.IsScaled() || i.CheckShape(1, true) != nil) {
		err = cmp.Or(err, fmt.Errorf("no form of tcgen05.mma with these types has an M of %d and an N of %d", i.M, i.N))
	}
	d.complain(err, uint64(i.Reserved))
	return d
}

func describeOperand(t isa.Type, transposed, negated bool, major string) string {
	if !transposed {
		major = "K"
	}
	return typeName(t) + ", " + major + "-major" + when(negated, ", negated")
}

func typeName(t isa.Type) string { return cmp.Or(t.String(), "no type") }

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func (d *Description) complain(err error, reserved uint64) {
	if err != nil {
		d.warn("%v", err)
	}
	var set []string
	for ; reserved != 0; reserved &= reserved - 1 {
		set = append(set, fmt.Sprint(bits.TrailingZeros64(reserved)))
	}
	if set != nil {
		d.warn("reserved bits are set: %s", strings.Join(set, ", "))
	}
}

// String words the description, a line for each fact.
func (d Description) String() string {
	var out strings.Builder
	for _, f := range d.Fields {
		if f.Name != "" {
			fmt.Fprintf(&out, "%-18s%s\n", f.Name, f.Text)
		}
	}
	for _, warning := range d.Warnings {
		fmt.Fprintf(&out, "warning: %s\n", warning)
	}
	return out.String()
}

// MarshalJSON returns one object with the fields and "warnings".
func (d Description) MarshalJSON() ([]byte, error) {
	object := map[string]any{"warnings": append([]string{}, d.Warnings...)}
	for _, f := range d.Fields {
		object[f.Key] = f.Value
	}
	return json.Marshal(object)
}
