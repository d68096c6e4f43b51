package desktop_test

import (
	"testing"

	"perch/core/sys/proc"
)

func TestATitleIsToldOnlyForATerminalThatHasItsWindowToItself(t *testing.T) {
	a := newApp(t, "xfce4-terminal", "alone", "the front tab's")
	in := func(id string) proc.Process { return a.tab(appPID, "", map[string]string{"WINDOWID": id}) }
	alone, shared, _ := in("1"), in("2"), in("2")
	got := a.Titles(t.Context(), []proc.Process{alone, shared})
	if got[alone.Ref].Text != "alone" || got[shared.Ref].Err == nil || got[shared.Ref].Text != "" {
		t.Errorf("got %+v", got)
	}
}
