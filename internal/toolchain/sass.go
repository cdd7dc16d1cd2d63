package toolchain

import (
	"context"
	"fmt"
	"regexp"
	"strings"
)

// A Listing is the machine code of each kernel, by name as written in the PTX.
// A function that is called lies in each kernel that calls it, unless the module is unlinked.
type Listing map[string][]SASS

// SASS is one machine instruction, or a label.
type SASS struct {
	Address string // in hex; "" for a label
	Text    string
	Line    int // of the PTX that it came from, from 1; 0 if unknown. ptxas says so only roughly.
}

// Opcode returns the name of the instruction without its guard and modifiers, such as "STL".
func (s SASS) Opcode() string {
	for word := range strings.FieldsSeq(s.Text) {
		if s.Address != "" && word[0] != '@' {
			return word[:strings.IndexAny(word+".", ".;")]
		}
	}
	return ""
}

// Disassemble compiles a module as [Assemble] does, and lists its machine code.
// A mistake in the text is an error.
func Disassemble(ctx context.Context, text, target string, options Options) (Listing, error) {
	ptxas, err := options.locate("ptxas")
	if err != nil {
		return nil, err
	}
	options.Ptxas = ptxas // The nvdisasm beside it knows all its GPUs.
	nvdisasm, err := options.locate("nvdisasm")
	if err != nil {
		return nil, err
	}
	return cached(ctx, options.Cache, []any{stamp(ptxas), stamp(nvdisasm), options.PtxasFlags, target, text}, nil, func() (Listing, error) {
		return inScratch(ctx, options, ptxName, text, func(s scratch) (Listing, error) {
			result, err := s.assemble(ctx, ptxas, target, "--generate-line-info")
			if err != nil {
				return nil, err
			}
			if err := result.Err(); err != nil {
				return nil, err
			}
			output, succeeded, err := s.run(ctx, nvdisasm, "--print-code", "--print-line-info-ptx", cubinName)
			switch {
			case err != nil:
				return nil, err
			case !succeeded:
				return nil, fmt.Errorf("%s failed%s", nvdisasm, lastWords(output))
			case len(output) == maxOutput:
				return nil, fmt.Errorf("the SASS is larger than the limit of %d MB", maxOutput>>20)
			}
			return parseListing(output), nil
		})
	})
}

var (
	codeSection     = regexp.MustCompile(`^\.section\s+\.text\.([^,\s]+)`)
	ptxLineMarker   = regexp.MustCompile(`^//## File "\.nv_debug_ptx_txt[^"]*", line (\d+)`)
	sassInstruction = regexp.MustCompile(`^/\*([0-9a-f]+)\*/\s+(.+)`)
	sassLabel       = regexp.MustCompile(`^(\.L|\$)\S+:$`)
)

func parseListing(output string) Listing {
	listing := Listing{}
	function, ptxLine := "", 0
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		if match := sassInstruction.FindStringSubmatch(line); match != nil {
			listing[function] = append(listing[function], SASS{match[1], match[2], ptxLine})
		} else if match := ptxLineMarker.FindStringSubmatch(line); match != nil {
			ptxLine = number(match[1])
		} else if match := codeSection.FindStringSubmatch(line); match != nil {
			function, ptxLine = match[1], 0
		} else if sassLabel.MatchString(line) {
			if line[0] == '$' {
				ptxLine = 0 // A subroutine starts, and those that ptxas adds have no markers.
			}
			listing[function] = append(listing[function], SASS{Text: line})
		}
	}
	for function, code := range listing {
		end := len(code)
		for end > 0 && (code[end-1].Address == "" || code[end-1].Opcode() == "NOP") {
			end-- // padding
		}
		listing[function] = code[:end]
	}
	return listing
}
