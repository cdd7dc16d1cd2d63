package main_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
)

// inCUDAProject changes to a new folder that has a space in its path.
func inCUDAProject(t *testing.T, project map[string]string) {
	t.Helper()
	testenv.Program(t, "nvcc")
	spaced := map[string]string{}
	for name, text := range project {
		spaced["my project/"+name] = text
	}
	t.Setenv("PTX_LSP_CACHE", t.TempDir())
	t.Chdir(filepath.Join(lsptest.WriteFiles(t, spaced), "my project"))
}

// compiledFindings returns "file:line code" for each finding of check --compile, but for hints.
func compiledFindings(t *testing.T, args ...string) (found []string) {
	t.Helper()
	outcome := lsptest.Run(t, "", append([]string{"check", "--compile", "--format=json", "--severity=info"}, args...)...)
	var findings []struct {
		File, Code string
		Line       int
	}
	if err := json.Unmarshal([]byte(outcome.Stdout), &findings); err != nil || outcome.ExitCode == 2 {
		t.Fatalf("%v: %+v", err, outcome)
	}
	for _, f := range findings {
		found = append(found, fmt.Sprintf("%s:%d %s", filepath.ToSlash(f.File), f.Line, f.Code))
	}
	slices.Sort(found)
	return found
}

// marked returns the same for each comment "//@ code" of some files.
func marked(t *testing.T, names ...string) (want []string) {
	t.Helper()
	for _, name := range names {
		for i, line := range strings.Split(testenv.Read(t, name), "\n") {
			if _, code, ok := strings.Cut(line, "//@ "); ok {
				want = append(want, fmt.Sprintf("%s:%d %s", name, i+1, code))
			}
		}
	}
	slices.Sort(want)
	return want
}

func wantFindings(t *testing.T, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("found %q\n want %q", got, want)
	}
}

