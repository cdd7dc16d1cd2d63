package machine_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/float"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/watch"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// shareBytes is how much of each buffer one block of a tensorKernel has.
const shareBytes = 1 << 17

// tensorPrelude points %in and %out at the word of each thread, in its block's share of the buffers.
const tensorPrelude = `.version 9.1
.target %s
.address_size 64
.visible .entry k(.param .u64 input, .param .u64 output, .param .align 64 .b8 map[128])
{
.shared .align 1024 .b8 tile[16384];
.shared .align 8 .b64 done;
.shared .b32 where;
.reg .pred %%first, %%leader, %%warp0, %%p;
.reg .b32 %%t, %%rank, %%tile, %%own, %%tmem, %%rows, %%x, %%r<400>;
.reg .b64 %%in, %%out, %%map, %%descA, %%descB, %%d<64>;
mov.u32 %%t, %%tid.x;
mov.u32 %%rank, %%cluster_ctarank;
setp.eq.u32 %%first, %%t, 0;
setp.eq.and.u32 %%leader, %%rank, 0, %%first;
setp.lt.u32 %%warp0, %%t, 32;
mov.u32 %%tile, tile;
mad.lo.u32 %%own, %%t, 4, %%tile;
mad.lo.u32 %%x, %%rank, 32768, %%t;
ld.param.u64 %%in, [input];
ld.param.u64 %%out, [output];
mad.wide.u32 %%in, %%x, 4, %%in;
mad.wide.u32 %%out, %%x, 4, %%out;
cvta.param.u64 %%map, map;
`

// A tensorKernel is a kernel that a test writes, with its launch.
type tensorKernel struct {
	target          string
	threads, blocks int
	body            strings.Builder
	in, out         []byte
	tensorMap       *layout.TensorMap // over in, or with mapsOutput over out
	mapsOutput      bool
	guess           *machine.Guess // makes the buffers and the map unknown
}

func newTensorKernel(target string, threads, blocks int) *tensorKernel {
	return &tensorKernel{target: target, threads: threads, blocks: blocks, in: make([]byte, blocks*shareBytes), out: make([]byte, blocks*shareBytes)}
}

func (k *tensorKernel) add(format string, args ...any) { fmt.Fprintf(&k.body, format+"\n", args...) }

func (k *tensorKernel) run(t testing.TB) *machine.Result {
	t.Helper()
	text := fmt.Sprintf(tensorPrelude, k.target) + k.body.String() + "}\n"
	module := sem.NewModule(index.Build(syntax.Parse(text)), sem.Options{})
	kernel, _ := module.Function("k")
	p, err := machine.Load(t.Context(), module, kernel)
	if limit, ok := err.(*machine.Limit); ok { //nolint:errorlint // Load does not wrap it
		t.Fatalf("%v: %s", err, text[limit.At.Start:limit.At.End])
	}
	memory, launch := machine.NewMemory(p), machine.Launch{
		Grid: sem.Extent{int64(k.blocks), 1, 1}, Block: sem.Extent{int64(k.threads), 1, 1}, Cluster: sem.Extent{int64(k.blocks), 1, 1},
	}
	for i, data := range [][]byte{k.in, k.out} {
		buffer := machine.Buffer{Name: []string{"input", "output"}[i], Data: data}
		if k.guess != nil {
			buffer.Data, buffer.Open = nil, true
		}
		address := memory.Allocate(buffer)
		launch.Arguments = append(launch.Arguments, binary.LittleEndian.AppendUint64(nil, address))
		if k.tensorMap != nil && k.mapsOutput == (i == 1) {
			k.tensorMap.Address = address
		}
	}
	if k.tensorMap != nil && k.guess == nil {
		encoded := k.tensorMap.Encode()
		launch.Arguments = append(launch.Arguments, encoded[:])
	}
	return watch.Run(t.Context(), p, memory, launch, machine.Options{Guess: k.guess, MaxSteps: 1e6})
}

func (k *tensorKernel) runClean(t testing.TB) {
	t.Helper()
	if result := k.run(t); result.Incomplete != nil {
		t.Fatal(result.Incomplete)
	} else if len(result.Faults) > 0 {
		t.Fatal(result.Faults[0].Message)
	}
}

