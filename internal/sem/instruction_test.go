package sem_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const header = ".version 8.6\n.target sm_90a\n.address_size 64\n"

func moduleOf(text string) *sem.Module {
	return sem.NewModule(index.Build(syntax.Parse(text)), sem.Options{})
}

func instruction(statement string) sem.Instruction {
	before := header + `.global .u32 table[8]; .global .texref image; .func (.reg .b32 r) f(.reg .b32 a);
.entry k() { .reg .pred p, q; .reg .b32 %r<8>; .reg .f32 %f<8>; .reg .b64 a; .reg .v2 .b32 v; L: `
	m := moduleOf(before + statement + " }")
	return sem.NewReader(m).Instruction(m.Index.File().StatementAt(len(before)))
}

func equal(t *testing.T, what string, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s: got %v, want %s", what, got, want)
	}
}

func TestKindsOfOperand(t *testing.T) {
	for operand, want := range map[string]sem.OperandKind{
		"%r7": sem.RegisterOperand, "v.x": sem.RegisterOperand, "!p": sem.RegisterOperand, "%tid.x": sem.SpecialOperand,
		"table+4": sem.VariableOperand, "f": sem.FunctionOperand, "L": sem.LabelOperand, "_": sem.SinkOperand,
		"-(1+2)": sem.IntegerOperand, "0f3F800000": sem.FloatOperand, "{%r1, %r2}": sem.VectorOperand, "p|q": sem.PairOperand,
		"[a+4]": sem.AddressOperand, "table[1]": sem.ElementOperand, "[image, {%r1}]": sem.TupleOperand,
		"%r8": sem.UndeclaredOperand, "1/0": sem.BrokenOperand, "": sem.NoOperand,
	} {
		if got := instruction("any " + operand + ";").At(0).Kind(); got != want {
			t.Errorf("%q is of kind %d, want %d", operand, got, want)
		}
	}
}

func TestOperandsHaveTheNamesOfTheTable(t *testing.T) {
	load := instruction("@!p ld.global.v2.u32 {%r1, %r2}, [table+-8];")
	address := load.Operand("a")
	equal(t, "guard", []any{load.Fits, load.Guard().Negated(), load.Guard().Base().Text()}, "[true true p]")
	equal(t, "address", []any{address.Name().Symbol.Space(), address.Offset(), address == load.FirstAddress()}, "[.global -8 true]")
	equal(t, "result", []any{load.Operand("d").Len(), load.Operand("d").At(1).Member()}, "[2 2]")

	first, second := instruction("setp.lt.s32 p|q, %r1, 3;").At(0).Split()
	equal(t, "pair", first.Text()+second.Text(), "pq")

	call := instruction("call (%r1), f, (%r2);").Call()
	equal(t, "call", []any{call.Results.Text(), call.Callee.Text(), call.Arguments.Text(), call.Stray.Exists()}, "[(%r1) f (%r2) false]")
}

func TestNamesSayHowTheyAreUsed(t *testing.T) {
	for statement, want := range map[string]string{
		"st.global.v2.u32 [a], {%r1, %r2};": "read a, read %r1, read %r2",
		"setp.lt.and.s32 p|q, %r1, 3, !p;":  "write p, write q, read %r1, read p",
		"mov.b32 v.x, %r1;":                 "write part of v, read %r1",
		"call (%r1), f, (%r2);":             "write %r1, read f, read %r2",
	} {
		var uses []string
		for use := range instruction(statement).Names() {
			verb := map[isa.Access]string{isa.Read: "read ", isa.Write: "write "}[use.Access]
			if use.Partial {
				verb += "part of "
			}
			uses = append(uses, verb+use.Text())
		}
		equal(t, statement, strings.Join(uses, ", "), want)
	}
}

