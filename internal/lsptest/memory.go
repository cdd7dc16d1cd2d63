package lsptest

import (
	"fmt"
	"os"
	"strings"
)

// Memory returns the server's present and peak resident size in MB. It needs Linux.
func (c *Client) Memory() (now, peak float64) {
	c.t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.process.Process.Pid))
	if err != nil {
		c.t.Skipf("cannot read the server's memory: %v", err)
	}
	megabytes := func(field string) (size float64) {
		_, value, _ := strings.Cut(string(status), field)
		if _, err := fmt.Sscan(value, &size); err != nil {
			c.t.Fatal(err)
		}
		return size * 1024 / 1e6
	}
	return megabytes("VmRSS:"), megabytes("VmHWM:")
}
