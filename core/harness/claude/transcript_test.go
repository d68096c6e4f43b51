package claude

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/core/harness"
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
	b.appendTranscript("\n" + toolUse("m", "t", "Write", `{"content":"`+strings.Repeat("x", 2*harness.FirstWindow)+`","file_path":"big.txt"}`) + "\n")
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

func TestATranscriptGivesAReceiptAndUsage(t *testing.T) {
	result := func(id, inBlock, beside string) string {
		return `{"type":"user",` + beside + `"message":{"content":[{` + inBlock + `"type":"tool_result","tool_use_id":"` + id + `"}]}}`
	}
	var c conversation
	for _, line := range []string{
		result("t0", "", `"toolUseResult":{"filePath":"old.go","structuredPatch":[{"lines":["+x"]}]},`),
		`{"type":"user","origin":{"kind":"human"},"message":{"content":"Fix it"}}`,
		result("t1", "", `"toolUseResult":{"filePath":"a.go","structuredPatch":[{"oldLines":2,"newLines":3,"lines":[" a","-b","+c","+-d"]},{"oldLines":1,"newStart":9,"lines":["-e"]}]},`),
		result("t2", "", `"toolUseResult":{"type":"create","filePath":"b.go","content":"one\ntwo\n","structuredPatch":[]},`),
		toolUse("m", "t3", "Bash", `{"command":"false"}`), toolUse("m", "t4", "Bash", `{"command":"rm x"}`), toolUse("m", "t5", "Read", `{"file_path":"none"}`),
		result("t3", `"is_error":true,`, `"toolUseResult":"Error: Exit code 1",`),
		result("t4", `"is_error":true,`, `"toolDenialKind":"user-rejected",`),
		result("t5", `"is_error":true,`, ""),
		`{"type":"assistant","message":{"id":"n","model":"sonnet","usage":{"input_tokens":1,"cache_creation_input_tokens":20,"cache_read_input_tokens":300}}}`,
		`{"type":"user","message":{"content":"[Request interrupted by user]"}}`,
		`{"type":"assistant","isApiErrorMessage":true,"message":{"id":"o","model":"<synthetic>","content":"API Error"}}`,
		`{"type":"cost-state","totalCostUSD":0.5}`,
	} {
		c.Take([]byte(line))
	}
	if want := (agent.Receipt{Files: 2, Added: 4, Removed: 2, FailedCommands: 1}); c.Receipt() != want {
		t.Errorf("the receipt is %+v", c.Receipt())
	}
	if c.Usage != (agent.Usage{Model: "sonnet", ContextTokens: 321, CostUSD: 0.5}) {
		t.Errorf("the usage is %+v", c.Usage)
	}
}

func FuzzConversation(f *testing.F) {
	turns, _ := os.ReadFile("testdata/transcript/turns.jsonl")
	for line := range strings.Lines(string(turns)) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, lines string) {
		var c conversation
		for line := range strings.Lines(lines) {
			c.Take([]byte(line))
		}
		if c.Stage == harness.TurnEnded && len(c.Calls) > 0 {
			t.Errorf("a turn has ended with calls pending: %+v", c)
		}
	})
}

func TestAResultTooLongToParseStillEndsItsCall(t *testing.T) {
	call := func(id string) string {
		return `{"type":"assistant","message":{"id":"m","stop_reason":"tool_use","content":[{"type":"tool_use","id":"` + id + `","name":"Bash"}]}}` + "\n"
	}
	result := `{"type":"user","message":{"content":[{"tool_use_id":"first","type":"tool_result","content":"` + strings.Repeat("x", 8<<20) + `"}]}}` + "\n"
	path := filepath.Join(t.TempDir(), "transcript.jsonl")
	if err := os.WriteFile(path, []byte(call("first")+call("second")+result), 0o600); err != nil {
		t.Fatal(err)
	}
	log := newLog(path)
	log.Follow(&harness.Pass{})
	if calls := log.Records.Calls; log.Err != nil || len(calls) != 1 || calls[0].ID != "second" {
		t.Errorf("the open calls are %+v, %v", calls, log.Err)
	}
}
