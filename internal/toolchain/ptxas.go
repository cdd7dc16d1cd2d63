package toolchain

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// The files of a scratch folder. ptxas is never shown the user's own.
const (
	ptxName   = "input.ptx"
	cubinName = "output.cubin"
)

// Assemble compiles a module whose .target is target, such as "sm_90a".
//
// Mistakes in the text are findings of the result. An error means that ptxas could not judge the
// text, and is worded for the user; if ctx ended, the error is ctx.Err().
func Assemble(ctx context.Context, text, target string, options Options) (*Result, error) {
	ptxas, err := options.locate("ptxas")
	if err != nil {
		return nil, err
	}
	return cached(ctx, options.Cache, []any{stamp(ptxas), options.PtxasFlags, target, text}, nil, func() (*Result, error) {
		return inScratch(ctx, options, ptxName, text, func(s scratch) (*Result, error) { return s.assemble(ctx, ptxas, target) })
	})
}

func (s scratch) assemble(ctx context.Context, ptxas, target string, flags ...string) (*Result, error) {
	help, _, err := s.run(ctx, ptxas, "--help")
	if err != nil {
		return nil, err
	}
	supported := architecturesIn(help)
	if len(supported) == 0 {
		return nil, fmt.Errorf("%s does not seem to be ptxas: its --help names no GPU", ptxas)
	}
	architecture, ok := chooseArchitecture(target, supported)
	if !ok {
		return nil, fmt.Errorf("%s cannot compile for %s; it needs another CUDA release", ptxas, target)
	}

	arguments := slices.Concat(s.PtxasFlags, flags, []string{"--verbose", "--gpu-name", architecture, "--output-file", cubinName, ptxName})
	output, succeeded, err := s.run(ctx, ptxas, arguments...)
	unlinked := err == nil && strings.Contains(output, "Unresolved extern")
	if unlinked {
		// The module is meant for linking. Not the first choice, since it changes register counts.
		output, succeeded, err = s.run(ctx, ptxas, append(arguments, "--compile-only")...)
	}
	if err != nil {
		return nil, err
	}

	result := parseOutput(output)
	result.Architecture, result.Unlinked = architecture, unlinked
	if !succeeded && result.Err() == nil {
		return nil, fmt.Errorf("%s failed without naming an error%s", ptxas, lastWords(output))
	}
	for _, finding := range result.Findings {
		if reason := ownLimitation(finding); reason != "" {
			return nil, fmt.Errorf("%s %s: %s", ptxas, reason, finding.Message)
		}
	}
	return result, nil
}

// ownLimitation says why a finding is no fault of the text, or is empty if it may be.
func ownLimitation(finding Finding) string {
	switch message := finding.Message; {
	case strings.HasPrefix(message, "Unsupported .version"):
		return "is older than this file"
	case strings.Contains(message, "'_optix_"), strings.Contains(message, "'_rt_"):
		return "cannot assemble OptiX programs"
	case strings.HasPrefix(message, "Unknown option"), strings.Contains(message, "for option '"):
		return "refuses a flag"
	}
	return ""
}
