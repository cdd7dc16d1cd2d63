package inline

import (
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/cxx"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

const (
	// oldestTarget is the number of the oldest target that nvcc 13 compiles for.
	oldestTarget = 75
	// firstUntypedTarget is where nvcc starts to give "f" and "d" operands .b32 and .b64 registers.
	firstUntypedTarget = 100
)

// targetSet has one bit for each isa.Target.
type targetSet uint64

const everyTarget = ^targetSet(0)

func (s targetSet) has(t isa.Target) bool { return s&(1<<t) != 0 }

// first returns the oldest target of s that passes a test, or zero.
func (s targetSet) first(passes func(isa.Target) bool) isa.Target {
	for t := range isa.Targets() {
		if s.has(t) && passes(t) {
			return t
		}
	}
	return 0
}

func isCurrent(t isa.Target) bool { return t.Number() >= oldestTarget }

// A reach says for which targets the preprocessor lets a statement through.
type reach struct {
	possible, certain targetSet
	forClang          bool // it depends on the compiler, so nvcc may never see it
}

func reachOf(condition *cxx.Condition) reach {
	r := reach{forClang: condition.Mentions("clang") || condition.Mentions("CLANG")}
	varies := condition.Mentions("__CUDA_ARCH")
	truth, evaluated := cxx.Unknown, false
	for t := range isa.Targets() {
		if varies || !evaluated {
			truth, evaluated = condition.Holds(macrosOf(t)), true
		}
		if truth != cxx.False {
			r.possible |= 1 << t
		}
		if truth == cxx.True {
			r.certain |= 1 << t
		}
	}
	return r
}

func (r reach) and(other reach) reach {
	return reach{r.possible & other.possible, r.certain & other.certain, r.forClang || other.forClang}
}

// platform returns the part of the configured platform that the statement can be blamed for.
func (r reach) platform(options Options) isa.Platform {
	if r.certain == 0 || options.Target != 0 && !r.certain.has(options.Target) {
		return isa.Platform{}
	}
	return isa.Platform{Version: options.Version, Target: options.Target}
}

// macrosOf gives the macros that nvcc defines when it compiles device code for t.
func macrosOf(t isa.Target) cxx.Macros {
	return func(name string) (int64, cxx.Truth) {
		definedIf := func(defined bool) (int64, cxx.Truth) {
			if defined {
				return int64(t.Number()) * 10, cxx.True
			}
			return 0, cxx.False
		}
		switch name {
		case "__CUDACC__":
			return 1, cxx.True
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
		return 0, cxx.Unknown
	}
}

// isForDevice reports whether only the device compiler sees a statement.
func isForDevice(site cxx.Site) bool {
	onHost := func(name string) (int64, cxx.Truth) {
		if strings.HasPrefix(name, "__CUDA_ARCH_") && name != "__CUDA_ARCH_LIST__" {
			return 0, cxx.False
		}
		return 0, cxx.Unknown
	}
	return site.Function.IsDevice() || site.Condition.Holds(onHost) == cxx.False
}
