package cxx

import (
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// reachOf says for which targets the preprocessor lets a statement through.
func reachOf(condition *Condition) host.Reach {
	r := host.Reach{ForClang: condition.Mentions("clang") || condition.Mentions("CLANG")}
	varies := condition.Mentions("__CUDA_ARCH")
	truth, evaluated := Unknown, false
	for t := range isa.Targets() {
		if varies || !evaluated {
			truth, evaluated = condition.Holds(deviceMacros(t)), true
		}
		if truth != False {
			r.Possible |= 1 << t
		}
		if truth == True {
			r.Certain |= 1 << t
		}
	}
	return r
}

// deviceMacros gives the macros that nvcc defines when it compiles device code for t.
func deviceMacros(t isa.Target) Macros {
	return func(name string) (int64, Truth) {
		definedIf := func(defined bool) (int64, Truth) {
			if defined {
				return int64(t.Number()) * 10, True
			}
			return 0, False
		}
		switch name {
		case "__CUDACC__":
			return 1, True
		case "__CUDA_ARCH__":
			return definedIf(true)
		case "__CUDA_ARCH_SPECIFIC__":
			return definedIf(t.Suffix() == "a")
		case "__CUDA_ARCH_FAMILY_SPECIFIC__":
			return definedIf(t.Suffix() != "")
		}
		if feature, ok := strings.CutPrefix(name, "__CUDA_ARCH_FEAT_SM"); ok {
			return definedIf(t.Suffix() == "a" && feature == strconv.Itoa(t.Number())+"_ALL")
		}
		return 0, Unknown
	}
}

// hostMacros are those of the compiler for the CPU.
func hostMacros(name string) (int64, Truth) {
	if strings.HasPrefix(name, "__CUDA_ARCH_") && name != "__CUDA_ARCH_LIST__" {
		return 0, False
	}
	return 0, Unknown
}
