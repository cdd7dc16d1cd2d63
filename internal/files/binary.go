package files

import (
	"errors"
	"strings"
)

const (
	elfMagic    = "\x7fELF"
	fatbinMagic = "\x50\xed\x55\xba"

	elfMachineOffset = 18
	elfMachineCUDA   = "\xbe\x00"
)

// SampleSize is how much of their beginning [RequireText] looks at.
const SampleSize = 4096

// RequireText returns an error that says what contents are, if they are not
// the 8-bit text that ptxas reads. It judges by their beginning.
func RequireText(contents string) error {
	// A buffer saved from NVRTC ends in NUL, and is text all the same.
	sample := strings.TrimRight(contents[:min(len(contents), SampleSize)], "\x00")
	switch {
	case strings.HasPrefix(sample, elfMagic) && hasAt(contents, elfMachineOffset, elfMachineCUDA):
		return errors.New("this is a cubin (compiled GPU code), not PTX text")
	case strings.HasPrefix(sample, elfMagic):
		return errors.New("this is an ELF binary, not PTX text; cuobjdump -ptx prints any PTX inside it")
	case strings.HasPrefix(sample, fatbinMagic):
		return errors.New("this is a fatbin, not PTX text; cuobjdump -ptx prints any PTX inside it")
	case isUTF16(sample):
		return errors.New("this file is encoded as UTF-16, which ptxas cannot read; save it as UTF-8")
	case isBinary(sample), sample == "" && len(contents) >= SampleSize:
		return errors.New("this is binary data, not PTX text")
	}
	return nil
}

func hasAt(text string, offset int, want string) bool {
	return offset <= len(text) && strings.HasPrefix(text[offset:], want)
}

// isUTF16 looks for a byte order mark, or for two ASCII characters of 16 bits.
func isUTF16(sample string) bool {
	if strings.HasPrefix(sample, "\xff\xfe") || strings.HasPrefix(sample, "\xfe\xff") {
		return true
	}
	if len(sample) < 4 {
		return false
	}
	wide := func(first, second, firstHigh, secondHigh byte) bool {
		return !isControl(first) && !isControl(second) && firstHigh == 0 && secondHigh == 0
	}
	return wide(sample[0], sample[2], sample[1], sample[3]) || wide(sample[1], sample[3], sample[0], sample[2])
}

// isBinary counts control characters: one random byte in ten is one, while text
// in any 8-bit encoding has next to none.
func isBinary(sample string) bool {
	controls := 0
	for i := range len(sample) {
		if isControl(sample[i]) {
			controls++
		}
	}
	return controls > 2 && controls > len(sample)/25
}

func isControl(b byte) bool {
	return b < '\t' || b > '\r' && b < ' '
}
