package check

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/nodefit/nodefit/internal/check/agentpool"
	"github.com/nodefit/nodefit/internal/check/evidence"
	"github.com/nodefit/nodefit/internal/check/nodepool"
	"github.com/nodefit/nodefit/internal/check/promises"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/survey"
	"github.com/nodefit/nodefit/internal/unit"
)

// Muter takes the silenced findings out of a unit's summary. It is called from many goroutines.
type Muter func(*unit.Unit, *finding.Summary) error

// RunAll checks some units side by side, and makes one report of them. Of several, one that cannot be judged is a finding.
func RunAll(units []*unit.Unit, options fit.Options, mute Muter) (*Result, error) {
	checker := newUnitChecker(units, options, mute)
	if len(units) == 1 {
		result, err := checker.check(units[0])
		if err != nil {
			return nil, err
		}
		return result, addPromisedTwice([]*Result{result}, mute)
	}
	if err := checkRegion(units, options.Region); err != nil {
		return nil, err
	}
	results, errs := checker.checkEach(units)
	if !slices.Contains(errs, nil) { // no unit could be judged
		return nil, fmt.Errorf("%s: %w", units[0].Name, errs[0])
	}

	if err := addPromisedTwice(results, mute); err != nil {
		return nil, err
	}
	all := &Result{
		Summary:   finding.Summarize(nil, nil),
		Provider:  cmp.Or(options.Provider, fit.NAP).Name,
		Launcher:  cmp.Or(options.Provider, fit.NAP).Launcher,
		NodePools: []PoolResult{},
		Skipped:   map[string]int{},
	}
	for i, u := range units {
		if errs[i] != nil {
			all.addFailure(u, errs[i])
		} else {
			all.addUnit(u, results[i])
		}
	}
	if err := all.addSharedQuota(units[0], mute); err != nil {
		return nil, err
	}
	all.listAgentPools()
	all.Region = commonRegion(all.Units)
	all.excuseUnitsWithoutPools()
	finding.Sort(all.Findings)
	return all, nil
}

// checkRegion refuses a region that the user chose, if no unit knows of it.
func checkRegion(units []*unit.Unit, region string) error {
	knowsRegion := func(u *unit.Unit) bool { return u.Estate.CheckRegion(region) == nil }
	if region == "" || slices.ContainsFunc(units, knowsRegion) {
		return nil
	}
	return units[0].Estate.CheckRegion(region)
}

// unitChecker checks units, and lets those of one cluster share its site.
type unitChecker struct {
	options fit.Options
	mute    Muter
	// sites is filled beforehand, so that goroutines only read it. Each site is made when it is first needed.
	sites map[siteKey]func() (*fit.Site, error)
}

type siteKey struct {
	estate *estate.Estate
	where  estate.Where
}

func newUnitChecker(units []*unit.Unit, options fit.Options, mute Muter) *unitChecker {
	checker := &unitChecker{options: options, mute: mute, sites: map[siteKey]func() (*fit.Site, error){}}
	for _, u := range units {
		key := checker.siteKeyOf(u)
		checker.sites[key] = sync.OnceValues(func() (*fit.Site, error) {
			return fit.NewSite(key.estate, key.where, options)
		})
	}
	return checker
}

func (c *unitChecker) siteKeyOf(u *unit.Unit) siteKey {
	return siteKey{estate: u.Estate, where: u.Where(c.options.Region)}
}

// checkEach gives a result or an error for each unit.
func (c *unitChecker) checkEach(units []*unit.Unit) ([]*Result, []error) {
	results := make([]*Result, len(units))
	errs := make([]error, len(units))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, u := range units {
		group.Go(func() error {
			results[i], errs[i] = c.check(u)
			return nil
		})
	}
	_ = group.Wait() // each unit's error is its own
	return results, errs
}

func (c *unitChecker) check(u *unit.Unit) (*Result, error) {
	preflight, preflightErr := agentpool.CheckUnit(u, c.options)
	makeSite := c.sites[c.siteKeyOf(u)]
	site, err := makeSite()
	if err != nil && len(u.NodePools) == 0 && preflightErr == nil && len(preflight.Pools) > 0 {
		// Each agent pool has its own cluster's site, so the unit needs none.
		site, err = fit.NewSite(&estate.Estate{}, estate.Where{Region: c.options.Region}, c.options)
	}
	if err = cmp.Or(err, preflightErr); err != nil {
		return nil, err
	}
	s, err := survey.At(site, u, c.options)
	if err != nil {
		return nil, err
	}
	result := checkSurvey(s, preflight)
	err = c.mute(u, &result.Summary)
	agentpool.Grade(result.AgentPoolChanges, result.Findings)
	return result, err
}

