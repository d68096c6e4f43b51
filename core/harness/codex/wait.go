package codex

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/text"
)

// lookAtQuestion paces the wait for the answer to a question asked in mid-turn.
const lookAtQuestion = time.Second

// atPrompt is the verdict on a wait. Neither the request nor its answer is written, so the records name
// the call that asks only if there is no other. Found is unset while they have no call that could ask.
func (c *conversation) atPrompt(need agent.Need) (v harness.Verdict, found bool) {
	v = harness.Verdict{State: agent.Waiting, Need: need, Since: c.touchedAt, Wait: c.startedAt.String(), ByScreen: &harness.ByScreen{}}
	calls := slices.DeleteFunc(slices.Concat(c.detached, c.pending), func(k call) bool { return (k.questions > 0) != (need == agent.NeedQuestion) })
	if len(calls) == 0 {
		return v, false
	}
	open, waiting, repeats := candidates(calls)
	v.Since = c.batch.at
	v.Wait = fmt.Sprint(c.batch.id, " ", repeats)
	v.ByScreen.Open = open
	v.Queued = waiting > 1
	if only := calls[0]; len(calls) == 1 && len(only.steps) == 1 {
		v.Detail = only.summary
		if !only.script && only.questions <= 1 {
			v.Call = open[0].Call
			v.ByScreen = nil
		}
	}
	return v, true
}

// candidates returns each different step of the calls, and how many steps have yet to end.
// Repeats counts the ended ones that have a twin, which is all that tells the twins' prompts apart.
func candidates(calls []call) (open []harness.OpenCall, waiting, repeats int) {
	var steps []step
	for _, k := range calls {
		for _, s := range k.steps {
			steps = append(steps, s)
			same := slices.IndexFunc(open, func(o harness.OpenCall) bool { return o.Text == s.command && o.Detail == s.summary })
			if same < 0 {
				open = append(open, harness.OpenCall{Call: agent.Call{ID: k.id, Text: s.command, Command: s.plain}, Detail: s.summary})
			} else if !s.plain {
				open[same].Command = false
			}
		}
	}
	for i, s := range steps {
		if !s.ran {
			waiting++
		} else if slices.ContainsFunc(steps[i+1:], func(twin step) bool { return twin.command == s.command }) {
			repeats++
		}
	}
	if slices.ContainsFunc(calls, func(k call) bool { return len(k.steps) == 0 }) {
		// What that script asks may only begin like another's command.
		open = nil
	}
	return open, waiting, repeats
}

// together is the verdict on the threads that wait in one terminal, which shows their prompts one by one.
func together(waits []harness.Verdict) harness.Verdict {
	v := waits[0]
	v.Call = agent.Call{}
	v.ByScreen = &harness.ByScreen{}
	if len(waits) > 1 {
		v.Detail = ""
		v.Queued = true
	}
	var open []harness.OpenCall
	for _, w := range waits {
		switch {
		case w.ByScreen == nil:
			open = append(open, harness.OpenCall{Call: w.Call, Detail: w.Detail})
		case len(w.ByScreen.Open) == 0:
			// What that thread asks may only begin like another's command.
			return v
		default:
			open = append(open, w.ByScreen.Open...)
		}
	}
	v.ByScreen.Open = open
	return v
}

// question is one that was asked in mid-turn. Codex offers it until the turn ends or the person sends a message.
type question struct {
	Title   string   `json:"title"`
	Options []string `json:"options"`

	// callID and index are how an answer names it.
	callID string
	index  int
	at     time.Time
}

func (q question) verdict() harness.Verdict {
	return harness.Verdict{
		State: agent.Waiting, Need: agent.NeedQuestion, Detail: harness.Truncate(text.Line(q.Title)), Since: q.at, Wait: q.callID, Question: q.prompt(),
	}
}

// prompt is the question as the screen shows it once it is opened.
func (q question) prompt() *agent.Prompt {
	p := &agent.Prompt{Text: text.Block(q.Title)}
	for i, label := range q.Options {
		p.Options = append(p.Options, agent.Option{Number: i + 1, Label: text.Line(label)})
	}
	own := agent.Option{Number: len(q.Options) + 1, Label: otherAnswer, NeedsText: true}
	if len(q.Options) == 0 {
		own.Label = freeAnswer
	}
	p.Options = append(p.Options, own)
	return p
}

// byQuestion is the verdict on a turn under way that has asked questions, if one is still open.
// An answer is not written until the model's next step, and a skip never, so the screen has the last word.
func (t *thread) byQuestion(p *pass, viewer *process) (v harness.Verdict, open bool) {
	c := &t.conversation
	if len(c.questions) == 0 {
		return v, false
	}
	count := len(c.questions)
	if viewer != nil {
		drawn := c.questions[count-1].at.Add(callGrace)
		if p.Within(callGrace, c.questions[count-1].at) || !viewer.look.Follow(&p.Pass, viewer.Process, lookAtQuestion, drawn) {
			return v, true
		}
		if viewer.look.Readable {
			s := viewer.screen()
			view := s.view()
			if view.Shows != harness.ShowsOther {
				count = min(count, s.openQuestions())
			}
			if view.Box.Busy {
				c.dismissed = count == 0
			} else if c.dismissed {
				count = 0
			}
		}
	}
	if count == 0 {
		return v, false
	}
	// Questions are mostly answered in order. An open one names itself.
	v = c.questions[len(c.questions)-count].verdict()
	v.ByScreen = &harness.ByScreen{}
	return v, true
}

// takeAnswers closes the questions that a message of the person's answers. Any other message closes them all.
func (c *conversation) takeAnswers(message string) {
	answers := answersIn(message)
	c.questions = slices.DeleteFunc(c.questions, func(q question) bool {
		name := fmt.Sprintf("%q,%d]", q.callID, q.index)
		return len(answers) == 0 || slices.ContainsFunc(answers, func(a answer) bool { return strings.HasSuffix(a.ID, name) })
	})
}
