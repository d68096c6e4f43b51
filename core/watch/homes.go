package watch

import (
	"log/slog"
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/store/state"
)

// keepUnusedHomeFor is how long a stored config folder may go with no process and no row. It outlasts the start of an agent.
const keepUnusedHomeFor = 30 * time.Second

// rememberHomes stores the config folders that a program uses, and drops those that it has stopped using,
// since scripts make throwaway ones and each is watched. It returns when the next is to be dropped.
func (w *Watcher) rememberHomes(now time.Time, s *source) (due time.Time) {
	name := s.observer.Name()
	stored := w.stateFile.current.Homes[name]
	// One that the settings name is forgotten when they no longer do.
	inUse := without(s.report.Homes, slices.Concat(w.settings.Folders[name], w.settings.folderTargets[name]))
	if len(without(inUse, stored)) > 0 {
		w.save(func(stored *state.State) { stored.AddHomes(name, inUse) })
	}

	unusedSince := map[string]time.Time{}
	var expired []string
	for _, dir := range without(stored, slices.Concat(s.report.Homes, w.launchedHomes())) {
		unusedSince[dir] = agent.Earliest(s.unusedSince[dir], now)
		switch limit := unusedSince[dir].Add(keepUnusedHomeFor); {
		case now.Before(limit):
			due = agent.Earliest(due, limit)
		case !s.report.Reading: // a folder that is slow to read may yet have rows
			expired = append(expired, dir)
		}
	}
	s.unusedSince = unusedSince
	if len(expired) > 0 {
		w.save(func(stored *state.State) { stored.DropHomes(name, expired) })
		w.log.add(slog.LevelInfo, "dropped unused config folders", "harness", name, "count", len(expired))
		s.due = true
		return now
	}
	return due
}

// launchedHomes returns the config folders of the agents that perch launched and that have not ended.
func (w *Watcher) launchedHomes() (dirs []string) {
	for _, record := range w.stateFile.current.Owned {
		if record.Run.Outcome == "" {
			dirs = append(dirs, record.Home)
		}
	}
	return dirs
}

func without(all, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(unwanted, s) })
}
