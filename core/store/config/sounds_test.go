package config

import (
	"path/filepath"
	"testing"
	"time"
)

func TestEachKindOfAlertCanHaveItsOwnSound(t *testing.T) {
	f := newFile(t)
	got := save(t, f, "[sounds]\nwaiting = 'Glass'\nfailed = false\nasks = 'none'\ndone = true\nquota = '~/low.oga'\nlost = 'low/er.oga'")
	for alert, want := range map[Alert]Sound{
		AlertWaiting: "Glass", AlertFailed: NoSound, AlertAsks: NoSound, AlertDone: DefaultSound,
		AlertQuota: Sound(filepath.Join(f.Home, "low.oga")), AlertLost: DefaultSound, AlertOverlap: NoSound,
	} {
		if sound := got.Notify.SoundOf(alert); sound != want {
			t.Errorf("%s has the sound %q, want %q", alert, sound, want)
		}
	}
	if len(got.Problems()) != 1 {
		t.Errorf("want one problem, for the relative path: %v", got.Problems())
	}
	if sound := save(t, f, "[notify]\nsound = false\n[sounds]\nwaiting = 'Glass'").Notify.SoundOf(AlertWaiting); sound != NoSound {
		t.Errorf("with sound off, a wait has %q", sound)
	}
}

func TestRemindersAreOnUnlessTurnedOff(t *testing.T) {
	for line, want := range map[string]time.Duration{"#remind_minutes = 10": 5 * time.Minute, "remind_minutes = 0": 0} {
		if got := save(t, newFile(t), "[notify]\n"+line).Notify.Remind; got != want {
			t.Errorf("%s gives %v", line, got)
		}
	}
}
