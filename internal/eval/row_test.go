package eval

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
)

func TestVectorLoopsOverMemoryEqualThePortableOnes(t *testing.T) {
	type outcome struct {
		displaced, widened Row
		words              Words
		spread             uint64
		even               bool
		same, lowBits      uint32
	}
	testenv.Property(t, func(t *rapid.T) {
		number := rapid.Uint64()
		start, offset, stride := number.Draw(t, "start"), number.Draw(t, "offset"), rapid.Uint64Range(0, 16).Draw(t, "stride")
		mask := rapid.SampledFrom([]uint64{1<<32 - 1, 1<<64 - 1}).Draw(t, "mask")
		var row Row
		var words Words
		for lane := range row {
			row[lane] = start + uint64(lane)*stride
		}
		narrow(&words, &row)
		for _, lane := range rapid.SliceOfN(rapid.IntRange(0, len(row)-1), 0, 3).Draw(t, "odd lanes") {
			row[lane] = number.Draw(t, "odd value")
		}
		run := func(l loops) outcome {
			o := outcome{words: words, lowBits: l.lowBits(&row)}
			o.spread, o.even = l.displace(&o.displaced, &row, offset, mask, stride)
			o.same = l.narrow(&o.words, &row)
			l.widen(&o.widened, &o.words)
			return o
		}
		if got, want := run(vectorLoops(portable)), run(portable); got != want {
			t.Fatalf("got  %+v\nwant %+v", got, want)
		}
	})
}
