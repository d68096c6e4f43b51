package wire

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"perch/core/sys/fuzztest"
)

func FuzzRead(f *testing.F) {
	var sent bytes.Buffer
	if err := Send(&sent, KindRequest, Request{Version: Version, Args: Words{"ls", "\xff"}, Size: Size{80, 24}}); err != nil {
		f.Fatal(err)
	}
	fuzztest.Seed(f, sent.String(), "I\x00\x00\x00\x01aI", "F\xff\xff\xff\xff")
	f.Fuzz(func(t *testing.T, stream string) {
		var again bytes.Buffer
		if kind, body, err := Read(strings.NewReader(stream)); err == nil {
			if err := Write(&again, kind, body); err != nil || !strings.HasPrefix(stream, again.String()) {
				t.Errorf("written again as %q, %v", &again, err)
			}
		}
		again.Reset()
		var got Request
		want := Request{Args: strings.Split(stream, "\x00")}
		if err := errors.Join(Send(&again, KindRequest, want), Receive(&again, KindRequest, &got)); err != nil || !slices.Equal(got.Args, want.Args) {
			t.Errorf("%q arrives as %q, %v", want.Args, got.Args, err)
		}
	})
}
