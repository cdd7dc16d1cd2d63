package main

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// A generator writes statements of one op: a quarter as the table has them, a quarter
// near their gates, and the rest with one change that may or may not be a mistake.
type generator struct {
	*rand.Rand
	op *isa.Op
	platforms
}

// platforms are those that statements are written for.
type platforms struct {
	all   []isa.Platform
	usual []isa.Platform // most statements go to these few, since each platform costs runs of ptxas
}

// platformsWithin returns the platforms that pass a gate, up to the newest version that ptxas knows.
func platformsWithin(gate isa.Gate, newest isa.Version) (within platforms) {
	for t := range isa.Targets() {
		for v := range isa.Versions() {
			if p := (isa.Platform{Version: v, Target: t}); t.Since() <= v && v <= newest && gate.Allows(p) {
				within.all = append(within.all, p)
				if v == newest && t.Suffix() == "a" && t.Number() != 101 {
					within.usual = append(within.usual, p)
				}
			}
		}
	}
	if within.usual == nil {
		within.usual = within.all[max(len(within.all)-1, 0):]
	}
	return within
}

func newGenerator(op *isa.Op, seed uint64, within platforms) generator {
	return generator{rand.New(rand.NewPCG(seed, uint64(crc32.ChecksumIEEE([]byte(op.Name))))), op, within}
}

// A draft is a statement in pieces.
type draft struct {
	words    []string // of the opcode
	operands []string
}

func (g generator) sample(count int) []*probe {
	var probes []*probe
	const triesEach = 20 // Most spellings of some forms are newer than ptxas.
	for try := 0; len(probes) < count && try < triesEach*count; try++ {
		d, match := g.draft(pick(g, g.op.Forms))
		if match == nil {
			continue
		}
		platform := g.legalPlatform(match)
		switch len(probes) % 8 {
		case 0, 1:
		case 2, 3:
			platform = g.platformNearGate(match)
		default:
			g.mutate(&d)
		}
		probes = append(probes, g.probe(d, platform))
	}
	return probes
}

func pick[T any](g generator, choices []T) T { return choices[g.IntN(len(choices))] }

// draft spells a form at random. Its match is nil if none of the platforms has it.
func (g generator) draft(form *isa.Form) (draft, *isa.Match) {
	d := draft{words: strings.Split(g.op.Name, ".")}
	for _, slot := range form.Slots {
		if !slot.Optional || g.IntN(5) < 2 {
			d.words = append(d.words, pick(g, slot.Words))
		}
	}
	spelling := isa.Lookup(strings.Join(d.words, "."))
	matches := slices.Concat(spelling.Matches, spelling.Refused)
	i := slices.IndexFunc(matches, func(m *isa.Match) bool { return m.Form == form })
	if i < 0 || !slices.ContainsFunc(g.all, matches[i].Gate.Allows) {
		return d, nil
	}
	for _, want := range pick(g, matches[i].Layouts) {
		d.operands = append(d.operands, g.operand(want))
	}
	return d, matches[i]
}

func (g generator) legalPlatform(m *isa.Match) isa.Platform {
	for _, platforms := range [][]isa.Platform{g.usual, g.all} {
		if legal := slices.DeleteFunc(slices.Clone(platforms), func(p isa.Platform) bool { return !m.LegalOn(p) }); len(legal) > 0 {
			return pick(g, legal)
		}
	}
	return pick(g, g.usual)
}

// platformNearGate returns any target, with the version in which the match begins there,
// the one before, or the first or last that can name the target.
func (g generator) platformNearGate(m *isa.Match) isa.Platform {
	target := pick(g, g.all).Target
	if g.IntN(2) == 0 {
		target = g.legalPlatform(m).Target
	}
	platforms := slices.DeleteFunc(slices.Clone(g.all), func(p isa.Platform) bool { return p.Target != target })
	first := max(slices.IndexFunc(platforms, m.LegalOn), 0)
	return platforms[pick(g, []int{0, max(first-1, 0), first, len(platforms) - 1})]
}

func (g generator) operand(want *isa.Operand) string {
	for want.Or != nil && g.IntN(2) == 0 {
		want = want.Or
	}
	var parts []string
	for _, part := range want.Parts {
		if !part.Optional || g.IntN(2) == 0 {
			parts = append(parts, g.operand(part))
		}
	}
	switch want.Kind {
	case isa.Pair:
		return strings.Join(parts, "|")
	case isa.Tuple:
		return "[" + strings.Join(parts, ", ") + "]"
	case isa.Immediate:
		return g.integer(want)
	case isa.Address:
		return g.address(want)
	case isa.Label:
		if want.Flags.Has(isa.Table) {
			return "jumps"
		}
		return "L1"
	case isa.Unchecked:
		if g.op.Name == "call" {
			return "fn0"
		}
		return "%rd1"
	default:
		return g.value(want)
	}
}

func (g generator) value(want *isa.Operand) string {
	switch {
	case want.Flags.Has(isa.SinkOnly):
		return "_"
	case want.Type == isa.SurfRef:
		return "surf0"
	case want.Type.Class() == isa.Opaque:
		return "tex0"
	case want.Count > 0:
		return "{" + strings.Repeat(", "+g.register(want.Type), want.Count)[2:] + "}"
	case want.Flags.Has(isa.ConstantOnly) || want.Access == isa.Read && want.AdmitsInteger() && g.IntN(4) == 0:
		return g.integer(want)
	case want.Selectors != nil && g.IntN(4) > 0:
		return g.register(want.Type) + "." + characterClass.ReplaceAllStringFunc(pick(g, want.Selectors), func(class string) string {
			return string(class[1] + byte(g.IntN(int(class[len(class)-2]-class[1])+1)))
		})
	default:
		return g.register(want.Type)
	}
}

var characterClass = regexp.MustCompile(`\[.*?\]`)

func (g generator) register(t isa.Type) string {
	if _, declared := registerStems[t]; !declared || t == isa.F16x2 || t != isa.Pred && g.IntN(2) == 0 {
		t = isa.UntypedOf(t.Bits())
	}
	return registerStems[t] + "1"
}

// integer returns a constant at or just past the end of a range.
func (g generator) integer(want *isa.Operand) string {
	if want.Ranges == nil {
		return pick(g, []string{"0", "1", "4", "16", "32", "64", "255", "256", "-1"})
	}
	r := pick(g, want.Ranges)
	return fmt.Sprint(pick(g, []int64{r.Min, r.Min, r.Min, r.Max, r.Max, r.Max, min(r.Min+r.Step, r.Max), r.Min - 1, r.Max + r.Step}))
}

func (g generator) address(want *isa.Operand) string {
	bases := []string{"%rd2", "%rd2", "%r2"}
	if want.Flags.Has(isa.Tensor) {
		bases = []string{"%r2"}
	}
	for _, space := range want.Spaces {
		if name, ok := variableIn[space]; ok {
			bases = append(bases, name)
		}
	}
	return "[" + pick(g, bases) + pick(g, []string{"", "", "+16"}) + "]"
}
