package config

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"perch/core/store/tomlfile"
	"perch/core/sys/files"
)

//go:embed template.toml
var template string

// File is config.toml. It is read when first asked for, and is safe for concurrent use. A nil File gives the defaults.
type File struct {
	Path string
	// LastGood is where to keep a copy of the last content that parsed, for the next process to fall back on.
	LastGood string
	Home     string
	Names    Names

	mu     sync.Mutex
	loaded *Loaded
	// content is what loaded was made of.
	content []byte
}

// Loaded is the outcome of reading the file.
type Loaded struct {
	Settings
	// Found is unset when there is no file.
	Found bool
	// Skipped holds the bad entries. The rest applies.
	Skipped []tomlfile.Fault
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
	for _, fault := range l.Skipped[:min(len(l.Skipped), most)] {
		problems = append(problems, brief(fault))
	}
	if more := len(l.Skipped) - most; more > 0 {
		problems = append(problems, fmt.Sprintf("skipped %d more entries; `perch config check` lists them", more))
	}
	return problems
}

// brief leaves out the folder, so that the line and the cure fit in a menu.
func brief(err error) string {
	if fault, ok := errors.AsType[tomlfile.Fault](err); ok {
		fault.Path = filepath.Base(fault.Path)
		return fault.Error()
	}
	return err.Error()
}

// Current returns the settings in force.
func (f *File) Current() *Loaded {
	if f == nil {
		return &Loaded{Settings: Defaults()}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.loaded == nil {
		f.loaded = f.load()
	}
	return f.loaded
}

// Reload reads the file again.
func (f *File) Reload() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.loaded = f.load()
}

func (f *File) load() *Loaded {
	content, err := tomlfile.Read(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		if target, linkErr := os.Readlink(f.Path); linkErr == nil {
			err = fmt.Errorf("%s is a link to %s, which is missing", f.Path, target)
		} else {
			_ = os.Remove(f.LastGood)
			return &Loaded{Settings: Defaults()}
		}
	}
	// A fault may have been cured outside the file, by installing a program.
	if err == nil && f.loaded != nil && f.loaded.Found && len(f.loaded.Problems()) == 0 && bytes.Equal(content, f.content) {
		return f.loaded
	}
	f.content = content
	loaded := &Loaded{Found: true, Err: err}
	if err == nil {
		loaded.Settings, loaded.Skipped, loaded.Err = f.parse(content)
	}
	kept, _ := tomlfile.Read(f.LastGood)
	switch {
	case loaded.Err != nil && f.loaded != nil:
		loaded.Settings = f.loaded.Settings
	case loaded.Err != nil:
		loaded.Settings, _, _ = f.parse(kept)
	case f.LastGood != "" && !bytes.Equal(kept, content) && os.MkdirAll(filepath.Dir(f.LastGood), 0o700) == nil:
		_ = files.Replace(f.LastGood, content, 0o600)
	}
	return loaded
}

func (f *File) parse(content []byte) (Settings, []tomlfile.Fault, error) {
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
