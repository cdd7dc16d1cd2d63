package ptxcheck_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ptx-lsp/ptx-lsp/ptxcheck"
)

func ExampleCheck() {
	const generated = `.version 8.0
.target sm_80
.address_size 64
.visible .entry k()
{
	.reg .b32 %r<2>;
	mov.u32 %r2, %tid.x;
	ret;
}`
	findings, err := ptxcheck.Check(context.Background(), "generated.ptx", generated)
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range findings {
		if finding.Severity == "error" {
			fmt.Println(finding)
		}
	}
	// Output: generated.ptx:7:10: error: %r2 is outside %r<2>, which ends at %r1 [register-out-of-range]
}
