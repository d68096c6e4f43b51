package act

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"perch/core/harness"
	"perch/core/sys/files"
)

// checkout is a folder in which edits are made and recorded, and a copy of it from before them.
type checkout struct {
	*testing.T
	dir, base string
}

func newCheckout(t *testing.T) checkout {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	return checkout{T: t, dir: files.Resolve(t.TempDir()), base: t.TempDir()}
}

func (c checkout) write(dir, name, content string) {
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		c.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		c.Fatal(err)
	}
}

func (c checkout) git(dir, input string, args ...string) string {
	c.Helper()
	cmd := exec.CommandContext(c.Context(), "git", args...)
	cmd.Dir = dir
	cmd.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(dir)}
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	if err != nil && args[0] != "diff" {
		c.Fatalf("git %s: %v\n%.2000s\n%.3000s", args[0], err, out, input)
	}
	return string(out)
}

func (c checkout) patch(fold *harness.Fold) (patch, notes string) {
	patch, lines := patchOf(fold.Work(), c.dir)
	return patch, strings.Join(lines, "\n")
}

// form is how a program records an edit.
type form struct {
	name         string
	context      int
	whole, loose bool
	// repeats makes some lines the same, which leaves hunks alone too little to count by.
	repeats bool
}

// record is the edit that put some lines in place of those from i to j.
func (f form) record(before []string, i, j int, put []string) harness.Edit {
	if f.whole {
		return harness.Edit{Whole: true, Before: strings.Join(before, ""), After: strings.Join(slices.Concat(before[:i], put, before[j:]), "")}
	}
	from, to := max(i-f.context, 0), min(j+f.context, len(before))
	oldLines, newLines := to-from, to-from-(j-i)+len(put)
	patch := fmt.Sprintf("@@ -%d,%d +%d,%d @@\n", from+min(oldLines, 1), oldLines, from+min(newLines, 1), newLines)
	for part, lines := range [][]string{before[from:i], before[i:j], put, before[j:to]} {
		for _, line := range lines {
			if f.loose {
				line = strings.NewReplacer("\t", "  ", "\r", "").Replace(line)
			}
			if !strings.HasSuffix(line, "\n") {
				line += "\n\\ No newline at end of file\n"
			}
			patch += " -+ "[part:part+1] + line
		}
	}
	return harness.Edit{Patch: patch, Loose: f.loose}
}

// editAtRandom changes one file some times, and returns its content before and after.
func (c checkout) editAtRandom(f form, seed int, fold *harness.Fold) (first, last string) {
	random, serial := rand.New(rand.NewPCG(uint64(seed), 1)), 0
	ending := []string{"\n", "\n", "\r\n"}[seed%3]
	some := func(most int) (lines []string) {
		for range random.IntN(most + 1) {
			serial++
			word := fmt.Sprint("line ", serial)
			if f.repeats && random.IntN(3) == 0 {
				word = []string{"}", "return", "-- x"}[random.IntN(3)]
			}
			lines = append(lines, strings.Repeat("\t", random.IntN(3))+word+ending)
		}
		return lines
	}
	name := fmt.Sprintf([]string{"%d.go", "sub/a b %d", "é%d"}[random.IntN(3)], seed)
	lines, exists := some(40), seed%7 > 0
	// Only a large file is recorded loosely, and shows how it is indented whatever is removed.
	for f.loose && len(lines) < 40 {
		lines = append(lines, some(40)...)
	}
	if seed%5 == 0 && len(lines) > 9 {
		lines = append(lines, "no line break")
	}
	if exists {
		first = strings.Join(lines, "")
		c.write(c.base, name, first)
	} else {
		fold.FileEdited(harness.Edit{Path: filepath.Join(c.dir, name), Created: true, After: strings.Join(lines, "")})
	}
	type splice struct {
		i, j int
		put  []string
	}
	var undo []splice
	for step := range random.IntN(10) {
		s := splice{i: random.IntN(max(len(lines), 1)), put: some(4)}
		s.j = min(s.i+random.IntN(4), len(lines))
		if len(undo) > 0 && random.IntN(3) == 0 {
			s = undo[len(undo)-1]
			undo = undo[:len(undo)-1]
		} else {
			undo = append(undo, splice{s.i, s.i + len(s.put), lines[s.i:s.j]})
		}
		edit := f.record(lines, s.i, s.j, s.put)
		if len(lines)+len(s.put) == 0 {
			continue
		}
		if random.IntN(15) == 0 {
			edit.From = filepath.Join(c.dir, name)
			name = fmt.Sprintf("moved to/%d-%d", seed, step)
		}
		edit.Path = filepath.Join(c.dir, name)
		fold.FileEdited(edit)
		lines = slices.Concat(lines[:s.i], s.put, lines[s.j:])
	}
	last = strings.Join(lines, "")
	// With the file gone or empty, nothing shows what a loose record has lost.
	if !f.loose && seed%11 == 0 {
		fold.FileEdited(harness.Edit{Path: filepath.Join(c.dir, name), Deleted: true, Before: last})
		return first, ""
	}
	c.write(c.dir, name, last)
	return first, last
}

