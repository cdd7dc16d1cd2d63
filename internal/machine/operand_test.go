package machine_test

import (
	"encoding/binary"
	"testing"
)

func TestSources(t *testing.T) {
	for body, want := range map[string]uint32{ // in thread 5
		"mul.lo.u32 %x, %t+2, %t+-1;":                                                   28,
		"add.u32 %x, %t, 1; add.u32 %x, %x+10, %x;":                                     22,
		"mov.u32 %x, %laneid+9;":                                                        14,
		"shfl.sync.idx.b32 %x, %t+100, %t+1, 31, -1;":                                   106,
		".shared .u32 a[64]; mov.u32 %x, a[%t+3]; mov.u32 %r1, a; sub.u32 %x, %x, %r1;": 32,
		"mov.u32 %x, %total_smem_size;":                                                 16384,
		"mov.u32 %x, done; mov.u32 %x, %total_smem_size;":                               16384 + 128,
	} {
		k := newTensorKernel("sm_90", 32, 1)
		k.add("%s st.global.u32 [%%out], %%x;", body)
		k.runClean(t)
		if got := binary.LittleEndian.Uint32(k.out[4*5:]); got != want {
			t.Errorf("%s gives %d, want %d", body, got, want)
		}
	}
}
