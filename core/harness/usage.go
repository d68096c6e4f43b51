package harness

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/store/state"
)

// LargeCache is the size, in tokens, from which it matters when a prompt cache goes cold.
const LargeCache = 50_000

// Used is a record of usage. What it leaves out stays as it was, unless that was another model's.
func (f *Fold) Used(at time.Time, u agent.Usage) {
	if u.Model != "" {
		f.ModelChanged(u.Model)
	}
	if u.ContextTokens > 0 {
		f.Usage.ContextTokens = u.ContextTokens
		f.Usage.CacheExpires = u.CacheExpires
		f.usedAt = at
	}
	f.Usage.ContextWindow = cmp.Or(u.ContextWindow, f.Usage.ContextWindow)
}

// ModelChanged names the model from now on. It is empty if only the next reply will tell.
func (f *Fold) ModelChanged(model string) {
	if model != f.Usage.Model && f.Usage.Model != "" {
		f.Usage.ContextWindow = 0
		f.Usage.CacheExpires = time.Time{}
	}
	f.Usage.Model = Truncate(model)
}

// Compacted is a context that was summarised or cut back to so many tokens, or to zero if only the next reply will tell.
func (f *Fold) Compacted(tokens int) {
	f.Usage.ContextTokens = tokens
	f.Usage.CacheExpires = time.Time{}
}

// AddQuotas reports readings of the account that a Home is for.
func (p *Pass) AddQuotas(readings []agent.Quota) {
	for _, q := range readings {
		p.Quotas = append(p.Quotas, state.Quota{Quota: q})
	}
}

// nameQuotas says whose each reading is.
func (o *SpecObserver) nameQuotas(p *Pass) {
	usual := filepath.Join(o.userHome, o.spec.Home.Default)
	if len(o.spec.Folders) > 0 {
		usual = o.named[o.spec.Folders[0]].target
	}
	for i := range p.Quotas {
		q := &p.Quotas[i]
		q.Harness = o.spec.Name
		q.Account = o.spec.accountName(q.Home, p.Report.Homes, usual)
	}
}

// accountName goes by the folder's name, since the login itself is in files that hold secrets.
func (s Spec) accountName(dir string, all []string, usual string) string {
	short := func(dir string) string {
		if dir == usual {
			return "default"
		}
		name := strings.Trim(strings.TrimPrefix(strings.TrimPrefix(filepath.Base(dir), "."), s.Name), "-_.")
		return cmp.Or(name, strings.TrimPrefix(filepath.Base(filepath.Dir(dir)), "."))
	}
	if dir != usual && slices.ContainsFunc(all, func(other string) bool { return other != dir && short(other) == short(dir) }) {
		return dir
	}
	return short(dir)
}