// addPromisedTwice adds to each unit's result the findings on quota that another cluster counts on too.
func addPromisedTwice(results []*Result, mute Muter) error {
	judged := slices.DeleteFunc(slices.Clone(results), func(result *Result) bool { return result == nil })
	var checked []promises.Checked
	for _, result := range judged {
		checked = append(checked, promises.Checked{Survey: result.Survey, Preflight: result.preflight})
	}
	found := promises.AcrossClusters(checked)
	for _, result := range judged {
		added := finding.Summary{Findings: found[result.Survey.Unit]}
		if len(added.Findings) == 0 {
			continue
		}
		if err := mute(result.Survey.Unit, &added); err != nil {
			return err
		}
		result.Silenced += added.Silenced
		result.Add(
			slices.DeleteFunc(added.Findings, func(f finding.Finding) bool { return slices.Contains(result.Findings, f) })...)
	}
	return nil
}

// addSharedQuota adds the findings on quota that the agent pools of several units draw on.
func (r *Result) addSharedQuota(first *unit.Unit, mute Muter) error {
	var preflights []*agentpool.Result
	for _, row := range r.Units {
		if row.Result != nil {
			preflights = append(preflights, row.Result.preflight)
		}
	}
	shared := finding.Summary{Findings: agentpool.SharedQuota(preflights)}
	if len(shared.Findings) == 0 {
		return nil
	}
	err := mute(first, &shared)
	r.Include("", shared)
	for _, row := range r.Units {
		if row.Result != nil {
			agentpool.Grade(row.Result.AgentPoolChanges, slices.Concat(row.Result.Findings, shared.Findings))
		}
	}
	return err
}

// listAgentPools gathers the units' agent pools.
func (r *Result) listAgentPools() {
	r.AgentPoolChanges = []agentpool.Row{}
	for _, row := range r.Units {
		if row.Result == nil {
			continue
		}
		for _, pool := range row.Result.AgentPoolChanges {
			pool.Unit = row.Name
			r.AgentPoolChanges = append(r.AgentPoolChanges, pool)
		}
	}
}

func (r *Result) addUnit(u *unit.Unit, part *Result) {
	row := UnitResult{
		Name:       u.Name,
		Region:     part.Region,
		Reference:  part.Reference,
		NotChecked: part.NotChecked,
		AgentPools: part.AgentPools,
		Result:     part,
	}
	if u.Cluster != nil {
		row.Cluster = u.Cluster.Name
	}
	r.Units = append(r.Units, row)
	for _, pool := range part.NodePools {
		pool.Unit = u.Name
		r.NodePools = append(r.NodePools, pool)
	}
	r.AgentPools += part.AgentPools
	r.Reference = r.Reference || part.Reference
	r.Include(u.Name, part.Summary)
}

func (r *Result) addFailure(u *unit.Unit, err error) {
	r.Units = append(r.Units, UnitResult{Name: u.Name, NotChecked: []string{}})
	r.Findings = append(r.Findings, UnitNotChecked(u, err))
}

// UnitNotChecked is the finding on one of several units that cannot be judged.
func UnitNotChecked(u *unit.Unit, err error) finding.Finding {
	var firstPool finding.Place
	if len(u.NodePools) > 0 {
		firstPool = u.NodePools[0].At("")
	}
	fault := finding.FaultOf(err, finding.Place{File: firstPool.File, Line: firstPool.Line})
	return finding.Finding{
		Rule:     evidence.UnitNotChecked.Name,
		Severity: finding.Error,
		Place:    fault.Place,
		Unit:     u.Name,
		Message:  "This unit is not checked: " + fault.Cause.Error(),
		Remedy:   "The other units are checked as usual.",
	}
}

// commonRegion is the region of the units that were judged, and empty if they are in several.
func commonRegion(rows []UnitResult) string {
	var regions []string
	for _, row := range rows {
		if row.Result != nil {
			regions = append(regions, row.Region)
		}
	}
	if len(slices.Compact(regions)) != 1 {
		return ""
	}
	return regions[0]
}

// excuseUnitsWithoutPools asks for no NodePool in one unit where another has pools, unless its cluster runs NAP.
func (r *Result) excuseUnitsWithoutPools() {
	if len(r.NodePools)+r.AgentPools == 0 {
		return
	}
	runsNAP := map[string]bool{}
	for _, row := range r.Units {
		if row.Result != nil {
			cluster := row.Result.Survey.Unit.Cluster
			runsNAP[row.Name] = cluster != nil && cluster.NAP
		}
	}
	r.Findings = slices.DeleteFunc(r.Findings, func(f finding.Finding) bool {
		return f.Rule == nodepool.NoNodePools.Name && !runsNAP[f.Unit]
	})
}
