package watch

import (
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"perch/core/store/config"
)

// saveGrace lets an editor finish: midway through a save the file is empty or gone, which would mean no settings.
const saveGrace = 100 * time.Millisecond

// LoginItem says whether perch starts at login. Whoever changes that also touches the state file.
type LoginItem interface {
	// Path is the file that says so, or empty.
	Path() string
	IsOn() bool
}

// settings is the loop's view of the settings file and the login item.
type settings struct {
	*config.Loaded
	// paths are the file, its folder, and the same for where it links to.
	paths []string
	due   time.Time
	// changed is set until the views have been woken, since they too go by the settings.
	changed bool
	atLogin bool
}

func (w *Watcher) takeSettings() {
	s, loaded := &w.settings, w.Settings.Current()
	if s.Loaded != nil && !reflect.DeepEqual(s.Settings, loaded.Settings) {
		s.changed = true
		for _, source := range w.sources {
			source.due = true
		}
	}
	s.Loaded, s.paths = loaded, nil
	if w.Settings != nil {
		s.paths = []string{w.Settings.Path, filepath.Dir(w.Settings.Path)}
		if target, err := filepath.EvalSymlinks(w.Settings.Path); err == nil && target != w.Settings.Path {
			s.paths = append(s.paths, target, filepath.Dir(target))
		}
	}
}

func (w *Watcher) reloadSettings() {
	if w.Settings == nil {
		return
	}
	if !w.Settings.Reload() {
		w.settings.due = time.Now().Add(saveGrace)
	}
	w.takeSettings()
}

// followSettings takes in what has changed, and returns the paths to watch.
func (w *Watcher) followSettings(now time.Time, changed map[string]bool) []string {
	s := &w.settings
	if slices.ContainsFunc(s.paths, func(path string) bool { return changed[path] }) {
		s.due = now.Add(saveGrace)
	} else if !s.due.IsZero() && !now.Before(s.due) {
		s.due = time.Time{}
		w.reloadSettings()
	}
	if w.Login == nil {
		return s.paths
	}
	item := w.Login.Path()
	if !w.hasPublished() || changed[item] || changed[w.State.Path()] {
		s.atLogin = w.Login.IsOn()
	}
	if item == "" {
		return s.paths
	}
	return slices.Concat(s.paths, []string{item})
}
