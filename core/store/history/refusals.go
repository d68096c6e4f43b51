package history

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"perch/core/sys/files"
	"perch/core/sys/text"
)

const (
	refusalsSize = 64 << 10
	// mostWords is how far into a command its beginnings are noted. A longer one counts as its first so many words.
	mostWords = 8
	mostParts = 16
)

// refusals is a Bloom filter of the commands that were ever refused, and of their beginnings, since some rules allow any ending.
// It never grows, holds no text, and can only err toward "refused".
type refusals []byte

// A new layout needs a new name.
func (s Store) refusalsPath() string { return filepath.Join(s.Dir, "refused-1.bin") }

func (s Store) readRefusals() (refusals, error) {
	content, err := files.Read(s.refusalsPath(), refusalsSize)
	if errors.Is(err, fs.ErrNotExist) {
		return make(refusals, refusalsSize), nil
	}
	if err == nil && len(content) != refusalsSize {
		err = fmt.Errorf("%s is damaged; remove it to start afresh", s.refusalsPath())
	}
	return content, err
}

// refuse notes commands for good. Each part of a list or a pipeline counts.
func (s Store) refuse(commands ...string) error {
	if strings.Join(commands, "") == "" || !s.Settings().Enabled {
		return nil
	}
	return s.locked(s.refusalsPath(), func() error {
		before, err := s.readRefusals()
		if err != nil {
			return err
		}
		after := refusals(bytes.Clone(before))
		for _, command := range commands {
			parts := strings.FieldsFunc(text.Mask(command), func(r rune) bool { return strings.ContainsRune(";&|()`\n↵", r) })
			for _, part := range parts[:min(len(parts), mostParts)] {
				after.add(part)
			}
			after.add(text.Mask(command))
		}
		if bytes.Equal(before, after) {
			return nil
		}
		return files.Replace(s.refusalsPath(), after, 0o600)
	})
}

func (r refusals) add(command string) {
	words := firstWords(command)
	for n := range words {
		for _, bit := range bitsOf(words[:n+1]) {
			r[bit/8] |= 1 << (bit % 8)
		}
	}
}

func (r refusals) has(command string) bool {
	for _, bit := range bitsOf(firstWords(command)) {
		if r[bit/8]&(1<<(bit%8)) == 0 {
			return false
		}
	}
	return true
}

// firstWords drops quotes, so that two spellings of one command are alike.
func firstWords(command string) []string {
	words := strings.Fields(strings.NewReplacer(`"`, "", `'`, "", `\`, "").Replace(command))
	return words[:min(len(words), mostWords)]
}

func bitsOf(words []string) (bits [4]uint32) {
	sum := sha256.Sum256([]byte(strings.Join(words, " ")))
	for i := range bits {
		bits[i] = binary.BigEndian.Uint32(sum[4*i:]) % (8 * refusalsSize)
	}
	return bits
}
