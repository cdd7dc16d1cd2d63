package toolchain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
)

func TestCompileAndCache(t *testing.T) {
	root := lsptest.WriteFiles(t, map[string]string{
		"my src/k é.cu":  "#include <value.h>\n__global__ void k(int* p) { *p = VALUE + sizeof(TEXT); }\n",
		"in, c/value.h":  "#define VALUE 1000\n",
		"counting/stamp": "",
	})
	// The wrapper counts the runs of the real nvcc.
	wrapper, runs := filepath.Join(root, "counting/nvcc"), filepath.Join(root, "counting/stamp")
	script := "#!/bin/sh\nprintf . >>'" + runs + "'\nexec '" + testenv.Program(t, "nvcc") + "' \"$@\"\n"
	if err := os.WriteFile(wrapper, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	build := Build{
		Source: filepath.Join(root, "my src/k é.cu"), Includes: []string{filepath.Join(root, "in, c")},
		Defines: []string{"TEXT=\"$(echo) `echo`\""}, Architecture: "sm_90a", // 15 bytes, if no shell sees it
	}
	expect := func(stored string, wantRuns int) {
		t.Helper()
		compiled, err := Compile(t.Context(), build, Options{Nvcc: wrapper, Cache: Cache(filepath.Join(root, "cache"))})
		if err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(compiled.PTX, stored) || !strings.Contains(compiled.PTX, ".target sm_90a") || compiled.Toolkit == "" {
			t.Errorf("want %s, in the toolkit %q:\n%s", stored, compiled.Toolkit, compiled.PTX)
		}
		if got := len(testenv.Read(t, runs)); got != wantRuns {
			t.Errorf("nvcc ran %d times, want %d", got, wantRuns)
		}
	}
	expect("1015", 1)
	expect("1015", 1)
	if err := os.WriteFile(filepath.Join(root, "in, c/value.h"), []byte("#define VALUE 2000\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	expect("2015", 2)
}

func TestCompilerErrors(t *testing.T) {
	options := Options{Nvcc: testenv.Program(t, "nvcc")}
	source := filepath.Join(lsptest.WriteFiles(t, map[string]string{"k.cu": "\n__global__ void k() { first; second; }"}), "k.cu")
	for want, build := range map[string]Build{
		`k.cu(2): error: identifier "first" is undefined`: {Source: source},
		"gone.h: No such file":                            {Source: source, Preincludes: []string{"gone.h"}},
		"Unsupported gpu architecture":                    {Source: source, Architecture: "sm_35"},
		"because of the '$' in it":                        {Source: source, Includes: []string{"/$HOME"}},
	} {
		_, err := Compile(t.Context(), build, options)
		wantError(t, err, want)
	}
}

func TestDisassemble(t *testing.T) {
	testenv.Program(t, "nvdisasm")
	listing, err := Disassemble(t.Context(), kernel, "sm_80", Options{})
	if err != nil {
		t.Fatal(err)
	}
	load := slices.IndexFunc(listing["gather"], func(s SASS) bool { return s.Opcode() == "LDG" })
	if load < 0 || !strings.Contains(strings.Split(kernel, "\n")[listing["gather"][load].Line-1], "ld.volatile.global") {
		t.Errorf("the load is not under its line: %+v", listing)
	}
}

func TestCacheIsTrimmed(t *testing.T) {
	cache := Cache(lsptest.WriteFiles(t, map[string]string{"notes/mine.txt": ""}))
	for key := range maxEntries + 2 {
		if _, err := cache.Store([]int{key}, "k.ptx", ""); err != nil {
			t.Fatal(err)
		}
	}
	if left, _ := os.ReadDir(string(cache)); len(left) != maxEntries+1 {
		t.Errorf("%d entries are left", len(left))
	}
	testenv.Read(t, filepath.Join(string(cache), "notes/mine.txt"))
}
