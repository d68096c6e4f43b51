package watch

import (
	"cmp"
	"errors"
	"slices"

	"perch/core/agent"
	"perch/core/sys/text"
)

// problems gathers the loop's own problems after the observers'.
func (w *Watcher) problems(found []agent.Problem) []agent.Problem {
	problems := append([]agent.Problem{}, found...)
	add := func(source string, err error) {
		if err != nil {
			problems = append(problems, agent.Problem{Source: source, Message: err.Error()})
		}
	}
	add("state", w.stateFile.problem())
	for _, message := range w.settings.Problems() {
		problems = append(problems, agent.Problem{Source: "settings", Message: message})
	}
	if w.settings.fileReader.slow {
		add("settings", errors.New("the settings are slow to read, so the earlier ones stay in force"))
	}
	add("files", w.files.Problem())
	add("processes", w.scanErr)
	for source, failure := range w.reported {
		add(source, failure)
	}
	for _, pl := range w.placements {
		if pl.err != nil {
			add(string(pl.err.Kind), pl.err)
		}
	}
	for i := range problems {
		problems[i].Message = text.Cut(text.Line(problems[i].Message), 500)
	}
	slices.SortFunc(problems, func(a, b agent.Problem) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(problems)
}

// writeLog keeps the latest of what a bad disk refuses, for the next try.
func (w *Watcher) writeLog() {
	const mostUnlogged = 100
	w.unlogged = w.unlogged[max(len(w.unlogged)-mostUnlogged, 0):]
	for len(w.unlogged) > 0 && w.Log.Output(1, w.unlogged[0].Source+": "+w.unlogged[0].Message) == nil {
		w.unlogged = w.unlogged[1:]
	}
}

// SetProblem shows a lasting failure of another part of perch as a problem. Nil clears it.
func (w *Watcher) SetProblem(source string, failure error) {
	w.post(func() { w.reported[source] = failure })
}
