package isa

import (
	"fmt"
	"strings"
	"testing"
)

func TestMemoryOfOperands(t *testing.T) {
	const complete = ".mbarrier::complete_tx::bytes"
	for text, want := range map[string]string{
		"ld.global.v4.f32":          "a: r global 16/16",
		"st.u8":                     "a: w generic 1/1",
		"atom.shared.add.u64":       "a: rw shared 8/8",
		"red.add.noftz.v2.f16":      "a: rw generic 4/4",
		"prefetch.global.L2":        "",
		"mbarrier.init.b64":         "mbar: mbarrier generic 8/8",
		"cp.async.cg.shared.global": "dst: w shared size/0, src: r global size/0",
		"cp.async.bulk.shared::cluster.shared::cta" + complete:  "dst: w shared::cluster size/16, src: r shared size/16, mbar: mbarrier shared::cluster 8/8",
		"cp.async.bulk.tensor.2d.global.shared::cta.bulk_group": "src: r shared 0/128",
		"ldmatrix.sync.aligned.m8n8.x2.shared.b16":              "p: r shared 16/16 by 16 lanes",
		"ldmatrix.sync.aligned.m16n16.x1.trans.shared.b8":       "p: r shared 16/16 by 16 lanes",
		"stmatrix.sync.aligned.m16n8.x1.trans.shared.b8":        "p: w shared 16/16 by 8 lanes",
		"tcgen05.ld.sync.aligned.32x32b.x1.b32":                 "taddr: r tensor memory 0/1",
	} {
		var uses []string
		for _, o := range firstMatch(t, text).Operands {
			if o.Memory != nil {
				uses = append(uses, o.Name+": "+summary(o.Memory))
			}
		}
		if got := strings.Join(uses, ", "); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func summary(m *Memory) string {
	access, size := map[Access]string{Read: "r", Write: "w", Read | Write: "rw"}[m.Access], m.SizeOperand
	if m.Mbarrier {
		access = "mbarrier"
	}
	if size == "" {
		size = fmt.Sprint(m.Bytes)
	}
	text := fmt.Sprintf("%s %s %s/%d", access, m.Space, size, m.Align)
	if m.Lanes != WarpSize {
		text += fmt.Sprintf(" by %d lanes", m.Lanes)
	}
	return text
}

func TestEveryAddressOfAnAccessIsDescribed(t *testing.T) {
	for _, name := range OpNames() {
		for _, form := range LookupOp(name).Forms {
			m := form.choose(spellingsOf(form)[0])
			for _, o := range m.Operands {
				if o.Kind == Address && m.Effects.Has(Load|Store) && o.Memory == nil {
					t.Errorf("%s: no clause says what happens at %s", form.place, o.Name)
				}
			}
		}
	}
}

func TestAliasesPlayTheSamePart(t *testing.T) {
	first := map[Action]*Op{}
	for _, name := range OpNames() {
		op := LookupOp(name)
		if other := first[op.Action]; other != nil && (other.Protocol != op.Protocol || other.Steps != op.Steps) {
			t.Errorf("%s and %s share an action, but not their protocol", other.Name, name)
		}
		first[op.Action] = op
	}
	if m := firstMatch(t, "mbarrier.arrive.expect_tx.b64"); !m.Plays(MbarrierProtocol, StepExpect) || m.Plays(MbarrierProtocol, StepWait) {
		t.Errorf("%s has the steps %b", m, m.Steps)
	}
}
