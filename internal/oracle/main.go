// Oracle compares the checker with ptxas on single statements. It is a tool for
// working on the instruction table, and no part of the product.
//
//	go run ./internal/oracle -ops 'cvt.*' -n 2000    # generate, label with ptxas, print disagreements
//	go run ./internal/oracle -ops mov -sweep         # the same with every kind of operand
//	go run ./internal/oracle -rows forms.tsv         # compare with verdicts recorded in a file
//	go run ./internal/oracle -record                 # rewrite testdata/, which go test replays
package main

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

type options struct {
	ops, on, newer, ptxas, rows string
	perOp, show                 int
	seed                        uint64
	record, sweep               bool
}

func main() {
	var o options
	flag.StringVar(&o.ops, "ops", ".*", "`pattern` for the whole name of an op or of its table file")
	flag.StringVar(&o.on, "on", "1.0", "`gate` that limits versions and targets, such as '<3.0 sm_13'")
	flag.StringVar(&o.ptxas, "ptxas", "ptxas", "the `program` to ask")
	flag.StringVar(&o.newer, "newer", "", "write only this `version` of PTX, for a newer ptxas than the reference")
	flag.StringVar(&o.rows, "rows", "", "read statements and verdicts from this TSV `file` instead of generating them")
	flag.IntVar(&o.perOp, "n", 16, "statements for each op; an op with many forms gets more")
	flag.IntVar(&o.show, "show", 2, "disagreements to print of each kind")
	flag.Uint64Var(&o.seed, "seed", 1, "seed of the generator")
	flag.BoolVar(&o.record, "record", false, "write the verdicts to internal/oracle/testdata, one file per family")
	flag.BoolVar(&o.sweep, "sweep", false, "try every kind of operand in every place of every form, instead of random changes")
	flag.Parse()
	agreed, err := run(context.Background(), o)
	if err != nil {
		fmt.Fprintln(os.Stderr, "oracle:", err)
	}
	if !agreed {
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) (agreed bool, err error) {
	pattern, err := regexp.Compile("^(" + o.ops + ")$")
	if err != nil {
		return false, err
	}
	newest := isa.NewestProbedVersion
	if o.newer != "" {
		var known bool
		if newest, known = isa.ParseVersion(o.newer); !known {
			return false, fmt.Errorf("%q is no version of PTX", o.newer)
		}
		o.on = o.newer
	}
	var probes []*probe
	if o.rows != "" {
		probes, err = readProbes(o.rows)
		probes = slices.DeleteFunc(probes, func(p *probe) bool { return !pattern.MatchString(p.family) })
	} else {
		within := platformsWithin(isa.MustGate(o.on), newest)
		for _, name := range isa.OpNames() {
			switch op := isa.LookupOp(name); {
			case !pattern.MatchString(name) && !pattern.MatchString(op.Family):
			case o.sweep:
				probes = append(probes, newGenerator(op, o.seed, within).sweep()...)
			default:
				probes = append(probes, newGenerator(op, o.seed, within).sample(o.perOp*(1+len(op.Forms)/4))...)
			}
		}
		err = label(ctx, o.ptxas, probes)
	}
	if err != nil {
		return false, err
	}
	// A crash of ptxas is no verdict.
	probes = slices.DeleteFunc(probes, func(p *probe) bool { return p.verdict == crashed })
	agreed = compare(probes, o.show)
	if o.record {
		return agreed, record(probes, o.newer)
	}
	return agreed, nil
}

var particulars = regexp.MustCompile(`'[^']*'|[%.]\S+|\d+`)

// compare prints the disagreements, grouped by op and message, and reports whether there are none.
func compare(probes []*probe, show int) bool {
	groups, counts := map[string][]string{}, map[string]int{}
	for _, p := range probes {
		kind, message := p.disagreement()
		counts[p.verdict]++
		if kind != "" {
			counts[kind]++
			key := kind + p.opName() + particulars.ReplaceAllString(message, "")
			groups[key] = append(groups[key], fmt.Sprintf("%s: %s %s %s  <- %s", kind, p.platform.Version, p.platform.Target, p.statement, message))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		for _, line := range groups[key][:min(show, len(groups[key]))] {
			fmt.Printf("(%d) %s\n", len(groups[key]), line)
		}
	}
	fmt.Printf("%d false errors in %d accepted, %d missed errors in %d rejected, %d missed warnings in %d\n",
		counts[falseError], counts[accepted]+counts[warned], counts[missedError], counts[rejected], counts[missedWarning], counts[warned])
	return len(groups) == 0
}

// record saves the verdicts that the checker shares. The others have just been printed,
// and are either mended or listed in docs/known-differences.md. Those of a newer ptxas share one file.
func record(probes []*probe, newer string) error {
	byFile := map[string][]*probe{}
	for _, p := range probes {
		name := p.family
		if newer != "" {
			name = "ptx-" + newer
		}
		if kind, _ := p.disagreement(); kind == "" {
			byFile[name] = append(byFile[name], p)
		}
	}
	for name, probes := range byFile {
		if err := writeProbes(filepath.Join("internal", "oracle", "testdata", name+".tsv"), probes); err != nil {
			return err
		}
	}
	return nil
}
