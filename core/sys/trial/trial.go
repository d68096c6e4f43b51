package trial

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/core/sys/doctor"
	"perch/core/sys/files"
	"perch/core/sys/fswatch"
	"perch/core/sys/proc"
	"perch/core/sys/run"
)

// eventWait is how long the system may take to tell of something that has happened.
const eventWait = 10 * time.Second

// Processes is the means by which perch follows agents.
type Processes struct {
	Table     proc.Table
	Scan      func() ([]proc.Process, error)
	AwaitExit func(context.Context, proc.Ref) bool
}

// Try starts perch's own program on a terminal in dir, and follows it as it would an agent.
func (p Processes) Try(ctx context.Context, runner run.System, self, dir string) []doctor.Finding {
	notFound := func(detail, cure string, cause error) []doctor.Finding {
		return []doctor.Finding{doctor.Fail("process", detail, cure, cause), doctor.Skip("exit", "no process was found")}
	}
	const restart = "If perch was moved or removed, quit it and start it again."
	_, _ = p.Scan() // the first scan reads everything, and the later ones are on trial
	child := NewChild(dir)
	cmd, err := runner.Prepare(ctx, run.Command{Argv: child.Argv(self), Dir: dir})
	if err != nil {
		return notFound("cannot run "+self, restart, err)
	}
	hangUp, err := startOnTerminal(cmd)
	if err != nil {
		return notFound("cannot start "+self+" on a terminal", restart, err)
	}
	defer hangUp()
	defer func() { _ = cmd.Process.Kill() }()
	go func() { _ = cmd.Wait() }()
	if _, started := child.Await(ctx); !started {
		return notFound(self+" did not start", restart, nil)
	}

	var found proc.Process
	if !doctor.Await(ctx, eventWait, func() bool {
		fresh, _ := p.Scan()
		i := slices.IndexFunc(fresh, func(p proc.Process) bool { return p.PID == cmd.Process.Pid })
		if i >= 0 {
			found = fresh[i]
		}
		return i >= 0
	}) {
		return notFound("a new process was not found", "Run perch outside any sandbox or container.", nil)
	}
	process := doctor.Pass("process", "a new one was found, with its name, terminal, arguments and folder")
	if wrong := p.misread(found, child.Argv(self), dir); len(wrong) > 0 {
		process = doctor.Fail("process", "a new one was found, but not its "+strings.Join(wrong, ", "), doctor.ReportIt, nil)
	}
	return []doctor.Finding{process, p.tryExit(ctx, found.Ref, child)}
}

// misread names what the table has wrong about a child.
func (p Processes) misread(found proc.Process, argv []string, dir string) (wrong []string) {
	// Systems cut a long name short.
	if name := proc.BareName(found.Name); name == "." || !strings.HasPrefix(proc.BareName(argv[0]), name) && !strings.HasPrefix(proc.BareName(files.Resolve(argv[0])), name) {
		wrong = append(wrong, "name")
	}
	if found.TTY == "" {
		wrong = append(wrong, "terminal")
	}
	if args, _ := p.Table.Args(found.PID); len(args) == 0 || !slices.Equal(args[1:], argv[1:]) {
		wrong = append(wrong, "arguments")
	}
	if cwd, err := p.Table.Cwd(found.PID); err != nil || files.Resolve(cwd) != files.Resolve(dir) {
		wrong = append(wrong, "folder")
	}
	return wrong
}

func (p Processes) tryExit(ctx context.Context, ref proc.Ref, child Child) doctor.Finding {
	ctx, cancel := context.WithTimeout(ctx, eventWait)
	defer cancel()
	ended := make(chan bool, 1)
	go func() { ended <- p.AwaitExit(ctx, ref) }()
	// The pause lets the watch begin, so that it is the event that tells.
	select {
	case <-ended:
		return doctor.Fail("exit", "a running process was taken for ended", doctor.ReportIt, nil)
	case <-time.After(100 * time.Millisecond):
	}
	child.End()
	if !<-ended {
		return doctor.Fail("exit", "its end was not noticed", doctor.ReportIt, nil)
	}
	return doctor.Pass("exit", "its end was noticed")
}

// TryFileEvents changes a file in dir in the ways that agents do. It never polls, so only an event passes.
func TryFileEvents(ctx context.Context, dir string) doctor.Finding {
	const name = "file events"
	path := filepath.Join(dir, "watched")
	write := func() error { return files.Write(path, []byte("perch")) }
	replace := func() error { return files.Replace(path, []byte("perch"), 0o600) }
	if err := write(); err != nil {
		return doctor.Fail(name, "cannot write in "+dir, "Free some space there.", err)
	}
	watcher := fswatch.New()
	defer watcher.Close()
	watcher.Watch([]string{path})
	heard := func(limit time.Duration) bool {
		return doctor.Await(ctx, limit, func() bool { return watcher.Take()[path] })
	}
	heard(eventWait) // a path is reported once when its watch begins
	for _, change := range []func() error{write, replace, write} {
		// What is left of the last change must not pass for this one.
		for heard(100*time.Millisecond) && ctx.Err() == nil {
			continue
		}
		if err := errors.Join(watcher.Problem(), change()); err != nil || !heard(eventWait) {
			return doctor.Fail(name, "a change to a file gave no event, so states are up to two seconds late",
				"On Linux, raise fs.inotify.max_user_watches and fs.inotify.max_user_instances with sysctl. Elsewhere, keep your home folder on a local disk.", err)
		}
	}
	return doctor.Pass(name, "a file was written, replaced and written again")
}

// MissingFolders counts the folders on the PATH of an environment that another PATH does not lead to.
func MissingFolders(path string, environ []string) (missing int) {
	var has []string
	for _, dir := range filepath.SplitList(path) {
		// Version managers such as fnm make a new link to the same folder for each shell.
		has = append(has, files.Resolve(dir))
	}
	var wanted string
	for _, entry := range environ {
		if value, isPath := strings.CutPrefix(entry, "PATH="); isPath {
			wanted = value
		}
	}
	for _, dir := range filepath.SplitList(wanted) {
		if _, err := os.Stat(dir); err == nil && filepath.IsAbs(dir) && !slices.Contains(has, files.Resolve(dir)) {
			missing++
		}
	}
	return missing
}
