package isa

func init() {
	defineRule("sameAccumulator", "D and C have the same type.", sameAccumulator)
	defineRule("integerWidth", "With integers, N is 8, 16, 24 or a multiple of 16.", integerWidth)
	defineRule("genericAddressIsWide", "A generic address needs a register of 32 or 64 bits.", genericAddressIsWide)
}

func sameAccumulator(m *Match) {
	if d, c := m.Word("D"), m.Word("C"); d != c {
		m.reject(d, "with .%s the result must have the accumulator's type, .%s, but is .%s", m.Word("S"), c, d)
	}
}

func genericAddressIsWide(m *Match) {
	for _, o := range m.Operands {
		if o.Kind == Address && o.Spaces == nil {
			o.Flags |= Wide
		}
	}
}

func integerWidth(m *Match) {
	shape := m.Word("S")
	if _, n, _, _ := ParseShape(shape); n > 24 && n%16 != 0 {
		m.reject(shape, "with integers, N must be 8, 16, 24 or a multiple of 16, but .%s has %d", shape, n)
	}
}
