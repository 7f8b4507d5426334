package promises

import (
	"errors"
	"slices"

	"github.com/nodefit/nodefit/internal/estate"
)

// addUnplacedUsage reports on usage that names no region, if there is nothing else. It warns of any that is not used.
func (b *books) addUnplacedUsage(unplaced []estate.UnplacedUsage) {
	if len(b.accounts) == 0 && len(unplaced) == 1 {
		b.accounts = []*account{{Location: estate.Location{Region: b.onlyRegion}, usage: unplaced[0].Usage}}
	}
	for _, given := range unplaced {
		if !slices.ContainsFunc(b.accounts, func(a *account) bool { return a.shows(given.Usage) }) {
			b.findings = append(b.findings, given.Warning)
		}
	}
}

// shows reports whether the account has every quota of some usage just as that has it.
func (a *account) shows(usage estate.Usage) bool {
	for key, entry := range usage.Ledger {
		own, known := a.usage.Ledger[key]
		if !known || own.Used != entry.Used || own.Limit != entry.Limit {
			return false
		}
	}
	return true
}

// whyNoAccount is the error where there is nothing to report on.
func whyNoAccount(o Options) error {
	switch {
	case len(o.UnplacedUsage) > 0:
		return errors.New("no usage says which region it is of: give just one, or keep each with its size listing or cluster")
	case o.OnlyRegion != "":
		return errors.New("there is no cluster, pool or usage of " + o.OnlyRegion + " to report on")
	}
	return errors.New("there is no cluster, pool or usage to report on")
}
