package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ptx-lsp/ptx-lsp/internal/config"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/launch"
	"github.com/ptx-lsp/ptx-lsp/internal/occupancy"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

func newOccupancyCommand() *cobra.Command {
	var (
		target isa.Target
		shape  sem.Extent
		block  occupancy.Block
	)
	format := "text"
	command := &cobra.Command{
		Use:   "occupancy --arch TARGET --block THREADS --registers N [--shared BYTES]",
		Short: "Show how many blocks fit on one SM, and what limits them",
		Long: "Show how many blocks fit on one SM, what limits them, and how much less would fit one more.\n" +
			"For the kernels of a file, use stats.",
		Example: "  ptx-lsp occupancy --arch sm_90 --block 256 --registers 64 --shared 16384",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if block.Threads = shape.Size(); block.Registers < 0 || block.SharedBytes < 0 {
				return errors.New("--registers and --shared cannot be negative")
			}
			result, known := occupancy.Of(target, block)
			if !known {
				return fmt.Errorf("the limits of %s are not known; choose %s", target, knownMultiprocessors())
			}
			if format == "json" {
				encoder := json.NewEncoder(command.OutOrStdout())
				encoder.SetIndent("", "  ")
				return encoder.Encode(result)
			}
			_, err := fmt.Fprintln(command.OutOrStdout(), strings.TrimSpace(result.Fill()+"\n"+result.Limit()+"\n"+result.Gain()))
			return err
		},
	}
	flags := command.Flags()
	flags.Func("arch", "the `TARGET` of the GPU, such as sm_90", into(&target, config.ParseTarget))
	flags.Func("block", "the `THREADS` of one block, such as 256 or 16,16", into(&shape, launch.ParseExtent))
	flags.Int64Var(&block.Registers, "registers", 0, "each thread has `N` registers, as ptxas -v prints")
	flags.Int64Var(&block.SharedBytes, "shared", 0, "the `BYTES` of shared memory of one block, static and dynamic")
	flags.Func("format", "write in `FORMAT`: text (default) or json", oneOf(&format, "text", "json"))
	for _, name := range []string{"arch", "block", "registers"} {
		_ = command.MarkFlagRequired(name) // It fails only for a flag that does not exist.
	}
	return command
}

func knownMultiprocessors() string {
	var names []string
	for target := range isa.Targets() {
		if _, known := target.Multiprocessor(); known && target.Suffix() == "" {
			names = append(names, target.String())
		}
	}
	return isa.OneOf(names)
}