func TestReceiptsAndPatchesOfRandomEditsAgreeWithGit(t *testing.T) {
	const seeds = 150
	for _, f := range []form{
		{name: "whole files", whole: true, repeats: true},
		{name: "hunks", context: 3},
		{name: "hunks of repeated lines", context: 3, repeats: true},
		{name: "hunks with one line of context", context: 1},
		{name: "hunks with no tabs or carriage returns", context: 3, loose: true},
	} {
		t.Run(f.name, func(t *testing.T) {
			c, pairs := newCheckout(t), t.TempDir()
			var patches strings.Builder
			counts := map[string]string{}
			for seed := range seeds {
				var fold harness.Fold
				first, last := c.editAtRandom(f, seed, &fold)
				c.write(pairs, fmt.Sprint("a/", seed), first)
				c.write(pairs, fmt.Sprint("b/", seed), last)
				receipt := fold.Receipt()
				if receipt.Added+receipt.Removed > 0 || receipt.Partial {
					counts[fmt.Sprint(seed)] = fmt.Sprint(receipt.Added, " ", receipt.Removed, " ", receipt.Files, " ", receipt.Partial)
				}
				patch, _ := c.patch(&fold)
				patches.WriteString(patch)
			}

			c.git(c.base, patches.String(), "apply", "--whitespace=nowarn")
			if left := c.git(c.base, "", "diff", "--no-index", c.base, c.dir); left != "" {
				t.Errorf("the patches leave\n%.3000s", left)
			}
			if f.repeats && !f.whole {
				return
			}
			for line := range strings.Lines(c.git(pairs, "", "diff", "--no-index", "--no-renames", "--minimal", "--numstat", "a", "b")) {
				fields := strings.Fields(line)
				seed := filepath.Base(fields[len(fields)-1])
				if want := fields[0] + " " + fields[1] + " 1 false"; counts[seed] != want {
					t.Errorf("seed %s counts %q, and git %q", seed, counts[seed], want)
				}
				delete(counts, seed)
			}
			if len(counts) > 0 {
				t.Errorf("git sees no change in %v", counts)
			}
		})
	}
}

func numbered(n int) (lines []string) {
	for i := range n {
		lines = append(lines, fmt.Sprintf("line %d\n", i))
	}
	return lines
}

func TestAPatchHoldsNothingOfAnotherEditor(t *testing.T) {
	for _, f := range []form{{name: "whole files", whole: true}, {name: "hunks", context: 3}} {
		t.Run(f.name, func(t *testing.T) {
			c, lines := newCheckout(t), numbered(30)
			var fold harness.Fold
			edit := func(i int, put string) {
				e := f.record(lines, i, i+1, []string{put})
				e.Path = filepath.Join(c.dir, "a")
				fold.FileEdited(e)
				lines[i] = put
			}
			c.write(c.base, "a", strings.Join(lines, ""))
			edit(10, "first\n")
			lines = slices.Concat(slices.Repeat([]string{"theirs\n"}, 12), lines)
			edit(22, "second\n")
			edit(38, "third\n")
			c.write(c.dir, "a", strings.Join(lines, "")+"theirs\n")

			patch, _ := c.patch(&fold)
			c.git(c.base, patch, "apply")
			if got, _ := os.ReadFile(filepath.Join(c.base, "a")); string(got) != strings.Join(lines[12:], "") {
				t.Errorf("the patch\n%s\ngives\n%s", patch, got)
			}
		})
	}
}

