package eval

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/float"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

func TestValues(t *testing.T) {
	text, err := os.ReadFile("testdata/values.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		s, want, sources := parseCase(t, line)
		written, _ := s.widths()
		for i := range want {
			want[i] &= ones(written[i])
		}
		if got, ok := fold(s.Match, s.layout, s.shapes, sources...); !ok || !slices.Equal(got, want) {
			t.Errorf("%s: got %#x, want %#x", line, got, want)
		}
	}
}

func parseCase(t testing.TB, line string) (s statement, results, sources []uint64) {
	text, carry, _ := strings.Cut(line, "; ")
	opcode, text, _ := strings.Cut(text, " ")
	operands := strings.Split(text, ", ")
	matches := isa.Lookup(opcode).Matches
	for i, operand := range operands {
		var shape Shape
		operand, shape.Selector, _ = strings.Cut(operand, "@")
		operands[i], shape.Negated = strings.CutPrefix(operand, "~")
		if strings.ContainsAny(operand, "{|") {
			shape.Count = 1 + strings.Count(operand, ",") + strings.Count(operand, "|")
		}
		s.shapes = append(s.shapes, shape)
	}
	at := slices.IndexFunc(matches, func(m *isa.Match) bool { return fits(m.Operands, s.shapes) })
	if at < 0 {
		t.Fatalf("%s: no such form", line)
	}
	s.Match, s.layout = matches[at], matches[at].Operands
	for i, operand := range operands {
		list := &sources
		if i == 0 {
			list = &results
		}
		for number := range strings.FieldsFuncSeq(operand, func(r rune) bool { return strings.ContainsRune("{,}|:", r) }) {
			*list = append(*list, parseNumber(t, number, s.layout[i].Type))
		}
	}
	if s.Effects.Has(isa.CarryIn) {
		sources = append(sources, bit(carry[0] == '1'))
	}
	if s.Effects.Has(isa.CarryOut) {
		results = append(results, bit(carry[2] == '1'))
	}
	return s, results, sources
}

func fits(layout []*isa.Operand, shapes []Shape) bool {
	return slices.EqualFunc(layout, shapes, func(o *isa.Operand, shape Shape) bool {
		return slices.Contains(counts(o), shape.Count) && (shape.Selector == "" || o.Selectors != nil)
	})
}

func parseNumber(t testing.TB, text string, typ isa.Type) uint64 {
	if n, err := strconv.ParseUint(text, 0, 64); err == nil {
		return n
	}
	if n, err := strconv.ParseInt(text, 0, 64); err == nil {
		return uint64(n)
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil {
		t.Fatal(err)
	}
	return float.Of(typ).Encode(x)
}

func TestFoldRefuses(t *testing.T) {
	for opcode, sources := range map[string][]uint64{"add.s32": {1}, "ld.u32": {1}, "activemask.b32": nil} {
		m := isa.Lookup(opcode).Matches[0]
		if got, ok := fold(m, m.Operands, nil, sources...); ok {
			t.Errorf("%s of %v folds to %v", opcode, sources, got)
		}
	}
}

func TestAtomic(t *testing.T) {
	const junk = 0xDEAD << 40
	for _, c := range []struct {
		opcode          string
		old, b, c, want uint64
	}{
		{"atom.add.u32", 0xFFFFFFFF, 2, 0, 1},
		{"atom.min.s32", 1, 0xFFFFFFFF, 0, 0xFFFFFFFF},
		{"red.max.u64", 1, 1 << 63, 0, 1 << 63},
		{"atom.inc.u32", 5, 5 | junk, 0, 0},
		{"atom.inc.u32", 4, 5, 0, 5},
		{"atom.dec.u32", junk, 5, 0, 5},
		{"atom.dec.u32", 5, 5, 0, 4},
		{"atom.exch.b32", 1, 2, 0, 2},
		{"atom.xor.b64", 3, 5, 0, 6},
		{"atom.cas.b16", 1, 1 | junk, 7, 7},
		{"atom.cas.b32", 1, 2, 7, 1},
		{"atom.global.add.f32", 1, 1, 0, 0},
		{"atom.shared.add.f32", 1, 1, 0, 2},
		{"atom.add.noftz.f32", 1, 1, 0, 2},
		{"atom.add.f64", 1, 1, 0, 2},
		{"red.add.noftz.f16x2", 0x3C000001, 0x3C000001, 0, 0x40000002},
		{"red.max.noftz.v2.bf16", 0x7FFF, 0xBF80, 0, 0xBF80},
		{"redux.sync.max.s32", 0xFFFFFFFF, 0, 0, 0},
		{"redux.sync.min.abs.f32", 0xBF800000, 0xC0000000, 0, 0x3F800000},
		{"redux.sync.min.NaN.f32", 0, 0xFFC00000, 0, 0x7FFFFFFF},
		{"cp.reduce.async.bulk.global.shared::cta.bulk_group.add.noftz.bf16", 0x3F80, 0x3F80, 0, 0x4000},
	} {
		if got := Atomic(isa.Lookup(c.opcode).Matches[0])(c.old, c.b, c.c); got != c.want {
			t.Errorf("%+v: got %#x", c, got)
		}
	}
}
