package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ptx-lsp/ptx-lsp/internal/insight"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
)

func newDecodeCommand() *cobra.Command {
	format, kind := "text", ""
	command := &cobra.Command{
		Use:   "decode {wgmma|tcgen05-smem|tcgen05-instruction} VALUE",
		Short: "Take a descriptor of wgmma or tcgen05 apart",
		Long: "Take a descriptor of wgmma or tcgen05 apart, and warn of what cannot be right.\n" +
			"VALUE is an integer as PTX writes it. Put -- before a negative one.",
		Example:   "  ptx-lsp decode wgmma 0x4000004000010040\n  ptx-lsp decode tcgen05-instruction 0x08410490 --kind f16",
		Args:      cobra.ExactArgs(2),
		ValidArgs: []string{"wgmma", "tcgen05-smem", "tcgen05-instruction"},
		RunE: func(command *cobra.Command, args []string) error {
			description, err := describeDescriptor(args[0], args[1], kind)
			if err != nil {
				return err
			}
			if format == "json" {
				encoder := json.NewEncoder(command.OutOrStdout())
				encoder.SetIndent("", "  ")
				return encoder.Encode(description)
			}
			_, err = fmt.Fprint(command.OutOrStdout(), description)
			return err
		},
	}
	setKind := oneOf(&kind, layout.Kinds()...)
	command.Flags().Func("kind", "the `KIND` of tcgen05.mma: "+strings.Join(layout.Kinds(), ", "), func(word string) error {
		return setKind(strings.TrimPrefix(strings.TrimPrefix(word, "."), "kind::"))
	})
	command.Flags().Func("format", "write in `FORMAT`: text (default) or json", oneOf(&format, "text", "json"))
	return command
}

func describeDescriptor(sort, text, kind string) (insight.Description, error) {
	bits, describe := 64, insight.DescribeWgmma
	switch sort {
	case "wgmma":
	case "tcgen05-smem":
		describe = insight.DescribeTcgen05
	case "tcgen05-instruction":
		if kind == "" {
			return insight.Description{}, errors.New("an instruction descriptor needs --kind: " + strings.Join(layout.Kinds(), ", "))
		}
		bits, describe = 32, func(v uint64) insight.Description { return insight.DescribeInstruction(uint32(v), kind) }
	default:
		return insight.Description{}, fmt.Errorf("unknown descriptor %q: choose wgmma, tcgen05-smem or tcgen05-instruction", sort)
	}
	if bits == 64 && kind != "" {
		return insight.Description{}, errors.New("--kind goes only with tcgen05-instruction")
	}
	// Compilers print a descriptor whose top bit is set as a negative number.
	digits := strings.TrimSuffix(text, "U")
	if value, err := strconv.ParseInt(digits, 0, bits); err == nil {
		return describe(uint64(value)), nil
	}
	value, err := strconv.ParseUint(digits, 0, bits)
	if err != nil {
		return insight.Description{}, fmt.Errorf("%q is not an integer of %d bits", text, bits)
	}
	return describe(value), nil
}
