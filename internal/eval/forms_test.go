package eval

import (
	"flag"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/float"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// whyNotModelled gives the reason for each form that has no effects and no Func.
func whyNotModelled(m *isa.Match) string {
	switch m.Action {
	case isa.DoTestSpace, isa.DoToGeneric, isa.DoFromGeneric, isa.DoMapAddress, isa.DoGetRank:
		return "only the machine knows where the spaces lie"
	case isa.DoCreatePolicy, isa.DoQueryCancel, isa.DoMbarrierPendingCount, isa.DoTestHandle,
		isa.DoTextureQuery, isa.DoTextureQueryLevel, isa.DoSurfaceQuery:
		return "it makes or reads an opaque value"
	case isa.DoSparseCompress:
		return "the manual leaves open which elements a tie keeps, and a wrong descriptor traps"
	case isa.DoTestFloat:
		if len(strings.Split(m.String(), ".")) == 2 {
			return "without a class, ptxas emits no code for it"
		}
	}
	return ""
}

func TestEveryPureForm(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for m := range matches(isPure) {
		for s := range statements(m) {
			f, ok := Compile(s.Match, s.layout, s.shapes)
			if ok == (whyNotModelled(m) != "") {
				t.Fatalf("%v: modelled is %v, and the reason against is %q", m, ok, whyNotModelled(m))
			}
			if !ok {
				continue
			}
			checkContract(t, random, s, f)
		}
	}
}

func TestQuickLoopsEqualTheDefinitions(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	best := hot
	defer func() { hot = best }()
	for m := range matches(isPure) {
		for s := range statements(m) {
			for _, hot = range []loops{portable, best} {
				for f, n := s.quick(), 0; f != nil && n < *rounds; n++ {
					checkContract(t, random, s, f)
				}
			}
		}
	}
}

var rounds = flag.Int("rounds", 30, "how many random rows each quick loop gets")

func TestExp2(t *testing.T) {
	for x := -160.0; x < 140; x += 0.0137 {
		if got, want := exp2(x), math.Exp2(x); math.Abs(got-want) > want*1e-15 {
			t.Fatalf("2^%v is %v, want %v", x, got, want)
		}
	}
}

func TestOnlyPureFormsCompile(t *testing.T) {
	for _, name := range isa.OpNames() {
		op := isa.LookupOp(name)
		for m := range matchesOf(op) {
			if _, ok := Compile(m, m.Operands, nil); ok && !isPure(m) {
				t.Errorf("%v has effects", m)
			}
			break
		}
	}
}

// checkContract holds f equal to the plain definition, though its sources have junk above their types
// and its results overwrite them.
func checkContract(t *testing.T, random *rand.Rand, s statement, f Func) {
	written, read := s.widths()
	want, got, clean, dirty := rows(len(written)), rows(len(written)), rows(len(read)), rows(len(read))
	typ := s.layout[1].Type
	format := float.Of(typ)
	// One subnormal source would send a whole row of .ftz the long way.
	flushes := format != nil && random.IntN(2) == 0
	for i, width := range read {
		for lane := range clean[i] {
			bits := sample(random, width, format)
			if count, _ := elements(typ); count == 2 {
				bits = sample(random, (width+1)/2, format)<<(width/2) | sample(random, (width+1)/2, format)&ones(width/2)
			} else if flushes {
				bits = format.Flush(bits)
			}
			if i > 0 && random.IntN(8) == 0 {
				bits = clean[0][lane]
			}
			clean[i][lane] = bits & ones(width)
			dirty[i][lane] = clean[i][lane] | random.Uint64()<<width
		}
	}
	copy(got, dirty[random.IntN(len(dirty)):])
	s.plain()(want, clean)
	f(got, dirty)
	for i, width := range written {
		for lane, bits := range got[i] {
			expected := want[i][lane]
			switch {
			case s.Action == isa.DoCvt:
				expected = integer{width, s.Types[0].Class() == isa.Signed}.extend(expected)
			case width > 1:
				bits &= ones(width)
				fallthrough
			default:
				expected &= ones(width)
			}
			if bits != expected {
				var sources []uint64
				for _, row := range clean {
					sources = append(sources, row[lane])
				}
				t.Fatalf("%v %v of %#x: result %d is %#x, want %#x", s.Match, s.shapes, sources, i, bits, expected)
			}
		}
	}
}

// sample favours small numbers, the ends of the range, and floats that are special or make ties.
func sample(random *rand.Rand, width uint, format *float.Format) uint64 {
	few := uint64(1)<<random.UintN(width) | 1<<random.UintN(width)
	switch kind := random.IntN(8); {
	case kind < 4:
		return [...]uint64{random.Uint64N(70), few, ^few, ones(random.UintN(width)) << random.UintN(width)}[kind]
	case kind < 7 && format != nil:
		size := [...]float64{0, 1, 1, 0x1p-12, 0x1p-14, 0x1p-24, 0x1p-63, 0x1p-126, 0x1p15, 0x1p126, 1e300}[random.IntN(11)]
		return format.Encode(size) | few>>random.UintN(width+8) | random.Uint64()&format.Sign()
	default:
		return random.Uint64()
	}
}

func rows(n int) []*Row {
	list := make([]*Row, n)
	for i := range list {
		list[i] = new(Row)
	}
	return list
}

func TestEveryReductionHasAFunction(t *testing.T) {
	reduces := isa.SetOf(isa.DoAtomic, isa.DoReduce, isa.DoReduceAsync, isa.DoRedux, isa.DoBulkReduce)
	for _, name := range isa.OpNames() {
		op := isa.LookupOp(name)
		if !reduces.Has(op.Action) {
			continue
		}
		for m := range matchesOf(op) {
			if Atomic(m) == nil && m.Types[0] != isa.B128 {
				t.Fatalf("%v has none", m)
			}
		}
	}
}

func isPure(m *isa.Match) bool { return m.Effects&^(isa.CarryIn|isa.CarryOut) == 0 }

// matches yields every match of the ops whose first match is wanted.
func matches(wanted func(*isa.Match) bool) iter.Seq[*isa.Match] {
	return func(yield func(*isa.Match) bool) {
		for _, name := range isa.OpNames() {
			op := isa.LookupOp(name)
			for m := range matchesOf(op) {
				if !wanted(m) {
					break
				}
				if !yield(m) {
					return
				}
			}
		}
	}
}

// matchesOf yields each form of op with each choice of modifiers, but one ordering and scope for all.
func matchesOf(op *isa.Op) iter.Seq[*isa.Match] {
	return func(yield func(*isa.Match) bool) {
		var spell func(form *isa.Form, text string, slots []isa.Slot) bool
		spell = func(form *isa.Form, text string, slots []isa.Slot) bool {
			if len(slots) == 0 {
				return !slices.ContainsFunc(isa.Lookup(text).Matches, func(m *isa.Match) bool { return m.Form == form && !yield(m) })
			}
			slot := slots[0]
			if slot.Optional && !spell(form, text, slots[1:]) {
				return false
			}
			return slot.Optional && (slot.Words[0] == "relaxed" || slot.Words[0] == "cta") ||
				!slices.ContainsFunc(slot.Words, func(word string) bool { return !spell(form, text+"."+word, slots[1:]) })
		}
		for _, form := range op.Forms {
			if !spell(form, op.Name, form.Slots) {
				return
			}
		}
	}
}

// statements yields m with each length that its vectors and pairs may have.
func statements(m *isa.Match) iter.Seq[statement] {
	return func(yield func(statement) bool) {
		lists := [][]Shape{nil}
		for _, o := range m.Operands {
			var longer [][]Shape
			for _, list := range lists {
				for _, count := range counts(o) {
					longer = append(longer, append(slices.Clone(list), Shape{Count: count}))
				}
			}
			lists = longer
		}
		for _, shapes := range lists {
			if !yield(statement{m, m.Operands, shapes}) {
				return
			}
		}
	}
}

func counts(o *isa.Operand) []int {
	switch {
	case o == nil:
		return nil
	case o.Kind != isa.Pair:
		return append(counts(o.Or), o.Count)
	case o.Parts[1].Optional:
		return []int{0, 2}
	default:
		return []int{2}
	}
}

var timed = []string{
	"mov.b32 0, 0", "add.s32 0, 0, 0", "mad.lo.s32 0, 0, 0, 0", "mul.wide.s32 0, 0, 0", "shl.b32 0, 0, 0", "shr.s32 0, 0, 0",
	"and.b32 0, 0, 0", "or.pred 0, 0, 0", "min.s32 0, 0, 0", "setp.lt.s32 0, 0, 0", "selp.b32 0, 0, 0, 0", "cvt.s64.s32 0, 0",
	"div.u32 0, 0, 0", "bfe.u32 0, 0, 0, 0", "prmt.b32 0, 0, 0, 0", "lop3.b32 0, 0, 0, 0, 0",
	"add.f32 0, 0, 0", "fma.rn.f32 0, 0, 0, 0", "fma.rn.ftz.f32 0, 0, 0, 0", "fma.rz.f32 0, 0, 0, 0", "max.f32 0, 0, 0", "setp.lt.f32 0, 0, 0",
	"ex2.approx.ftz.f32 0, 0", "add.f64 0, 0, 0", "fma.rn.f64 0, 0, 0, 0", "fma.rz.f64 0, 0, 0, 0", "fma.rn.f16x2 0, 0, 0, 0", "mul.f32x2 0, 0, 0",
	"cvt.rn.f16.f32 0, 0", "cvt.f32.f16 0, 0", "cvt.rn.bf16x2.f32 0, 0, 0", "cvt.rzi.s32.f32 0, 0", "cvt.rn.satfinite.e4m3x2.f32 0, 0, 0",
}

// prepare returns a call of a statement on ordinary numbers.
func prepare(t testing.TB, line string) func() {
	s, results, sources := parseCase(t, line)
	f, _ := Compile(s.Match, s.layout, s.shapes)
	out, in := rows(len(results)), rows(len(sources))
	for i, row := range in {
		for lane := range row {
			row[lane] = uint64(lane + i)
			if format := float.Of(s.layout[i+1].Type); format != nil {
				row[lane] = format.Encode(float64(lane+i+1) / 7)
			}
		}
	}
	return func() { f(out, in) }
}

func TestNoAllocation(t *testing.T) {
	for _, line := range append(timed, "mov.b64 {0,0,0,0}, 0", "add.cc.u32 0, 0, 0; 0 0", "vadd4.u32.u32.u32 0, 0, 0, 0") {
		if n := testing.AllocsPerRun(3, prepare(t, line)); n != 0 {
			t.Errorf("%s allocates %v times", line, n)
		}
	}
}

func BenchmarkRow(b *testing.B) {
	for _, line := range timed {
		b.Run(strings.Fields(line)[0], func(b *testing.B) {
			for call := prepare(b, line); b.Loop(); {
				call()
			}
		})
	}
}

func BenchmarkCompile(b *testing.B) {
	s, _, _ := parseCase(b, "mad.lo.s32 0, 0, 0, 0")
	for b.Loop() {
		Compile(s.Match, s.layout, s.shapes)
	}
}
