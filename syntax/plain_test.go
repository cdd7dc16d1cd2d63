package syntax

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// readsPlainly reports whether the shortcut takes the first statement, and fails unless it reads it as the parser does.
func readsPlainly(t *testing.T, text string) bool {
	quick, full := parser{scanner: scanner{src: text}}, parser{scanner: scanner{src: text}}
	quick.next()
	full.next()
	applies := quick.plainInstruction()
	if applies {
		full.recoveringStatement()
	}
	if !slices.Equal(quick.nodes, full.nodes) || quick.scanner != full.scanner || full.faults != nil {
		t.Fatalf("%q: the shortcut gives\n%v\nand the parser\n%v %v", text, quick.nodes, full.nodes, full.faults)
	}
	return applies
}

func TestPlainInstructionsParseLikeOthers(t *testing.T) {
	operands := strings.Fields(`%r1 %r1 %rd10 $L__BB0_1 _Z1k a W WARP_SZ _ % $ 0 12 -1 0x1F 0b1 09 1U 1.5 -1.5 1e 0f3F800000 -0f3F800000
		[%rd1] [a+4] [a+-4] [a+b] [a+1.5] [a-4] [4] [-4] [a].unified [[a]] {%r1} {a,‸-1,‸0f3F800000} {_,‸a} {[a]} {{a}} {} %tid.x a|b !a -a a+4 1+2 (1)`)
	noise := []string{"", "", ",", ";", ":", " ", "\n", ".", "[", "]", "{", "}", "+", "-", "/**/", "::", "é"}
	random, applied := rand.New(rand.NewPCG(1, 1)), 0
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	const tries = 50_000
	for range tries {
		text := pick("ret", "call", "add.s32", "ld.shared::cta.b8", "ld.const[2].u32", "a.1d", "%a") + pick(" ", " \t")
		for i := range random.IntN(4) {
			text += strings.Repeat(", ", min(i, 1)) + strings.ReplaceAll(pick(operands...), "‸", " ")
		}
		text += pick(";", "; // next\n ret;")
		at := random.IntN(len(text))
		if readsPlainly(t, text) {
			applied++
		}
		readsPlainly(t, text[:at]+pick(noise...)+text[at+random.IntN(2):])
		readsPlainly(t, text[:at])
	}
	if applied < tries/20 {
		t.Errorf("the shortcut took only %d statements", applied)
	}
}

func FuzzPlainInstruction(f *testing.F) {
	f.Add("st.shared.v2.f32 \t[s+-8], {%f1, 0f3F800000}, -1;")
	f.Fuzz(func(t *testing.T, text string) { readsPlainly(t, text) })
}
