package cxx

import (
	"slices"
	"testing"
)

// operandIn returns the function and the site of a statement placed after body.
func operandIn(body string) (*Function, Site) {
	site := Scan("__device__ void f(int *p, int n, int *const __restrict__ q) {" + body + ` asm("");}`)[0]
	return site.Function, site
}

func TestAddressOf(t *testing.T) {
	for _, c := range []struct {
		body, expression string
		want             Address
	}{
		{"", "p", PointerParameter},
		{"", "(uint64_t)(q + 4)", PointerParameter},
		{"", "&s.x", GenericPointer},
		{"", "(size_t)&s", GenericPointer},
		{"__shared__ float tile[8];", "tile + n", GenericPointer},
		{"auto a = reinterpret_cast<uint64_t>(p);", "a", PointerParameter},
		{"", "::__cvta_generic_to_shared(p)", SharedOffset},
		{"uint32_t a = static_cast<uint32_t>(__cvta_generic_to_shared(p)); a += 4;", "a + 8", SharedOffset},
		{"int *s = (int *)__cvta_generic_to_shared(p);", "&s[1]", SharedOffset},
		{"", "n", UnknownAddress},
		{"", "p - q", UnknownAddress},
		{"", "convert(p)", UnknownAddress},
		{"", "*p", UnknownAddress},
		{"int *s = map(p);", "s", UnknownAddress},
		{"p = (int *)__cvta_generic_to_shared(p);", "p", UnknownAddress},
		{"g(n * a);", "a", UnknownAddress},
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
