package inline

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// TestAgreesWithNvcc holds the severity of every case to the verdict of the real tools.
func TestAgreesWithNvcc(t *testing.T) {
	nvcc := findNvcc(t)
	ptxas := filepath.Join(filepath.Dir(nvcc), "ptxas")
	compile := func(t *testing.T, c testCase, flags ...string) error {
		dir := t.TempDir()
		source, ptx := filepath.Join(dir, "case.cu"), filepath.Join(dir, "case.ptx")
		text, _ := unmark(inFunction(c.body))
		text += "template __device__ void f<16>(unsigned &, unsigned &, unsigned, unsigned, float &, unsigned long long &, unsigned short, unsigned *);\n"
		if err := os.WriteFile(source, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, command := range [][]string{
			append([]string{nvcc, "-arch=compute_90a", "-rdc=true", "-ptx", source, "-o", ptx}, flags...),
			{ptxas, "-arch=compute_90a", "-c", ptx, "-o", os.DevNull},
		} {
			if output, err := exec.CommandContext(t.Context(), command[0], command[1:]...).CombinedOutput(); err != nil {
				return fmt.Errorf("%w: %s", err, output)
			}
		}
		return nil
	}
	for i, c := range slices.Concat(errorCases, correctCases, warningCases) {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			// Reading the runtime's header takes most of the time, and few cases need it.
			err := compile(t, c, "-D__CUDA_RUNTIME_H__", "-include", "vector_types.h")
			if err != nil && strings.Contains(err.Error(), "is undefined") {
				err = compile(t, c)
			}
			if isError := i < len(errorCases); (err != nil) != isError {
				t.Errorf("%s\nwe say error: %t, the tools say: %v", c.body, isError, err)
			}
		})
	}
}

// findNvcc passes over other releases, and the nvcc that comes with ptxas alone and has no headers.
func findNvcc(t *testing.T) string {
	t.Helper()
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		nvcc := filepath.Join(dir, "nvcc")
		version, _ := exec.CommandContext(t.Context(), nvcc, "--version").Output()
		if bytes.Contains(version, []byte("release 13.2")) &&
			exec.CommandContext(t.Context(), nvcc, "-x", "cu", "-ptx", os.DevNull, "-o", filepath.Join(t.TempDir(), "empty.ptx")).Run() == nil {
			return nvcc
		}
	}
	t.Skip("no complete nvcc 13.2 is on PATH")
	return ""
}
