package machine_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/watch"
)

// A tensorSlip is an edit of a correct kernel.
type tensorSlip struct {
	old, new  string
	code      diag.Code // or none, if the edit is harmless
	message   string    // a part of it
	needsData bool      // a run without the data and the tensor map stays silent
}

// checkTensorSlips runs a kernel and each edit of it, with data and without.
func checkTensorSlips(t *testing.T, target string, threads, blocks int, body string, slips []tensorSlip) {
	for _, slip := range append(slips, tensorSlip{}) {
		if slip.old != "" && strings.Count(body, slip.old) != 1 {
			t.Fatalf("%q is not there once", slip.old)
		}
		for _, guess := range []*machine.Guess{nil, {}, {ReportsUnwritten: true}} {
			if slip.needsData && guess != nil && guess.ReportsUnwritten {
				continue
			}
			k, m := newTensorKernel(target, threads, blocks), layout.DenseTensorMap(0, layout.F16, []uint32{16, 256}, []uint32{16, 64}, layout.Swizzle{Bytes: 32})
			k.tensorMap, k.guess = &m, guess
			k.body.WriteString(strings.Replace(body, slip.old, slip.new, 1))
			result, silent := k.run(t), slip.code == "" || guess != nil && slip.needsData
			switch faults := result.Faults; {
			case result.Incomplete != nil:
				t.Errorf("%q for %q, guess %v: %v", slip.new, slip.old, guess, result.Incomplete)
			case silent && len(faults) > 0, len(faults) > 0 && (faults[0].Code != slip.code || !strings.Contains(faults[0].Message, slip.message)):
				t.Errorf("%q for %q, guess %v: %s [%s]", slip.new, slip.old, guess, faults[0].Message, faults[0].Code)
			case !silent && len(faults) == 0:
				t.Errorf("%q for %q, guess %v: no fault", slip.new, slip.old, guess)
			}
		}
	}
}

// In hopperRefill one thread fills the tile again as soon as its own wait is over.
const hopperRefill = `@%first mbarrier.init.shared.b64 [done], 1; bar.sync 0;
bfe.u32 %x, %tile, 4, 14; cvt.u64.u32 %descA, %x; or.b64 %descA, %descA, 0xc000001000000000;
mov.u32 %r9, 0;
AGAIN:
@%first mbarrier.arrive.expect_tx.shared.b64 _, [done], 2048;
@%first cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [%map, {0, 64}], [done];
WAIT: mbarrier.try_wait.parity.shared.b64 %p, [done], %r9; @!%p bra WAIT;
wgmma.fence.sync.aligned;
wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%r0, %r1, %r2, %r3}, %descA, %descA, 0, 1, 1, 0, 0;
wgmma.commit_group.sync.aligned;
wgmma.wait_group.sync.aligned 0;
st.global.b32 [%out], %r3;
add.u32 %r9, %r9, 1; setp.lt.u32 %p, %r9, 2; @%p bra AGAIN;
`

func TestSlipsWithWgmma(t *testing.T) {
	checkTensorSlips(t, "sm_90a", 128, 1, hopperRefill, []tensorSlip{
		{"[%map, {", "[map, {", "", "", false},
		{"@!%p bra WAIT;", "", diag.MissingWait, "may still", false},
		{"aligned 0;\nst.global.b32 [%out], %r3;", "aligned 1;", diag.MissingWait, "wgmma.wait_group must come", false},
		{"wgmma.commit_group.sync.aligned;", "", diag.MissingWait, "uses an accumulator that a wgmma may still write: it is not committed", false},
		{"wgmma.wait_group", "add.u32 %x, %r2, 1; wgmma.wait_group", diag.MissingWait, "uses an accumulator", false},
		{"wgmma.wait_group", "mov.b32 %x, %r2; wgmma.wait_group", "", "", false},
		{"wgmma.fence", "@%first st.shared.b32 [tile], 0; bar.sync 0; wgmma.fence", diag.MissingProxyFence, "", false},
		{"wgmma.fence", "@%warp0 ret; wgmma.fence", machine.Deadlock, "it lacks warp 0", false},
		{"0xc000001000000000", "0xc000010000000000", diag.OutOfBounds, "of tile", false},
		{"[tile], [%map", "[tile+64], [%map", diag.MisalignedAccess, "no multiple of 128", false},
		{"[tile], [%map", "[tile+15360], [%map", diag.OutOfBounds, "2048 bytes", true},
		{"[done], 2048", "[done], 4096", diag.TransactionMismatch, "lacks 2048 of 4096", true},
		{"{0, 64}", "{4, 64}", diag.MisalignedAccess, "element 4", true},
		{"[%map, {", "[%in, {", diag.BadDescriptor, "not a tensor map", true},
		{"2d.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [%map, {0, ", "1d.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [%map, {", diag.BadDescriptor, "has 2", true},
		{"AGAIN:", "cvta.shared.u64 %map, tile; AGAIN:", diag.WrongAddressSpace, "in shared memory", false},
	})
	checkTensorSlips(t, "sm_90a", 32, 1, "@%first mbarrier.init.shared.b64 [done], 1;"+buildMap+"WAIT: mbarrier.try_wait.parity.shared.b64 %p, [done], 0; @!%p bra WAIT;", []tensorSlip{
		{"[done], 32", "[done], 64", diag.TransactionMismatch, "lacks 32 of 64", false},
		{"0, 16;", "0, 12;", diag.BadDescriptor, "24 bytes", false},
		{"bar.warp.sync -1; add", "bar.warp.sync -1; wgmma.commit_group.sync.aligned; add", diag.DivergentCollective, "four warps", false},
	})
}

