package compdb

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
)

// database gives a command to each of the files, which are named from the project's folder.
func database(fileAndCommand ...string) string {
	var entries []map[string]string
	for i := 0; i < len(fileAndCommand); i += 2 {
		entries = append(entries, map[string]string{"directory": "..", "file": fileAndCommand[i], "command": fileAndCommand[i+1]})
	}
	text, _ := json.Marshal(entries)
	return string(text)
}

// find words the recipes for a file, with ~ for the project's folder.
func find(t *testing.T, project map[string]string, name string, userFlags ...string) (string, error) {
	t.Helper()
	root := lsptest.WriteFiles(t, project)
	recipes, err := Find(filepath.Join(root, name), Flags{userFlags, filepath.Join(root, "here")})
	var described []string
	for _, r := range recipes {
		parts := append([]string{r.Source}, r.Flags...)
		add := func(prefix string, values ...string) {
			for _, value := range values {
				if value != "" {
					parts = append(parts, prefix+value)
				}
			}
		}
		add("", r.Architecture)
		add("I:", r.Includes...)
		add("system:", r.SystemIncludes...)
		add("first:", r.Preincludes...)
		add("D:", r.Defines...)
		add("ptxas:", r.PtxasFlags...)
		described = append(described, strings.Join(parts, " "))
	}
	return filepath.ToSlash(strings.ReplaceAll(strings.Join(described, "; "), root, "~")), err
}

func TestOnlyKnownFlagsAreTaken(t *testing.T) {
	for command, want := range map[string]string{
		`-Ia -I "b c" -I=d,e -isystem f -isystem=/g -include h.h`: "I:~/a I:~/b c I:~/d I:~/e system:~/f system:/g first:h.h",
		`-DA -D B=2,C "-DS=\"a,b\"" '-DL=1\,2' -DE=3 -UE`:         `D:A D:B=2 D:C D:S="a,b" D:L=1,2`,
		`-std=c++17 --std c++20 -O3 --use_fast_math -ftz true`:    "-std=c++20 -O=3 -use_fast_math -ftz=true",
		`-std=gnu++17 --cuda-gpu-arch=sm_86 -x cuda`:              "-std=c++17 sm_86",
		`-arch=native`: "",
		`"--generate-code=arch=compute_90a,code=[compute_90a,sm_90a]" -gencode arch=compute_80,code=sm_80`: "sm_90a",
		`-maxrregcount 64 -dc -Xptxas -O1,-v,-o,x`:                                                         "-maxrregcount=64 -rdc=true ptxas:-maxrregcount=64 ptxas:--compile-only ptxas:-O=1",
		`--options-file flags.rsp`:                                                                         "-std=c++14 I:~/x y",
		`-ccbin ./cc --compiler-bindir=./cc -Xcompiler -DHOST -Xcompiler=-fplugin=./p.so -Wall`:            "",
		`-o k.o -MD -MF k.d --keep -G -dlto --run -Xcicc -O0 '-std=c++17;id' -maxrregcount=$x`:             "",
	} {
		got, err := find(t, map[string]string{
			"build/compile_commands.json": database("k.cu", "./nvcc "+command+" -c k.cu"),
			"k.cu":                        "",
			"flags.rsp":                   `-I"x y" -ccbin ./cc -optf more.rsp`,
			"more.rsp":                    "-std=c++14\r\n",
		}, "k.cu")
		if want = strings.TrimSpace("~/k.cu " + want); got != want || err != nil {
			t.Errorf("%s:\n got %s, %v\nwant %s", command, got, err, want)
		}
	}
}

func TestUserFlagsComeLast(t *testing.T) {
	project := map[string]string{"build/compile_commands.json": database("k.cu", "nvcc -std=c++17 -arch=sm_90 -Ia"), "k.cu": ""}
	got, err := find(t, project, "k.cu", "-std=c++20", "-arch=sm_80", "-Ib", "-ccbin", "/opt/g++")
	if want := "~/k.cu -std=c++20 -ccbin /opt/g++ sm_80 I:~/a I:~/here/b"; got != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestChoiceOfSource(t *testing.T) {
	project := map[string]string{
		"build/compile_commands.json": database("a/a.cu", "nvcc -DA", "b/b.cu", "nvcc -Iinc", "b/host.cpp", "g++ -DHOST", "b/device.cpp", "nvcc -x cu"),
		"a/a.cu":                      "", "a/new.cu": "", "a/lone.cuh": "",
		"b/b.cu": "#include <outer.cuh>", "b/host.cpp": `#include "host.h"`, "b/host.h": "", "b/device.cpp": "",
		"inc/outer.cuh": "# include \"outer.cuh\"\n#include \"deep/inner.h\"", "inc/deep/inner.h": "",
	}
	for name, want := range map[string]string{
		"a/new.cu":         "~/a/new.cu D:A",
		"a/lone.cuh":       "~/a/lone.cuh D:A",
		"inc/deep/inner.h": "~/b/b.cu I:~/inc",
		"b/device.cpp":     "~/b/device.cpp",
		"b/host.cpp":       "",
		"b/host.h":         "",
	} {
		if got, err := find(t, project, name); got != want || errors.Is(err, ErrNotCUDA) != (want == "") {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
	bare := map[string]string{"other.cu": "", "k.cu": `#include "inc/k.cuh"`, "inc/k.cuh": ""}
	if got, err := find(t, bare, "inc/k.cuh"); got != "~/k.cu" {
		t.Errorf("with no database: got %s, %v", got, err)
	}
}

func TestBadDatabases(t *testing.T) {
	for text, want := range map[string]string{
		"[{":                                  "compile_commands.json: unexpected end",
		"{}":                                  "not a list of objects",
		database("k.cu", `nvcc "-DA`):         "the command for k.cu: cannot split the flags",
		database("k.cu", "nvcc -optf gone"):   "gone: no such file",
		database("k.cu", "nvcc -optf build"):  "build: not a regular file",
		database("k.cu", "nvcc -optf circle"): "more than 64 option files",
	} {
		_, err := find(t, map[string]string{"build/compile_commands.json": text, "k.cu": "", "circle": "-optf circle"}, "k.cu")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
