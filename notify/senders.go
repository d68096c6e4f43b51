// The senders of macOS and Windows, as far as they need no call to the system and so can be tested anywhere.

package notify

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"perch/core/agent"
	"perch/core/store/config"
	"perch/core/sys/run"
)

// chain shows each alert through the first of its senders that works, and withdraws it through the same one.
type chain struct {
	senders []sender
	shownBy map[tag]int
}

var _ sender = (*chain)(nil)

func newChain(senders ...sender) *chain {
	return &chain{senders: senders, shownBy: map[tag]int{}}
}

func (c *chain) show(ctx context.Context, p post) error {
	if i, ok := c.shownBy[p.tag]; ok && !p.news {
		return c.senders[i].show(ctx, p)
	}
	var failures []error
	for i, s := range c.senders {
		if err := s.show(ctx, p); err != nil {
			p.log().Debug("a way to notify failed", "error", run.WithoutOutput(err))
			failures = append(failures, err)
			continue
		}
		if before, ok := c.shownBy[p.tag]; ok && before != i {
			_ = c.senders[before].withdraw(ctx, p.tag) // The new one shows either way.
		}
		c.shownBy[p.tag] = i
		return nil
	}
	return errors.Join(failures...)
}

func (c *chain) withdraw(ctx context.Context, t tag) error {
	i, ok := c.shownBy[t]
	if !ok {
		return nil
	}
	delete(c.shownBy, t)
	return c.senders[i].withdraw(ctx, t)
}

// terminalNotifier drives the macOS program of that name, for a perch that is in no bundle.
type terminalNotifier struct {
	runner run.Runner
	// self is the path of this program, which a click runs.
	self string
}

var _ sender = terminalNotifier{}

func (t terminalNotifier) show(ctx context.Context, p post) error {
	// It cannot reword a notification without showing its banner again.
	if !p.news {
		return nil
	}
	// It reads a value as a property list or an option, unless a backslash comes first.
	args := []string{"-group", groupOf(p.tag), "-title", `\` + p.title, "-message", `\` + p.body}
	if p.sound != config.NoSound {
		args = append(args, "-sound", string(p.sound))
	}
	if p.opens != "" {
		args = append(args, "-execute", "exec "+run.ShellLine(t.self)+" open "+run.ShellLine(string(p.opens)))
	}
	return t.run(ctx, args...)
}

func (t terminalNotifier) withdraw(ctx context.Context, shown tag) error {
	return t.run(ctx, "-remove", groupOf(shown))
}

func (t terminalNotifier) run(ctx context.Context, args ...string) error {
	_, err := t.runner.Output(ctx, run.Command{Argv: append([]string{"terminal-notifier"}, args...), Timeout: 5 * time.Second})
	return err
}

// groupOf keeps perch's groups apart from those of other programs.
func groupOf(t tag) string { return "perch-" + string(t) }

// toastXML is the document for a Windows toast.
func toastXML(p post) string {
	var doc strings.Builder
	escaped := func(before, text, after string) {
		doc.WriteString(before)
		_ = xml.EscapeText(&doc, []byte(text)) // A Builder never fails.
		doc.WriteString(after)
	}
	doc.WriteString(`<toast`)
	if p.opens != "" {
		escaped(` activationType="protocol" launch="`, link(p.opens), `"`)
	}
	if p.lasting() {
		doc.WriteString(` duration="long"`)
	}
	doc.WriteString(`><visual><binding template="ToastGeneric">`)
	escaped(`<text>`, p.title, `</text>`)
	escaped(`<text>`, p.body, `</text>`)
	doc.WriteString(`</binding></visual>`)
	if p.snoozes != "" {
		escaped(`<actions><action content="Snooze" activationType="protocol" arguments="`, snoozeLink(p.snoozes), `"/></actions>`)
	}
	switch p.sound {
	case config.NoSound:
		doc.WriteString(`<audio silent="true"/>`)
	case config.DefaultSound:
	default:
		escaped(`<audio src="ms-winsoundevent:Notification.`, string(p.sound), `"/>`)
	}
	doc.WriteString(`</toast>`)
	return inASCII(doc.String())
}

// inASCII writes every other character as a reference. go-ole 1.3.0 counts runes where Windows
// wants UTF-16 units, so an emoji would cut the document short.
func inASCII(doc string) string {
	var ascii strings.Builder
	for _, r := range doc {
		if r > unicode.MaxASCII {
			fmt.Fprintf(&ascii, "&#%d;", r)
		} else {
			ascii.WriteRune(r)
		}
	}
	return ascii.String()
}

const (
	linkPrefix   = "perch://open/"
	snoozePrefix = "perch://snooze/"
	// longestLink is within what Windows hands to a program.
	longestLink = 2000
)

func link(id agent.ID) string { return linkPrefix + string(id) }

// ParseLink reads the perch://open/<id> address that a click on a Windows toast starts `perch open` with.
// Any web page can open such an address: match the id whole, never as a prefix or a name, and only open it.
func ParseLink(address string) (agent.ID, bool) {
	// Windows may add a slash.
	id, ok := strings.CutPrefix(strings.TrimSuffix(address, "/"), linkPrefix)
	if !ok || !wholeID(agent.ID(id)) {
		return "", false
	}
	return agent.ID(id), true
}

func wholeID(id agent.ID) bool {
	return regexp.MustCompile(`^[0-9a-z]{8,64}(@[A-Za-z0-9][A-Za-z0-9._-]{0,31})?$`).MatchString(string(id))
}

func snoozeLink(ids string) string {
	address := snoozePrefix + ids
	if len(address) > longestLink {
		return address[:strings.LastIndex(address[:longestLink], idSeparator)]
	}
	return address
}

// ParseSnoozeLink reads the perch://snooze/<id>/<id> address of a toast's Snooze button, with the care of ParseLink.
func ParseSnoozeLink(address string) ([]agent.ID, bool) {
	joined, ok := strings.CutPrefix(strings.TrimSuffix(address, "/"), snoozePrefix)
	ids := splitIDs(joined)
	if !ok || slices.ContainsFunc(ids, func(id agent.ID) bool { return !wholeID(id) }) {
		return nil, false
	}
	return ids, true
}
