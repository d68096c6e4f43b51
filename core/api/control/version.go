package control

import (
	"slices"
	"strconv"
	"strings"
)

// OlderThan reports whether the instance is of an earlier release than version, such as 1.10.0 or 1.10.0-rc1.
func (i Instance) OlderThan(version string) bool {
	return slices.Compare(rank(i.Version), rank(version)) < 0
}

// rank gives the three numbers, and a fourth that puts a release after its candidates. Other text ranks below all.
func rank(version string) []int {
	version, _, _ = strings.Cut(strings.TrimPrefix(version, "v"), "+")
	numbers, _, candidate := strings.Cut(version, "-")
	rank := make([]int, 4)
	for i, part := range strings.SplitN(numbers, ".", 3) {
		rank[i], _ = strconv.Atoi(part)
	}
	if !candidate {
		rank[3] = 1
	}
	return rank
}
