// Package wire is the protocol between the host and its clients.
//
// A message is a kind, a length of four bytes and a body. The host sends a Greeting, the client one Request, and the
// host ends with an Exit. Those three and the framing never change, and a kind that is not known is passed over,
// so that a perch of any age can reach a host of any other.
package wire

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
)

const (
	// Version is the protocol that this build speaks.
	Version = 1
	// Oldest is the first that it still understands.
	Oldest = 1
	// MaxMessage is the most bytes in a message.
	MaxMessage = 32 << 20
	// MaxInput is the most bytes of standard input, or of a file, that a command takes.
	MaxInput = 16 << 20
)

// Kind says what a message is.
type Kind byte

// From the host.
const (
	KindGreeting Kind = 'G'
	// KindPrinted is some of the commands' standard output.
	KindPrinted Kind = 'P'
	// KindAttached asks for the terminal. KindFrame is bytes for it.
	KindAttached Kind = 'A'
	KindFrame    Kind = 'F'
	KindSuspend  Kind = 'Z'
	KindExit     Kind = 'X'
)

// From a client.
const (
	KindRequest Kind = 'R'
	// KindInput is bytes from the terminal.
	KindInput Kind = 'I'
	// KindSize holds a Size, and asks for a whole frame.
	KindSize Kind = 'S'
)

// Greeting says who the host is, and which protocols it speaks.
type Greeting struct {
	Version int `json:"version"`
	Oldest  int `json:"oldest"`
	PID     int `json:"pid"`
}

// Request is the commands that a client wants run.
type Request struct {
	// Version is the protocol that the client has chosen.
	Version int    `json:"version"`
	PID     int    `json:"pid"`
	Args    Words  `json:"args"`
	Dir     string `json:"dir,omitempty"`
	Env     Words  `json:"env,omitempty"`
	Stdin   []byte `json:"stdin,omitempty"`
	// Finally is commands to run once the client has closed the connection, or died.
	Finally Words `json:"finally,omitempty"`
	// Size is zero for a client with no terminal.
	Size Size   `json:"size,omitzero"`
	TTY  string `json:"tty,omitempty"`
}

// Size is a terminal's.
type Size struct {
	Columns int `json:"columns"`
	Rows    int `json:"rows"`
}

// Exit ends a connection. Note says why an attached client was let go.
type Exit struct {
	Error string `json:"error,omitempty"`
	Note  string `json:"note,omitempty"`
}

// Words is strings that arrive byte for byte, UTF-8 or not.
type Words []string

// MarshalJSON implements json.Marshaler.
func (w Words) MarshalJSON() ([]byte, error) {
	raw := make([][]byte, len(w))
	for i, word := range w {
		raw[i] = []byte(word)
	}
	return json.Marshal(raw)
}

// UnmarshalJSON implements json.Unmarshaler.
func (w *Words) UnmarshalJSON(data []byte) error {
	var raw [][]byte
	err := json.Unmarshal(data, &raw)
	for _, word := range raw {
		*w = append(*w, string(word))
	}
	return err
}

// Write sends a message in one write, so goroutines can share a connection.
func Write(w io.Writer, kind Kind, body []byte) error {
	head := binary.BigEndian.AppendUint32(append(make([]byte, 0, 5+len(body)), byte(kind)), uint32(len(body)))
	_, err := w.Write(append(head, body...))
	return err
}

// Send is Write for a body of JSON.
func Send[T Greeting | Request | Size | Exit](w io.Writer, kind Kind, value T) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return Write(w, kind, body)
}

// Read returns the next message.
func Read(r io.Reader) (Kind, []byte, error) {
	var head [5]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return 0, nil, err
	}
	length := binary.BigEndian.Uint32(head[1:])
	if length > MaxMessage {
		return 0, nil, fmt.Errorf("a message of %d bytes is over the limit of %d", length, MaxMessage)
	}
	body := make([]byte, length)
	_, err := io.ReadFull(r, body)
	return Kind(head[0]), body, err
}

// Receive reads a message of JSON that has to come next.
func Receive[T Greeting | Request](r io.Reader, want Kind, into *T) error {
	kind, body, err := Read(r)
	if err != nil {
		return err
	}
	if kind != want {
		return fmt.Errorf("a message of kind %q came in place of %q", kind, want)
	}
	return json.Unmarshal(body, into)
}
