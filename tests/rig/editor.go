package rig

import (
	"encoding/binary"
	"os"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// EditorWindow opens a window that belongs to the test's own process, and gives it the focus.
// The test thereby stands in for an editor, and all that it starts for that editor's children.
func (d *Desktop) EditorWindow(title string) Window {
	d.w.T.Helper()
	conn, err := xgb.NewConn()
	d.w.Check(err)
	d.w.T.Cleanup(conn.Close)
	id, err := xproto.NewWindowId(conn)
	d.w.Check(err)
	const size = 300
	root := xproto.Setup(conn).DefaultScreen(conn).Root
	xproto.CreateWindow(conn, 0, id, root, 0, 0, size, size, 0, xproto.WindowClassInputOutput, 0, 0, nil)
	const pidName = "_NET_WM_PID"
	pidAtom, err := xproto.InternAtom(conn, false, uint16(len(pidName)), pidName).Reply()
	d.w.Check(err)
	pid := binary.LittleEndian.AppendUint32(nil, uint32(os.Getpid()))
	xproto.ChangeProperty(conn, xproto.PropModeReplace, id, pidAtom.Atom, xproto.AtomCardinal, 32, 1, pid)
	xproto.ChangeProperty(conn, xproto.PropModeReplace, id, xproto.AtomWmName, xproto.AtomString, 8, uint32(len(title)), []byte(title))
	d.w.Check(xproto.MapWindowChecked(conn, id).Check())
	win := Window{ID: int(id), PID: os.Getpid(), Title: title}
	d.Activate(win)
	return win
}

// InEditor has the session say that Claude Code's extension for VS Code runs it.
func (s *StandIn) InEditor() {
	s.w.T.Helper()
	s.entry.Entrypoint = "claude-vscode"
	s.WriteEntry()
}
