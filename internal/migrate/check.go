package migrate

import (
	"slices"

	"github.com/nodefit/nodefit/internal/check/evidence"
	"github.com/nodefit/nodefit/internal/check/nodepool"
	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/unit"
)

// mostNames is how many pools a finding names before it counts the rest.
const mostNames = 10

// Checked is the report of migrate check.
type Checked struct {
	finding.Summary
	// Cluster is the cluster's name.
	Cluster string `json:"cluster"`
	// Target is what is to provide the nodes: nap, self-hosted or nodefit.
	Target Target `json:"target"`
	// Launcher is how nodefit's provider is to make nodes: scale-sets or machines. It is absent for any other target.
	Launcher string `json:"launcher,omitempty"`
	// Obstacles gives the weight of each rule that has a finding: removable, new-cluster or consequence.
	Obstacles map[string]Weight `json:"obstacles"`
	// NeedsNewCluster is true where an obstacle cannot be removed from this cluster.
	NeedsNewCluster bool `json:"needsNewCluster"`

	subject *subject
}

// Check reports every obstacle at once.
func Check(u *unit.Unit, options Options) (*Checked, error) {
	s, err := newSubject(u, options)
	if err != nil {
		return nil, err
	}
	c := &Checked{Cluster: s.Name, Target: s.Target, Obstacles: map[string]Weight{}, subject: s}
	c.Launcher = s.provider().Launcher
	c.checkCluster()
	c.checkAutoUpgrade()
	c.checkInputs()
	c.checkBridge()
	c.checkTerraform()
	notChecked, err := c.checkManifests()
	if u.Estate.AzVersion == "" {
		notChecked = append(notChecked, "az version")
	}
	c.Summary = finding.Summarize(c.Findings, notChecked)
	return c, err
}

func (c *Checked) add(broken *rule.Rule, weight Weight, place finding.Place, message string) {
	c.Obstacles[broken.Name] = weight
	if weight == NewCluster {
		c.NeedsNewCluster = true
	}
	c.Findings = append(c.Findings, broken.Finding(place, message))
}

var napStaysOn = &rule.Rule{
	Name:     "nap-already-on",
	Severity: string(finding.Info),
	Remedy:   "Only the pools are left: nodefit migrate convert",
}

func (c *Checked) checkCluster() {
	s := c.subject
	for _, obstacle := range obstacles {
		if !obstacle.applies(s) {
			continue
		}
		message := obstacle.message
		if obstacle.pools != nil {
			message += " Pools: " + finding.List(s.poolNames(obstacle.pools), mostNames) + "."
		}
		c.add(obstacle.rule(), obstacle.weight, s.place, message)
	}
	if s.keepsNAPOn() {
		c.add(napStaysOn, Consequence, s.place, "NAP is on already.")
	}
}

func (c *Checked) checkAutoUpgrade() {
	s := c.subject
	if f, applies := nodepool.AutoUpgradeFinding(s.Cluster, s.place); applies && s.usesScaleSets() {
		c.Obstacles[f.Rule] = Consequence
		c.Findings = append(c.Findings, f)
	}
}

// checkInputs reports what could not be read or understood, which may hide an obstacle.
func (c *Checked) checkInputs() {
	s := c.subject
	atCluster := func(string) finding.Place { return s.place }
	c.Findings = slices.Concat(c.Findings, evidence.UnknownValues(s.AllUnknown(), atCluster), s.unit.Notes)
}
