package desktop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// kittyTab speaks kitty's remote control on its socket, which spares starting `kitty @`.
type kittyTab struct{ address, id string }

const kittyOpening, kittyClosing = "\x1bP@kitty-cmd", "\x1b\\"

type kittyRequest struct {
	Command string `json:"cmd"`
	// Version is the oldest kitty that understands the request; a newer one than kitty's own is refused.
	Version [3]int `json:"version"`
	Payload struct {
		Match string `json:"match,omitempty"`
	} `json:"payload"`
}

func (k kittyTab) identity() tabIdentity { return tabIdentity{id: k.id, group: k.address} }

func (k kittyTab) ask(ctx context.Context, command, match string) (string, error) {
	path, local := strings.CutPrefix(k.address, "unix:")
	if !local {
		return "", fmt.Errorf("kitty listens on %s, which is not a local socket", k.address)
	}
	conn, err := dial(ctx, path)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	request := kittyRequest{Command: command, Version: [3]int{0, 14, 2}}
	request.Payload.Match = match
	encoded, err := json.Marshal(request)
	if err != nil {
		return "", err
	}
	if _, err := io.WriteString(conn, kittyOpening+string(encoded)+kittyClosing); err != nil {
		return "", err
	}
	if _, err := io.CopyN(io.Discard, conn, int64(len(kittyOpening))); err != nil {
		return "", err
	}
	var reply struct {
		OK    bool   `json:"ok"`
		Error string `json:"error"`
		Data  string `json:"data"`
	}
	if err := json.NewDecoder(io.LimitReader(conn, replyLimit)).Decode(&reply); err != nil {
		return "", err
	}
	if !reply.OK {
		return "", errors.New("kitty: " + reply.Error)
	}
	return reply.Data, nil
}

func (k kittyTab) choose(ctx context.Context) error {
	_, err := k.ask(ctx, "focus-window", "id:"+k.id)
	return err
}

// kittyNode is a desktop window, a tab, or what kitty calls a window: one terminal.
type kittyNode struct {
	ID      int         `json:"id"`
	Focused bool        `json:"is_focused"`
	Tabs    []kittyNode `json:"tabs"`
	Windows []kittyNode `json:"windows"`
}

func focusedIn(nodes []kittyNode) kittyNode {
	for _, n := range nodes {
		if n.Focused {
			return n
		}
	}
	return kittyNode{}
}

func (k kittyTab) front(ctx context.Context) (string, error) {
	listing, err := k.ask(ctx, "ls", "")
	if err != nil {
		return "", err
	}
	var windows []kittyNode
	if err := json.Unmarshal([]byte(listing), &windows); err != nil {
		return "", err
	}
	return strconv.Itoa(focusedIn(focusedIn(focusedIn(windows).Tabs).Windows).ID), nil
}
