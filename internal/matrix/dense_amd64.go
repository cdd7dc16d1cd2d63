package matrix

// addDense adds a * b to d, whose elements are f32. The lengths must fit each other, and not be 0.
//
//go:noescape
func addDense(d []uint32, a, b []float32)
