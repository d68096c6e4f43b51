package grid

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
)

// manyLines returns output of about a hundred bytes a line, with colours, wide characters and lines that wrap.
func manyLines(count int) string {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"some words ", "日本", "e\u0301", "\x1b[32mgreen\x1b[m", "a longer run of plain words "}
	var out strings.Builder
	for i := range count {
		fmt.Fprint(&out, i, " ")
		for range random.IntN(14) {
			out.WriteString(pieces[random.IntN(len(pieces))])
		}
		out.WriteString(".\r\n")
	}
	return out.String()
}

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func finishRewrapping(g *Grid) {
	for more := true; more; {
		more = g.Rewrap(math.MaxInt)
	}
}

func TestNoSingleCallGoesThroughALongScrollback(t *testing.T) {
	g := hosted(80, 24, maxHistory, manyLines(60_000))
	for name, work := range map[string]func(){
		"a resize":   func() { g.Resize(50, 30) },
		"a step":     func() { g.Rewrap(math.MaxInt) },
		"a snapshot": func() { g.Snapshot() },
		"a sweep":    g.sweep,
	} {
		if bytes := allocatedBy(work); bytes > 3<<20 {
			t.Errorf("%s allocated %d bytes", name, bytes)
		}
	}
}

func TestALongScrollbackEndsUpAsIfWrittenAtTheNewSize(t *testing.T) {
	output := manyLines(12_000)
	for _, limit := range []int{maxHistory, 10_000} {
		g := hosted(80, 24, limit, output)
		before := everything(g, false)
		snapshot := g.Snapshot()

		// Output and another resize come while the first is still being caught up with.
		g.Resize(60, 40)
		if !g.Rewrap(math.MaxInt) {
			t.Fatal("the resize left nothing for later")
		}
		fmt.Fprint(g, output[:strings.Index(output, "\n500 ")+1])
		g.Resize(33, 10)
		finishRewrapping(g)

		want := hosted(33, 10, limit, output+output[:strings.Index(output, "\n500 ")+1])
		if g.History() != want.History() || everything(g, false) != everything(want, false) {
			t.Errorf("with a limit of %d, the %d lines differ from the %d wanted", limit, g.History(), want.History())
		}
		fmt.Fprint(g, output)
		if everything(snapshot, false) != before {
			t.Errorf("with a limit of %d, the snapshot has changed", limit)
		}
	}
}

func TestOneEndlessLineKeepsItsText(t *testing.T) {
	line := strings.Repeat("0123456789", 100_000)
	g := hosted(80, 24, maxHistory, line)
	g.Resize(70, 24)
	finishRewrapping(g)
	if got := strings.TrimSpace(everything(g, true)); got != line {
		t.Errorf("%d bytes came out as %d others", len(line), len(got))
	}
}

func TestASweepKeepsTheLinksOfOldLines(t *testing.T) {
	link := func(address string) string { return "\x1b]8;;" + address + "\ax\x1b]8;;\a" }
	filler := manyLines(1000)
	g := hosted(80, 24, maxHistory, filler+link("old")+"\r\n"+filler)
	g.Resize(40, 24)
	for i := range maxTexts + 2 {
		fmt.Fprint(g, "\r", link(fmt.Sprint(i)))
	}
	var links []string
	for y := -g.History(); y < 24; y++ {
		if cells := g.Line(y).Cells; len(cells) > 0 && cells[0].link != 0 {
			links = append(links, g.table.Link(cells[0].Style))
		}
	}
	if got, want := strings.Join(links, ""), fmt.Sprint(";old;", maxTexts+1); got != want {
		t.Errorf("the links are %q, not %q", got, want)
	}
}
