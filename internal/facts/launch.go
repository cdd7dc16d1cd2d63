package facts

import (
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// Shape is the size of a block of threads.
type Shape struct{ X, Y, Z int }

// MaxThreads is the size of the largest block.
const MaxThreads = 1024

// CommonBlockSize is the smallest size of block that is in common use.
const CommonBlockSize = 128

// Threads counts them.
func (s Shape) Threads() int { return s.X * s.Y * s.Z }

func shapeOf(d sem.Directive) (Shape, bool) {
	e := d.Extent()
	if min(e[0], e[1], e[2]) < 1 || e.Size() > MaxThreads {
		return Shape{}, false
	}
	return Shape{int(e[0]), int(e[1]), int(e[2])}, true
}

// IsOneDimensional reports whether the function asks for no more of the thread than %tid.x.
func (f *Facts) IsOneDimensional() bool { return !f.Reads(ir.TidY, ir.TidZ) }

// Launch is what a function says of the blocks that run it.
type Launch struct {
	Shape    Shape
	Declared bool // by .reqntid or .maxntid
	Required bool // by .reqntid
}

// Launch reads .reqntid and .maxntid.
func (f *Facts) Launch() *Launch {
	if f.launch == nil {
		f.launch = new(f.readLaunch())
	}
	return f.launch
}

func (f *Facts) readLaunch() Launch {
	if s, ok := shapeOf(f.Source.Directive(".reqntid")); ok {
		return Launch{s, true, true}
	}
	// A .maxntid bounds only the product of the sizes, so it says nothing of a block with rows.
	s, ok := shapeOf(f.Source.Directive(".maxntid"))
	return Launch{Shape: s, Declared: ok && (f.IsOneDimensional() || s.Y > 1)}
}
