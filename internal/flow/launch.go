package flow

import "github.com/ptx-lsp/ptx-lsp/syntax"

// shape is the size of a block of threads.
type shape struct{ x, y, z int }

const maxThreads = 1024

// commonBlockSize is the smallest size of block that is in common use.
const commonBlockSize = 128

func (s shape) threads() int { return s.x * s.y * s.z }

// declaredShape reads .reqntid or .maxntid.
func (f *function) declaredShape(directive string) (shape, bool) {
	sizes, n := [3]int{1, 1, 1}, 0
	for part := range f.symbol.Declaration().Attribute(directive).Children() {
		if size, ok := integerOf(part); part.Kind() == syntax.Integer && n < len(sizes) {
			if !ok || size < 1 || size > maxThreads {
				return shape{}, false
			}
			sizes[n] = int(size)
			n++
		}
	}
	s := shape{sizes[0], sizes[1], sizes[2]}
	return s, n > 0 && s.threads() <= maxThreads
}

func (f *function) isOneDimensional() bool { return !f.specials.has(tidY) && !f.specials.has(tidZ) }

// launch is what a function says of the blocks that run it.
type launch struct {
	shape    shape
	declared bool // by .reqntid or .maxntid
	required bool // by .reqntid
}

func (f *function) readLaunch() launch {
	if s, ok := f.declaredShape(".reqntid"); ok {
		return launch{s, true, true}
	}
	// A .maxntid bounds only the product of the sizes, so it says nothing of a block with rows.
	s, ok := f.declaredShape(".maxntid")
	return launch{shape: s, declared: ok && (f.isOneDimensional() || s.y > 1)}
}

func (f *function) isDebugBuild() bool {
	for word := range f.ix.Directive(".target").Children() {
		if word.Text() == "debug" {
			return true
		}
	}
	return false
}
