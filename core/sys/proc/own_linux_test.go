package proc

import (
	"fmt"
	"slices"
	"testing"
)

func TestOnlyPagesThatTheFileCanGiveBackAreUnmapped(t *testing.T) {
	entry := func(addresses, mode, path string, anonymous, swapped int) string {
		return fmt.Sprintf("%s %s 00000000 fe:00 42   %s\nRss: 8 kB\nAnonymous: %d kB\nSwap: %d kB\nVmFlags: rd mr\n", addresses, mode, path, anonymous, swapped)
	}
	const program = "/opt/my apps/perch"
	smaps := entry("1000-2000", "r-xp", program, 0, 0) + entry("2000-3000", "r--p", program, 0, 0) +
		entry("3000-4000", "r--p", program, 4, 0) + entry("4000-5000", "r--p", program, 0, 4) + entry("5000-6000", "rw-p", program, 0, 0) +
		entry("6000-7000", "r--p", "", 0, 0) + entry("7000-8000", "r-xp", "/usr/lib/libc.so.6", 0, 0)
	if got, want := untouchedMappings(smaps, program), []mapping{{0x1000, 0x2000}, {0x2000, 0x3000}}; !slices.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}
