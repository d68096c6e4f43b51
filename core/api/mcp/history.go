package mcp

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"perch/core/store/history"
	"perch/core/sys/text"
)

const (
	defaultEntries = 30
	mostEntries    = 500
	spokenEntries  = 3
)

type historyParams struct {
	Since string `json:"since,omitempty" jsonschema:"How far back, such as 90m, 8h or 2d; all that is kept if left out"`
	Limit int    `json:"limit,omitempty" jsonschema:"How many entries, from 1 to 500; 30 if left out. The totals cover the whole period"`
}

type happenings struct {
	summary
	history.Report
}

func (s Service) history(_ context.Context, in historyParams) (happenings, error) {
	if in.Limit < 0 || in.Limit > mostEntries {
		return happenings{}, fmt.Errorf("limit must be from 1 to %d", mostEntries)
	}
	since, err := history.ParseSince(in.Since, time.Now())
	if err != nil {
		return happenings{}, fmt.Errorf("since %w", err)
	}
	report, err := s.History(since)
	if err != nil {
		return happenings{}, err
	}
	said := []string{report.Notice(), text.Count(len(report.Entries), "event") + ".", report.Total()}
	for _, e := range report.Entries[:min(len(report.Entries), spokenEntries)] {
		said = append(said, strings.TrimSuffix(e.Who()+" "+e.Describe(), ".")+".")
	}
	report.Entries = report.Entries[:min(len(report.Entries), cmp.Or(in.Limit, defaultEntries))]
	return happenings{summary{text.Line(strings.Join(said, " "))}, report}, nil
}
