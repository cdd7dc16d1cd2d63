package ir

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// sanityCheck returns the first invariant that a linked function breaks.
func sanityCheck(f *Func) error {
	for position, id := range f.Order {
		b := &f.Blocks[id]
		if err := checkBlock(f, id, position); err != nil {
			return fmt.Errorf("b%d: %w", id, err)
		}
		for at := b.First; at < b.Past; at++ {
			if err := checkInstruction(f, id, at); err != nil {
				return fmt.Errorf("%s: %w", f.formatInstruction(at), err)
			}
		}
	}
	return nil
}

func checkBlock(f *Func, id BlockID, position int) error {
	b := &f.Blocks[id]
	switch {
	case int(b.Order) != position:
		return errors.New("it is out of order")
	case slices.ContainsFunc(b.Succs, func(succ BlockID) bool { return !slices.Contains(f.Blocks[succ].Preds, id) }),
		slices.ContainsFunc(b.Preds, func(pred BlockID) bool { return !slices.Contains(f.Blocks[pred].Succs, id) }):
		return errors.New("an edge is known at one end only")
	case id != Entry && slices.ContainsFunc(b.Preds, func(pred BlockID) bool { return !f.Dominates(b.Dominator.Parent, pred) }):
		return errors.New("a path avoids its dominator")
	case id != Entry && f.GoesBack(b.Dominator.Parent, id):
		return errors.New("it comes before its dominator")
	case b.Loop != None && !f.Dominates(b.Loop, id):
		return errors.New("a path avoids the header of its loop")
	}
	for phi := b.FirstPhi; phi < b.PastPhi; phi++ {
		for edge, argument := range f.Arguments(phi) {
			if f.DefiningBlock(phi) != id || !isVisible(f, argument, f.Defs[phi].Register, b.Preds[edge], f.Blocks[b.Preds[edge]].Past) {
				return fmt.Errorf("phi %d cannot see its argument %d", phi, argument)
			}
		}
	}
	return nil
}

func checkInstruction(f *Func, id BlockID, at InstrID) error {
	if f.BlockOf(at) != id || f.EndsBlock(at) && at != f.Blocks[id].Last() {
		return errors.New("it is misplaced in its block")
	}
	for _, o := range f.Operands(at) {
		switch {
		case o.IsRead() && !isVisible(f, o.Def, o.Register(), id, at):
			return errors.New("it reads a definition that it cannot see")
		case o.IsWrite() && (f.Writer(o.Def) != at || f.Defs[o.Def].Register != o.Register()):
			return errors.New("it writes the definition of another")
		case o.IsWrite() && !isVisible(f, f.Defs[o.Def].Link, o.Register(), id, at):
			return errors.New("it keeps a definition that it cannot see")
		}
	}
	return nil
}

// isVisible reports whether def is of a register, and lies on every path to a place.
func isVisible(f *Func, def DefID, register RegisterID, id BlockID, at InstrID) bool {
	home := f.DefiningBlock(def)
	return def == Undefined || f.Defs[def].Register == register && f.Dominates(home, id) && (home != id || f.Writer(def) < at)
}

// linked returns the first function of a text.
func linked(t *testing.T, text string) *Func {
	t.Helper()
	ix := index.Build(syntax.Parse(text))
	f := Lower(t.Context(), sem.NewModule(ix, sem.Options{}), slices.Collect(ix.Functions())[0])
	if !f.Link() || f.Incomplete {
		t.Fatalf("cannot link\n%s", text)
	}
	return f
}

func TestRandomKernelsAreSane(t *testing.T) {
	testenv.Property(t, func(r *rapid.T) {
		f := linked(t, testenv.RandomKernel(r))
		if err := sanityCheck(f); err != nil {
			r.Fatalf("%v in\n%v", err, f)
		}
	})
}

func TestTheCorpusIsSane(t *testing.T) {
	for _, path := range testenv.ValidFiles(t) {
		text := testenv.Read(t, path)
		ix := index.Build(syntax.Parse(text))
		callsUndeclared := strings.Contains(text, ", _optix_") || strings.Contains(text, ", _rt_") // OptiX supplies these.
		LowerEach(t.Context(), sem.NewModule(ix, sem.Options{}), slices.Collect(ix.Functions()), func(_ int, f *Func) {
			if !f.Link() || f.Incomplete && !callsUndeclared {
				t.Errorf("%s: %s is not understood", path, f.Source.Name())
			} else if err := sanityCheck(f); err != nil {
				t.Errorf("%s: %s: %v", path, f.Source.Name(), err)
			}
		})
	}
}

func TestTheSanityCheckNoticesAWrongDefinition(t *testing.T) {
	f := linked(t, ".entry k() { .reg .b32 a; mov.u32 a, 1; add.u32 a, a, 1; }")
	if f.Operand(1, 1).Def = f.Operand(1, 0).Def; sanityCheck(f) == nil {
		t.Errorf("it passes\n%v", f)
	}
}

func TestAnInnerBlockHidesMembersOfARange(t *testing.T) {
	f := linked(t, `.entry k() {
		.reg .b32 r<4>;
		mov.u32 r1, 1;
		{ .reg .b32 r1; mov.u32 r1, 2; { add.u32 r2, r1, 0; } }
		{ .reg .b32 r<2>; add.u32 r3, r1, r2; }
		add.u32 r0, r1, 0;
	}`)
	for _, want := range []string{"r2.3 = add.u32 r1.2 0", "r3.4 = add.u32 r1.? r2.3", "r0.5 = add.u32 r1.1 0"} {
		if !strings.Contains(f.String(), want) {
			t.Errorf("no %q in\n%v", want, f)
		}
	}
}

// Parentheses keep an operand from the shortcut for plain ones.
func TestPlainOperandsLowerLikeOthers(t *testing.T) {
	const kernel = `.entry k() { .reg .b32 r<2>; .reg .b64 d<2>; .reg .pred p<2>;
		mov.u64 d1, <0x123456789>; mov.pred p1, <2>; mov.u32 r1, <0xFFFFFFFF>;
		ld.u32 r0, [d1+<8>]; st.u32 [d1+<0x100000000>], <7>; }`
	literal := regexp.MustCompile(`([ +])<(\w+)>`)
	plain, other := linked(t, literal.ReplaceAllString(kernel, "$1$2")), linked(t, literal.ReplaceAllString(kernel, "$1($2)"))
	if !slices.Equal(plain.operands, other.operands) {
		t.Errorf("got\n%v\nand\n%v", plain, other)
	}
}

func TestPrinting(t *testing.T) {
	f := linked(t, `.entry k() {
		.reg .b32 i, x; .reg .pred p; .shared .b32 s[4];
		mov.u32 i, %tid.x;
	L:	add.u32 i, i, 1;
		setp.ge.u32 p, i, 8;
		@!p bra L;
		st.shared.u32 [s+4], x;
	}`)
	const want = `b0: to b1
b1: from b0, to b2
	i.2 = mov.u32 %tid.x
b2: from b1 b2, to b2 b3, loop b2
	i.1 = phi i.2 i.3
	i.3 = add.u32 i.1 1
	p.4 = setp.ge.u32 i.3 8
	@!p.4 bra L
b3: from b2, to b4
	st.shared.u32 s+4 x.?
	ret
b4: from b3
`
	if got := f.String(); got != want {
		t.Errorf("got\n%s", got)
	}
}
