//go:build unix

package remote

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"perch/core/agent"
	"perch/core/agent/action"
	"perch/core/store/config"
	"perch/core/sys/run"
	"perch/core/term/grid"
)

var sayWorking = "echo '" + listing(`{"id":"k3f9x2md","state":"working"}`) + "'; "

// standIn is a remote that runs a script in place of perch.
func standIn(script string) config.Remote {
	return config.Remote{Name: "box", Command: []string{"sh", "-c", script, "sh"}}
}

func follow(t *testing.T, script string, times timing) *Links {
	links := NewLinks(run.System{})
	links.timing = times
	t.Cleanup(links.Wait)
	links.Follow(t.Context(), []config.Remote{standIn(script)})
	return links
}

// await takes the state of the one row, if any, and words of the problem, if any.
func await(t *testing.T, links *Links, state agent.State, problem string) {
	t.Helper()
	for limit := time.After(time.Minute); ; {
		rows, problems, _ := links.List(time.Now())
		if (len(rows) == 0 && state == "" || len(rows) == 1 && rows[0].State == state) &&
			(len(problems) == 0 && problem == "" || len(problems) == 1 && problem != "" && strings.Contains(problems[0].Message, problem)) {
			return
		}
		select {
		case <-links.Changed():
		case <-limit:
			t.Fatalf("want %q and %q, have %+v and %+v", state, problem, rows, problems)
		}
	}
}

var patient = timing{first: time.Hour, silence: time.Hour, least: time.Hour, most: time.Hour}

func TestEachWayToFailHasItsWords(t *testing.T) {
	for script, want := range map[string]string{
		"exit 127": "install it on that machine",
		"echo 'perch: unknown flag: --local' >&2; exit 2":  "too old",
		"printf 'motd\\n\\033[31mno route\\n' >&2; exit 1": "no route",
		`printf '{"version":1,"age'; exit 9`:               "exit status 9",
		"echo '{nonsense'; sleep 600":                      "not perch's list",
		"cat /dev/zero":                                    "over 1 MB",
		"cat /dev/zero >&2; exit 5":                        "exit status 5",
	} {
		await(t, follow(t, script, patient), "", want)
	}
}

func TestASilentPeerIsCutOff(t *testing.T) {
	times := patient
	times.silence = 2 * time.Second
	await(t, follow(t, "echo Welcome; "+sayWorking+"sleep 600", times), agent.Unknown, "no word from it")
}

func TestALinkThatEndsIsMadeAgain(t *testing.T) {
	times, up := patient, filepath.Join(t.TempDir(), "up")
	times.least, times.most = time.Millisecond, 50*time.Millisecond
	links := follow(t, sayWorking+"test -e '"+up+"' && sleep 600", times)
	await(t, links, agent.Unknown, "closed")
	if err := os.WriteFile(up, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	await(t, links, agent.Working, "")
}

func TestAWakeSkipsTheBackoff(t *testing.T) {
	tried := filepath.Join(t.TempDir(), "tried")
	links := follow(t, "mkdir '"+tried+"' && exit; "+sayWorking+"sleep 600", patient)
	await(t, links, "", "closed")
	now := time.Now()
	if links.Tick(t.Context(), now) || links.Tick(t.Context(), now.Add(2*time.Second)) || !links.Tick(t.Context(), now.Add(time.Hour)) {
		t.Error("the sleep was not told from the ticks")
	}
	await(t, links, agent.Working, "")
}

func TestAListWaitsOnlySoLongForAFirstWord(t *testing.T) {
	links := follow(t, "sleep 600", patient)
	_, problems, due := links.List(time.Now())
	if len(problems) > 0 || due.IsZero() {
		t.Errorf("%v, due %v", problems, due)
	}
	if _, problems, due = links.List(due); len(problems) != 1 || !due.IsZero() {
		t.Errorf("%v, due %v", problems, due)
	}
}

func TestOnlyAHeartbeatAfterAListIsLifeAndAFloodIsSlowed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var signs, lists int
		began := time.Now()
		err := box.read(t.Context(), strings.NewReader("motd\n\n"+strings.Repeat(listing()+"\r\n\n", 499)), func() { signs++ }, func(view) { lists++ })
		if took := time.Since(began); err != nil || lists != 499 || signs != 998 || took != 98*time.Second {
			t.Errorf("%d lists and %d signs of life in %v: %v", lists, signs, took, err)
		}
	})
}

