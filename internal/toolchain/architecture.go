package toolchain

import (
	"regexp"
	"strconv"
)

var (
	helpArchitecture = regexp.MustCompile(`'(sm_\d+[af]?)'`)
	targetName       = regexp.MustCompile(`^(?:sm|compute)_(\d+)([af]?)$`)
)

// architecturesIn lists the GPUs that the output of ptxas --help offers.
func architecturesIn(help string) []string {
	var names []string
	for _, match := range helpArchitecture.FindAllStringSubmatch(help, -1) {
		names = append(names, match[1])
	}
	return names
}

// chooseArchitecture picks the oldest supported GPU that runs code for target. Each CUDA release
// drops old GPUs, but still compiles their PTX for a newer one.
func chooseArchitecture(target string, supported []string) (name string, ok bool) {
	wanted, wantedSuffix := splitTarget(target)
	oldest := 0
	for _, candidate := range supported {
		number, suffix := splitTarget(candidate)
		runs := suffix == wantedSuffix && (number == wanted || suffix == "" && number > wanted)
		if runs && (name == "" || number < oldest) {
			name, oldest = candidate, number
		}
	}
	return name, name != ""
}

// splitTarget gives zero for what is not a target. Then any GPU will do, and ptxas reports the
// missing or misspelt .target itself.
func splitTarget(target string) (number int, suffix string) {
	match := targetName.FindStringSubmatch(target)
	if match == nil {
		return 0, ""
	}
	number, _ = strconv.Atoi(match[1])
	if number == 101 {
		number = 110 // the same GPU, renamed in CUDA 13
	}
	return number, match[2]
}
