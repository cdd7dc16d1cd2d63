package isa

func init() {
	defineRule("satCanClamp", ".sat is allowed only if the result's type cannot hold every source value.", func(m *Match) {
		to, from := m.Type("D"), m.Type("A")
		holdsAll := to.Class() == from.Class() && to.Bits() >= from.Bits() || to.Class() == Signed && to.Bits() > from.Bits()
		if m.Has("sat") && holdsAll {
			m.reject("sat", ".sat is not allowed here, since .%s holds every .%s value", to, from)
		}
	})

	defineRule("predicateInRegister", "With a bfloat16 type, the predicate c cannot be a constant.", func(m *Match) {
		if m.Word("B") != "" {
			m.Operands[len(m.Operands)-1].Flags |= RegisterOnly
		}
	})

	defineRule("lateFlush", ".ftz needs PTX 1.5 with a 64-bit result or an 8-bit source.", func(m *Match) {
		if m.Type("D").Bits() == 64 || m.Type("A").Bits() == 8 {
			m.require("ftz", MustGate("1.5"))
		}
	})
}
