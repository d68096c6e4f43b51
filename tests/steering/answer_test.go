//go:build linux

package steering_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"perch/tests/rig"
	"perch/tests/rig/model"
)

func TestAnApprovalLandsOnItsOwnPromptOnly(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		tap := tappedTmux(w)
		api := w.Claude("api")
		id := idOf(w, api)
		tap.refuses("not waiting", "prompt", id)
		tap.refuses("not waiting", "answer", id, "1", "--fingerprint", "0")

		const command = "do:bash echo x >> count.txt"
		api.Say(command)
		first := w.AwaitPrompt(id, "echo x >> count.txt")
		tap.refuses("waiting at a prompt", "send", id, "hello")
		tap.refuses("has changed", "answer", id, "1", "--fingerprint", "0123456789abcdef")
		tap.refuses("no option 9", "answer", id, "9", "--fingerprint", first.Fingerprint)
		tap.refuses("takes one option", "answer", id, "1,2", "--fingerprint", first.Fingerprint)
		tap.refuses("takes no text", withText(answering(w, id, first, "Yes"), "why")...)
		if plain := w.MustPerch("prompt", id); !strings.Contains(plain, "\n1. Yes\n") || !strings.Contains(plain, "--fingerprint "+first.Fingerprint) {
			w.T.Fatalf("perch prompt printed %q", plain)
		}

		// Of several processes that give the same answer at once, one types.
		codes := make([]int, 3)
		typed := tap.during(func() {
			var all sync.WaitGroup
			for i := range codes {
				all.Go(func() { codes[i] = w.Perch(answering(w, id, first, "Yes")...).Code })
			}
			all.Wait()
		})
		if slices.Sort(codes); typed != probe+"1" || !slices.Equal(codes, []int{0, 3, 3}) {
			w.T.Fatalf("three answers at once typed %q and exited with %v", typed, codes)
		}
		awaitFile(w, "count.txt")
		api.AwaitStatus("idle")

		api.Say(command)
		second := w.AwaitPrompt(id, "echo x >> count.txt")
		if second.Text != first.Text {
			w.T.Fatalf("the two prompts should look the same: %q, %q", first.Text, second.Text)
		}
		tap.refuses("has changed", answering(w, id, first, "Yes")...)
		w.MustPerch(withText(answering(w, id, second, "No"), "once is enough\nreally\\")...)
		awaitRecorded(w, api, `once is enough\nreally\\`)
		if count, _ := os.ReadFile(rig.Home + "/api/count.txt"); string(count) != "x\n" {
			w.T.Fatalf("the command should have run once: %q", count)
		}

		api.Say("do:two")
		one := w.AwaitPrompt(id, "touch one.txt")
		tap.types(probe+"1", answering(w, id, one, "Yes")...)
		two := w.AwaitPrompt(id, "touch two.txt")
		tap.refuses("has changed", answering(w, id, one, "Yes")...)

		// The person has begun a reason, where a digit would be text.
		api.Type(rig.Tab)
		api.AwaitScreen("Yes, and tell Claude")
		tap.refuses("begun to type", answering(w, id, w.AwaitPrompt(id, "touch two.txt"), "No")...)
		api.Type(rig.Tab)
		api.AwaitScreen("tab to amend")
		tap.types(probe+"4", answering(w, id, two, "No")...)
		api.AwaitStatus("idle")
		if !exists("one.txt") || exists("two.txt") {
			w.T.Fatal("only one.txt was approved")
		}

		api.Say("do:write")
		tap.types(probe+"1", answering(w, id, w.AwaitPrompt(id, "create new.txt"), "Yes")...)
		awaitFile(w, "new.txt")
		api.AwaitStatus("idle")
		api.Say(`do:tool Edit {"file_path":"/home/user/api/new.txt","old_string":"hello","new_string":"goodbye"}`)
		tap.types(probe+"1", answering(w, id, w.AwaitPrompt(id, "+goodbye"), "Yes")...)
		w.Eventually("the edit", func() bool { return w.Must("cat", rig.Home+"/api/new.txt") == "goodbye" })
	})
}

