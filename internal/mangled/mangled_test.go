package mangled

import (
	"strings"
	"testing"
)

func TestDisplay(t *testing.T) {
	for name, want := range map[string]string{
		"saxpy":                     "saxpy",
		"_Z":                        "_Z",
		"_Z5twiceIiET_S0_":          "int twice<int>(int)",
		"_Z1fi_param_0":             "_Z1fi_param_0",
		"_ZN16_INTERNAL_1_a_cu1fEi": "f(int)",
		"_Z1fi$12":                  "f(int)",
		"_ZN2ns1fI" + strings.Repeat("9LongClass", 10) + "EEvi": "void ns::f(int)",
		"_ZN2ns1fE" + strings.Repeat("9LongClass", 10):          "ns::f",
		"_ZN4core3ptr13drop_in_place17h0123456789abcdefE":       "core::ptr::drop_in_place",
	} {
		if got := Display(name); got != want {
			t.Errorf("%s gives %s, want %s", name, got, want)
		}
	}
}

func TestOwn(t *testing.T) {
	for name, want := range map[string]string{"_ZZ5sgemmIfEvPT_E4tile": "tile", "_ZN2ns5tableE": "table", "_ZN2ns1fIiEEvNS_1TE": "f", "plain": "plain", "_Zbroken": "_Zbroken"} {
		if got := Own(name); got != want {
			t.Errorf("Own(%q) = %q, want %q", name, got, want)
		}
	}
}
