package cxx

import (
	"slices"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
)

// operandIn returns the function and the site of a statement placed after body.
func operandIn(body string) (*Function, site) {
	site := scanAll("__device__ void f(int *p, int n, int *const __restrict__ q) {" + body + ` asm("");}`)[0]
	return site.Function, site
}

func TestAddressOf(t *testing.T) {
	for _, c := range []struct {
		body, expression string
		want             host.Address
	}{
		{"", "p", host.PointerParameter},
		{"", "(uint64_t)(q + 4)", host.PointerParameter},
		{"", "&s.x", host.GenericPointer},
		{"", "(size_t)&s", host.GenericPointer},
		{"__shared__ float tile[8];", "tile + n", host.GenericPointer},
		{"auto a = reinterpret_cast<uint64_t>(p);", "a", host.PointerParameter},
		{"", "::__cvta_generic_to_shared(p)", host.SharedOffset},
		{"uint32_t a = static_cast<uint32_t>(__cvta_generic_to_shared(p)); a += 4;", "a + 8", host.SharedOffset},
		{"int *s = (int *)__cvta_generic_to_shared(p);", "&s[1]", host.SharedOffset},
		{"", "n", host.UnknownAddress},
		{"", "p - q", host.UnknownAddress},
		{"", "convert(p)", host.UnknownAddress},
		{"", "*p", host.UnknownAddress},
		{"int *s = map(p);", "s", host.UnknownAddress},
		{"p = (int *)__cvta_generic_to_shared(p);", "p", host.UnknownAddress},
		{"g(n * a);", "a", host.UnknownAddress},
	} {
		f, site := operandIn(c.body)
		if got := f.AddressOf(c.expression, site.Start); got != c.want {
			t.Errorf("%s after %q: got %d, want %d", c.expression, c.body, got, c.want)
		}
	}
}

func TestDereference(t *testing.T) {
	for body, want := range map[string]struct{ touched, written bool }{
		"*p = 1;":           {true, true},
		"p[n].x += 1;":      {true, true},
		"if (n) p->x++;":    {true, true},
		"n = *p;":           {true, false},
		"return p[0] == 1;": {true, false},
		"g(p, &p[1]);":      {},
		"n = n * p;":        {},
		"s.p[0] = 1;":       {},
		"n = sizeof(*p);":   {},
	} {
		f, site := operandIn(body)
		touched := len(f.DereferencesOf("__cvta_generic_to_shared(p + 1)", site.Start)) > 0
		written := slices.ContainsFunc(f.DereferencesOf("&p[1]", site.Start), func(d Dereference) bool { return d.Writes })
		if touched != want.touched || written != want.written {
			t.Errorf("%s: got %t and %t, want %+v", body, touched, written, want)
		}
	}
}
