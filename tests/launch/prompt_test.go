package launch

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"perch/core/agent"
	"perch/core/store/state"
	"perch/tests/rig"
)

// No perch runs here but the commands themselves.
func TestAFirstPromptOutwaitsADialogInPrivateOrIsGivenBack(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		showPanes(w)
		old := trusted(w, "old")
		atDialog := func(name, prompt string) agent.Agent {
			id := launched(w, perchNew("--name", name, w.Project(name), prompt))
			return w.AwaitRow(rig.ID(id), rig.Need(agent.NeedDialog))
		}
		store := state.Store{Dir: rig.Home + "/.local/state/perch"}

		late := atDialog("late", "do:say the heron")
		w.NotInPs("heron")
		if info, err := os.Stat(store.PromptPath(late.ID)); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("the prompt's file is %v, %v", info, err)
		}
		waiting := w.Start(rig.PerchCommand("wait", "late", "--for", "done,idle"))
		dialog := w.AwaitPrompt("late", "Trust")
		yes := slices.IndexFunc(dialog.Options, func(o agent.Option) bool { return strings.HasPrefix(o.Label, "Yes") })
		w.MustPerch("answer", "late", strconv.Itoa(yes+1), "--fingerprint", dialog.Fingerprint)
		if result := waiting.Wait(); result.Code != 0 || w.Model.Heard("heron") != 1 || rig.Exists(store.PromptPath(late.ID)) {
			t.Errorf("`perch wait` gave %s after %q", result, w.Model.Prompts())
		}

		unsent := atDialog("unsent", "/the egret\nin two lines")
		w.Signal(unsent.PID, syscall.SIGKILL)
		w.AwaitRow(rig.ID(unsent.ID), rig.Detail(store.PromptPath(unsent.ID)))
		text, err := store.Prompt(unsent.ID)
		if problems := w.Ls().Problems; text != "/the egret\nin two lines" || len(problems) != 1 || !strings.Contains(problems[0].Message, "first prompt of unsent") {
			t.Errorf("the text is %q (%v), and the problems are %v", text, err, problems)
		}
		w.MustPerch("forget", "unsent")
		if kept := holders("egret", store.Dir); len(kept) > 0 {
			t.Errorf("forgotten, it is still in %v", kept)
		}

		job := launched(w, perchNew("--in", "background", old, "do:slow the ibis"))
		w.AwaitHeard("ibis")
		w.NotInPs("ibis")
		w.MustPerch("stop", string(job))
	})
}
