package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/check"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A probe is one statement, with what ptxas says of it.
type probe struct {
	family    string
	platform  isa.Platform
	statement string
	verdict   string
	message   string
}

// The verdicts of ptxas.
const (
	accepted = "accept"
	warned   = "warn"
	rejected = "reject"
	crashed  = "crash"
)

// The kinds of disagreement.
const (
	falseError    = "false error"
	missedError   = "missed error"
	missedWarning = "missed warning"
)

// findings checks the statement in its module, and returns those that are not about the prelude.
func (p *probe) findings() (text string, findings []diag.Finding) {
	before := prelude(p.platform)
	text = before + p.statement + postlude
	for _, f := range findingsIn(text) {
		if f.Span.Start >= len(before) || f.Severity == diag.Error {
			findings = append(findings, f)
		}
	}
	return text, findings
}

func findingsIn(text string) []diag.Finding {
	findings, _ := check.Run(index.Build(syntax.Parse(text)), check.Options{}).Findings(check.Query{})
	return findings
}

// disagreement compares the checker with the verdict. The kind is empty if they agree.
func (p *probe) disagreement() (kind, message string) {
	_, findings := p.findings()
	for _, f := range findings {
		if f.Severity == diag.Error && p.verdict == rejected {
			return "", ""
		}
		if f.Severity == diag.Error {
			return falseError, f.Message
		}
	}
	switch {
	case p.verdict == rejected:
		return missedError, p.message
	case p.verdict == warned && findings == nil:
		return missedWarning, p.message
	default:
		return "", ""
	}
}

func (p *probe) opName() string {
	opcode, _, _ := strings.Cut(strings.TrimSuffix(p.statement, ";"), " ")
	if op := isa.Lookup(opcode).Op; op != nil {
		return op.Name
	}
	return p.family
}

// readProbes reads a TSV file whose first line names its columns.
func readProbes(path string) ([]*probe, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var columns []string
	var probes []*probe
	for line := range strings.Lines(string(text)) {
		fields := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		if columns == nil {
			columns = fields
			continue
		}
		row := map[string]string{}
		for i, field := range fields[:min(len(fields), len(columns))] {
			row[columns[i]] = field
		}
		version, isVersion := isa.ParseVersion(row["version"])
		target, isTarget := isa.ParseTarget(row["target"])
		if !isVersion || !isTarget {
			return nil, fmt.Errorf("%s: no known version and target in %q", path, line)
		}
		probes = append(probes, &probe{row["family"], isa.Platform{Version: version, Target: target}, row["statement"], row["verdict"], row["message"]})
	}
	return probes, nil
}

func writeProbes(path string, probes []*probe) error {
	var text strings.Builder
	text.WriteString("version\ttarget\tverdict\tstatement\n")
	for _, p := range probes {
		fmt.Fprintf(&text, "%s\t%s\t%s\t%s\n", p.platform.Version, p.platform.Target, p.verdict, p.statement)
	}
	return os.WriteFile(path, []byte(text.String()), 0o600)
}
