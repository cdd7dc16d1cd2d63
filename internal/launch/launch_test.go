package launch

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/array"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const header = ".version 8.6\n.target sm_90a\n.address_size 64\n"

func moduleOf(text string) (*sem.Module, sem.Function) {
	module := sem.NewModule(index.Build(syntax.Parse(text)), sem.Options{})
	kernel, _ := module.Function("k")
	return module, kernel
}

// bind links the buffers at 0x1000, 0x2000 and so on. The file a.npy is u16[4x64].
func bind(parameters string, arguments ...Argument) (*Binding, error) {
	u16, _ := array.ParseType("u16")
	var npy bytes.Buffer
	_ = (&array.Array{Type: u16, Shape: []int{4, 64}, Data: make([]byte, 512)}).WriteNPY(&npy)
	disk := fstest.MapFS{"a.npy": {Data: npy.Bytes()}, `C:\my, data.NPY`: {Data: npy.Bytes()}, "cut.npy": {Data: npy.Bytes()[:200]}}
	module, kernel := moduleOf(header + ".entry k(.param " + strings.ReplaceAll(parameters, ",", ", .param") + ") {}")
	b, err := (&Request{Arguments: arguments}).Bind(module, kernel, disk.Open)
	if err == nil {
		b.Link(func(buffer *Buffer) uint64 { return uint64(1+slices.Index(b.Buffers, buffer)) << 12 })
	}
	return b, err
}