func call(t *testing.T, script string, r action.Request) (action.Result, error) {
	t.Helper()
	settings := &config.File{Path: filepath.Join(t.TempDir(), "config.toml")}
	if err := os.WriteFile(settings.Path, []byte("[[remote]]\nname = 'box'\ncommand = ['sh', '-c', '''"+script+" ''', 'sh']"), 0o600); err != nil {
		t.Fatal(err)
	}
	return Client{Runner: run.System{}, Settings: settings}.Do(context.Background(), box.admit(Row{Agent: agent.Agent{ID: "k3f9x2md"}}), r)
}

func TestAReplyIsUntrusted(t *testing.T) {
	says := func(fields string) string { return `echo motd; printf '%s\n' '{"version":1,` + fields + `}'` }
	reply, err := call(t, says(`"text":"a\u001b\nb","labels":["c\u0007"],"turns":[{"role":"\u001b","text":"\u009bd"}],`+
		`"prompt":{"fingerprint":"f1","options":[{"label":"e\r"},{}],"effects":["deny"]}`), action.Request{Op: action.Answer})
	if err != nil || reply.Text != "a\nb" || reply.Labels[0] != "c" || reply.Turns[0].Role != "assistant" || reply.Turns[0].Text != "d" ||
		reply.Prompt.Options[0] != (agent.Option{Label: "e", Effect: "deny"}) {
		t.Errorf("%+v, %v", reply, err)
	}
	if _, err := call(t, says(`"refused":true,"error":"open k3f9x2md"`), action.Request{Op: action.Send}); !agent.Refused(err) || err.Error() != "open k3f9x2md@box" {
		t.Error(err)
	}
	for script, want := range map[string]error{
		says(`"prompt":{"fingerprint":"f; reboot"}`): errNoReply, says(`"text":""`): errNoReply, "echo hello": errNoReply,
		"cat /dev/zero": errTooMuch, `echo 'perch: unknown command "relay"' >&2; exit 2`: errOlder,
	} {
		if _, err := call(t, script, action.Request{Op: action.Prompt}); !errors.Is(err, want) {
			t.Errorf("%s gave %v", script, err)
		}
	}
	// Exit code 3 promises that nothing was typed, which a lost reply cannot.
	if _, err := call(t, "exit 3", action.Request{Op: action.Send}); err == nil || agent.Refused(err) || !strings.Contains(err.Error(), "may have been done") {
		t.Error(err)
	}
}

func TestAScreenKeepsItsColoursAndNoOtherSequence(t *testing.T) {
	honest := grid.FromCapture("\x1b[1;4:3;38;2;1;2;3m❯\u00a0界 👩‍💻\x1b[m  b\n\n\x1b[41m c").Styled()
	for sent, want := range map[string]string{
		honest:                             honest,
		"a\x1bc\x1b[2J\x1b[9b\x1b#8\u009b": "ac[2J[9b#8",
		strings.Repeat("\r", 5000) + "z":   strings.Repeat("\n", mostScreenRows-1) + "z",
	} {
		if got := (Reply{Result: action.Result{Screen: sent}}).cleanResult().Screen; got != want {
			t.Errorf("%.40q became %.40q", sent, got)
		}
	}
}

func TestAnEscapeWithNoLineEndBeforePerchsOutputIsPassedOver(t *testing.T) {
	const title = `printf "\033]0;box\007"; `
	await(t, follow(t, title+sayWorking+"sleep 600", patient), agent.Working, "")
	result, err := call(t, title+`echo "{\"version\":1,\"text\":\"hi\"}"; printf bye`, action.Request{Op: action.Read})
	if err != nil || result.Text != "hi" {
		t.Errorf("%+v: %v", result, err)
	}
}

func TestARefusedLoginIsTriedTooSeldomForABan(t *testing.T) {
	times := NewLinks(nil).timing
	tries := 0
	for wait, spent := time.Duration(0), time.Duration(0); spent < 10*time.Minute; spent += wait {
		tries++
		wait = times.nextWait(wait, errLogin)
	}
	if tries != 3 {
		t.Errorf("%d tries in ten minutes", tries)
	}
}
