package config

import (
	"fmt"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// ParseSeverity reads "error", "warning", "info" or "hint".
func ParseSeverity(name string) (diag.Severity, error) {
	for severity := diag.Error; severity <= diag.Hint; severity++ {
		if name == severity.String() {
			return severity, nil
		}
	}
	return 0, fmt.Errorf("unknown severity %q: use error, warning, info or hint", name)
}

// ParseTarget reads a target such as "sm_90a".
func ParseTarget(name string) (isa.Target, error) {
	if target, ok := isa.ParseTarget(name); ok {
		return target, nil
	}
	return 0, fmt.Errorf("unknown target %q: use a name such as sm_90a", name)
}

// ParseVersion reads a PTX version such as "8.5".
func ParseVersion(text string) (isa.Version, error) {
	if version, ok := isa.ParseVersion(text); ok {
		return version, nil
	}
	return 0, fmt.Errorf("unknown PTX version %q: use one such as 8.5", text)
}

// parseLevel reads a severity, or "off" as 0.
func parseLevel(name string) (diag.Severity, error) {
	severity, err := ParseSeverity(name)
	if err != nil && name != "off" {
		return 0, fmt.Errorf(`unknown level %q: use "error", "warning", "info", "hint" or "off"`, name)
	}
	return severity, nil
}
