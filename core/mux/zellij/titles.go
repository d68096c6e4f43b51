package zellij

import (
	"context"
	"strconv"
	"strings"
	"time"

	"perch/core/mux"
)

// TitleKey implements mux.Titled.
func (p *pane) TitleKey() string { return p.fullID() }

// Titles implements mux.Titled. It reads the file that the server writes every second, and runs nothing.
func (p *pane) Titles(context.Context) (mux.Titles, error) {
	if err := mux.Awake(p.table, kind, p.server.Ref); err != nil {
		return mux.Titles{}, err
	}
	l, err := p.layout()
	return mux.Titles{ByPane: l.titles, Lag: time.Second}, err
}

// unquote leaves in the few escapes that KDL has and Go has not.
func unquote(value string) string {
	if plain, err := strconv.Unquote(value); err == nil {
		return plain
	}
	return strings.Trim(value, `"`)
}