func TestNearestFormOfAWrongInstruction(t *testing.T) {
	in := instruction("add.s32 %r1, a, 1;")
	passed, fault := in.Try(in.Layout)
	equal(t, "fault", []any{in.Fits, passed, fault.Kind == sem.WrongWidth, fault.At.Text()}, "[false 1 true a]")
	equal(t, "another type", instruction("add.s32 a, a, 1;").Respelt("add.s64").Fits, "true")
	equal(t, "too few operands", instruction("add.s32 %r1;").Layout == nil, "true")
	equal(t, "no such opcode", instruction("nand.b32 %r1;").Match == nil, "true")
}

// readAll asks every view of a module for all that it has, and counts the names.
func readAll(m *sem.Module, r *sem.Reader, functions []sem.Function) (names int) {
	for _, f := range functions {
		f.Tuning()
		for v := range f.Parameters() {
			v.Pointer()
		}
		for v := range f.Variables() {
			v.Bytes()
		}
		for s, scope := range f.Statements() {
			if s.Keyword() == ".loc" {
				sem.Directive{Node: s}.Loc()
			}
			if s.Kind() != syntax.Instruction {
				continue
			}
			in := r.InstructionIn(scope, s)
			in.Guard().Name()
			in.Call()
			in.Operand("a").Offset()
			for _, o := range in.Operands() {
				o.Kind()
				o.Bits(isa.F32)
				o.At(1).Member()
			}
			for use := range in.Names() {
				if use.Name().IsDeclared() {
					names++
				}
			}
		}
	}
	for v := range m.Variables() {
		v.Bytes()
	}
	return names
}

func TestViewsOfCorrectStatementsAllocateNothing(t *testing.T) {
	const block = `{ .reg .pred p, q; .reg .b32 %r<4>; .reg .f32 %f<4>; .reg .b64 a; .reg .v2 .b32 v; .shared .b8 s[2][8];
.loc 1 2 3
L: @!p ld.global.v2.f32 {%f1, %f2}, [a+-8]; fma.rn.f32 %f1, %f2, 0f3F800000, 1.5; mov.u32 v.x, %tid.x;
setp.lt.s32 p|q, %r1, 1 << 4; mov.u64 a, s+4; call (%r1), f, (%r2); bra L; }
`
	allocations := func(copies int) float64 {
		m := moduleOf(header + ".func (.reg .b32 r) f(.reg .b32 a); .entry k() {" + strings.Repeat(block, copies) + "}")
		r, functions := sem.NewReader(m), slices.Collect(m.Functions())
		return testing.AllocsPerRun(3, func() {
			if names := readAll(m, r, functions); names != 15*copies {
				t.Fatalf("%d names in %d copies", names, copies)
			}
		})
	}
	if few, many := allocations(1), allocations(100); many > few {
		t.Errorf("one copy costs %v allocations, but a hundred cost %v", few, many)
	}
}

func TestViewsOfBrokenCodeDoNotPanic(t *testing.T) {
	tour := testenv.Read(t, "../../testdata/tour.ptx")
	testenv.Property(t, func(t *rapid.T) {
		text := tour
		for range 10 {
			start, end, inserted := testenv.Edit(t, text)
			text = text[:start] + inserted + text[end:]
			m := moduleOf(text)
			readAll(m, sem.NewReader(m), slices.Collect(m.Functions()))
			for v := range m.Variables() {
				if image := v.Image(); int64(len(image.Bytes)) > v.Bytes() {
					t.Fatalf("%s has %d bytes, but its image %d", v.Symbol.Name(), v.Bytes(), len(image.Bytes))
				}
			}
		}
	})
}

func TestViewsOfAClosedReaderCanBeShared(t *testing.T) {
	before := header + ".global .u32 table[8]; .entry k() { .reg .b32 x; "
	m := moduleOf(before + "mov.u32 x, table; }")
	reader := sem.NewReader(m)
	in := reader.Instruction(m.Index.File().StatementAt(len(before)))
	reader.Close()
	var group sync.WaitGroup
	for i, want := range []sem.OperandKind{sem.RegisterOperand, sem.VariableOperand} {
		group.Go(func() {
			for range 10_000 {
				if got := in.At(i).Kind(); got != want {
					t.Errorf("operand %d is of kind %d", i, got)
					return
				}
			}
		})
	}
	group.Wait()
}
