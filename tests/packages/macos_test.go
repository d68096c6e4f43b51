package packages_test

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"perch/tests/rig"
)

// Apple's tools and Go are stand-ins here, which note their calls and make the files that the real ones would.
func TestTheMacInstaller(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		const tools, bin, calls = "/tmp/tools", "/tmp/bin", "/tmp/calls"
		const apps = "/tmp/Zoë's $apps"
		const app = apps + "/perch.app"
		write := func(path, content string) {
			w.Check(os.MkdirAll(filepath.Dir(path), 0o755))
			w.Check(os.WriteFile(path, []byte(content), 0o755))
		}
		standIn := func(name, body string) {
			write(tools+"/"+name, "#!/bin/bash\necho \""+name+" $*\" >>"+calls+"\n"+body+"\n")
		}
		standIn("uname", "echo Darwin")
		standIn("xcode-select", "")
		standIn("go", `[ "$CGO_ENABLED" = 1 ] && [ -d "${@: -1}" ] && cp `+rig.Bin+`/perch "${@: -2:1}"`)
		standIn("sips", `cp "$4" "$6"`)
		standIn("codesign", `cd "${@: -1}/Contents" && ls Info.plist MacOS/perch Resources/perch.icns`)
		const launch = `"$2/Contents/MacOS/perch" </dev/null >/dev/null 2>&1 &`
		standIn("open", launch)
		script, err := filepath.Abs("../../packaging/macos/install")
		w.Check(err)
		wait := "PERCH_WAIT="
		install := func() rig.Result {
			return w.Exec(rig.Command("env", "PATH="+tools+":"+bin+":/usr/bin:/bin", "PERCH_APPS="+apps, "PERCH_BIN="+bin, wait, script))
		}
		works := func() {
			w.T.Helper()
			if left, _ := os.ReadDir(apps); len(left) != 1 || w.Must(bin+"/perch", "version") != w.Must("perch", "version") {
				w.T.Errorf("%s holds %v", apps, left)
			}
		}

		write(app+"/Contents/Info.plist", "<string>com.example.perch</string>")
		w.WantIn(install().Stderr, "some other app")
		w.Check(os.RemoveAll(app))
		write(bin+"/perch", "someone's own")
		w.WantIn(install().Stderr, "not put there by this script")
		w.Check(os.Remove(bin + "/perch"))

		for range 2 {
			if result := install(); result.Code != 0 {
				w.T.Fatalf("%+v", result)
			}
			works()
		}
		w.WantIn(w.Must("cat", calls), "codesign --force --sign - ", "open -n "+app)
		w.WantIn(w.MustPerch("quit"), "perch has quit")
		plist := w.Must("cat", app+"/Contents/Info.plist")
		w.Check(xml.Unmarshal([]byte(plist), new(struct{})))
		version, _, _ := strings.Cut(w.Version(), "-")
		w.WantIn(plist, "<key>CFBundleVersion</key><string>"+version+"<", "<key>LSUIElement</key><true/>", "NSAppleEventsUsageDescription",
			"NSDocumentsFolderUsageDescription", "<key>NSUserNotificationAlertStyle</key><string>alert<")

		// The app ends as it starts.
		standIn("open", `echo 'uncaught exception' >>"$HOME/.local/state/perch/perch.log"`)
		wait = "PERCH_WAIT=1ms"
		failed := install()
		w.WantIn(failed.Stderr, "does not answer", "uncaught exception", "is not running")
		if failed.Code == 0 || strings.Contains(failed.Stdout, "in the menu bar") {
			w.T.Errorf("%+v", failed)
		}

		standIn("codesign", "exit 1")
		if install().Code == 0 {
			w.T.Error("an app that could not be signed was installed")
		}
		works()
	})
}
