package ide

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/insight"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// HoverTile is the part of [Document.Hover] that says where the elements of a tile lie:
// for a fragment, a descriptor or a swizzle. Elsewhere it is the zero Hover.
func (d Document) HoverTile(offset int) Hover {
	path := d.file().Path(offset)
	if len(path) < 2 || path[0].Kind() != syntax.Instruction {
		return Hover{}
	}
	instruction := d.reader().Instruction(path[0])
	if instruction.Match == nil {
		return Hover{}
	}
	if path[1].Kind() == syntax.Opcode {
		return Hover{Span: path[1].Span(), Picture: pictureOf(instruction)}
	}
	for _, f := range layout.Fragments(instruction.Match) {
		if operand := instruction.Operand(f.Operand); operand.Span() == path[1].Span() {
			return hoverFragment(instruction, &f, offset)
		}
	}
	for _, operand := range instruction.Operands() {
		if operand.Span() != path[1].Span() || operand.Want == nil {
			continue
		}
		if swizzle, ok := swizzleSetBy(instruction); ok && operand.IsConstant() {
			return Hover{operand.Span(), sentence("Chooses the %v.", swizzle), swizzlePicture(swizzle)}
		}
		return d.hoverDescriptor(instruction, operand)
	}
	return Hover{}
}

// pictureOf returns the picture of a whole instruction, or nil.
func pictureOf(instruction sem.Instruction) *Picture {
	if fragments := layout.Fragments(instruction.Match); fragments != nil {
		return &Picture{Title: "the fragments of " + instruction.Spelling.Op.Name, Grids: func() (grids []insight.Grid) {
			for _, f := range fragments {
				grids = append(grids, insight.FragmentGrids(&f, registersOf(instruction, &f)...)...)
			}
			return grids
		}}
	}
	if swizzle, ok := swizzleSetBy(instruction); ok {
		return swizzlePicture(swizzle)
	}
	if action := instruction.Match.Action; action == isa.DoTensorCopy || action == isa.DoTensorReduce {
		// The host makes the tensor map, so any swizzle may be meant.
		return &Picture{Title: "the swizzles of tensor copies", Grids: insight.SwizzleGrids}
	}
	return nil
}

// registersOf names the registers of a fragment, unless they are one vector.
func registersOf(instruction sem.Instruction, f *layout.Fragment) (names []string) {
	operand := instruction.Operand(f.Operand)
	if operand.IsName() && f.Elements == f.PerRegister() {
		return []string{operand.Text()}
	}
	for _, element := range operand.Elements() {
		names = append(names, compact(element.Node))
	}
	return names
}

// hoverFragment explains the register at offset, or between two registers all of them.
func hoverFragment(instruction sem.Instruction, f *layout.Fragment, offset int) Hover {
	operand := instruction.Operand(f.Operand)
	registers, register, span := registersOf(instruction, f), insight.AnyRegister, operand.Span()
	if len(registers) == 1 {
		register = 0
	}
	for i, element := range operand.Elements() {
		if element.Span().Contains(offset) && i < f.Elements/f.PerRegister() {
			register, span = i, element.Span()
		}
	}
	matrix := 0
	if register != insight.AnyRegister {
		matrix = f.At(0, register*f.PerRegister()).Matrix
	}
	picture := &Picture{
		Title: fmt.Sprintf("fragment %s of %s", f.Operand, instruction.Spelling.Op.Name),
		Grids: func() []insight.Grid { return insight.FragmentGrids(f, registers...) },
	}
	if f.Rows*f.Columns <= maxSketchCells*f.PerRegister() {
		grids := picture.Grids()
		grids[matrix].Notes = grids[0].Notes[:1] // The legend; the hover has the other notes.
		picture.Sketch = sketch(grids[matrix])
	}
	return Hover{span, describeFragment(f, register), picture}
}

func describeFragment(f *layout.Fragment, register int) Text {
	t, holder, which := code("t"), sentence("register %v", code("r")), sentence("Fragment %v", code(f.Operand))
	if register != insight.AnyRegister {
		holder, which = Prose("it"), sentence("Register %v of fragment %v", register, code(f.Operand))
	}
	holds := sentence("In thread %v, %v holds", t, holder)
	if f.PerRegister() > 1 {
		holds = sentence("In thread %v, %v holds %v elements, from the low bits up. Element %v is at", t, holder, f.PerRegister(), code("e"))
	}
	formula := insight.FormulaOf(f, register)
	places := []Text{sentence("row %v", code(formula.Row)), sentence("column %v", code(formula.Column))}
	if f.Matrices > 1 {
		places = slices.Insert(places, 0, sentence("%v %v", f.MatrixNoun, code(formula.Matrix)))
	}
	return Paragraphs(sentence("%v, %vx%v %v. %v", which, f.Rows, f.Columns, f.Type, holds), bullets(places), Prose(f.Note))
}

// swizzleSetBy returns the swizzle that a tensormap.replace chooses, if it chooses one.
func swizzleSetBy(instruction sem.Instruction) (swizzle layout.Swizzle, ok bool) {
	const mode128 = 3 // The others have only one size of piece.
	value, known := instruction.Operand("value").Integer()
	switch m := instruction.Match; {
	case known && m.Is(isa.SetsSwizzle):
		swizzle, ok = layout.SwizzleOf(value, 0)
	case known && value != 0 && m.Is(isa.SetsSwizzleAtom):
		swizzle, ok = layout.SwizzleOf(mode128, value)
	}
	return swizzle, ok && swizzle.Bytes != 0
}

func swizzlePicture(swizzle layout.Swizzle) *Picture {
	if swizzle.Bytes == 0 {
		return nil
	}
	grids := []insight.Grid{insight.SwizzleGrid(swizzle)}
	return &Picture{"the " + swizzle.String(), func() []insight.Grid { return grids }, sketch(grids[0])}
}

// A sketch must fit a hover.
const maxSketchCells, maxSketchColumns = 128, 8

func sketch(grid insight.Grid) Text {
	if len(grid.Cells) > maxSketchCells || len(grid.Columns) > maxSketchColumns {
		return Text{}
	}

	return codeBlock("text", strings.TrimSpace(insight.Text([]insight.Grid{grid})))
}
