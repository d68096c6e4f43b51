package claude

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func (b *scene) appendTranscript(content string) {
	path := filepath.Join(b.dir, "projects/-home-user-proj", sampleSession+".jsonl")
	file, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
	b.must(err)
	_, err = file.WriteString(content)
	b.must(err)
	b.must(file.Close())
	b.touched(path)
}

func TestALineSplitOverWritesIsReadOnceWhole(t *testing.T) {
	b := newScene(t)
	b.register(270, "busy")
	b.transcribe(afterPrompt)
	line := toolUse("m", "t", "Bash", `{"command":"make"}`) + "\n"
	b.appendTranscript(line[:40])
	b.expect("working")
	b.appendTranscript(line[40:])
	b.expect("working: Bash: make")
}

func TestAHugeTranscriptGivesItsFirstPromptAndLastCall(t *testing.T) {
	b := newScene(t)
	b.register(270, "waiting-permission")
	b.transcribe(afterReply)
	// A hole takes no disk, and stands for one line far past the limit.
	b.must(os.Truncate(filepath.Join(b.dir, "projects/-home-user-proj", sampleSession+".jsonl"), 64<<20))
	b.appendTranscript("\n" + toolUse("m", "t", "Write", `{"content":"`+strings.Repeat("x", 2*firstWindow)+`","file_path":"big.txt"}`) + "\n")
	if s := b.expect("waiting/approval: Write: big.txt"); s.Title != "do:bash" {
		t.Errorf("its title is %q", s.Title)
	}
}

func TestATranscriptIsFoundUnderAnyFolderName(t *testing.T) {
	b := newScene(t)
	b.register(270, "waiting-permission")
	b.write("projects/cut-and-hashed-1x2y/"+sampleSession+".jsonl", b.sample("transcript/pending-bash.jsonl"))
	b.expect("waiting/approval: Bash: touch made.txt")
}

func FuzzConversation(f *testing.F) {
	turns, _ := os.ReadFile("testdata/transcript/turns.jsonl")
	for line := range strings.Lines(string(turns)) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, lines string) {
		var c conversation
		for line := range strings.Lines(lines) {
			c.take([]byte(line))
		}
		if _, ended := c.outcome(); ended && len(c.pending) > 0 {
			t.Errorf("a turn has ended with calls pending: %+v", c)
		}
	})
}
