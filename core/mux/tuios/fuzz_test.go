package tuios

import (
	"errors"
	"strings"
	"testing"

	"perch/core/sys/fuzztest"
)

func FuzzAnswer(f *testing.F) {
	fuzztest.Seed(f, fuzztest.Files(f, "testdata/*.json")...)
	f.Fuzz(func(t *testing.T, answer string) {
		_, err := readAnswer[windowList](strings.NewReader(answer))
		if _, refused := errors.AsType[*refusal](err); refused {
			fuzztest.Plain(t, err.Error())
		}
		if notFound(err) && !strings.Contains(answer, "_not_found") && !strings.Contains(answer, `\u`) {
			t.Errorf("%v passes for a closed pane", err)
		}
	})
}
