package sem_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
)

func lastVariable(declarations string) sem.Variable {
	all := slices.Collect(moduleOf(header + declarations).Variables())
	return all[len(all)-1]
}

func TestShapes(t *testing.T) {
	for declaration, want := range map[string]string{
		".shared .align 16 .b8 x[4][8];":              ".b8[32] 32 16",
		".global .align 2 .v4 .f32 x;":                ".v4 .f32 16 16",
		".const .u16 x[] = {1, 2, 3};":                ".u16[3] 6 2",
		".extern .shared .b32 x[];":                   ".b32[] 0 4",
		".global .b64 x[9999999999][9999999999][99];": ".b64[8796093022207] 8796093022207 8",
	} {
		v := lastVariable(declaration)
		equal(t, declaration, fmt.Sprint(v.Shape, " ", v.Bytes(), v.Align), want)
	}
}

var images = map[string]string{
	".s16 x[3] = {-2, 0x102};":          "feff0201",
	".f32 x[2] = {1.5, 0f40000000};":    "0000c03f00000040",
	".f64 x = 1.0 / 4.0;":               "000000000000d03f",
	".u8 x[2] = {0xff00(0x1234), 257};": "1201",
	".v2 .u8 x[2] = {{1, 2}, {3, 4}};":  "01020304",
	".u8 x[2][3] = {{1}, {2, 3}};":      "010203", // ptxas does not pad a short row, as C would.
}

func TestImages(t *testing.T) {
	for declaration, want := range images {
		equal(t, declaration, fmt.Sprintf("%x", lastVariable(".global "+declaration).Image().Bytes), want)
	}
}

func TestPtxasLaysOutTheSameImages(t *testing.T) {
	ptxas, path := testenv.Program(t, "ptxas"), filepath.Join(t.TempDir(), "image")
	for declaration, want := range images {
		if err := os.WriteFile(path+".ptx", []byte(header+".visible .global "+declaration), 0o600); err != nil {
			t.Fatal(err)
		}
		if said, err := exec.CommandContext(t.Context(), ptxas, "-arch", "sm_90a", "-o", path, path+".ptx").CombinedOutput(); err != nil {
			t.Fatalf("%s: %s", declaration, said)
		}
		cubin, err := elf.NewFile(bytes.NewReader([]byte(testenv.Read(t, path))))
		if err != nil {
			t.Fatal(err)
		}
		data, err := cubin.Section(".nv.global.init").Data()
		if err != nil {
			t.Fatal(err)
		}
		equal(t, declaration, fmt.Sprintf("%x", bytes.TrimRight(data, "\x00")), want)
	}
}

func TestRelocations(t *testing.T) {
	var got []string
	for _, r := range lastVariable(".global .u32 g[4]; .global .u8 x[3] = {7, 0xff(g), 0xff00(generic(g)+256)};").Image().Relocations {
		got = append(got, fmt.Sprintf("%d %s %t %#x", r.Offset, r.Symbol.Name(), r.Generic, r.Value(0x1234)))
	}
	equal(t, "relocations", got, "[1 g false 0x34 2 g true 0x13]")
}

func TestFunctions(t *testing.T) {
	m := moduleOf(header + `.func f(); .func f() { ret; } .func g(); .alias g, f;
.entry k(.param .u32 n, .param .u64 .ptr .global .align 16 data) .maxntid 64, 2 .maxnreg 32 .maxnreg 40 {
A0: A1: B: list: .branchtargets A<2>, B;
{ .local .b8 scratch[4]; } }`)
	alias, _ := m.Function("g")
	equal(t, "alias", []any{alias.Name(), alias.HasBody()}, "[f true]")

	kernel, _ := m.Function("k")
	tuning := kernel.Tuning()
	equal(t, "tuning", []any{tuning.MaxThreads, tuning.MaxRegisters, tuning.RequiredThreads.Size()}, "[[64 2 1] 40 0]")
	data := slices.Collect(kernel.Parameters())[1]
	pointer, _ := data.Pointer()
	equal(t, "pointer", []any{data.Space, data.Align, pointer}, "[.param 8 {.global 16}]")
	equal(t, "variable of a block", slices.Collect(kernel.Variables())[0].Symbol.Name(), "scratch")

	var targets []string
	list, _ := kernel.Body().Declared("list")
	for label := range sem.Targets(list) {
		targets = append(targets, label.Name())
	}
	equal(t, "targets", targets, "[A0 A1 B]")
}

func TestHeader(t *testing.T) {
	m := moduleOf(".version 7.10\n.target sm_70, texmode_independent, sm_80\n")
	equal(t, "header", []any{m.Platform.Version, m.Platform.Target, m.AddressSize, m.IndependentTextures}, "[8.0 sm_80 0 true]")
	equal(t, "a later version", moduleOf(".version 99.0\n").FromTheFuture, "true")
}
