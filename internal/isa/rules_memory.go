package isa

import "slices"

func init() {
	defineRule("accessWidth", "An access has at most 128 bits, or 256 in global memory from sm_100 on.", accessWidth)
	defineRule("multimemWidth", "Floats are accessed 32 to 128 bits at a time, and .f64 only as a scalar.", multimemWidth)
	defineRule("wideBarrier", "The address of the mbarrier needs a register of 32 or 64 bits.", wideBarrier)
	defineRule("oneDimensionHasNoStride", "A tensor of one dimension takes no strides.", oneDimensionHasNoStride)
	defineRule("sparseSizes", "A group of kept elements fits one register, and the dense vector fills 1 to 128.", sparseSizes)
}

// accessBits is the width of all the elements of a row that binds T, and perhaps V.
func accessBits(m *Match) int { return m.Type("T").Bits() * max(numberIn(m.Word("V")), 1) }

func accessWidth(m *Match) {
	vector, element, bits := m.Word("V"), m.Type("T"), accessBits(m)
	switch space := m.Word("S"); {
	case vector != "" && element == B128:
		m.reject(vector, ".b128 cannot be an element of a vector")
	case bits > 256:
		m.reject(vector, "an access has at most 256 bits, but .%s.%s has %d", vector, element, bits)
	case bits == 256 && space != "" && space != "global":
		m.reject(vector, "an access to .%s has at most 128 bits, but .%s.%s has 256", space, vector, element)
	case bits == 256:
		m.require(vector, MustGate("8.8 sm_100"))
		for _, o := range m.Operands {
			if o.Count > 0 {
				o.Flags |= Sink // Even a store may skip elements.
			}
		}
	default:
		for _, priority := range []string{"L2::evict_normal", "L2::evict_first", "L2::evict_last"} {
			if m.Has(priority) {
				m.reject(priority, ".%s needs an access of 256 bits, such as .v8.b32 or .v4.b64, but this one has %d", priority, bits)
			}
		}
	}
}

func multimemWidth(m *Match) {
	vector, element, bits := m.Word("V"), m.Type("T"), accessBits(m)
	switch {
	case vector != "" && element == F64:
		m.reject(vector, ".f64 cannot be an element of a vector here")
	case bits < 32:
		m.reject(element.String(), "a multimem access has at least 32 bits, but this one has %d: use a longer vector or a packed type", bits)
	case bits > 128:
		m.reject(vector, "a multimem access has at most 128 bits, but .%s.%s has %d", vector, element, bits)
	}
}

func wideBarrier(m *Match) {
	for _, o := range m.Operands {
		if o.Name == "mbar" && o.Kind == Address {
			o.Flags |= Wide
		}
	}
}

func oneDimensionHasNoStride(m *Match) {
	for _, o := range m.Operands {
		o.Parts = slices.DeleteFunc(o.Parts, func(part *Operand) bool {
			return part.Name == "lowStrides" || part.Name == "highStrides"
		})
	}
}

func sparseSizes(m *Match) {
	const maxRegisters = 253
	ratio, elementBits := m.Word("R"), m.Type("E").Bits()
	kept, group := numberIn(m.field("R", "1")), numberIn(m.field("R", "2"))
	denseBits := group * elementBits * numberIn(m.Word("N"))
	registers := 0
	for _, o := range m.Operands {
		registers += o.Count
	}
	switch {
	case kept*elementBits > 32:
		m.reject(ratio, "the kept elements of a group must fit 32 bits, but need %d", kept*elementBits)
	case m.Has("b2") && group > 4:
		m.reject("b2", "an index of 2 bits reaches 4 elements, but a group has %d", group)
	case denseBits < 32 || denseBits > 4096:
		m.reject(m.Word("N"), "the dense vector must have 32 to 4096 bits, but has %d", denseBits)
	case registers > maxRegisters:
		m.reject(m.Word("N"), "the operands may have %d registers in all, but have %d", maxRegisters, registers)
	}
}
