//go:build linux

package multiplexers

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"perch/core/host/copymode"
	"perch/core/term/grid"
	"perch/tests/rig"
)

const copyText = "first line\r\n\r\n  func main(a, b[2]) {\r\n    return x.y\r\n}\r\n\r\n" +
	"a line so long that it wraps around the edge of the pane twice\r\nshort\r\nÜber \x1b[31mred\x1b[m Line   \r\n" +
	"日本語 wide e\u0301 line\r\n\r\npath/to/a-file.go:12\r\nlast line\r\n$"

// Left out are the cases where tmux copies other than it shows, or strays: pages, and forward searches in emacs, during
// a selection; lines selected across a wrap; and a bracket looked for in emacs where there is none.
const (
	movesInSelections = "cursor-up,cursor-up,cursor-down,cursor-left,cursor-right,start-of-line,end-of-line,back-to-indentation," +
		"next-word,next-word-end,previous-word,next-space,next-space-end,previous-space,next-paragraph,previous-paragraph," +
		"top-line,middle-line,bottom-line,history-top,scroll-up,scroll-down,scroll-middle,search-backward line,search-backward Line," +
		"search-backward-text x.y,jump-forward a,jump-backward e,jump-to-forward e,jump-to-backward i,jump-again,jump-reverse," +
		"other-end"
	moves = movesInSelections + ",history-bottom,page-up,page-down,halfpage-up,halfpage-down,goto-line 2," +
		"search-forward line,search-forward a.[a-z]+,search-again,search-reverse"
)

// copyScript moves, selects, moves again and copies.
func copyScript(random *rand.Rand) []string {
	some := func(n int, choices string) (picked []string) {
		for all := strings.Split(choices, ","); len(picked) < n; {
			picked = append(picked, all[random.IntN(len(all))])
		}
		return picked
	}
	start := []string{"history-top", "search-forward-text " + some(1, "main,wraps,pane,red,wide,file,last")[0]}
	moved, extended := slices.Concat(start, some(random.IntN(4), moves)), some(1+random.IntN(3), movesInSelections)
	switch random.IntN(10) {
	case 0:
		return append(moved, some(1, "copy-end-of-line,copy-line")...)
	case 1:
		return slices.Concat(moved, []string{"search-backward i[a-z]"}, some(random.IntN(2), "select-word"), []string{"copy-selection"})
	case 2:
		return slices.Concat(start, []string{"search-backward file", "select-line"}, some(2, "cursor-up,cursor-down"), []string{"copy-selection"})
	case 3:
		return slices.Concat(start, []string{"search-backward main", "begin-selection", "jump-forward ("}, some(2, "next-matching-bracket,next-matching-bracket,previous-matching-bracket"), []string{"copy-selection"})
	case 4:
		return slices.Concat(moved, []string{"begin-selection", "rectangle-toggle"}, extended, []string{"copy-selection"})
	}
	return slices.Concat(moved, []string{"begin-selection"}, extended, []string{"copy-selection"})
}

func TestCopyModeCopiesWhatTmuxCopies(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		const columns, rows = 24, 8
		server, file := w.TmuxProgram(w.Tool("tmux")), w.T.TempDir()+"/output"
		w.WriteFile(file, copyText+"\x1b]2;drawn\a")
		pane := &rig.Pane{Tmux: server, ID: server.Run("new-session", "-d", "-P", "-F", "#{pane_id}",
			"-x", fmt.Sprint(columns), "-y", fmt.Sprint(rows), "stty raw -echo; cat '"+file+"'; exec sleep 600")}
		w.Eventually("tmux to draw it", func() bool { return pane.Format("#{pane_title}") == "drawn" })
		screen := grid.New(columns, rows)
		screen.SetHistoryLimit(100)
		fmt.Fprint(screen, copyText)
		options := copymode.Options{WordSeparators: pane.Format("#{word-separators}"), WrapSearch: true}

		var commands strings.Builder
		var scripts, ours []string
		dir, random := w.T.TempDir(), rand.New(rand.NewPCG(1, 2))
		for i := range 400 {
			script, keys := copyScript(random), []string{"emacs", "vi"}[i%2]
			options.Vi = keys == "vi"
			mode, copied := copymode.New(screen, options), "nothing"
			fmt.Fprintf(&commands, "set -g mode-keys %s\nset-buffer %s\ncopy-mode\n", keys, copied)
			for _, step := range script {
				result, err := mode.Do(1, strings.Fields(step)...)
				w.Check(err)
				copied = cmp.Or(result.Text, copied)
				fmt.Fprintf(&commands, "send -X %s\n", step)
			}
			fmt.Fprintf(&commands, "send -X cancel\nsave-buffer %s/%d\n", dir, i)
			scripts = append(scripts, keys+": "+strings.Join(script, ", "))
			ours = append(ours, copied)
		}
		w.WriteFile(file, commands.String())
		server.Run("source-file", file)
		for i, script := range scripts {
			theirs, err := os.ReadFile(fmt.Sprint(dir, "/", i))
			if w.Check(err); ours[i] != string(theirs) {
				w.T.Errorf("%s\n  copies %q\nand tmux %q", script, ours[i], theirs)
			}
		}
	})
}
