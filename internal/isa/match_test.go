package isa

import (
	"fmt"
	"testing"
)

func firstMatch(t *testing.T, text string) *Match {
	t.Helper()
	matches := Lookup(text).Matches
	if len(matches) == 0 {
		t.Fatalf("%s matches no row", text)
	}
	return matches[0]
}

func TestMatchSaysWhatItsModifiersMean(t *testing.T) {
	for text, want := range map[string]string{
		"mul.wide.s32":              "MulWide [s32] [] 1",
		"cvt.rn.f16.f32":            "Cvt [f16 f32] [] 1",
		"barrier.cta.sync":          "BarrierSync [] [] 1",
		"bar.sync":                  "BarrierSync [] [] 1",
		"ld.shared::cta.v4.f32":     "Load [f32] [shared] 4",
		"st.shared::cluster.u8":     "Store [u8] [shared::cluster] 1",
		"cp.async.ca.shared.global": "AsyncCopy [] [shared global] 1",
	} {
		m := firstMatch(t, text)
		if got := fmt.Sprintf("%v %v %v %v", m.Action, m.Types, m.Spaces, m.Vector); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestOrderingIsWrittenOrImplied(t *testing.T) {
	for _, c := range []struct {
		text     string
		ordering Ordering
		scope    Scope
	}{
		{"ld.global.u32", Weak, NoScope},
		{"ld.volatile.u32", Relaxed, ScopeSystem},
		{"ld.acquire.cluster.u32", Acquire, ScopeCluster},
		{"atom.add.u32", Relaxed, ScopeGPU},
		{"atom.release.cta.add.u32", Release, ScopeCTA},
		{"membar.gl", SeqCst, ScopeGPU},
		{"fence.sys", AcqRel, ScopeSystem},
		{"mbarrier.arrive.b64", Release, ScopeCTA},
		{"mbarrier.try_wait.parity.b64", Acquire, ScopeCTA},
		{"barrier.cluster.arrive.relaxed", Relaxed, ScopeCluster},
	} {
		if m := firstMatch(t, c.text); m.Ordering != c.ordering || m.Scope != c.scope {
			t.Errorf("%s: got ordering %d and scope %d, want %d and %d", c.text, m.Ordering, m.Scope, c.ordering, c.scope)
		}
	}
}
