package tuiostest

import (
	"bufio"
	"encoding/json"
	"io"
	"net"
	"os"

	"golang.org/x/term"
)

// Params are a verb's parameters, or its result.
type Params map[string]any

// Error is a daemon's refusal.
type Error struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Hint    Params `json:"hint,omitempty"`
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

// Call sends a verb to the daemon at Socket, fake or real, and decodes its result unless that is nil.
func Call(verb string, with Params, result any) error {
	conn, err := net.Dial("unix", Socket())
	if err != nil {
		return err
	}
	defer conn.Close()
	return exchange(conn, bufio.NewReader(conn), verb, with, result)
}

func exchange(w io.Writer, r *bufio.Reader, verb string, with Params, result any) error {
	if err := json.NewEncoder(w).Encode(Params{"id": 1, "verb": verb, "params": with}); err != nil {
		return err
	}
	line, err := r.ReadBytes('\n')
	if err != nil {
		return err
	}
	answer := struct {
		Result any
		Error  *Error
	}{Result: result}
	if err := json.Unmarshal(line, &answer); err != nil || answer.Error == nil {
		return err
	}
	return answer.Error
}

// show joins this terminal to a session, or to one window of it.
func show(target Params) error {
	if _, err := term.MakeRaw(int(os.Stdin.Fd())); err != nil {
		return err
	}
	conn, err := net.Dial("unix", Socket())
	if err != nil {
		return err
	}
	frames := bufio.NewReader(conn)
	target["pid"] = os.Getpid()
	if err := exchange(conn, frames, verbShow, target, nil); err != nil {
		return err
	}
	go func() { _, _ = io.Copy(conn, os.Stdin) }()
	_, err = io.Copy(os.Stdout, frames)
	return err
}
