package logfile

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func contentOf(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

func TestTheLogStaysWithinItsCap(t *testing.T) {
	dir := t.TempDir()
	for range 40 {
		fmt.Fprintln(In(dir), strings.Repeat("x", 100<<10))
	}
	entries, _ := os.ReadDir(dir)
	var filled int
	for _, entry := range entries {
		info, _ := entry.Info()
		if info.Size() > sizeLimit {
			t.Errorf("%s holds %d bytes", entry.Name(), info.Size())
		}
		if info.Size() > 0 {
			filled++
		}
	}
	if filled != 2 {
		t.Errorf("%d files", filled)
	}
}

func TestSeveralWritersLoseNothingToARotation(t *testing.T) {
	const writers, each = 4, 50
	line := strings.Repeat("x", sizeLimit*3/2/(writers*each)) + "\n"
	dir := t.TempDir()
	// On the bubble's clock, no writer gives up on the lock because the machine is slow.
	synctest.Test(t, func(*testing.T) {
		var writing sync.WaitGroup
		for range writers {
			writing.Go(func() {
				log := In(dir)
				for range each {
					fmt.Fprint(log, line)
				}
			})
		}
		writing.Wait()
	})
	if path := In(dir).Path(); contentOf(path+".1")+contentOf(path) != strings.Repeat(line, writers*each) {
		t.Error("entries were lost or torn")
	}
}

func TestWhatTheDiskRefusesIsWrittenLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := filepath.Join(t.TempDir(), "state")
		if err := os.WriteFile(dir, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		log := In(dir)
		fmt.Fprintln(log, "one")
		fmt.Fprintln(log, "two")
		if err := os.Remove(dir); err != nil {
			t.Fatal(err)
		}
		time.Sleep(retryAfter)
		synctest.Wait()
		if got := contentOf(log.Path()); got != "one\ntwo\n" {
			t.Errorf("the log holds %q", got)
		}
	})
}

func TestACrashLandsInTheLogAndIsNewUntilTheNextStart(t *testing.T) {
	crashes := map[string]func(log *File){
		"a panic": func(*File) { panic("boom") },
		"a fatal error": func(*File) {
			var unlocked sync.Mutex
			unlocked.Unlock()
		},
		"after another process has rotated the log": func(log *File) {
			for range 3 {
				fmt.Fprintln(In(filepath.Dir(log.Path())), strings.Repeat("x", sizeLimit*2/3))
			}
			panic("boom")
		},
	}
	if crash := crashes[os.Getenv("LOG_TEST_CRASH")]; crash != nil {
		log := In(os.Getenv("LOG_TEST_DIR"))
		log.MakeDefault(slog.LevelInfo)
		slog.Info(Started)
		go crash(log)
		select {}
	}
	for name := range crashes {
		dir := t.TempDir()
		log := In(dir)
		logger := slog.New(slog.NewTextHandler(log, nil))
		logger.Info("not a crash", "text", "\n\tmain.go:12\ntime=2020-01-01T00:00:00Z"+crashMessage)
		if _, found := log.LastCrash(); found {
			t.Fatal("an entry passed for a crash")
		}
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "LOG_TEST_CRASH="+name, "LOG_TEST_DIR="+dir)
		if child.Run() == nil || !strings.Contains(contentOf(log.Path()), "logfile_test.go") {
			t.Errorf("%s left no trace", name)
		}
		logger.Info("another command")
		if crash, found := log.LastCrash(); !found || !crash.New || crash.At.Year() == 2020 {
			t.Errorf("%s: %+v, %v", name, crash, found)
		}
		logger.Info(Started)
		if crash, found := log.LastCrash(); !found || crash.New {
			t.Errorf("%s, after a start: %+v, %v", name, crash, found)
		}
	}
}

func TestDropRemovesOneAgentsEntriesFromBothFiles(t *testing.T) {
	log := In(t.TempDir())
	fmt.Fprint(log, "agent=a1 old\nagent=b2 old\n")
	fmt.Fprintln(log, "agent=a1", strings.Repeat("x", sizeLimit-20))
	fmt.Fprintln(log, "b2 new")
	err := log.Drop("a1")
	if older, newer := contentOf(log.Path()+".1"), contentOf(log.Path()); err != nil || older != "agent=b2 old\n" || newer != "b2 new\n" {
		t.Errorf("got %.40q and %.40q, %v", older, newer, err)
	}
}

func TestASecretInAnEntryIsMasked(t *testing.T) {
	got := maskSecrets(nil, slog.Any("error", errors.New("get https://me:hunter2@example.com: refused")))
	if got.Value.String() != "get https://me:••••@example.com: refused" {
		t.Errorf("got %v", got)
	}
}
