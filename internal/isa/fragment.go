package isa

import (
	"fmt"
	"slices"
	"strings"
)

// A Fragment is one matrix of mma, wmma or wgmma, with the registers that each thread holds of it.
type Fragment struct {
	Matrix        string // "A", "B", "C" or "D"
	Rows, Columns int
	Sparse        bool // only half of the elements are stored
	Element       Type
	Operand       *Operand // nil if the matrix stays in shared memory
}

// Fragments returns the matrices of a match in the order of its operands, or nil if it has none.
// A row has them if it binds its shape to S, names the operands d, a, b and c (adesc and bdesc
// for descriptors), and binds the types of their elements to D, A, B and C.
func (m *Match) Fragments() []Fragment {
	rows, columns, depth, ok := ParseShape(m.Shape())
	if !ok || depth == 0 {
		return nil
	}
	var fragments []Fragment
	for _, operand := range m.Operands {
		name, isDescriptor := strings.CutSuffix(operand.Name, "desc")
		f := Fragment{Matrix: strings.ToUpper(name), Rows: rows, Columns: columns}
		switch name {
		case "a":
			f.Columns, f.Sparse = depth, slices.ContainsFunc(m.Operands, isMetadata)
		case "b":
			f.Rows = depth
		case "c", "d":
		default:
			continue
		}
		if f.Element = m.Type(f.Matrix); f.Element == NoType {
			f.Element = F16 // wmma.mma leaves it unsaid.
		}
		if !isDescriptor {
			f.Operand = operand
		}
		fragments = append(fragments, f)
	}
	return fragments
}

func isMetadata(o *Operand) bool { return o.Name == "metadata" }

// String words the fragment: "A: 16x16 f16, 4 registers of 32 bits in each thread".
func (f Fragment) String() string {
	text := fmt.Sprintf("%s: %dx%d %s, ", f.Matrix, f.Rows, f.Columns, f.Element)
	if f.Sparse {
		text += "sparse, "
	}
	switch {
	case f.Operand == nil:
		return text + "in shared memory"
	case f.Operand.Count == 1:
		return text + fmt.Sprintf("1 register of %d bits in each thread", f.Operand.Type.Bits())
	}
	return text + fmt.Sprintf("%d registers of %d bits in each thread", f.Operand.Count, f.Operand.Type.Bits())
}
