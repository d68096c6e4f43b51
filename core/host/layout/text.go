package layout

import (
	"errors"
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// MaxSide is the most columns or rows of a window.
const MaxSide = 2048

const opening, closing = "{[", "}]"

// String is the layout as tmux's window_layout spells it.
func (l *Layout) String() string {
	body := l.root.text()
	return checksum(body) + "," + body
}

func (c *cell) text() string {
	head := fmt.Sprintf("%dx%d,%d,%d", c.Size[0], c.Size[1], c.At[0], c.At[1])
	if len(c.children) == 0 {
		return head + "," + strconv.Itoa(c.pane)
	}
	var parts []string
	for _, child := range c.children {
		parts = append(parts, child.text())
	}
	return head + opening[c.axis:c.axis+1] + strings.Join(parts, ",") + closing[c.axis:c.axis+1]
}

func checksum(body string) string {
	var sum uint16
	for _, b := range []byte(body) {
		sum = bits.RotateLeft16(sum, -1) + uint16(b)
	}
	return fmt.Sprintf("%04x", sum)
}

// Parse reads what String wrote, and deals its cells to the panes in order. Cells left over are closed.
func Parse(text string, panes []int) (*Layout, error) {
	sum, body, _ := strings.Cut(text, ",")
	r := reader{rest: body, head: regexp.MustCompile(`^(\d{1,4})x(\d{1,4}),\d+,\d+(?:(,\d+)(?:[,}\]]|$))?`)}
	l := &Layout{}
	if sum == checksum(body) {
		l.root = r.cell()
	}
	if l.root == nil || r.rest != "" {
		return nil, errors.New("invalid layout")
	}
	cells := slices.Collect(l.root.leaves())
	if len(cells) < len(panes) {
		return nil, fmt.Errorf("have %d panes but need %d", len(panes), len(cells))
	}
	for i, c := range slices.Backward(cells) {
		if i < len(panes) {
			c.pane = panes[i]
		} else {
			c.pane = -2
			l.Remove(c.pane)
		}
	}
	l.place()
	return l, nil
}

type reader struct {
	rest string
	head *regexp.Regexp
}

// cell returns nil for bad text, and for sizes that do not add up.
func (r *reader) cell() *cell {
	m := r.head.FindStringSubmatch(r.rest)
	if m == nil {
		return nil
	}
	c := &cell{pane: -1}
	c.Size[0], _ = strconv.Atoi(m[1])
	c.Size[1], _ = strconv.Atoi(m[2])
	if min(c.Size[0], c.Size[1]) < 1 || max(c.Size[0], c.Size[1]) > MaxSide {
		return nil
	}
	r.rest = r.rest[len(strings.TrimRight(m[0], ","+closing)):]
	c.axis = Down
	if r.take("{") {
		c.axis = Across
	} else if !r.take("[") {
		return c
	}
	length := -1
	for more := true; more; more = r.take(",") {
		child := r.cell()
		if child == nil || child.Size[c.axis.other()] != c.Size[c.axis.other()] {
			return nil
		}
		length += child.Size[c.axis] + 1
		c.add(child)
	}
	if len(c.children) < 2 || length != c.Size[c.axis] || !r.take(closing[c.axis:c.axis+1]) {
		return nil
	}
	return c
}

func (r *reader) take(token string) (found bool) {
	r.rest, found = strings.CutPrefix(r.rest, token)
	return found
}
