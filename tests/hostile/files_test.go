//go:build linux

package hostile

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/sys/files/filestest"
	"perch/tests/rig"
)

// spoil replaces a file, and returns what puts it back. Only a folder leaves a moment with nothing there.
func spoil(w *rig.World, s filestest.Spoiler, path string) (mend func()) {
	w.T.Helper()
	good := readFile(w, path)
	put := func(from string) {
		if os.Rename(from, path) != nil {
			w.Check(os.Remove(path))
			w.Check(os.Rename(from, path))
		}
	}
	w.Check(s.Make(path+"~", good))
	put(path + "~")
	return func() {
		w.WriteFile(path+"~", good)
		put(path + "~")
	}
}

// listing sets what `claude agents` prints. perch falls back on that, and the real one knows nothing of stand-ins.
func listing(w *rig.World, printed string) {
	w.WriteFile("/tmp/listing/claude", "#!/bin/sh\necho '"+printed+"'\n")
	w.Setenv("PATH", "/tmp/listing:"+os.Getenv("PATH"))
}

// writeJob makes a background job that has no process and waits for an answer.
func writeJob(w *rig.World, id, question string) (path string) {
	path = rig.Home + "/.claude/jobs/" + id + "/state.json"
	now := time.Now().UTC().Format(time.RFC3339Nano)
	w.WriteFile(path, fmt.Sprintf(`{"state":"blocked","tempo":"blocked","needs":%q,"name":%q,"sessionId":"%s-0","cwd":%q,"createdAt":%q,"updatedAt":%q}`,
		question, id, id, rig.Home, now, now))
	return path
}

func named(name string) rig.Match {
	return rig.Match{Words: "the name " + name, Holds: func(a agent.Agent) bool { return a.Name == name }}
}

// countEvents has perch note each wait that it tells of, and returns how many there have been with some text.
func countEvents(w *rig.World) func(text string) int {
	w.WriteFile(eventsPath, "")
	w.WriteFile(settingsPath, "on_event = ['sh', '-c', 'cat >> "+eventsPath+"']\non_event_states = ['waiting']\n")
	return func(text string) int {
		return len(slices.DeleteFunc(strings.Split(readFile(w, eventsPath), "\n"), func(line string) bool { return !strings.Contains(line, text) }))
	}
}

func TestASpoiledRegistryOrJobFileIsUnknownUntilItIsMended(t *testing.T) {
	for _, s := range filestest.Spoilers {
		t.Run(s.Name, func(t *testing.T) {
			rig.Run(t, func(w *rig.World) {
				listing(w, "[]")
				events := countEvents(w)
				w.Daemon()
				list, api, web := w.Watch("--all"), w.StandIn("api"), w.StandIn("web")
				jobPath := writeJob(w, "job1", "Which port?")
				session, job := ask(list, api, "make api"), list.Await(named("job1"), rig.State(agent.Waiting))
				w.Eventually("both waits to be told", func() bool { return events("make api") == 1 && events("Which port?") == 1 })

				mendEntry, mendJob := spoil(w, s, api.EntryPath()), spoil(w, s, jobPath)
				list.Await(rig.ID(session.ID), rig.State(agent.Unknown), rig.Detail(filepath.Base(api.EntryPath())))
				list.Await(rig.ID(job.ID), rig.State(agent.Unknown), rig.Detail("state.json"))
				ask(list, web, "make web")

				mendEntry()
				mendJob()
				list.Await(rig.ID(session.ID), rig.State(agent.Waiting), rig.Detail("make api"))
				list.Await(rig.ID(job.ID), rig.State(agent.Waiting), rig.Detail("Which port?"))
				ask(list, web, "make last")
				w.Eventually("the last wait to be told", func() bool { return events("make last") == 1 })
				if now := list.Now(); len(now.Agents) != 3 || len(now.Problems) != 0 {
					t.Errorf("the list is %+v", now)
				}
				if a, b := events("make api"), events("Which port?"); a != 1 || b != 1 {
					t.Errorf("the session's wait was told %d times and the job's %d", a, b)
				}
			})
		})
	}
}

func TestAWaitIsNotAlertedAgainForHavingBeenUnreadable(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d := w.DesktopWithoutPanel()
		api, web, last := w.StandIn("api"), w.StandIn("web"), w.StandIn("last")
		listing(w, fmt.Sprintf(`[{"pid":%d,"name":"listed-web","status":"waiting","waitingFor":"permission prompt"}]`, web.PID))
		w.Serve(rig.PerchCommand())
		list := w.Watch("--all")
		ask(list, api, "make api")
		d.AwaitNotification("make api")
		row := ask(list, web, "make web")
		d.AwaitNotification("make web")

		mendAPI, mendWeb := spoil(w, filestest.FIFO, api.EntryPath()), spoil(w, filestest.FIFO, web.EntryPath())
		list.Await(rig.PID(api.PID), rig.State(agent.Unknown))
		if listed := list.Await(named("listed-web"), rig.State(agent.Waiting)); listed.WaitID != row.WaitID {
			t.Errorf("the listing made a new wait of %+v", row)
		}
		mendAPI()
		mendWeb()
		list.Await(rig.PID(api.PID), rig.Detail("make api"))
		list.Await(rig.PID(web.PID), rig.Detail("make web"))
		ask(list, last, "make last")
		d.AwaitNotification("last")
		awaitRightList(w, list, api, web, last)
		wantAlerts(w, d, "api", 1)
		wantAlerts(w, d, "web", 1)
	})
}

