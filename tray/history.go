package tray

import (
	"slices"
	"time"

	"perch/core/store/history"
	"perch/core/sys/text"
)

// HistoryRows is how many entries the History submenu shows.
const HistoryRows = 8

const (
	historyLabel = "History"
	historyWidth = 60
)

// withHistory fills the History submenu. Its lines have times and not ages, so they change only with the history. A click shows one whole.
func (p picture) withHistory(recent []history.Entry, now time.Time) picture {
	submenu := &p.blocks[slices.IndexFunc(p.blocks, func(b block) bool { return b.submenu == historyLabel })]
	for _, e := range recent {
		at := e.At.In(now.Location())
		layout := "15:04"
		if at.Format(time.DateOnly) != now.Format(time.DateOnly) {
			layout = "Jan 2 15:04"
		}
		submenu.entries = append(submenu.entries, entry{
			label: text.Fit(at.Format(layout)+" "+text.Cut(e.Who(), historyWidth/3)+dot+e.Describe(), historyWidth),
			does:  command{verb: verbTell, title: e.Who() + " at " + at.Format(layout), body: text.Sentence(e.Describe())},
		})
	}
	// The submenu is always there, so that its first entry moves no line under the pointer.
	if len(recent) == 0 {
		submenu.entries = []entry{{label: "Nothing has been recorded"}}
	}
	if len(recent) == HistoryRows {
		submenu.entries = append(submenu.entries, entry{label: "and more: see perch log"})
	}
	return p
}
