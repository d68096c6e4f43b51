package desktop

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/jezek/xgb"

	"perch/core/sys/files"
)

const cookieScheme = "MIT-MAGIC-COOKIE-1"

var silenceXGB = sync.OnceFunc(func() { xgb.Logger.SetOutput(io.Discard) })

// dialDisplay reaches local displays only: a forwarded one shows another machine's windows.
func dialDisplay(ctx context.Context, display string) (net.Conn, error) {
	number, ok := displayNumber(display)
	if !ok {
		return nil, fmt.Errorf("%q is not a display of this machine", display)
	}
	socket := "/tmp/.X11-unix/X" + number
	if conn, err := dial(ctx, socket); err == nil {
		return conn, nil
	}
	return dial(ctx, "@"+socket)
}

func displayNumber(display string) (string, bool) {
	rest, local := strings.CutPrefix(strings.TrimPrefix(display, "unix"), ":")
	number, _, _ := strings.Cut(rest, ".")
	_, err := strconv.ParseUint(number, 10, 16)
	return number, local && err == nil
}

func connectX11(ctx context.Context, s Session) (*xgb.Conn, error) {
	silenceXGB()
	conn, err := dialDisplay(ctx, s["DISPLAY"])
	if err != nil {
		return nil, err
	}
	home, _ := os.UserHomeDir()
	host, _ := os.Hostname()
	number, _ := displayNumber(s["DISPLAY"])
	authority, _ := files.Read(cmp.Or(s["XAUTHORITY"], filepath.Join(home, ".Xauthority")), replyLimit)
	x, err := xgb.NewConnNet(&greeted{Conn: conn, greeting: greeting(findCookie(authority, host, number))})
	if err != nil {
		_ = conn.Close()
	}
	return x, err
}

// greeted sends a greeting of its own in place of xgb's, which can use only this process's XAUTHORITY.
type greeted struct {
	net.Conn
	greeting []byte
}

func (g *greeted) Write(p []byte) (int, error) {
	if g.greeting == nil {
		return g.Conn.Write(p)
	}
	_, err := g.Conn.Write(g.greeting)
	g.greeting = nil
	return len(p), err
}

// greeting is the protocol's connection setup, little-endian, for version 11.0.
func greeting(cookie []byte) []byte {
	head := []byte{'l', 0, 11, 0, 0, 0, 0, 0, 0, 0, 0, 0}
	if len(cookie) != 16 {
		return head
	}
	head[6], head[8] = byte(len(cookieScheme)), 16
	return append(append(head, cookieScheme+"\x00\x00"...), cookie...)
}

// findCookie reads an Xauthority file. An entry under another host name is a last resort: machines get renamed.
func findCookie(authority []byte, host, number string) []byte {
	const familyLocal, familyWild = 256, 65535
	var renamed []byte
	for len(authority) >= 2 {
		family := binary.BigEndian.Uint16(authority)
		authority = authority[2:]
		var fields [4][]byte
		for i := range fields {
			if len(authority) < 2 || len(authority) < 2+int(binary.BigEndian.Uint16(authority)) {
				return renamed
			}
			end := 2 + int(binary.BigEndian.Uint16(authority))
			fields[i], authority = authority[2:end], authority[end:]
		}
		address, display, scheme, cookie := fields[0], fields[1], fields[2], fields[3]
		switch {
		case string(scheme) != cookieScheme, len(display) > 0 && string(display) != number:
		case family == familyWild, family == familyLocal && bytes.Equal(address, []byte(host)):
			return cookie
		case family == familyLocal:
			renamed = cookie
		}
	}
	return renamed
}