func TestAWaitOutlastsASpoiledTranscript(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		events := countEvents(w)
		w.Daemon()
		list := w.Watch("--all")
		var all []*rig.StandIn
		for _, s := range filestest.Spoilers {
			api := w.StandIn(s.Name)
			all = append(all, api)
			row := ask(list, api, "make "+s.Name)
			mend := spoil(w, s, api.TranscriptPath())
			if got := w.Perch("read", s.Name); got.Code != 0 && !strings.Contains(got.Stderr, "not a regular file") {
				t.Errorf("reading a transcript that is %s gave %v", s.Name, got)
			}
			if rows := rig.Rows(w.Ls("--all"), rig.ID(row.ID), rig.State(agent.Waiting)); len(rows) != 1 || rows[0].WaitID != row.WaitID {
				t.Errorf("with a transcript that is %s, the wait became %+v", s.Name, rows)
			}
			mend()
			w.Eventually("the wait to be told", func() bool { return events(row.WaitID) > 0 })
			api.Finish("Made " + s.Name)
			list.Await(rig.ID(row.ID), rig.State(agent.Done), rig.Detail("Made "+s.Name))
		}
		awaitRightList(w, list, all...)
		if told := events(`"event"`); told != len(all) {
			t.Errorf("%d waits were told %d times", len(all), told)
		}
	})
}

func TestATimeOutOfRangeSpoilsNoList(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.Daemon()
		list, api, web := w.Watch("--all"), w.StandIn("api"), w.StandIn("web")
		stamp := regexp.MustCompile(`"statusUpdatedAt":\d+`)
		for _, millis := range []string{"9000000000000000000", "-9000000000000000000", "1e400"} {
			api.Work()
			entry := strings.Replace(readFile(w, api.EntryPath()), `"api"`, `"at`+millis+`"`, 1)
			w.WriteFile(api.EntryPath(), stamp.ReplaceAllString(entry, `"statusUpdatedAt":`+millis))
			list.Await(named("at"+millis), rig.State(agent.Working))
			ask(list, web, "make "+millis)
		}
		awaitRightList(w, list, api, web)
	})
}

func TestHugeTranscriptsAndLinesGiveTheRightState(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		events := countEvents(w)
		daemon := w.Daemon()
		list, api := w.Watch("--all"), w.StandIn("api")
		path := api.TranscriptPath()
		bulk := `{"type":"file-history-snapshot","snapshot":"` + strings.Repeat("x", 20<<20) + "\"}\n"

		api.Work()
		w.Check(os.Truncate(path, filestest.Huge))
		appendTo(w, path, "\n")
		row := ask(list, api, "make all")
		w.Eventually("the wait to be told", func() bool { return events("make all") == 1 })

		for piece := range slices.Chunk([]byte(bulk), 1<<20) {
			appendTo(w, path, string(piece))
		}
		title := `{"type":"custom-title","customTitle":"Split in thré"}` + "\n"
		for _, piece := range []string{title[:10], title[10 : len(title)-4], title[len(title)-4:]} {
			appendTo(w, path, piece)
			w.Ls()
		}
		list.Await(rig.ID(row.ID), rig.Title("Split in thré"), rig.Need(agent.NeedApproval), rig.Detail("make all"))

		api.Finish("All made.")
		list.Await(rig.ID(row.ID), rig.State(agent.Done))
		appendTo(w, path, bulk+`{"type":"custom-title","customTitle":"After the bulk"}`+"\n")
		list.Await(rig.ID(row.ID), rig.Title("After the bulk"), rig.State(agent.Done), rig.Detail("All made."))
		if turns := w.Must("perch", "read", "api"); !strings.Contains(turns, "All made.") {
			t.Errorf("read gave %.200q", turns)
		}
		awaitRightList(w, list, api)
		if told := events(`"event"`); told != 1 {
			t.Errorf("one wait was told %d times", told)
		}

		list.Stop(syscall.SIGTERM)
		quit(w, daemon)
		if rows := w.Ls("--all").Agents; len(rows) != 1 || rows[0].State != agent.Done || rows[0].Detail != "All made." {
			t.Errorf("a first look gave %+v", rows)
		}
	})
}

func TestAFIFOInPlaceOfOneOfPerchsOwnFilesHoldsNothingUp(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		api := w.StandIn("api")
		api.Ask("make")
		w.WriteFile(settingsPath, "terminal = 'xterm'\n")
		daemon := w.Daemon()
		socket := daemon.Socket()
		w.Must("perch", "mute", "api")
		quit(w, daemon)

		own := []string{settingsPath, socket + ".lock", stateDir + "/perch.log", stateDir + "/state.json.tmp"}
		kept, err := filepath.Glob(stateDir + "/*")
		w.Check(err)
		for _, path := range append(own, kept...) {
			if _, err := os.Stat(path); err != nil {
				w.WriteFile(path, "")
			}
			mend := spoil(w, filestest.FIFO, path)
			// A mistake in the settings gives the log something to write.
			if path != settingsPath {
				w.WriteFile(settingsPath, "open = 'wrongly'\n")
			}
			daemon = w.Start(rig.PerchCommand("daemon"))
			w.Eventually("perch to start or to say why not", func() bool { return daemon.Stdout() != "" || !daemon.Running() })
			w.Perch("unmute", "api")
			w.Perch("mute", "api")
			if rows := rig.Rows(w.Ls("--all"), rig.PID(api.PID), rig.Detail("make")); len(rows) != 1 {
				t.Errorf("with a FIFO at %s the rows are %+v", path, rows)
			}
			if daemon.Running() {
				quit(w, daemon)
			} else if said := daemon.Wait(); !strings.Contains(said.Stderr, filepath.Base(path)) {
				t.Errorf("with a FIFO at %s perch ended with %v", path, said)
			}
			mend()
		}
	})
}
