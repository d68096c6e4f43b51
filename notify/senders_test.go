package notify

import (
	"context"
	"encoding/xml"
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"perch/core/agent"
	"perch/core/store/config"
	"perch/core/sys/fuzztest"
	"perch/core/sys/run/runtest"
)

func TestAToastKeepsTextAsText(t *testing.T) {
	p := post{alert: alert{title: `<b>"a" & ]]>`, body: "🎉 é $(date) `id`\n</text></toast>", opens: agent.NewID("api")}}
	var toast struct {
		Activation string   `xml:"activationType,attr"`
		Launch     string   `xml:"launch,attr"`
		Texts      []string `xml:"visual>binding>text"`
		Audio      struct {
			Silent bool `xml:"silent,attr"`
		} `xml:"audio"`
	}
	if err := xml.Unmarshal([]byte(toastXML(p)), &toast); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(toast.Texts, []string{p.title, p.body}) || !toast.Audio.Silent || toast.Activation != "protocol" {
		t.Errorf("read back %+v", toast)
	}
	if doc := []rune(toastXML(p)); len(utf16.Encode(doc)) != len(doc) {
		t.Errorf("go-ole would cut %q short", string(doc))
	}
	if id, ok := ParseLink(toast.Launch); !ok || id != p.opens {
		t.Errorf("%q opens %q, want %q", toast.Launch, id, p.opens)
	}
}

func TestAToastHasItsSoundAndASnoozeButton(t *testing.T) {
	var toast struct {
		Audio struct {
			Source string `xml:"src,attr"`
		} `xml:"audio"`
		Action struct {
			Address string `xml:"arguments,attr"`
		} `xml:"actions>action"`
	}
	rows := []agent.Agent{waiting("api", "make"), failed("web", "Overloaded"), done("docs", longTurn)}
	if err := xml.Unmarshal([]byte(toastXML(post{alert: compose(awayTag, rows), sound: "Mail"})), &toast); err != nil {
		t.Fatal(err)
	}
	ids, _ := ParseSnoozeLink(toast.Action.Address)
	if toast.Audio.Source != "ms-winsoundevent:Notification.Mail" || !slices.Equal(ids, []agent.ID{rows[0].ID, rows[1].ID}) {
		t.Errorf("read back %+v", toast)
	}
	if _, ok := ParseSnoozeLink(snoozeLink(strings.Repeat("k3f9x2md/", 300) + "k3f9x2md")); !ok {
		t.Error("a long link is cut in the middle of an id")
	}
	for _, address := range []string{"perch://snooze/", "perch://snooze/api", "perch://snooze/k3f9x2md/--all", "perch://open/k3f9x2md"} {
		if ids, ok := ParseSnoozeLink(address); ok {
			t.Errorf("%s gives %q", address, ids)
		}
	}
}

func TestALinkHoldsAWholeIDAndNothingElse(t *testing.T) {
	for address, want := range map[string]agent.ID{
		"perch://open/k3f9x2md":         "k3f9x2md",
		"perch://open/k3f9x2md/":        "k3f9x2md",
		"k3f9x2md":                      "",
		"perch://open/":                 "",
		"perch://open/k3f":              "",
		"perch://stop/k3f9x2md":         "",
		"perch://open/k3f9x2md?force=1": "",
		"perch://open/k3f9x2md/../abc":  "",
		`perch://open/k3f9x2md" --json`: "",
	} {
		if got, ok := ParseLink(address); got != want || ok != (want != "") {
			t.Errorf("ParseLink(%q) = %q, %v; want %q", address, got, ok, want)
		}
	}
}

func TestTerminalNotifierGetsTextAsArgumentsAndOnlyAnIDInItsShellLine(t *testing.T) {
	runner := runtest.New(t)
	runner.Expect("terminal-notifier", "-group", "perch-wait-1", "-title", `\-remove`, "-message", `\[x] $(date)`,
		"-sound", "default", "-execute", `exec '/Users/o'\''brien/my bin/perch' open 'k3f9x2md'`)
	runner.Expect("terminal-notifier", "-remove", "perch-wait-1")
	s := terminalNotifier{runner: runner, self: "/Users/o'brien/my bin/perch"}
	a := alert{tag: "wait-1", title: "-remove", body: "[x] $(date)", opens: "k3f9x2md"}

	err := errors.Join(
		s.show(t.Context(), post{alert: a, news: true, sound: config.DefaultSound}),
		s.show(t.Context(), post{alert: a}),
		s.withdraw(t.Context(), a.tag),
	)
	if err != nil {
		t.Fatal(err)
	}
}

type fakeSender struct {
	err     error
	showing []tag
}

func (f *fakeSender) show(_ context.Context, p post) error {
	if f.err == nil && !slices.Contains(f.showing, p.tag) {
		f.showing = append(f.showing, p.tag)
	}
	return f.err
}

func (f *fakeSender) withdraw(_ context.Context, k tag) error {
	f.showing = slices.DeleteFunc(f.showing, func(shown tag) bool { return shown == k })
	return nil
}

func TestAChainFallsBackAndWithdrawsFromTheSenderThatShowed(t *testing.T) {
	best, fallback := &fakeSender{err: errors.New("not allowed yet")}, &fakeSender{}
	c := newChain(best, fallback)
	expect := func(err error, inBest, inFallback int) {
		t.Helper()
		if err != nil || len(best.showing) != inBest || len(fallback.showing) != inFallback {
			t.Fatalf("error %v, best shows %v, fallback %v", err, best.showing, fallback.showing)
		}
	}
	a := alert{tag: "wait-1"}
	expect(c.show(t.Context(), post{alert: a, news: true}), 0, 1)
	best.err = nil
	expect(c.show(t.Context(), post{alert: a}), 0, 1)
	expect(c.show(t.Context(), post{alert: a, news: true}), 1, 0)
	expect(c.withdraw(t.Context(), a.tag), 0, 0)
}

func TestALinkCanNameARemoteAgent(t *testing.T) {
	if id, ok := ParseLink(link("k3f9x2md@Box-2")); !ok || id != "k3f9x2md@Box-2" {
		t.Errorf("%q, %v", id, ok)
	}
}

// Any web page can send such an address.
func FuzzLink(f *testing.F) {
	fuzztest.Seed(f, "perch://open/k3f9x2md/", "perch://open/k3f9x2md@box.lan", "perch://open/--help", "perch://open/k3f9x2md\n")
	f.Fuzz(func(t *testing.T, address string) {
		id, ok := ParseLink(address)
		fuzztest.Plain(t, string(id))
		if ok && (link(id) != strings.TrimSuffix(address, "/") || id[0] == '-' || strings.ContainsAny(string(id), " /\\\"'$%&;")) {
			t.Errorf("%q gives %q", address, id)
		}
	})
}