func TestADiffOpensNoSecretFile(t *testing.T) {
	c := newCheckout(t)
	for name, want := range map[string]string{".env.local": "", ".ssh/config": "", "tls/server.key": "", "env.go": "x"} {
		c.write(c.dir, name, "x")
		if got := boundedReader()(filepath.Join(c.dir, name)); got != want {
			t.Errorf("it read %q of %s", got, name)
		}
	}
}

func TestWhatAPatchLeavesOutIsNamed(t *testing.T) {
	c := newCheckout(t)
	var fold harness.Fold
	in := func(name string) string { return filepath.Join(c.dir, name) }
	c.write(c.base, "placed", "a\nb = 1\nc\n")
	c.write(c.dir, "placed", "a\nb = 3\nc\n")
	for _, e := range []harness.Edit{
		{Path: in("placed"), Old: "= 1", New: "= 2"},
		{Path: in("placed"), Old: "= 2", New: "= 3"},
		{Path: in("lost"), Old: "x", New: "y"},
		{Path: in("image"), Created: true, After: "\x00PNG"},
		{Path: in("torn"), Patch: "@@ -1,5 +1,5 @@\n-a\n"},
		{Path: in("huge"), Created: true, After: strings.Repeat("a line\n", 1<<17)},
		{Path: in("empty"), Created: true},
		{Path: in("odd\t\"\n"), Created: true, After: "x"},
		{Path: filepath.Join(c.base, "far"), Created: true, After: "x\n"},
	} {
		fold.FileEdited(e)
	}
	fold.CommandRan(fold.Began, "", true)

	if got := fold.Receipt().String(); got != "8 files  +4 −2 · 1 failed command · partial" {
		t.Errorf("the receipt is %q", got)
	}
	patch, notes := c.patch(&fold)
	c.git(c.base, patch, "apply")
	for name, want := range map[string]string{"placed": "a\nb = 3\nc\n", "empty": "", "odd\t\"\n": "x"} {
		if got, err := os.ReadFile(filepath.Join(c.base, name)); err != nil || string(got) != want {
			t.Errorf("%q has %q: %v", name, got, err)
		}
	}
	for _, want := range []string{"edits of huge, image, lost, torn.", "far.", "1 shell command"} {
		if !strings.Contains(notes, want) {
			t.Errorf("no %q in\n%s", want, notes)
		}
	}
}

func TestAPatchHasNoLineOfASecretFile(t *testing.T) {
	c := newCheckout(t)
	var fold harness.Fold
	fold.FileEdited(harness.Edit{Path: filepath.Join(c.dir, ".env"), Patch: "@@ -1,2 +1,2 @@\n KEY=hunter2\n-PORT=1\n+PORT=2\n"})
	fold.FileEdited(harness.Edit{Path: filepath.Join(c.dir, "env.go"), Created: true, After: "package env\n"})
	patch, notes := c.patch(&fold)
	if strings.Contains(patch, "hunter2") || !strings.Contains(patch, "+package env") || !strings.Contains(notes, ".env.") {
		t.Errorf("the patch is\n%s\nwith the notes\n%s", patch, notes)
	}
}

func TestANewFileThatMayHaveReplacedAnotherIsNamed(t *testing.T) {
	dir := t.TempDir()
	var fold harness.Fold
	fold.FileWritten(harness.Edit{Path: filepath.Join(dir, "sure"), Created: true, After: "a\n"})
	fold.FileWritten(harness.Edit{Path: filepath.Join(dir, "doubtful"), Created: true, MayReplace: true, After: "a\n"})
	if _, notes := patchOf(fold.Work(), dir); len(notes) != 1 || !strings.HasSuffix(notes[0], "there before: doubtful.") {
		t.Errorf("the notes are %q", notes)
	}
}