const blackwellPair = `@%first mbarrier.init.shared.b64 [done], 1;
@%warp0 tcgen05.alloc.cta_group::2.sync.aligned.shared::cta.b32 [where], 64;
@%warp0 tcgen05.relinquish_alloc_permit.cta_group::2.sync.aligned;
ld.global.b32 %x, [%in]; st.shared.b32 [%own], %x; fence.proxy.async;
bar.sync 0; tcgen05.fence::after_thread_sync;
ld.shared.b32 %tmem, [where]; shr.u32 %rows, %t, 5; mad.lo.u32 %rows, %rows, 0x200000, %tmem;
tcgen05.st.sync.aligned.32x32b.x1.b32 [%rows], {%x}; tcgen05.wait::st.sync.aligned;
barrier.cluster.arrive; barrier.cluster.wait; // both tiles are full
bfe.u32 %x, %tile, 4, 14; cvt.u64.u32 %descA, %x; or.b64 %descA, %descA, 0x400000080000;
@%leader tcgen05.mma.cta_group::2.kind::f16 [%tmem], %descA, %descA, 0x10040010, 1;
{ .reg .b16 both; mov.b16 both, 3;
@%leader tcgen05.commit.cta_group::2.mbarrier::arrive::one.shared::cluster.multicast::cluster.b64 [done], both; }
WAIT: mbarrier.try_wait.parity.shared.b64 %p, [done], 0; @!%p bra WAIT;
tcgen05.fence::after_thread_sync;
tcgen05.ld.sync.aligned.32x32b.x2.b32 {%r0, %r1}, [%rows];
st.global.b32 [%out], %r0;
barrier.cluster.arrive; barrier.cluster.wait; // all have read
@%warp0 tcgen05.dealloc.cta_group::2.sync.aligned.b32 %tmem, 64;
`

func TestSlipsWithTensorMemory(t *testing.T) {
	const dealloc = "@%warp0 tcgen05.dealloc"
	checkTensorSlips(t, "sm_100a", 128, 2, blackwellPair, []tensorSlip{
		{"WAIT;\ntcgen05.fence::after_thread_sync;", "WAIT;", "", "", false},
		{"WAIT;\ntcgen05.fence", "WAIT; @%warp0 tcgen05.fence", machine.MissingTensorFence, "too early", false},
		{"fence.proxy.async;", "", diag.MissingProxyFence, "", false},
		{"tcgen05.wait::st.sync.aligned;", "", diag.MissingWait, "tcgen05.wait::st must come", false},
		{"@!%p bra WAIT;", "", watch.TensorMemoryRace, "column 0 of tensor memory", false},
		{"both, 3", "both, 1", machine.Deadlock, "of block 1", false},
		{"barrier.cluster.arrive; barrier.cluster.wait; // all", "//", machine.TensorMemoryMisuse, "which warp 1 of block 1 still reads", false},
		{"st.global.b32 [%out], %r0;\n" + syncCluster, syncCluster + "st.global.b32 [%out], %r0;", watch.TensorMemoryRace, "a tcgen05.ld of warp", false},
		{"st.global.b32 [%out], %r0;\n" + syncCluster, "tcgen05.wait::ld.sync.aligned;" + syncCluster + "st.global.b32 [%out], %r0;", "", "", false},
		{dealloc, "// ", diag.TensorMemoryLeak, "columns 0 to 63", false},
		{"barrier.cluster.arrive; barrier.cluster.wait; // all", "bar.sync 0; setp.eq.and.u32 %p, %rank, 0, %warp0; @%p tcgen05.dealloc.cta_group::2.sync.aligned.b32 %tmem, 64; " + syncCluster + "//", machine.Deadlock, "other block of the pair", false},
		{"%tmem, 64;", "%tmem, 32;", diag.TensorMemoryLeak, "columns 32 to 63", false},
		{"%tmem, 64;", "%tmem, 128;", machine.TensorMemoryMisuse, "no allocation", false},
		{dealloc, "@%warp0 tcgen05.alloc.cta_group::2.sync.aligned.shared::cta.b32 [where], 32;" + dealloc, machine.TensorMemoryMisuse, "given up", false},
		{"[where], 64;", "[where], 64; @%warp0 tcgen05.alloc.cta_group::2.sync.aligned.shared::cta.b32 [where], 512;", machine.Deadlock, "too few columns", false},
		{"%r1}, [%rows]", "%r1}, [%rows+63]", diag.OutOfBounds, "column 64 is not allocated", false},
		{"%r1}, [%rows]", "%r1}, [%tmem]", "", "", false},
		{"%r1}, [%rows]", "%r1}, [%tmem+0x200000]", diag.OutOfBounds, "can reach only", false},
		{"shr.u32 %rows, %t, 5;", "shr.u32 %rows, %t, 4;", machine.TensorMemoryMisuse, "the same", false},
		{"0x10040010", "0x04040010", diag.BadDescriptor, "M must be", false},
		{"0x400000080000", "0x80000", diag.BadDescriptor, "bits 46 to 48", false},
	})
}

