package config

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"perch/core/store/tomlfile"
	"perch/core/sys/files"
	"perch/core/sys/text"
)

//go:embed template.toml
var template string

// saveTime is how long an editor may leave the file empty or missing in the middle of a save.
const saveTime = 2 * time.Second

// File is config.toml. It is read when first asked for, and is safe for concurrent use. A nil File gives the defaults.
type File struct {
	Path string
	// LastGood is where to keep a copy of the last content that parsed, for the next process to fall back on.
	LastGood string
	Home     string
	Names    Names

	mu     sync.Mutex
	loaded atomic.Pointer[Loaded]
	// content is what loaded was made of.
	content []byte
	// everSettled is unset while loaded only stands in for a file that is being saved.
	everSettled bool
}

// Loaded is the outcome of reading the file.
type Loaded struct {
	Settings
	// Found is unset when there is no file.
	Found bool
	// Mistakes holds the bad entries and the lines that are not UTF-8. The rest applies.
	Mistakes []tomlfile.Mistake
	// Err is why none of the file applies. Settings is then the last good ones.
	Err error
}

// Problems words all that is wrong, the first few in full.
func (l *Loaded) Problems() []string {
	const most = 5
	if l.Err != nil {
		return []string{brief(l.Err) + ". The last good settings stay in force"}
	}
	var problems []string
	for _, mistake := range l.Mistakes[:min(len(l.Mistakes), most)] {
		problems = append(problems, brief(mistake))
	}
	if more := len(l.Mistakes) - most; more > 0 {
		problems = append(problems, fmt.Sprintf("skipped %d more entries; `perch config check` lists them", more))
	}
	return problems
}

// brief leaves out the folder, so that the line and the cure fit in a menu.
func brief(err error) string {
	if mistake, ok := errors.AsType[tomlfile.Mistake](err); ok {
		mistake.Path = filepath.Base(mistake.Path)
		return mistake.Error()
	}
	return err.Error()
}

// Current returns the settings in force.
func (f *File) Current() *Loaded {
	if f == nil {
		return &Loaded{Settings: Defaults()}
	}
	// A reload can hang, on a folder that a rule names, so only the first read is waited for.
	if loaded := f.loaded.Load(); loaded != nil {
		return loaded
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.loaded.Load() == nil {
		f.load()
	}
	return f.loaded.Load()
}

// Reload reads the file again. It reports false if an editor may be midway through a save:
// the settings in force then stay, and the caller should soon try again.
func (f *File) Reload() (settled bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.load()
}

func (f *File) load() (settled bool) {
	content, found, err := f.read()
	if err == nil && strings.TrimSpace(text.Decode(content)) == "" && f.justChanged() {
		f.loaded.CompareAndSwap(nil, &Loaded{Settings: Defaults(), Found: found})
		return false
	}
	// A mistake may have been cured outside the file, by installing a program.
	if err == nil && f.everSettled && f.loaded.Load().Found == found && len(f.loaded.Load().Problems()) == 0 && bytes.Equal(content, f.content) {
		return true
	}
	loaded := &Loaded{Settings: Defaults(), Found: found, Err: err}
	if err == nil && found {
		loaded.Settings, loaded.Mistakes, loaded.Err = f.parse(content)
	}
	if loaded.Err != nil {
		loaded.Settings = f.lastGood()
	} else if err := f.keep(content); err != nil {
		slog.Warn("cannot keep a copy of the last good settings", "error", err)
	}
	if f.everSettled && !bytes.Equal(content, f.content) {
		// A mistake's message can quote a value, which may be a secret.
		slog.Info("settings changed", "usable", loaded.Err == nil, "mistakes", len(loaded.Mistakes))
	}
	f.loaded.Store(loaded)
	f.content = content
	f.everSettled = true
	return true
}

func (f *File) read() (content []byte, found bool, err error) {
	content, err = tomlfile.Read(f.Path)
	if !errors.Is(err, fs.ErrNotExist) {
		return content, true, err
	}
	if target, err := os.Readlink(f.Path); err == nil {
		return nil, true, fmt.Errorf("%s is a link to %s, which is missing", f.Path, target)
	}
	return nil, false, nil
}

// justChanged reports whether the file was written, or may have been removed, within saveTime.
func (f *File) justChanged() bool {
	info, err := os.Stat(f.Path)
	if err != nil {
		info, err = os.Stat(filepath.Dir(f.Path))
	}
	return err == nil && time.Since(info.ModTime()).Abs() < saveTime
}

func (f *File) lastGood() Settings {
	if f.everSettled {
		return f.loaded.Load().Settings
	}
	// With no copy, or one that does not parse, these are the defaults.
	kept, _ := tomlfile.Read(f.LastGood)
	settings, _, _ := f.parse(kept)
	return settings
}

// keep makes content the last good one.
func (f *File) keep(content []byte) error {
	kept, _ := tomlfile.Read(f.LastGood)
	switch {
	case f.LastGood == "" || bytes.Equal(kept, content):
		return nil
	case len(content) == 0:
		return os.Remove(f.LastGood)
	}
	if err := os.MkdirAll(filepath.Dir(f.LastGood), 0o700); err != nil {
		return err
	}
	return files.Replace(f.LastGood, content, 0o600)
}

func (f *File) parse(content []byte) (Settings, []tomlfile.Mistake, error) {
	s := Defaults()
	source := tomlfile.Source{Path: f.Short(), Content: content, Home: f.Home}
	skipped, err := tomlfile.Parse(source, func(t *tomlfile.Table) { s.read(t, f.Names) })
	return s, skipped, err
}

// Short returns the file's path with ~ for the home folder.
func (f *File) Short() string {
	if rest, ok := strings.CutPrefix(f.Path, f.Home+string(filepath.Separator)); ok && f.Home != "" {
		return filepath.Join("~", rest)
	}
	return f.Path
}

// Init writes a file in which every setting is explained and commented out. It reports false, and
// changes nothing, if there is one already.
func (f *File) Init() (bool, error) {
	if _, err := os.Lstat(f.Path); err == nil {
		return false, nil
	}
	if err := os.MkdirAll(filepath.Dir(f.Path), 0o700); err != nil {
		return false, err
	}
	return true, files.Replace(f.Path, []byte(template), 0o600)
}
