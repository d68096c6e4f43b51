// Package packages_test installs perch in each way that a person can, and uses what was installed.
package packages_test

import (
	"debug/elf"
	"debug/pe"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

// build runs a step outside the world. It leaves out -trimpath, with which nothing in the build cache would serve.
func build(t *testing.T, dir string, argv ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GOFLAGS=")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", argv, err, out)
	}
}

// showsAWaitingAgent returns the row that this perch, and no other, gives a real agent at a prompt.
func showsAWaitingAgent(w *rig.World, perch string) agent.Agent {
	w.T.Helper()
	w.Serve(rig.Command(perch, "daemon"))
	api := w.Claude("api")
	api.Say("do:bash touch notes.txt")
	w.Eventually(perch+" to list the agent as waiting", func() bool {
		list := w.Must(perch, "ls")
		return strings.Contains(list, "api") && strings.Contains(list, "touch notes.txt")
	})
	// The rig's perch only relays what the daemon serves.
	return w.Watch().Await(rig.PID(api.PID), rig.State(agent.Waiting), rig.Need(agent.NeedApproval))
}

func TestGoInstallFromAClone(t *testing.T) {
	rig.RunPrepared(t, func(source, dir string) {
		clone := t.TempDir()
		build(t, clone, "git", "clone", "--quiet", "file://"+source, ".")
		build(t, clone, "env", "GOBIN="+dir, "go", "install", "./cmd/perch")
	}, func(w *rig.World) {
		const perch = rig.Prepared + "/perch"
		row := showsAWaitingAgent(w, perch)
		w.WantIn(w.Must(perch, "version"), "perch ", ".")

		// The address behind a Windows toast: with no display, the farthest that it gets is the door.
		id := string(row.ID)
		for address, want := range map[string]string{
			"perch://open/" + id + "/":   "cannot open api",
			"perch://open/" + id + "0":   "no agent has that id",
			"perch://open/" + id[:4]:     "the only address",
			"perch://open/api":           "the only address",
			"perch://stop/" + id:         "the only address",
			"perch://open/" + id + "?-h": "the only address",
		} {
			w.WantIn(w.Exec(rig.Command(perch, "open", "--", address)).Stderr, want)
		}
	})
}

func TestThePackages(t *testing.T) {
	rig.RunPrepared(t, func(source, dir string) { build(t, dir, source+"/packaging/build", ".") }, func(w *rig.World) {
		version := w.Version()
		sums := w.Must("env", "-C", rig.Prepared, "sha256sum", "--check", "SHA256SUMS")
		if all, _ := os.ReadDir(rig.Prepared); strings.Count(sums, ": OK") != 7 || len(all) != 8 {
			w.T.Errorf("%d files, of which these are summed:\n%s", len(all), sums)
		}
		checkLinux(w, version, "amd64", "x86_64", elf.EM_X86_64)
		checkLinux(w, version, "arm64", "aarch64", elf.EM_AARCH64)
		checkWindows(w, version)

		usr := "/tmp/" + w.Must("dpkg", "--print-architecture") + "/usr"
		showsAWaitingAgent(w, usr+"/bin/perch")
		w.WantIn(w.Must(usr+"/bin/perch", "version"), version)
		w.Must("desktop-file-validate", usr+"/share/applications/perch.desktop")
		w.Must("bash", "-n", usr+"/share/bash-completion/completions/perch")
		checkManual(w, usr+"/share/man/man1/perch.1.gz")
	})
}

func checkLinux(w *rig.World, version, arch, rpmArch string, machine elf.Machine) {
	sortable := strings.ReplaceAll(version, "-", "~")
	deb, rpm := rig.Prepared+"/perch_"+sortable+"_"+arch+".deb", rig.Prepared+"/perch-"+sortable+"-1."+rpmArch+".rpm"
	w.WantIn(w.Must("dpkg-deb", "--field", deb), "Version: "+sortable, "Architecture: "+arch)
	w.WantIn(w.Must("rpm", "-qp", "--qf", "%{VERSION} %{OS} %{ARCH}", rpm), sortable+" linux "+rpmArch)
	for _, listing := range []string{
		w.Must("dpkg-deb", "--contents", deb), w.Must("rpm", "-qplv", rpm),
		w.Must("tar", "-tvf", rig.Prepared+"/perch-"+version+"-linux-"+arch+".tar.gz"),
	} {
		w.WantIn(listing, "-rwxr-xr-x", "/bin/perch", "perch.desktop", "apps/perch.svg", "perch.1.gz", "completions/perch", "/_perch", "perch.fish")
	}
	w.Must("dpkg-deb", "--extract", deb, "/tmp/"+arch)
	program, err := elf.Open("/tmp/" + arch + "/usr/bin/perch")
	w.Check(err)
	defer program.Close()
	if libraries, _ := program.ImportedLibraries(); program.Machine != machine || len(libraries) > 0 {
		w.T.Errorf("the %s program is for %v and needs %v", arch, program.Machine, libraries)
	}
}

func checkWindows(w *rig.World, version string) {
	name := "perch-" + version + "-windows-amd64"
	w.Must("unzip", "-q", filepath.Join(rig.Prepared, name+".zip"), "-d", "/tmp")
	for file, want := range map[string]uint16{"perch.exe": pe.IMAGE_SUBSYSTEM_WINDOWS_CUI, "perchw.exe": pe.IMAGE_SUBSYSTEM_WINDOWS_GUI} {
		program, err := pe.Open(filepath.Join("/tmp", name, file))
		w.Check(err)
		if got := program.OptionalHeader.(*pe.OptionalHeader64).Subsystem; got != want {
			w.T.Errorf("%s is of subsystem %d, want %d", file, got, want)
		}
		w.Check(program.Close())
	}
}

func checkManual(w *rig.World, page string) {
	w.Must("mandoc", "-T", "lint", "-W", "error", page)
	text := w.Must("sh", "-c", `mandoc -T ascii -O width=200 "$0" | sed 's/.\x08//g'`, page)
	w.WantIn(text, "perch open AGENT", "--json", "EXIT STATUS")
	for line := range strings.Lines(w.Must("perch", "__complete", "")) {
		if command, _, ok := strings.Cut(line, "\t"); ok && command != "help" {
			w.WantIn(text, "perch "+command)
		}
	}
}
