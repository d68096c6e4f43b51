package host

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"perch/core/host/format"
	"perch/core/host/wire"
)

// buffer is copied text. One that the person has not named can be pushed out by newer ones.
type buffer struct {
	name, data string
	named      bool
}

func bufferCommands() map[string]handler {
	return map[string]handler{
		"set-buffer":    {"awbnt", ofNothing, setBuffer},
		"load-buffer":   {"b", ofNothing, loadBuffer},
		"show-buffer":   {"b", ofNothing, withBuffer(showBuffer)},
		"save-buffer":   {"ab", ofNothing, withBuffer(saveBuffer)},
		"delete-buffer": {"b", ofNothing, withBuffer(deleteBuffer)},
		"paste-buffer":  {"dprsbt", ofPane, withBuffer(pasteBuffer)},
	}
}

func (b *buffer) scope() format.Scope {
	sample := strconv.Quote(b.data[:min(len(b.data), 200)])
	return scopeOf(map[string]string{"buffer_name": b.name, "buffer_size": strconv.Itoa(len(b.data)), "buffer_sample": sample[1 : len(sample)-1]})
}

// buffer with no name returns the newest of those that were not named, or nil.
func (h *host) buffer(name string) *buffer {
	return first(h.buffers, func(b *buffer) bool { return b.name == name || name == "" && !b.named })
}

func (h *host) storeBuffer(name, data string) {
	if data == "" {
		return
	}
	b := &buffer{name: name, data: data, named: name != ""}
	for b.name == "" || !b.named && h.buffer(b.name) != nil {
		b.name = "buffer" + strconv.Itoa(h.ids.buffer)
		h.ids.buffer++
	}
	room := h.options.Int("buffer-limit")
	h.buffers = filter(toFront(without(h.buffers, h.buffer(b.name)), b), func(b *buffer) bool {
		if !b.named {
			room--
		}
		return b.named || room >= 0
	})
}

func withBuffer(run func(*cmdContext, *buffer) error) func(*cmdContext) error {
	return func(c *cmdContext) error {
		switch b := c.buffer(c.Get('b')); {
		case b != nil:
			return run(c, b)
		case c.Has('b'):
			return fmt.Errorf("no buffer %s", c.Get('b'))
		case c.Name == "paste-buffer":
			return nil
		}
		return errors.New("no buffers")
	}
}

func setBuffer(c *cmdContext) error {
	if c.Has('n') {
		return withBuffer(func(c *cmdContext, b *buffer) error {
			c.buffers = without(c.buffers, b)
			c.storeBuffer(c.Get('n'), b.data)
			return nil
		})(c)
	}
	if len(c.Args) == 0 {
		return errors.New("no data specified")
	}
	data := c.Arg(0)
	if b := c.buffer(c.Get('b')); b != nil && c.Has('a') && c.Has('b') {
		data = b.data + data
	}
	c.storeBuffer(c.Get('b'), data)
	if cl, err := c.findClient(c.Get('t')); err == nil && c.Has('w') {
		cl.toClipboard(data)
	}
	return nil
}

// path is a file as the caller means it.
func (c *cmdContext) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	if p := c.current(); c.request.Dir == "" && p != nil {
		return filepath.Join(p.window.session.dir, name)
	}
	return filepath.Join(cmp.Or(c.request.Dir, c.Home), name)
}

// read lets go of the lock, since a file can be a pipe or on a disk that hangs.
func (c *cmdContext) read(name string) (data []byte, err error) {
	if name == "-" {
		return c.request.Stdin, nil
	}
	path := c.path(name)
	c.unlocked(func() {
		var file *os.File
		file, err = os.Open(path)
		if err == nil {
			defer file.Close()
			data, err = io.ReadAll(io.LimitReader(file, wire.MaxInput+1))
		}
	})
	if len(data) > wire.MaxInput {
		return nil, fmt.Errorf("%s is over the limit of %d MB", path, wire.MaxInput>>20)
	}
	return data, err
}

func loadBuffer(c *cmdContext) error {
	data, err := c.read(c.Arg(0))
	c.storeBuffer(c.Get('b'), string(data))
	return err
}

func saveBuffer(c *cmdContext, b *buffer) (err error) {
	if c.Arg(0) == "-" {
		c.out.WriteString(b.data)
		return nil
	}
	path := c.path(c.Arg(0))
	how := os.O_TRUNC
	if c.Has('a') {
		how = os.O_APPEND
	}
	c.unlocked(func() {
		var file *os.File
		file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|how, 0o600)
		if err == nil {
			_, err = file.WriteString(b.data)
			err = errors.Join(err, file.Close())
		}
	})
	return err
}

func pasteBuffer(c *cmdContext, b *buffer) error {
	if c.Has('d') {
		c.buffers = without(c.buffers, b)
	}
	data := b.data
	if c.Has('s') {
		data = strings.ReplaceAll(data, "\n", c.Get('s'))
	} else if !c.Has('r') {
		data = strings.ReplaceAll(data, "\n", "\r")
	}
	if c.Has('p') {
		return c.pane.paste(data)
	}
	return c.pane.input([]byte(data))
}

func showBuffer(c *cmdContext, b *buffer) error {
	c.out.WriteString(b.data)
	return nil
}

func deleteBuffer(c *cmdContext, b *buffer) error {
	c.buffers = without(c.buffers, b)
	return nil
}