func TestValues(t *testing.T) {
	for _, c := range [][3]string{
		{".u32 p", "-2", "feffffff"},
		{".u8 p", "0x7f", "7f"},
		{".f32 p", "2", "00000040"},
		{".b32 p", "2", "02000000"},
		{".b32 p", "2.0", "00000040"},
		{".b64 p", "-inf", "000000000000f0ff"},
		{".f32 p", "b32:1", "01000000"},
		{".b8 p[2]", "f16:1.5", "003e"},
		{".b8 p[4]", "258", "02010000"},
		{".u64 p", "0", "0000000000000000"},
		{".u64 p", "f32[4]", "0010000000000000"},
		{".u64 p", `C:\my, data.NPY:offset=16`, "1010000000000000"},
		{".f32 p[2]", "{1, 2}", "0000803f00000040"},
		{".align 8 .b8 p[24]", "{u8:1,f32[2,2],u16:2}", "0100000000000000" + "0010000000000000" + "0200000000000000"},
		{".align 4 .b8 p[12]", "{u8:1,{u8:2,3}}", "01000000" + "02000000" + "03000000"},
		{".align 8 .b8 p[8]", "{1}", "0100000000000000"},
		{".align 8 .b8 p[16]", "{a.npy,@0.0:offset=2}", "0010000000000000" + "0210000000000000"},
	} {
		if b, err := bind(c[0], Argument(c[1])); err != nil || hex.EncodeToString(b.Values[0].Bytes) != c[2] {
			t.Errorf("%s for %s: %v, %v", c[1], c[0], b, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	const tensorMap = ".align 64 .b8 p[128]"
	for _, c := range [][3]string{
		{".u32 p", "1.5", `--arg 1.5 for parameter 0, p (.u32): "1.5" is not an integer`},
		{".u32 p", "4294967296", "does not fit in 32 bits"},
		{".u32 p", "f32:1", "would be read as the bits of u32"},
		{".u32 p", "u64:1", "this u64 takes 8 bytes, and the parameter 4"},
		{".u32 p", "a.npy", "the address of a buffer takes 8 bytes"},
		{".u32 p", "data.bin", "this is no value"},
		{".u32 p", "_", "a run needs every value"},
		{".b16 p", "1.5", "say which float"},
		{".b8 p[12]", "1", "cannot fill 12 bytes"},
		{".b8 p[12]", "{1,2}", "this struct takes 8 bytes, and the parameter 12"},
		{".b8 p[12]", "{1,2", "no closing brace"},
		{".b8 p[12]", "{1,1.5}", "member 1: say which float"},
		{".u64 p", "& & & & & & & & & 1", "nest at most"},
		{".u64 p", "float[4]", `unknown type "float"`},
		{".u64 p", "f32[-1]", "is no shape"},
		{".u64 p", "f32[99999999999999999999x9]", "may take 2 GB together"},
		{".u64 p", "&{u8[2000000000],u8[2000000000]}", "member 1: the array takes"},
		{".u64 p", "f32[4]=rmap", "a number, ramp, random or unset"},
		{".u64 p", "f32[4]=random:sed=1", `unknown option "sed": this takes from, to, seed, offset`},
		{".u64 p", "f32[4]=random:from=2", "no random numbers from 2 up to 1"},
		{".u64 p", "f32[4]:offset=17", "past the 16 bytes"},
		{".u64 p", "cut.npy", "cut off"},
		{".u64 p", "b.npy", "does not exist"},
		{".u64 p", "@0", "there is no buffer at 0"},
		{".u64 p, .u32 n", "0", "no --arg is given for parameter 1, n (.u32)"},
		{tensorMap, "tensormap:a.npy", "needs the box"},
		{tensorMap, "tensormap:a.npy:box=64", "box has 1 numbers, but a tensor with 2 axes needs 2"},
		{tensorMap, "tensormap:a.npy:box=4x64:swizzle=64", "more than its 64-byte swizzle spans"},
		{tensorMap, "tensormap:a.npy:box=4x4294967304", "more than 32 bits"},
		{tensorMap, "tensormap:f32[4x3]:box=4x4", "multiple of 16"},
	} {
		if _, err := bind(c[0], Argument(c[1])); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s for %s: %v, want %s", c[1], c[0], err, c[2])
		}
	}
}

func TestFills(t *testing.T) {
	for argument, want := range map[Argument]string{
		"s16[3]": "0 0 0", "bf16[2]=1.5": "1.5 1.5", "u32[3]=ramp": "0 1 2", "f32[3]=ramp:from=1:step=-0.5": "1 0.5 0",
		"s8[3]=random:from=-4:to=-3": "-4 -4 -4", "u8[4]=random:seed=7": "26 29 11 16",
	} {
		b, err := bind(".u64 p", argument)
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		b.Buffers[0].Load()
		_ = b.Buffers[0].Array.Print(&out, 0, b.Buffers[0].Array.Len())
		if got := strings.Join(strings.Fields(out.String())[1:], " "); got != want {
			t.Errorf("%s is %s, want %s", argument, got, want)
		}
	}
	if b, _ := bind(".u64 a, .u64 b", "f32[4]=random", "f32[4]=random"); bytes.Equal(b.Buffers[0].Load(), b.Buffers[1].Load()) {
		t.Error("two buffers have the same noise")
	}
}

func TestTensorMaps(t *testing.T) {
	b, err := bind(".align 64 .b8 byValue[128], .u64 byAddress, .align 128 .b8 inStruct[256]",
		"tensormap:a.npy:as=bf16:box=2x64:swizzle=128:fill=nan", "tensormap:@byValue:offset=256:type=u8:dims=2x32:strides=128:box=1x16", "{7,tensormap:@0:box=1x8}")
	if err != nil {
		t.Fatal(err)
	}
	byValue := layout.DenseTensorMap(0x1000, layout.BF16, []uint32{64, 4}, []uint32{64, 2}, layout.Swizzle{Bytes: 128})
	byAddress := layout.DenseTensorMap(0x1100, layout.U8, []uint32{32, 2}, []uint32{16, 1}, layout.Swizzle{})
	inStruct := layout.DenseTensorMap(0x1000, layout.BF16, []uint32{64, 4}, []uint32{8, 1}, layout.Swizzle{})
	byValue.FillNaN, byAddress.Strides[0] = true, 128
	got := [][]byte{b.Values[0].Bytes, b.Values[1].Pointers[0].To.Load(), b.Values[2].Bytes[128:]}
	for i, want := range []layout.TensorMap{byValue, byAddress, inStruct} {
		if m, err := layout.DecodeTensorMap((*[layout.TensorMapBytes]byte)(got[i])); m != want {
			t.Errorf("map %d is %+v, %v", i, m, err)
		}
	}
	if buffer, err := b.Buffer("inStruct"); buffer != b.Buffers[0] {
		t.Errorf("the only buffer of a struct is %v, %v", buffer, err)
	}
}

func TestComments(t *testing.T) {
	const kernel = "\n\t// .globl k\n.entry k(.param .u64 in, .param .u32 n) "
	for _, c := range [][3]string{
		{"--block=16x8 --arg '/no such.npy'\r\n// ptx-lsp: launch --shared 0 --arg _", "", "--block 16,8 --shared 0 --arg '/no such.npy' --arg _"},
		{"--arg f32[500000000]=random", ".reqntid 96 .reqnctapercluster 2", "--block 96 --cluster 2 --arg 'f32[500000000]=random'"},
		{"--arg tensormap:a.npy:box=8x8", "", "--arg tensormap:a.npy:box=8x8"},
		{"--save 0=a.npy", "", "[--save] a launch has"},
		{"--grid 1 --block", "", "[--block] --block needs a value"},
		{"--block 0 --grid 1", "", "[--block 0] --block 0: give one to three"},
		{"--block 64,32", "", "[--block 64,32] --block 64,32 is too large: a block has at most 1024 threads"},
		{"--block 1,1,65", "", "at most 64 in z"},
		{"--grid 1,65536", "", "at most 65535 in y"},
		{"--block 32,4", ".reqntid 128", "differs from the kernel's .reqntid 128"},
		{"--cluster 17", "", "at most 16 blocks"},
		{"--cluster 4", ".maxclusterrank 2", "allows 2 blocks"},
		{"--grid 3", ".reqnctapercluster 2", "[--grid 3] --grid 3 counts blocks"},
		{"--shared 232449", "", "at most 232448 bytes"},
		{"--arg _ --arg x", "", "[--arg x] --arg x for parameter 1"},
		{"--arg _ --arg 1 --arg 2", "", "[--arg 2] the kernel has 2 parameters"},
		{"--block 1\n.global .u32 between;", "", "[// ptx-lsp: launch] this launch is not used"},
	} {
		text := header + CommentOpening + " " + c[0] + kernel + c[1] + " {}"
		module, k := moduleOf(text)
		var got string
		if findings := CheckComments(module); len(findings) > 0 {
			got = fmt.Sprintf("[%s] %s", text[findings[0].Span.Start:findings[0].Span.End], findings[0].Message)
		} else {
			got = CommentOf(module, k).String()
		}
		if !strings.Contains(got, c[2]) {
			t.Errorf("%s gave %s, want %s", c[0], got, c[2])
		}
	}
}

func FuzzComment(f *testing.F) {
	f.Add("--block 2x2 --arg '&{u8:1,f32[2]=ramp:step=2}' --arg {7,tensormap:f16[8x8x8]:im2col:box=8x8:lower=-1}")
	f.Fuzz(func(t *testing.T, flags string) {
		const kernel = "\n.entry k(.param .u64 p, .param .align 64 .b8 q[192]) {}"
		if strings.ContainsAny(flags, "\r\n") {
			return
		}
		c := CommentOf(moduleOf(header + CommentOpening + " " + flags + kernel))
		if c.Mistake == nil {
			if again := CommentOf(moduleOf(header + CommentOpening + " " + c.String() + kernel)); again.Mistake != nil || again.String() != c.String() {
				t.Errorf("%s was read back as %s, %v", c, again, again.Mistake)
			}
		}
	})
}
