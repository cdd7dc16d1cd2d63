package layout

import (
	"strings"
	"testing"
)

func matrixMap() TensorMap {
	return DenseTensorMap(0x1000, F16, []uint32{200, 100}, []uint32{64, 8}, Swizzle{Bytes: 128})
}

func TestTensorMapSurvivesEncoding(t *testing.T) {
	want := DenseTensorMap(1<<40, BF16, []uint32{64, 9, 14, 3}, []uint32{64, 300}, Swizzle{Bytes: 128, Atom: 32, Flip: true})
	want.FillNaN, want.Im2col, want.Lower, want.Upper = true, true, [3]int16{-1, -2}, [3]int16{3, -4}
	if err := want.Check(); err != nil {
		t.Fatal(err)
	}
	b := want.Encode()
	if got, err := DecodeTensorMap(&b); got != want || err != nil {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	if _, err := DecodeTensorMap(&[TensorMapBytes]byte{}); err == nil {
		t.Error("zeros pass for a tensor map")
	}
}

func TestTensorMapRules(t *testing.T) {
	if m := matrixMap(); m.Check() != nil {
		t.Fatal(m.Check())
	}
	for want, change := range map[string]func(*TensorMap){
		"1 to 5 dimensions, not 6":         func(m *TensorMap) { m.Rank = 6 },
		"0x1008 is not a multiple of 16":   func(m *TensorMap) { m.Address += 8 },
		"dimension 1 of the tensor is":     func(m *TensorMap) { m.Dims[1] = 0 },
		"stride of dimension 1 is 404":     func(m *TensorMap) { m.Strides[0] += 4 },
		"257 elements in dimension 1":      func(m *TensorMap) { m.Box[1] = 257 },
		"8 bytes, which is not a multiple": func(m *TensorMap) { m.Box[0] = 4 },
		"more than its 64-byte swizzle":    func(m *TensorMap) { m.Swizzle.Bytes = 64 },
		"element stride of dimension 1":    func(m *TensorMap) { m.Steps[1] = 9 },
		"u16 has no NaN":                   func(m *TensorMap) { m.Type, m.FillNaN = U16, true },
		"128 elements wide, not 64":        func(m *TensorMap) { m.Type = B6x16P32 },
		"at least 3 dimensions":            func(m *TensorMap) { m.Interleave = 16 },
	} {
		m := matrixMap()
		change(&m)
		if err := m.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
