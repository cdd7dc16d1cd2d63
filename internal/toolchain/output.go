package toolchain

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A Result is what one run of ptxas reported.
type Result struct {
	Architecture string // the GPU compiled for: newer than the target if ptxas has dropped that one
	Unlinked     bool   // the module needs others, so the figures leave out what is called
	Findings     []Finding
	Functions    map[string]Usage // by name as written in the file; may be empty after an error
}

// Err returns the first error that ptxas found in the text, or nil.
func (r *Result) Err() error {
	for _, finding := range r.Findings {
		if finding.IsError {
			return fmt.Errorf("ptxas rejects the PTX: %s", finding.Message)
		}
	}
	return nil
}

// A Finding is one error or warning of ptxas.
type Finding struct {
	Line    int // from 1, or 0 when it is about the whole module
	IsError bool
	Message string
}

// Usage is what a function takes on the GPU, for each thread. Its JSON is a part of that of stats.
type Usage struct {
	Registers       int `json:"registers,omitempty"` // ptxas gives this for kernels only
	StackBytes      int `json:"stackBytes"`          // of a kernel, with all that it calls
	SpillStoreBytes int `json:"spillStoreBytes"`
	SpillLoadBytes  int `json:"spillLoadBytes"`
}

var (
	messageLine  = regexp.MustCompile(`^ptxas (?:.*?, line (\d+); )?(info|warning|error|fatal) *: *(.*)`)
	frameLine    = regexp.MustCompile(`^(\d+) bytes stack frame, (\d+) bytes spill stores, (\d+) bytes spill loads`)
	functionInfo = regexp.MustCompile(`^Function properties for (\S+)`)
	// A remark on performance has a number, and names its line only in its words.
	performanceRemark = regexp.MustCompile(`^\(C75\d\d\) |Potential Performance Loss`)
	lineInRemark      = regexp.MustCompile(` in (?:around )?line (\d+)`)
	registersInfo     = regexp.MustCompile(`^Used (\d+) registers(?:.*, (\d+) bytes cumulative stack size)?`)
)

func parseOutput(output string) *Result {
	result := &Result{Functions: map[string]Usage{}}
	var function string // the one that the lines of figures are about
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		if frame := frameLine.FindStringSubmatch(line); frame != nil {
			result.Functions[function] = Usage{
				StackBytes:      number(frame[1]),
				SpillStoreBytes: number(frame[2]),
				SpillLoadBytes:  number(frame[3]),
			}
		}
		match := messageLine.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		level, message := match[2], match[3]
		if name := functionInfo.FindStringSubmatch(message); name != nil {
			function = name[1]
		} else if registers := registersInfo.FindStringSubmatch(message); registers != nil {
			usage := result.Functions[function]
			usage.Registers, usage.StackBytes = number(registers[1]), max(usage.StackBytes, number(registers[2]))
			result.Functions[function] = usage
		} else if isFinding(level, message) {
			if at := lineInRemark.FindStringSubmatch(message); at != nil && level == "info" {
				match[1], message = at[1], strings.Replace(message, at[0], "", 1)
			}
			isError := level == "error" || level == "fatal"
			result.Findings = append(result.Findings, Finding{Line: number(match[1]), IsError: isError, Message: message})
		}
	}
	return result
}

func isFinding(level, message string) bool {
	if level == "info" {
		return performanceRemark.MatchString(message)
	}
	return !strings.HasPrefix(message, "Ptx assembly aborted")
}

// number gives zero for an optional group that did not match.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