func TestSlipsWithFragments(t *testing.T) {
	const body = `ld.global.b32 %x, [%in]; st.shared.b32 [%own], %x; bar.sync 0;
		and.b32 %rows, %t, 7; mad.lo.u32 %rows, %rows, 32, %tile;
		ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r0}, [%rows];
		mov.b32 %r1, 0; mov.b32 %r2, 0; mov.b32 %r3, 0x44444444;
		mma.sp.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%r1, %r2}, {%r0, %r0}, {%r0, %r0}, {%r1, %r2}, %r3, 0;
		st.global.b32 [%out], %r1;`
	checkTensorSlips(t, "sm_90a", 64, 1, body, []tensorSlip{
		{"bar.sync 0;", "", diag.SharedRace, "", false},
		{"%rows, 32,", "%rows, 24,", diag.MisalignedAccess, "no multiple of 16", false},
		{"%rows, 32,", "%rows, 2400,", diag.OutOfBounds, "of tile", false},
		{"x1.shared.b16 {%r0}, [%rows]", "x1.b16 {%r0}, [%map]", diag.WrongAddressSpace, ".param", false},
		{"0x44444444", "0x44444544", diag.BadDescriptor, "pattern 0b0101", true},
		{"mov.b32 %r1, 0; mov.b32 %r2, 0;", "", diag.UnsetRegister, "never set", true},
	})
}

// Descriptors and addresses are data, so a kernel can give any.
func TestNoDescriptorBreaksTheMachine(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	forms := []string{
		"tcgen05.mma.cta_group::%d.kind::f16 [%%r0], %%d0, %%d1, %%x, 1;",
		"tcgen05.mma.sp.cta_group::%d.kind::i8 [%%r0], [%%r1], %%d1, [%%r2], %%x, 1;",
		"tcgen05.mma.sp.cta_group::%d.kind::tf32 [%%r0], %%d0, %%d1, [%%r2], %%x, 1;",
		"tcgen05.mma.cta_group::%d.kind::mxf8f6f4.block_scale [%%r0], [%%r1], %%d1, %%x, [%%r2], [%%r1], 1;",
		"tcgen05.mma.ws.cta_group::%d.kind::f8f6f4 [%%r0], %%d0, %%d1, %%x, 1, %%d2;",
		"tcgen05.cp.cta_group::%d.128x256b [%%r0], %%d0;",
	}
	valid := []uint32{1 << 4, 2<<4 | 4, 1<<4 | 2<<7 | 2<<10 | 4, 1 << 23, 1 << 4, 0}
	rarely := func(mask uint64) uint64 { return random.Uint64() & mask * uint64(random.IntN(6)/5) }
	for i := range 120 {
		form, blocks := i%len(forms), 1+random.IntN(2)
		if strings.Contains(forms[form], ".ws") {
			blocks = 1
		}
		work := fmt.Sprintf("mov.b32 %%x, %d; mov.b64 %%d2, %d;", valid[form]|shapeBits(32<<random.IntN(4), 32*(1+random.Uint32N(2)))|random.Uint32()&(3<<15)|uint32(rarely(0x6000_003b)), random.Uint64())
		for n := range 3 {
			work += fmt.Sprintf("add.u32 %%r%d, %%tmem, %d;", n, rarely(0x10_007f)|rarely(0xff_03ff))
		}
		for n := range 2 {
			work += fmt.Sprintf("xor.b64 %%d%d, %%descA, %d;", n, rarely(0xc00e_003f_003f_00ff)|rarely(1<<64-1))
		}
		result := tensorMemoryKernel(blocks, work+fmt.Sprintf(forms[form], blocks)).run(t)
		if err := result.Incomplete; err != nil && !strings.Contains(err.Error(), "not modelled") {
			t.Fatalf("%s%s: %v", work, forms[form], err)
		}
	}
}
