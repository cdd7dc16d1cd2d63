package matrix

import "golang.org/x/sys/cpu"

// addDense adds a * b to d, whose elements are f32. The lengths must fit each other, and not be 0.
func addDense(d []uint32, a, b []float32) {
	if cpu.X86.HasAVX && len(d)%(4*Rows) == 0 {
		addDenseWithAVX(d, a, b)
	} else {
		addDensePortably(d, a, b)
	}
}

//go:noescape
func addDenseWithAVX(d []uint32, a, b []float32)