func TestASmallPaneAndAPromptHeldBack(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		tap := tappedTmux(w)
		api := w.Claude("api")
		id := idOf(w, api)

		api.Say("do:slow do:bash touch held.txt")
		api.Type("a draft")
		api.AwaitScreen("a draft")
		// The person types Z, and nothing else may arrive.
		stop, stopped := make(chan struct{}), make(chan struct{})
		go func() {
			defer close(stopped)
			for {
				select {
				case <-stop:
					return
				case <-time.After(100 * time.Millisecond):
					api.Type("Z")
				}
			}
		}()
		w.Release("held.txt")
		api.AwaitScreen("Send or clear your message")
		api.AwaitStatus("waiting")
		var answer, send rig.Result
		typed := tap.during(func() {
			answer = w.Perch("answer", id, "1", "--fingerprint", "0")
			send = w.Perch("send", id, "hello")
		})
		close(stop)
		<-stopped
		if strings.Trim(typed, "Z") != "" || answer.Code != 3 || !strings.Contains(answer.Stderr, "held back") || send.Code != 3 {
			w.T.Fatalf("typed %q\nanswer: %v\nsend: %v", typed, answer, send)
		}
		api.AwaitScreen("a draftZ")
		api.Type(strings.Repeat("\x15", 4)) // erases the draft, a line at a time, which lets the prompt open
		tap.types(probe+"1", answering(w, id, w.AwaitPrompt(id, "touch held.txt"), "Yes")...)
		awaitFile(w, "held.txt")
		api.AwaitStatus("idle")
		api.AwaitScreen("? for shortcuts")

		w.Tmux().Run("resize-window", "-t", api.Pane.ID, "-x", "44", "-y", "16")
		command := "touch"
		for i := range 60 {
			command += fmt.Sprintf(" file%d.txt", i)
		}
		w.MustPerch("send", id, "do:bash "+command)
		tall := w.AwaitPrompt(id, command)
		if strings.Contains(api.Screen(), "file0.txt") || tall.Partial {
			w.T.Fatalf("the command should be taller than the pane, and given whole: %+v", tall)
		}
		w.MustPerch(withText(answering(w, id, tall, "No"), strings.Repeat("far too many files, ", 5)+"sorry")...)
		awaitRecorded(w, api, "far too many files, sorry")

		w.MustPerch("send", id, "do:ask")
		w.MustPerch(withText(answering(w, id, w.AwaitPrompt(id, "Which colour"), "Type something"), "A narrow shade of teal")...)
		awaitRecorded(w, api, "A narrow shade of teal")
	})
}

func TestQuestionsAndAPlan(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		tap := tappedTmux(w)
		api := w.Claude("api", "--permission-mode", "plan")
		id := idOf(w, api)
		question := func(text string, multiple bool, labels ...string) string {
			for i, label := range labels {
				labels[i] = fmt.Sprintf(`{"label":%q,"description":"d"}`, label)
			}
			return fmt.Sprintf(`{"question":%q,"header":"H","multiSelect":%t,"options":[%s]}`, text, multiple, strings.Join(labels, ","))
		}
		ask := func(questions ...string) {
			api.Say(`do:tool AskUserQuestion {"questions":[` + strings.Join(questions, ",") + `]}`)
		}

		api.Say("do:ask")
		colour := w.AwaitPrompt(id, "Which colour")
		tap.refuses("needs text", answering(w, id, colour, "Type something")...)
		tap.types(probe+"2", answering(w, id, colour, "Blue")...)
		awaitRecorded(w, api, `be?":"Blue"`)

		ask(question("Checks?", true, "Lint", "Vet", "Race"), question("Licence?", false, "MIT", "BSD"), question("Extras?", true, "Docs", "Icons"))
		checks := w.AwaitPrompt(id, "Checks?")
		if next := w.MustPerch(answering(w, id, checks, "Lint", "Race")...); !strings.Contains(next, "Licence?") {
			w.T.Fatalf("the next question should follow: %q", next)
		}
		tap.refuses("has changed", answering(w, id, checks, "Lint")...)
		w.MustPerch(withText(answering(w, id, w.AwaitPrompt(id, "Licence?"), "Type something"), "1. ISC, søren's pick")...)
		w.MustPerch(withText(answering(w, id, w.AwaitPrompt(id, "Extras?"), "Icons", "Type something"), "Sounds")...)
		awaitRecorded(w, api, `{"Checks?":"Lint, Race","Licence?":"1. ISC, søren's pick","Extras?":"Icons, Sounds"}`)

		api.WritePlan("# Split the parser\n\n" + strings.Repeat("1. Move the **lexer**\n", 60) + "1. Test it\n")
		api.Say("do:tool ExitPlanMode {}")
		w.MustPerch(withText(answering(w, id, w.AwaitPrompt(id, "Test it"), "Tell Claude"), "Keep the lexer")...)
		awaitRecorded(w, api, "Keep the lexer")
		api.Say("do:plan")
		tap.types(probe+"2", answering(w, id, w.AwaitPrompt(id, "Split the parser"), "Yes, manually")...)
		api.AwaitScreen("manual mode on")
	})
}

// Only their place in the queue tells their prompts apart.
func TestTwoSubagentsThatAskTheSame(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		tap := tappedTmux(w)
		api := w.Claude("api")
		id := idOf(w, api)
		const task = "do:slow do:bash echo x >> count.txt; tail -f a.txt"
		for i := range 2 {
			api.Say(fmt.Sprintf(`do:tool Agent {"description":"sub %d","subagent_type":"general-purpose","prompt":%q}`, i, task))
			w.Eventually("the subagent to start", func() bool { return w.Model.Heard(task) == 2*(i+1) })
			w.Eventually("the turn to end", func() bool { return strings.Count(api.Screen(), model.AfterTool) == i+1 })
		}
		w.Release(task)
		first := w.AwaitPrompt(id, "echo x")
		tap.types(probe+"1", answering(w, id, first, "Yes")...)
		w.AwaitPrompt(id, "Number 2 in the queue")
		tap.refuses("has changed", answering(w, id, first, "Yes")...)
	})
}
