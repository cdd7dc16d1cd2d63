package rerun

import (
	"hash/maphash"
	"sort"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/launch"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A Kernel is one that has a body, in one version of the text.
type Kernel struct {
	sem.Function
	// Comment is its launch comment, or nil.
	Comment *launch.Comment

	module *module
	span   syntax.Span
	key    key
}

// A key stands for all that a run depends on, but for the bodies of the functions that it calls.
type key struct {
	kernel, declarations digest
	launch               string
}

// A module is cut into pieces: its functions, and the statements between them.
// An edit leaves the other pieces as they are, wherever it moves them.
type module struct {
	view    *sem.Module
	pieces  []piece // in the order of the text
	starts  map[digest]int
	callees []digest // of all the functions that are no kernels
}

type piece struct {
	span   syntax.Span
	digest digest
}

// A digest is a hash of the text of a piece.
type digest uint64

var seed = maphash.MakeSeed()

func readModule(ix *index.Index) (kernels []*Kernel) {
	m := &module{view: sem.NewModule(ix, sem.Options{}), starts: map[digest]int{}}
	var declarations maphash.Hash
	declarations.SetSeed(seed)
	rest := ix.File().Span()
	declare := func(end int) {
		if span, ok := statementsIn(ix.File(), syntax.Span{Start: rest.Start, End: end}); ok {
			maphash.WriteComparable(&declarations, m.add(span))
		}
	}
	for function := range m.view.Functions() {
		span := function.Body().Span()
		declare(span.Start)
		rest.Start = span.End
		if text := m.add(span); function.IsKernel() {
			k := &Kernel{Function: function, Comment: launch.CommentOf(m.view, function), module: m, span: span, key: key{kernel: text}}
			if kernels = append(kernels, k); k.Comment != nil {
				k.key.launch = ix.File().Slice(k.Comment.Span)
			}
		} else {
			m.callees = append(m.callees, text)
			declarations.WriteString(function.Name() + " ")
		}
	}
	declare(rest.End)
	for _, k := range kernels {
		k.key.declarations = digest(declarations.Sum64())
	}
	return kernels
}

// statementsIn leaves out the comments at both ends of a span.
func statementsIn(file *syntax.File, within syntax.Span) (span syntax.Span, ok bool) {
	for statement := range file.StatementsIn(within) {
		if statement.Span().Start >= within.Start {
			if span.End = statement.Span().End; !ok {
				span.Start, ok = statement.Span().Start, true
			}
		}
	}
	return span, ok
}

func (m *module) add(span syntax.Span) digest {
	d := digest(maphash.String(seed, m.view.Index.File().Slice(span)))
	m.pieces, m.starts[d] = append(m.pieces, piece{span, d}), span.Start
	return d
}

func (m *module) has(d digest) bool {
	_, ok := m.starts[d]
	return ok
}

// pieceAt returns the last piece that starts at or before an offset, or else the first.
func (m *module) pieceAt(offset int) piece {
	return m.pieces[max(0, sort.Search(len(m.pieces), func(i int) bool { return m.pieces[i].span.Start > offset })-1)]
}

func compare(span syntax.Span, offset int) int {
	switch {
	case span.End < offset:
		return -1
	case span.Start > offset:
		return 1
	}
	return 0
}

// A place is a span that counts from the start of a piece.
type place struct {
	in   digest
	span syntax.Span
}

func (m *module) placeOf(span syntax.Span) place {
	p := m.pieceAt(span.Start)
	return place{p.digest, shifted(span, -p.span.Start)}
}

func (m *module) spanOf(p place) syntax.Span { return shifted(p.span, m.starts[p.in]) }

func shifted(span syntax.Span, by int) syntax.Span {
	return syntax.Span{Start: span.Start + by, End: span.End + by}
}
