package migrate

import (
	"slices"
	"time"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/check"
	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/manifest"
	"github.com/nodefit/nodefit/internal/survey"
	"github.com/nodefit/nodefit/internal/unit"
)

var notCarriedOver = &rule.Rule{
	Name:        "not-carried-over",
	Severity:    string(finding.Info),
	Description: "An agent pool has a setting that its NodePool does not get.",
	Remedy:      "Add it by hand if the node class has it, or do without.",
}

// Converted is the report of migrate convert.
type Converted struct {
	finding.Summary
	// Launcher is the launcher of nodefit's provider that they are checked for. It is absent for any other target.
	Launcher string `json:"launcher,omitempty"`
	// Manifests holds a NodePool and an AKSNodeClass for each converted agent pool.
	Manifests []*doc.Node `json:"manifests"`
	// Overlap gives the quota that each pool's move needs while old and new nodes run side by side.
	Overlap []Overlap `json:"overlap"`
}

type converter struct {
	*subject
	*Converted
	site *fit.Site
}

// Convert turns the user agent pools into NodePools and node classes, and checks them against the same inputs.
func Convert(u *unit.Unit, options Options) (*Converted, error) {
	s, err := newSubject(u, options)
	if err != nil {
		return nil, err
	}
	fitOptions := fit.Options{Provider: s.provider(), Now: time.Now()}
	surroundings := s.withoutNodePools()
	site, err := fit.NewSite(u.Estate, surroundings.Where(""), fitOptions)
	if err != nil {
		return nil, err
	}
	c := converter{subject: s, site: site, Converted: &Converted{Manifests: []*doc.Node{}, Overlap: []Overlap{}}}
	c.Launcher = s.provider().Launcher
	for _, name := range s.poolNames(isWindows) {
		c.reportDropped(name, "the whole pool, which runs Windows")
	}
	for _, pool := range s.poolsToConvert() {
		if err := c.convert(pool); err != nil {
			return nil, err
		}
	}
	c.checkOverlap()
	if err := c.checkManifests(surroundings, fitOptions); err != nil {
		return nil, err
	}
	return c.Converted, nil
}

// withoutNodePools copies the inputs, so that the converted pools are judged by themselves.
func (s *subject) withoutNodePools() *unit.Unit {
	u := *s.unit
	u.Cluster = new(*s.Cluster)
	u.Cluster.NoDefaultPools = true
	u.NodePools = nil
	u.NodeClasses = nil
	return &u
}

func isConvertible(pool aks.AgentPool) bool {
	return !pool.System && !pool.Windows && !pool.IsKarpenters()
}

// poolsToConvert lists the user pools. A cluster without one gets one like its system pool.
func (s *subject) poolsToConvert() []poolSource {
	var pools []poolSource
	for _, pool := range s.Pools {
		if isConvertible(pool) {
			pools = append(pools, s.sourceOf(pool))
		}
	}
	system := slices.IndexFunc(s.Pools, isSystem)
	if len(pools) > 0 || system < 0 {
		return pools
	}
	general := s.sourceOf(s.Pools[system])
	general.Name = "general"
	general.System = false
	general.Taints = nil
	general.Labels = nil
	return []poolSource{general}
}

func (c converter) convert(source poolSource) error {
	agentPool := source.AgentPool
	nodePool, class := fit.AsNodePool(agentPool, c.site)
	pool := &conversion{from: source, nodePool: nodePool, class: class}
	pool.copyLabels()
	pool.copyTags()
	pool.setBridgeTaint(c.usesBridge())
	if c.Target != Nodefit { // only nodefit's provider reads them
		class.Annotations = nil
	}
	if size := c.site.Size(agentPool.Size); size != nil {
		pool.allowSimilarSizes(c.site, size)
		c.limitToQuota(pool, size)
	} else {
		pool.drop("limits and similar sizes, because " + agentPool.Size + " is not among the known sizes")
	}
	pool.copyNodeSettings()
	pool.dropUnsupported()
	pool.copyScaleDownPace(c.AutoscalerProfile)
	c.reportDropped(source.nameInAzure, pool.dropped...)

	manifests, err := pool.manifests()
	c.Manifests = append(c.Manifests, manifests...)
	return err
}

func (s *subject) placeOf(pool string) finding.Place {
	place := s.place
	place.Object = "AgentPool/" + pool
	return place
}

func (c converter) reportDropped(pool string, settings ...string) {
	if len(settings) == 0 {
		return
	}
	const mostSettings = 20
	message := "Not carried over: " + finding.List(settings, mostSettings) + "."
	c.Findings = append(c.Findings, notCarriedOver.Finding(c.placeOf(pool), message))
}

// checkManifests runs the rules of nodefit check on the result.
func (c converter) checkManifests(surroundings *unit.Unit, options fit.Options) error {
	var objects []manifest.Object
	for _, node := range c.Manifests {
		objects = append(objects, manifest.Object{Node: node, Rendered: true})
	}
	u, err := surroundings.With(objects...)
	if err != nil {
		return err
	}
	surveyed, err := survey.New(u, options)
	if err != nil {
		return err
	}
	findings := slices.Concat(c.Findings, rule.Apply(surveyed, check.Rules...))
	c.Summary = finding.Summarize(findings, surveyed.NotChecked())
	return nil
}
