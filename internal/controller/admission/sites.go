package admission

import (
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"k8s.io/utils/clock"

	"github.com/nodefit/nodefit/internal/controller/insight"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/unit"
)

const (
	// prepareInterval is how soon a new reading of Azure counts.
	prepareInterval = 2 * time.Second
	// siteLifetime bounds what a site remembers of policy's answers, and how long an exemption outlasts its end.
	siteLifetime = 5 * time.Minute
	// readyPatience is how long a new replica keeps requests away while it has nothing to judge by.
	readyPatience = time.Minute
)

// knowledge is what has been read of Azure. Nothing in it calls Azure.
type knowledge interface {
	Reading() insight.Reading
	Usage() quota.Ledger
	ReadAt() map[string]time.Time
	Faults() error
}

// sites keeps a site ready, so that no request waits for one to be made.
type sites struct {
	azure     knowledge
	provider  *fit.Provider
	clock     clock.PassiveClock
	startedAt time.Time

	latest atomic.Pointer[prepared]
}

// prepared is a site and what it was made from. Nothing changes it.
type prepared struct {
	// unit has the cluster and its estate, and no NodePools.
	unit    *unit.Unit
	site    *fit.Site
	options fit.Options
	// readAt holds when each part of Azure's data was last found to be as the site has it.
	readAt map[string]time.Time
}

func newSites(azure knowledge, provider *fit.Provider, c clock.PassiveClock) *sites {
	return &sites{azure: azure, provider: provider, clock: c, startedAt: c.Now()}
}

// refresh takes in the last reading, and reports whether that has made a new site.
func (s *sites) refresh() (isNew bool, err error) {
	readAt := s.azure.ReadAt() // first, so that no part is taken to be newer than it is
	known := s.azure.Reading().Unit
	if known == nil {
		return false, nil
	}
	last := s.latest.Load()
	if last != nil && last.unit == known && s.clock.Since(last.options.Now) < siteLifetime {
		s.latest.Store(&prepared{unit: known, site: last.site, options: last.options, readAt: readAt})
		return false, nil
	}
	options := fit.Options{Provider: s.provider, Now: s.clock.Now()}
	if known.Cluster.NAP { // nodefit's provider stands aside there
		options.Provider = fit.NAP
	}
	site, err := fit.NewSite(known.Estate, known.Where(""), options)
	if err != nil {
		return false, err
	}
	s.latest.Store(&prepared{unit: known, site: site, options: options, readAt: readAt})
	return true, nil
}

var errNotRead = errors.New("the cluster has not been read from Azure yet")

// basis is what one request is judged by.
type basis struct {
	*prepared
	freshness
	quota quota.Ledger
}

func (s *sites) basis() (basis, error) {
	latest := s.latest.Load()
	if latest != nil {
		return basis{prepared: latest, freshness: freshnessOf(latest.readAt, s.clock.Now()), quota: s.azure.Usage()}, nil
	}
	if faults := s.azure.Faults(); faults != nil {
		return basis{}, fmt.Errorf("%w: %w", errNotRead, faults)
	}
	return basis{}, errNotRead
}

// today is the site with quota and addresses as they stand.
func (b basis) today() *fit.Site {
	site := *b.site
	site.Quota = b.quota
	return &site
}

// lasting is the site without what nodes use up, and without policy that may be out of date. An error that a pool has
// there does not pass by itself.
func (b basis) lasting() *fit.Site {
	site := *b.site
	site.Quota = quota.Ledger{}
	site.Subnets = nil
	site.Nodes = 0
	if !b.knowsPolicy() {
		site.Policy = nil
	}
	return &site
}

// ready holds a rollout back until the new replica can judge, but not for long: Azure may be what is broken.
func (s *sites) ready(*http.Request) error {
	if s.latest.Load() == nil && s.clock.Since(s.startedAt) < readyPatience {
		return errNotRead
	}
	return nil
}
