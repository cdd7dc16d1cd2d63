package flow

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// randomKernel draws integer code with guards and any branches, loops with two entries included.
func randomKernel(t *rapid.T) string {
	const labels = 5
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	register := func() string { return pick("r0", "r1", "r2", "r3") }
	source := func() string { return pick(register(), register(), "0", "1", "4", "12", "-8", "31") }
	lines := []string{"mov.u32 r0, %tid.x;", "mov.u32 r1, 8;", "setp.lt.u32 p0, r0, 3;"}
	var body []string
	for range rapid.IntRange(1, 24).Draw(t, "length") {
		guard := pick("", "", "", "@p0 ", "@!p0 ", "@p1 ")
		switch pick("compute", "compute", "compute", "move", "mad", "compare", "branch", "branch", "select", "ret") {
		case "compute":
			op := pick("add.u32", "add.u32", "sub.s32", "mul.lo.u32", "and.b32", "or.b32", "xor.b32", "min.s32", "max.u32")
			body = append(body, fmt.Sprintf("%s%s %s, %s, %s;", guard, op, register(), source(), source()))
		case "move":
			body = append(body, fmt.Sprintf("%smov.u32 %s, %s;", guard, register(), source()))
		case "mad":
			body = append(body, fmt.Sprintf("%smad.lo.s32 %s, %s, %s, %s;", guard, register(), source(), source(), source()))
		case "compare":
			body = append(body, fmt.Sprintf("setp.%s %s, %s, %s;", pick("lt.s32", "lt.u32", "eq.u32"), pick("p0", "p1"), source(), source()))
		case "select":
			body = append(body, fmt.Sprintf("selp.u32 %s, %s, %s, %s;", register(), source(), source(), pick("p0", "p1")))
		case "branch":
			body = append(body, fmt.Sprintf("%sbra L%d;", pick("", "@p0 ", "@!p0 ", "@p1 "), rapid.IntRange(0, labels-1).Draw(t, "label")))
		default:
			body = append(body, pick("@p0 ret;", "@p1 ret;"))
		}
	}
	for label := range labels {
		body = slices.Insert(body, rapid.IntRange(0, len(body)).Draw(t, "place"), fmt.Sprintf("L%d:", label))
	}
	return ".entry k() .reqntid 8 {\n.reg .u32 r<4>; .reg .pred p<2>;\n" + strings.Join(append(lines, body...), "\n") + "\n}\n"
}

// analysed returns the first function of text with its graph, definitions and values.
func analysed(t *testing.T, text string) *function {
	ix := index.Build(syntax.Parse(text))
	f := newLowering(ix).lower(t.Context(), slices.Collect(ix.Functions())[0])
	if !f.buildGraph() || f.incomplete || !f.linkDefinitions() || !f.computeValues() {
		t.Fatalf("cannot analyse\n%s", text)
	}
	f.launch = f.readLaunch()
	return f
}

// machine runs one thread on registers, with no help from the definitions.
type machine struct {
	*function
	thread    int
	registers []known
	lastWrite []defID // by register
}

func (m *machine) read(o *operand) known {
	switch o.kind {
	case registerOperand:
		return m.registers[o.id].negatedIf(o.is(negated))
	case specialOperand:
		return knownAs(int64(m.thread))
	default:
		return knownAs(o.bits())
	}
}

// run calls visit before each instruction, until it meets a branch on an unset predicate.
func (m *machine) run(visit func(at instrID)) {
	m.registers, m.lastWrite = make([]known, m.numRegisters), make([]defID, m.numRegisters)
	for at, steps := instrID(0), 0; steps < 200; at, steps = at+1, steps+1 {
		visit(at)
		if guard := m.guard(at); guard != nil {
			if !m.read(guard).ok {
				return
			}
			if m.read(guard).is(false) {
				continue
			}
		}
		switch op := m.opcode(at); op.role {
		case leave:
			return
		case branch:
			at = m.labels[m.operand(at, 0).id].at - 1
		default:
			sources := [3]known{knownAs(0), knownAs(0), knownAs(0)}
			for i := range op.numSources() {
				sources[i] = m.read(m.operand(at, uint8(i+1)))
			}
			dest := m.operand(at, 0)
			m.registers[dest.id], m.lastWrite[dest.id] = op.evaluatePartly(sources[0], sources[1], sources[2]), dest.def
		}
	}
}
