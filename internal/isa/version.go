package isa

import (
	"fmt"
	"iter"
)

// A Version is a version of PTX times ten: 78 is PTX 7.8. Zero means unknown.
type Version uint8

const (
	// NewestVersion is the newest PTX that the table describes.
	NewestVersion Version = 94
	// NewestProbedVersion is the newest PTX that ptxas 13.2, the reference, knows.
	NewestProbedVersion Version = 92

	oldestVersion Version = 10
	// previewVersion is in no manual. ptxas takes it for 6.0.
	previewVersion Version = 51
)

// cudaReleases names the CUDA release that brought each version.
var cudaReleases = [NewestVersion + 1]string{
	10: "1.0", 11: "1.1", 12: "2.0", 13: "2.1", 14: "2.2", 15: "2.3",
	20: "3.0", 21: "3.1", 22: "3.2", 23: "4.0",
	30: "4.1", 31: "5.0", 32: "5.5",
	40: "6.0", 41: "6.5", 42: "7.0", 43: "7.5",
	50: "8.0",
	60: "9.0", 61: "9.1", 62: "9.2", 63: "10.0", 64: "10.1", 65: "10.2",
	70: "11.0", 71: "11.1", 72: "11.2", 73: "11.3", 74: "11.4", 75: "11.5", 76: "11.6", 77: "11.7", 78: "11.8",
	80: "12.0", 81: "12.1", 82: "12.2", 83: "12.3", 84: "12.4", 85: "12.5", 86: "12.7", 87: "12.8", 88: "12.9",
	90: "13.0", 91: "13.1", 92: "13.2", 93: "13.3", 94: "13.4",
}

// ParseVersion reads text such as "7.8". It fails for a version that does not exist.
func ParseVersion(text string) (Version, bool) {
	if len(text) != 3 || !isDigit(text[0]) || text[1] != '.' || !isDigit(text[2]) {
		return 0, false
	}
	v := Version(text[0]-'0')*10 + Version(text[2]-'0')
	if v.features().CUDA() == "" {
		return 0, false
	}
	return v, true
}

// Versions yields every released version, oldest first.
func Versions() iter.Seq[Version] {
	return func(yield func(Version) bool) {
		for v, release := range cudaReleases {
			if release != "" && !yield(Version(v)) {
				return
			}
		}
	}
}

// CUDA returns the first CUDA release that reads v, such as "11.8". It is empty if v was never released.
func (v Version) CUDA() string {
	if v > NewestVersion {
		return ""
	}
	return cudaReleases[v]
}

// features returns the version whose features v has.
func (v Version) features() Version {
	if v == previewVersion {
		return 60
	}
	return v
}

func (v Version) String() string { return fmt.Sprintf("%d.%d", v/10, v%10) }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