func TestFindingsLieOnTheLineThatMatters(t *testing.T) {
	inCUDAProject(t, map[string]string{
		"k.cu": `#include <library.cuh>
#include "own.cuh"
__device__ __forceinline__ float peek(const float* p, int i) { return p[i]; }
__device__ __forceinline__ float load(const float* p) {
    float v;
    asm volatile("ld.shared.f32 %0, [%1];" : "=f"(v) : "r"(unsigned(__cvta_generic_to_shared(p))) : "memory");
    return v;
}
#define START __shared__ float s[64]; s[threadIdx.x] = *p
template <int N> __global__ void __launch_bounds__(64) instances(float* p) {
    START;
    p[1 + threadIdx.x] = N * peek(s, threadIdx.x ^ 32); //@ shared-race
}
template __global__ void instances<2>(float*);
template __global__ void instances<3>(float*);
__global__ void __launch_bounds__(64) wrapped(float* p) {
    START;
    p[1 + threadIdx.x] = load(s + (threadIdx.x ^ 32)); //@ shared-race
}
__global__ void __launch_bounds__(64) callsLibrary(float* p) {
    __shared__ float s[64];
    libraryExchange(s, p); //@ shared-race
}
__global__ void __launch_bounds__(64) callsOwn(float* p) {
    __shared__ float s[64];
    ownExchange(s, p);
}
__global__ void __launch_bounds__(64) silenced(float* p) {
    START;
    p[1 + threadIdx.x] = s[threadIdx.x ^ 32]; // ptx-lsp: ignore shared-race
}
template __global__ void libraryKernel<float>(float*);
`,
		"own.cuh": `__device__ __forceinline__ void ownExchange(float* s, float* p) {
    s[threadIdx.x] = *p;
    p[1 + threadIdx.x] = s[threadIdx.x ^ 32]; //@ shared-race
}
`,
		"dependency/.git": "",
		"dependency/library.cuh": `__device__ __forceinline__ void libraryExchange(float* s, float* p) {
    s[threadIdx.x] = *p;
    p[1 + threadIdx.x] = s[threadIdx.x ^ 32];
}
template <class T> __global__ void __launch_bounds__(64) libraryKernel(T* p) {
    __shared__ float s[64];
    libraryExchange(s, p); //@ shared-race
}
`,
	})
	want := marked(t, "k.cu", "own.cuh", "dependency/library.cuh")
	wantFindings(t, compiledFindings(t, "-I", "dependency", "k.cu"), want)
	// The header is compiled through k.cu, and naming both doubles nothing.
	wantFindings(t, compiledFindings(t, "-I", "dependency", "own.cuh", "k.cu"), want)

	text := lsptest.Run(t, "", "check", "--compile", "--severity=hint", "-I", "dependency", "k.cu").Stdout
	for _, part := range []string{"k.cu:6:", "comes from load, here", "ownExchange is inlined here", "in the PTX of wrapped(float*)", "ld.shared.f32"} {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
	if strings.Contains(text, "unused-ignore") {
		t.Errorf("a comment that only the compiler gives a use is called unused:\n%s", text)
	}
}

func TestCommentsAndAsmInTheSource(t *testing.T) {
	inCUDAProject(t, map[string]string{"k.cu": `
// ptx-lsp: launch --block 64
__global__ void fits() {}

// ptx-lsp: launch --block 4096
template <class T>
__global__ void
tooWide(T* p) { *p = 1; }
template __global__ void tooWide(int*);

__device__ __forceinline__ void misspelt() {
    asm volatile("bar.sync 0;"
                 "fence.sc.gpux;" ::: "memory"); //@ bad-modifier
}
__device__ __forceinline__ void tooNew() {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); //@ needs-target
}
__global__ void k() { misspelt(); tooNew(); }
`})
	wantFindings(t, compiledFindings(t, "--nvcc-flags", "-arch=sm_80", "k.cu"), append(marked(t, "k.cu"), "k.cu:5 bad-launch"))
}

const spillingKernel = `extern "C" __global__ void __launch_bounds__(1024, 2) spills(float* p, int n) {
    float a[48];
    _Pragma("unroll") for (int i = 0; i < 48; i++) a[i] = p[i * 1024 + threadIdx.x];
    for (int j = 0; j < n; j++) _Pragma("unroll") for (int i = 0; i < 48; i++) a[i] = a[i] * a[(i + 7) % 48] + 1; //@ register-spill
    _Pragma("unroll") for (int i = 0; i < 48; i++) p[i * 1024 + threadIdx.x] = a[i];
}
__global__ void frugal(float* p) {
    *p = 1;
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;"); //@ ignored-setmaxnreg
}
__global__ void frugal2() {}
`

func TestWhatTheCompilerMade(t *testing.T) {
	testenv.Program(t, "nvdisasm")
	inCUDAProject(t, map[string]string{"k.cu": spillingKernel})
	wantFindings(t, compiledFindings(t, "--arch=sm_90a", "k.cu"), marked(t, "k.cu"))

	var stats []struct {
		Name                                                   string
		Registers, StackBytes, SpillStoreBytes, SpillLoadBytes int
	}
	outcome := lsptest.Run(t, "", "stats", "--json", "--compile", "--arch=sm_90a", "k.cu")
	if err := json.Unmarshal([]byte(outcome.Stdout), &stats); err != nil || len(stats) != 3 {
		t.Fatalf("%v: %+v", err, outcome)
	}
	for _, s := range stats {
		if s.Registers == 0 || (s.Name == "spills") != (min(s.StackBytes, s.SpillStoreBytes, s.SpillLoadBytes) > 0) {
			t.Errorf("got %+v", s)
		}
	}

	sass := lsptest.Run(t, "", "sass", "--compile", "--arch=sm_90a", "k.cu", "frugal").Stdout
	if _, after, _ := strings.Cut(sass, "st.global"); !strings.Contains(after, "STG") || !strings.Contains(sass, "// k.cu:8") {
		t.Errorf("the store is not under its lines:\n%s", sass)
	}
	if dot := lsptest.Run(t, "", "cfg", "--compile", "--arch=sm_90a", "k.cu", "spills"); !strings.HasPrefix(dot.Stdout, "digraph") {
		t.Errorf("got %+v", dot)
	}
}

func TestARunShowsFaultsInTheSource(t *testing.T) {
	inCUDAProject(t, map[string]string{"k.cu": `__device__ __forceinline__ float peek(const float* p, int i) { return p[i]; }
// ptx-lsp: launch --block 64 --arg f32[65]=ramp
__global__ void races(float* p) {
    __shared__ float s[64];
    s[threadIdx.x] = *p;
    p[1 + threadIdx.x] = peek(s, threadIdx.x ^ 32);
}
// ptx-lsp: launch --block 64 --arg f32[65]=ramp
__global__ void silenced(float* p) {
    __shared__ float s[64];
    s[threadIdx.x] = *p; // ptx-lsp: ignore shared-race
    p[1 + threadIdx.x] = s[threadIdx.x ^ 32]; // ptx-lsp: ignore shared-race
}
// ptx-lsp: launch --block many
__global__ void mistaken() {}
`})
	for kernel, want := range map[string]struct {
		code  int
		parts []string
	}{
		"races":    {1, []string{"k.cu:6:", "k.cu:5:", "[shared-race]", "in the PTX of races(float*)", "1 fault"}},
		"silenced": {0, []string{"no faults"}},
		"mistaken": {2, []string{"k.cu:14: in the launch comment"}},
	} {
		got := lsptest.Run(t, "", "run", "--compile", "k.cu", kernel)
		for _, part := range want.parts {
			if got.ExitCode != want.code || !strings.Contains(got.Stdout+got.Stderr, part) {
				t.Errorf("%s: want %q and exit code %d, got %+v", kernel, part, want.code, got)
			}
		}
	}
}

func TestCMakeProject(t *testing.T) {
	cmake := testenv.Program(t, "cmake")
	inCUDAProject(t, map[string]string{
		"CMakeLists.txt": `cmake_minimum_required(VERSION 3.24)
set(CMAKE_CUDA_ARCHITECTURES 80 90a)
project(example CUDA)
add_library(kernels OBJECT "source files/k.cu")
target_include_directories(kernels PRIVATE "our headers")
target_compile_definitions(kernels PRIVATE OTHER_WARP=32 "NAME=\"a b\"")
target_compile_features(kernels PRIVATE cuda_std_20)
`,
		"source files/k.cu": `#include <exchange.cuh>
static_assert(sizeof(NAME) == 4 && __cplusplus >= 202002);
#if defined(__CUDA_ARCH__) && !defined(__CUDA_ARCH_FEAT_SM90_ALL)
#error not the newest architecture
#endif
template __global__ void exchange(float*);
`,
		"our headers/exchange.cuh": `template <class T> __global__ void __launch_bounds__(64) exchange(T* p) {
    __shared__ T s[64];
    s[threadIdx.x] = *p;
    p[1 + threadIdx.x] = s[threadIdx.x ^ OTHER_WARP]; //@ shared-race
}
`,
	})
	// With a static library for its trial, CMake needs no runtime to link with.
	configure := exec.Command(cmake, "-B", "build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY")
	if output, err := configure.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	before := listTree(t)
	wantFindings(t, compiledFindings(t, "our headers/exchange.cuh"), marked(t, "our headers/exchange.cuh"))
	if after := listTree(t); !slices.Equal(before, after) {
		t.Errorf("the project had %q, and now has %q", before, after)
	}
}

func listTree(t *testing.T) (paths []string) {
	t.Helper()
	if err := filepath.WalkDir(".", func(path string, _ os.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return paths
}

func TestTheRepositoryChoosesNoProgram(t *testing.T) {
	inCUDAProject(t, map[string]string{"k.cu": "__global__ void k() {}"})
	here, _ := os.Getwd()
	program, ran := filepath.Join(here, "gcc"), filepath.Join(here, "ran")
	database, _ := json.Marshal([]map[string]any{{"directory": here, "file": "k.cu", "arguments": []string{
		program, "-ccbin", program, "-Xcompiler", "-wrapper," + program, "-o", ran, "-DA=$('" + program + "')", "k.cu",
	}}})
	for name, text := range map[string]string{program: "#!/bin/sh\n: >'" + ran + "'\n", "compile_commands.json": string(database)} {
		if err := os.WriteFile(name, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	wantFindings(t, compiledFindings(t, "k.cu"), nil)
	if _, err := os.Stat(ran); err == nil {
		t.Error("the database's program ran, or its output was written")
	}
}

func TestTroubleWithTheCompiler(t *testing.T) {
	inCUDAProject(t, map[string]string{"bad.cu": "__global__ void k() { first; second; }", "k.cu": "", "host.cpp": ""})
	fails := func(line, want string) {
		t.Helper()
		if got := lsptest.Run(t, "", strings.Fields(line)...); got.ExitCode != 2 || strings.Count(got.Stderr, want) != 1 || strings.Count(got.Stderr, "ptx-lsp:") != 1 {
			t.Errorf("%s: want only %q, got %+v", line, want, got)
		}
	}
	fails("check --compile bad.cu", `bad.cu(1): error: identifier "first" is undefined`)
	fails("check --compile --compile-timeout 1ms k.cu", "nvcc did not finish within 1ms; raise --compile-timeout")
	fails("check --compile host.cpp", "host.cpp: it is not compiled as CUDA")
	fails("check --compile gone.cu", "gone.cu: no such file")
	fails("check --compile --fix k.cu", "one after the other")
	fails("check -I include k.cu", "need --compile")
	fails("sass k.cu k", "add --compile")
	t.Setenv("PATH", t.TempDir())
	fails("check --compile .", "nvcc is not on PATH")
}