// fillTile copies the first bytes of the block's input to the tile, for asynchronous work to read.
func (k *tensorKernel) fillTile(bytes int) {
	for at := 0; at < bytes; at += 4 * k.threads {
		k.add("ld.global.b32 %%x, [%%in+%d]; st.shared.b32 [%%own+%[1]d], %%x;", at)
	}
	k.add("fence.proxy.async; bar.sync 0;")
}

// describe sets a register to the descriptor of a matrix at some offset in the tile.
func (k *tensorKernel) describe(register string, offset int, fields uint64) {
	k.add("add.u32 %%x, %%tile, %d; bfe.u32 %%x, %%x, 4, 14; cvt.u64.u32 %s, %%x; or.b64 %[2]s, %[2]s, %#x;", offset, register, fields)
}

const (
	initDone    = "@%%first mbarrier.init.shared.b64 [done], 1;"
	awaitDone   = "WAIT: mbarrier.try_wait.parity.shared.b64 %%p, [done], 0; @!%%p bra WAIT;"
	syncCluster = "barrier.cluster.arrive; barrier.cluster.wait;"
)

func registerList(prefix string, first, count int) string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprint(prefix, first+i)
	}
	return "{" + strings.Join(names, ", ") + "}"
}

// putBits writes a field at a bit of some data.
func putBits(data []byte, at, bits int, value uint64) {
	for i := range bits {
		data[(at+i)/8] = data[(at+i)/8]&^(1<<((at+i)%8)) | byte(value>>i&1)<<((at+i)%8)
	}
}

func getBits(data []byte, at, bits int) (value uint64) {
	for i := range bits {
		value |= uint64(data[(at+i)/8]>>((at+i)%8)&1) << i
	}
	return value
}

// smallNumber returns a number that a type holds, and whose sums are exact in every accumulator.
func smallNumber(random *rand.Rand, t isa.Type) float64 {
	switch t {
	case isa.B1:
		return float64(random.IntN(2))
	case isa.U8, isa.U4:
		return float64(random.IntN(5))
	case isa.UE8M0, isa.UE4M3:
		return math.Ldexp(1, random.IntN(4)-2)
	}
	return float64(random.IntN(7) - 3)
}

func smallMatrix(random *rand.Rand, t isa.Type, rows, columns int) [][]float64 {
	m := make([][]float64, rows)
	for i := range m {
		for range columns {
			m[i] = append(m[i], smallNumber(random, t))
		}
	}
	return m
}

// encodeElement returns the bits of a number, as it lies in a room of some bits in a register or in tensor memory.
func encodeElement(t isa.Type, room int, value float64) uint64 {
	switch format := float.Of(t); {
	case format == nil:
		return uint64(int64(value)) & (1<<room - 1)
	case t == isa.E2M1 && room == 8:
		return format.Encode(value) << 2
	default:
		return format.Encode(value)
	}
}

// sparsePatterns returns, for each row, the patterns of so many groups.
func sparsePatterns(random *rand.Rand, bits, rows, groups int) [][]float64 {
	valid := []float64{0b0100, 0b1110, 0b1000, 0b1100, 0b1001, 0b1101}
	if bits == 32 {
		valid = valid[:2]
	}
	m := make([][]float64, rows)
	for i := range m {
		for range groups {
			m[i] = append(m[i], valid[random.IntN(len(valid))])
		}
	}
	return m
}

// expandSparse returns the whole of a row of which half is stored.
func expandSparse(stored, patterns []float64, bits int) []float64 {
	row, each := make([]float64, 2*len(stored)), len(stored)/len(patterns)
	for group, pattern := range patterns {
		from, to := stored[group*each:], row[2*group*each:]
		if first, second := int(pattern)&3, int(pattern)>>2; bits == 32 {
			to[first/2] = from[0]
		} else {
			copy(to[first*each/2:], from[:each/2])
			copy(to[second*each/2:], from[each/2:each])
		}
	}
	return row
}

// plainOffset is where a byte of a line lies without a swizzle, given the fields in plainFields.
func plainOffset(line, offset int) int { return line%8*16 + line/8*512 + offset%16 + offset/16*128 }

const plainFields = 128>>4<<16 | 512>>4<<32

// putPlain writes an element of a line to a matrix in shared memory. There, 4 or 6 bits in a room of 8 lie end to end.
func putPlain(data []byte, t isa.Type, room, line, k int, value float64) {
	each, own := 128/room, min(room, t.Bits())
	putBits(data, 8*plainOffset(line, k/each*16)+k%each*own, own, encodeElement(t, own, value))
}
