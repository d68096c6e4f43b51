package harness

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"perch/core/agent"
	"perch/core/store/config"
	"perch/core/sys/doctor"
	"perch/core/sys/files"
	"perch/core/sys/proc"
	"perch/core/sys/run"
)

// Spec describes an agent program. It has either FindLog or Watch.
type Spec struct {
	// Name is the `harness` of its rows and what a person types to run it. Title is its name in a sentence.
	Name, Title string
	// Processes holds the names that the process table may give it, without .exe. A name may end in *.
	Processes []string
	// OwnArgs returns the arguments after the program, if it is this one. With none, the first must be one of Processes.
	OwnArgs func(argv []string) (args []string, ours bool)
	Args    Syntax
	// Variables names those that Process.Env holds.
	Variables []string
	// Relaunches is set for a program with FindLog that starts itself again as its own child. Those processes have one row.
	Relaunches bool
	// Inspect may add to what is known of a new process, or turn it down. It may block.
	Inspect func(table proc.Table, pr *Process) (ours bool)
	Home    Folder
	Launch  Launch
	Driver  Driver
	// StartupQuestion says what a dialog asks that comes before the first prompt. With none, the Driver's dialogs count.
	StartupQuestion func(d Display) string

	// Allow, if set, words the rule that lets a command run unasked.
	Allow func(Approval) (agent.AllowRule, bool)

	// Decode returns a decoder for the log at that path. It gives `perch read` its turns.
	Decode func(path string) Decoder
	// FindLog is for a program whose log tells its state. The kit does the rest.
	FindLog func(pr *Process) LogFinder
	// Watch is for a program with a better source. It returns what follows one config folder.
	Watch func(dir string) Home
	// Connects is set when its Homes make connections of their own, which makes its Observer a Listener.
	Connects bool
	// Folders, if any, are followed even while no process uses them, and so are those of News.Homes. The first is the usual one.
	// Those of News.Remembered are then followed too, for as long as they hold something.
	Folders []string
	// NamesAccounts gives rows an account while several folders have some. It needs Folders.
	NamesAccounts bool
	// Annotate, if set, may add to each report once all the folders' rows are in it. It must not block.
	Annotate func(p *Pass)
}

// Program returns the abilities that the description gives. A package may add more.
func (s Spec) Program(k Kit) Program {
	observer := s.Observer(k.Table, k.UserHome)
	observer.patience = folderPatience
	program := Program{Observer: observer, Steering: Steering{Driver: s.Driver}, TakesFolders: len(s.Folders) > 0}
	program.AllowRules = AllowRules{Home: s.Home, word: s.Allow}
	if s.Connects {
		program.Observer = &listeningObserver{SpecObserver: observer}
	}
	if s.Launch.Args != nil || s.Launch.ResumeArgs != nil {
		program.Starter = s.Launcher(k.UserHome)
	}
	if s.Decode != nil {
		program.Reader = LogReader(s.Decode)
	}
	return program
}

// Launcher returns what starts and resumes the program.
func (s Spec) Launcher(userHome string) Launcher { return Launcher{spec: s, userHome: userHome} }

// Runs reports whether the name of a process, or the path of a program, may be this one's.
func (s Spec) Runs(program string) bool {
	name := strings.TrimSuffix(proc.Unwrapped(filepath.Base(program)), ".exe")
	return run.Matches(s.Processes, name)
}

// Kit is what a program's package is given to make its Program.
type Kit struct {
	Table  proc.Table
	Runner run.Runner
	// UserHome is the home folder, and Version perch's own.
	UserHome, Version string
	// StateDir is the folder of perch's own files.
	StateDir string
	// Settings must not be read while the Program is being made: the words that they may use come from it.
	Settings *config.File
}

// Program is all that an agent program offers. Only the Observer is required.
type Program struct {
	Observer Observer
	Starter  Starter
	Steering
	// JobDoor leads to its background rows. The gate types into those only through Steering.Jobs.
	JobDoor Jobs
	// TerminalAdvice says how a session outside a multiplexer can be reached.
	TerminalAdvice string
	// NestingVariable makes it take a new terminal for part of the session that opened that.
	NestingVariable string
	// TakesFolders is set when its observer watches the config folders that the settings name.
	TakesFolders bool
	// AllowRules is what `perch log` suggests for the approvals that cost most.
	AllowRules AllowRules
	// Check adds lines to `perch doctor`.
	Check doctor.Check
}

// Steering is what it takes to read from a program's sessions and write to them. Any part may be nil.
type Steering struct {
	Driver   Driver
	Reader   Reader
	Jobs     Jobs
	Replayer Replayer
	Stopper  JobStopper
	// SessionVariable names a session to its tools, where a shared server runs them and so their ancestors do not.
	SessionVariable string
}

// Folder says where a program keeps its files.
type Folder struct {
	// Variable names a folder. Without it, Default is that folder's path in the home folder.
	Variable, Default string
	// Inside is set when the program keeps its files in a folder of this name within that one.
	Inside string
}

// Of returns the folder that a process uses, with its links followed.
func (f Folder) Of(table proc.Table, pid int, userHome string) (string, error) {
	env, err := table.Env(pid, f.Variable, files.HomeVariable())
	if err != nil {
		return "", err
	}
	s := Session{Env: env}
	if !filepath.IsAbs(f.named(env, userHome)) {
		s.Dir, err = table.Cwd(pid)
	}
	return f.For(s, userHome), err
}

// For is the same for a session that is about to start.
func (f Folder) For(s Session, userHome string) string {
	dir := f.named(s.Env, userHome)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(s.Dir, dir)
	}
	return files.Resolve(filepath.Join(dir, f.Inside))
}

func (f Folder) named(env map[string]string, userHome string) string {
	return cmp.Or(env[f.Variable], filepath.Join(cmp.Or(env[files.HomeVariable()], userHome), f.Default))
}

// Syntax describes a program's arguments. Each field is a list of flags or subcommands, with spaces between them.
type Syntax struct {
	// Valued holds the flags that take the next argument as their value.
	Valued string
	// NoSession holds what makes a process something with no row, and Headless what makes it a run with no person.
	NoSession, Headless string
	// App holds what makes it the server of an editor, which has the person.
	App string
}

// Args is the arguments that follow a program, up to any "--".
type Args struct {
	// All holds every argument, and Words those that are neither a flag nor its value.
	All, Words []string
	flags      map[string]string
}

// Parse reads arguments.
func (s Syntax) Parse(all []string) Args {
	args := Args{All: all, flags: map[string]string{}}
	valued := strings.Fields(s.Valued)
	for i := 0; i < len(all) && all[i] != "--"; i++ {
		if !strings.HasPrefix(all[i], "-") {
			args.Words = append(args.Words, all[i])
			continue
		}
		flag, value, joined := strings.Cut(all[i], "=")
		if !joined && slices.Contains(valued, flag) && i+1 < len(all) {
			i++
			value = all[i]
		}
		args.flags[flag] = value
	}
	return args
}

// Has reports whether any in a list of flags and subcommands is given. Only the first word can be a subcommand.
func (a Args) Has(list string) bool {
	return slices.ContainsFunc(strings.Fields(list), func(name string) bool {
		_, given := a.flags[name]
		return given || len(a.Words) > 0 && a.Words[0] == name
	})
}

// Value returns that of the first in a list of flags that has one.
func (a Args) Value(list string) string {
	for flag := range strings.FieldsSeq(list) {
		if value := a.flags[flag]; value != "" {
			return value
		}
	}
	return ""
}
