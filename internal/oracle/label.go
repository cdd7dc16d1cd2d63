package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// batchSize balances the cost of starting ptxas against that of starting again after a fatal error.
const batchSize = 300

var diagnostic = regexp.MustCompile(`(?m)^ptxas .*in\.ptx, line (\d+); (error|fatal|warning) *: (.*)$`)

// label gives each probe the verdict of ptxas in its check-only mode.
func label(ctx context.Context, ptxas string, probes []*probe) error {
	folder, err := os.MkdirTemp("", "oracle")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }() // A leftover folder harms no verdict.

	byPlatform := map[isa.Platform][]*probe{}
	for _, p := range probes {
		byPlatform[p.platform] = append(byPlatform[p.platform], p)
	}
	l := labeller{ptxas, filepath.Join(folder, "in.ptx")}
	for _, group := range byPlatform {
		for batch := range slices.Chunk(group, batchSize) {
			if err := l.batch(ctx, batch); err != nil {
				return err
			}
		}
	}
	return nil
}

type labeller struct{ ptxas, path string }

// batch labels probes of one platform. An error can hide others, so it drops the statements
// that are blamed and asks again: only a run that succeeds accepts any.
func (l labeller) batch(ctx context.Context, probes []*probe) error {
	for len(probes) > 0 {
		succeeded, err := l.assemble(ctx, probes)
		if err != nil || succeeded {
			return err
		}
		rest := slices.DeleteFunc(slices.Clone(probes), func(p *probe) bool { return p.verdict == rejected })
		switch half := len(rest) / 2; {
		case len(rest) < len(probes):
			probes = rest
		case half == 0:
			rest[0].verdict = crashed
			return nil
		default:
			return errors.Join(l.batch(ctx, rest[:half]), l.batch(ctx, rest[half:]))
		}
	}
	return nil
}

// assemble runs ptxas once, and notes in each probe what it said.
func (l labeller) assemble(ctx context.Context, probes []*probe) (succeeded bool, err error) {
	platform := probes[0].platform
	var text strings.Builder
	text.WriteString(prelude(platform))
	firstLine := strings.Count(text.String(), "\n") + 1
	for i, p := range probes {
		p.verdict, p.message = accepted, ""
		fmt.Fprintf(&text, "%s\nrow%d:\n", p.statement, i) // The label keeps a mistake from spreading.
	}
	if err := os.WriteFile(l.path, []byte(text.String()+postlude), 0o600); err != nil {
		return false, err
	}
	output, err := exec.CommandContext(ctx, l.ptxas, "-arch", checkOnlyArchitecture(platform.Target), l.path, "-o", l.path+".o").CombinedOutput()
	exit, failed := errors.AsType[*exec.ExitError](err)
	if err != nil && !failed {
		return false, err
	}
	// Some errors name no line of ours, so only a statement that stands alone can be blamed.
	if failed && exit.Exited() && len(probes) == 1 {
		probes[0].verdict, probes[0].message = rejected, strings.Join(strings.Fields(string(output)), " ")
	}
	for _, found := range diagnostic.FindAllStringSubmatch(string(output), -1) {
		line, _ := strconv.Atoi(found[1]) // The pattern admits only digits.
		i, isWarning := (line-firstLine)/2, found[2] == "warning"
		switch {
		case line < firstLine && !isWarning:
			return false, fmt.Errorf("ptxas refuses the prelude for %s %s: %s", platform.Version, platform.Target, found[0])
		case line < firstLine || i >= len(probes) || probes[i].verdict == rejected:
		case isWarning:
			probes[i].verdict, probes[i].message = warned, found[3]
		default:
			probes[i].verdict, probes[i].message = rejected, found[3]
		}
	}
	return err == nil, nil
}

// checkOnlyArchitecture returns the -arch that checks a target without compiling it.
// ptxas has none before compute_75, and knows sm_101 by its new name.
func checkOnlyArchitecture(t isa.Target) string {
	number := max(t.Number(), 75)
	switch number {
	case 101:
		number = 110
	case 82:
		number = 86
	}
	return fmt.Sprintf("compute_%d%s", number, t.Suffix())
}
