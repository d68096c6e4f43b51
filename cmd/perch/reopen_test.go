package main

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAClickOnANotificationIsNoOpeningOfTheApp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var d desk
		time.AfterFunc(200*time.Millisecond, d.noteResponse)
		if d.openedOnPurpose() {
			t.Error("a click just after it passed")
		}
		d.noteResponse()
		if d.openedOnPurpose() {
			t.Error("a click just before it passed")
		}
		time.Sleep(time.Second)
		if !d.openedOnPurpose() {
			t.Error("an opening was ignored")
		}
	})
}
