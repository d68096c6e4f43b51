package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

const (
	insideVar    = "PERCH_RIG_INSIDE"
	toolsVar     = "PERCH_RIG_TOOLS"
	artifactsVar = "PERCH_RIG_ARTIFACTS"
	// optionPrefix starts the variables that change a run, and so reach every world.
	optionPrefix = "PERCH_TEST_"
	// turnsVar names a folder through which packages that run side by side keep to worldsAtOnce.
	turnsVar     = "PERCH_RIG_TURNS"
	worldsAtOnce = 4

	// Bin comes first on the world's PATH, and holds perch and claude.
	Bin = Home + "/.local/bin"
	// RealTuios exists when the tests were started with a tuios on PATH. No package registry has one to install.
	RealTuios = "/rig/tuios"

	testBinary   = "/rig/test"
	artifactsDir = "/rig/artifacts"
	systemPath   = "/usr/bin:/bin:/usr/sbin:/sbin"
)

// runInSandbox runs this one test again under bubblewrap, and takes its result. Each companion runs beside it.
func runInSandbox(t *testing.T, companions ...func(*exec.Cmd) (stop func())) {
	t.Helper()
	skipUnlessWanted(t)
	t.Parallel()
	defer awaitTurn(t)()
	cmd, err := sandboxCommand(t)
	if err != nil {
		t.Fatal(err)
	}
	// Bubblewrap ends with the thread that started it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for _, start := range companions {
		defer start(cmd)()
	}
	out, err := cmd.CombinedOutput()
	for line := range strings.Lines(string(out)) {
		if !framing.MatchString(line) {
			fmt.Fprint(t.Output(), strings.TrimPrefix(line, "    "))
		}
	}
	switch {
	case err != nil:
		t.Fatalf("in the sandbox: %v", err)
	case strings.Contains(string(out), "--- SKIP: "+t.Name()+" "):
		t.SkipNow()
	case !strings.Contains(string(out), "--- PASS: "+t.Name()+" "):
		t.Fatal("the test did not run in the sandbox")
	}
}

// awaitTurn waits until fewer than worldsAtOnce run in all the packages that share a folder of turns.
func awaitTurn(t *testing.T) (done func()) {
	dir := os.Getenv(turnsVar)
	if dir == "" {
		return func() {}
	}
	// Whoever holds the queue is next, so that nobody is passed over.
	queue := flock.New(filepath.Join(dir, "queue"))
	if err := queue.Lock(); err != nil {
		t.Fatal(err)
	}
	defer queue.Close()
	for ; ; time.Sleep(20 * time.Millisecond) {
		for i := range worldsAtOnce {
			turn := flock.New(filepath.Join(dir, strconv.Itoa(i)))
			if ours, _ := turn.TryLock(); ours {
				return func() { _ = turn.Close() }
			}
		}
	}
}

// framing matches the lines of the inner run that the outer one prints for itself.
var framing = regexp.MustCompile(`^\s*(=== |--- (PASS|FAIL|SKIP)|PASS\n|FAIL\n)`)

func sandboxCommand(t *testing.T) (*exec.Cmd, error) {
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, notInstalled("bubblewrap")
	}
	artifacts := filepath.Join(cacheDir(), "perch-tests", "artifacts", t.Name())
	mounts, err := mounts(t.TempDir(), artifacts)
	if err != nil {
		return nil, err
	}
	// The user is the same whoever runs the tests, and is not root, which some desktops refuse.
	args := []string{"--unshare-all", "--unshare-user", "--uid", "1000", "--gid", "1000", "--hostname", "rig", "--die-with-parent", "--new-session"}
	args = append(args, mounts...)
	args = append(args, "--", testBinary, "-test.v", "-test.timeout=20m", "-test.run="+onlyTest(t.Name()))
	cmd := exec.CommandContext(t.Context(), bwrap, args...)
	cmd.Env = append(loginEnv(),
		"PATH="+Bin+":"+systemPath, "TERM=xterm-256color",
		insideVar+"=1", toolsVar+"="+toolsDir(), artifactsVar+"="+artifacts)
	for _, variable := range os.Environ() {
		if strings.HasPrefix(variable, optionPrefix) {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	return cmd, nil
}

// loginEnv is what even a login item is given.
func loginEnv() []string {
	return []string{"HOME=" + Home, "USER=user", "LOGNAME=user", "SHELL=/bin/bash", "LANG=C.UTF-8", "XDG_RUNTIME_DIR=/run/user/1000"}
}

// mounts lists all that a world can see of the machine: its system folders, the tools and
// the source, read-only. Nothing else is there, so neither is anyone's home, socket or bus.
func mounts(scratch, artifacts string) ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	root, err := moduleRoot()
	if err != nil {
		return nil, err
	}
	claude, err := findTool("claude")
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(artifacts, 0o755); err != nil {
		return nil, err
	}
	var args []string
	for _, dir := range []string{"/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", "/sys", "/var/cache/fontconfig"} {
		if target, err := os.Readlink(dir); err == nil {
			args = append(args, "--symlink", target, dir)
		} else {
			args = append(args, "--ro-bind-try", dir, dir)
		}
	}
	for path, content := range map[string]string{
		"/etc/passwd": "root:x:0:0::/root:/bin/bash\nuser:x:1000:1000::" + Home + ":/bin/bash\n",
		"/etc/group":  "root:x:0:\nuser:x:1000:\n",
		// D-Bus looks here on a machine with no /etc/machine-id.
		"/var/lib/dbus/machine-id": strings.Repeat("1", 32) + "\n",
	} {
		source := filepath.Join(scratch, filepath.Base(path))
		if err := os.WriteFile(source, []byte(content), 0o644); err != nil {
			return nil, err
		}
		args = append(args, "--ro-bind", source, path)
	}
	// An organisation's settings for Claude Code would override the rig's.
	if _, err := os.Stat("/etc/claude-code"); err == nil {
		args = append(args, "--tmpfs", "/etc/claude-code")
	}
	args = append(args,
		"--dev", "/dev", "--proc", "/proc", "--tmpfs", "/usr/local",
		"--perms", "1777", "--dir", "/tmp", "--perms", "1777", "--dir", "/tmp/.X11-unix", "--perms", "1777", "--dir", "/var/tmp",
		"--perms", "0700", "--dir", "/run/user/1000", "--dir", Bin,
		"--ro-bind", root, root, "--ro-bind", toolsDir(), toolsDir(), "--ro-bind", self, testBinary,
		"--ro-bind", claude, Bin+"/claude", "--bind", artifacts, artifactsDir)
	if tuios, err := exec.LookPath("tuios"); err == nil {
		args = append(args, "--ro-bind", tuios, RealTuios)
	}
	perch, err := perchBinary()
	return append(args, "--ro-bind", perch, Bin+"/perch"), err
}

// onlyTest is the -run pattern that matches one test or subtest.
func onlyTest(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		parts[i] = "^" + regexp.QuoteMeta(part) + "$"
	}
	return strings.Join(parts, "/")
}

// Artifact returns the path for a file that outlives the world, and logs where to find it.
func (w *World) Artifact(name string) string {
	w.T.Helper()
	w.T.Logf("saving %s", filepath.Join(os.Getenv(artifactsVar), name))
	return filepath.Join(artifactsDir, name)
}
