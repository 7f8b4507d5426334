// Package survey judges all the NodePools that go to one cluster, with the static pools served first.
package survey

import (
	"slices"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/unit"
)

// Survey is the verdict on every NodePool among the inputs.
type Survey struct {
	Unit    *unit.Unit
	Options fit.Options
	// Given is the site as the inputs have it.
	Given *fit.Site
	// Site has the static pools' nodes charged to it.
	Site  *fit.Site
	Pools []*Pool
	// Nodes lists the VMs that the inputs show.
	Nodes []Node

	// variants holds the surveys of edited inputs that have been made from this one, by the name of the edit.
	variants map[string]*Survey
}

// New judges every pool.
func New(u *unit.Unit, options fit.Options) (*Survey, error) {
	site, err := fit.NewSite(u.Estate, u.Where(options.Region), options)
	if err != nil {
		return nil, err
	}
	return At(site, u, options)
}

// At is New for a unit whose site has been made.
func At(site *fit.Site, u *unit.Unit, options fit.Options) (*Survey, error) {
	return withNodes(site, u, NodesOf(u), options)
}

// Again is At for some edited pools, whose nodes stay those of this survey.
func (s *Survey) Again(site *fit.Site, u *unit.Unit) (*Survey, error) {
	return withNodes(site, u, s.Nodes, s.Options)
}

// Variant gives the survey of an edit that is tried again and again, and judges it only the first time. The name must tell
// the edit from every other. It is not safe for concurrent use.
func (s *Survey) Variant(name string, judge func() *Survey) *Survey {
	if s.variants == nil {
		s.variants = map[string]*Survey{}
	}
	if s.variants[name] == nil {
		s.variants[name] = judge()
	}
	return s.variants[name]
}

// Copy is a survey in which the pools and sites may be replaced.
func (s *Survey) Copy() *Survey {
	copied := *s
	copied.Pools = slices.Clone(s.Pools)
	copied.variants = nil
	return &copied
}

func withNodes(site *fit.Site, u *unit.Unit, nodes []Node, options fit.Options) (*Survey, error) {
	pools, err := poolsOf(u)
	if err != nil {
		return nil, err
	}
	s := &Survey{Unit: u, Options: options, Given: site, Site: site, Pools: pools, Nodes: nodes}
	for _, pool := range pools { // static pools have the first claim on quota
		if pool.isStatic() {
			s.judge(pool)
		}
	}
	for _, pool := range pools {
		if !pool.isStatic() {
			s.judge(pool)
		}
	}
	return s, nil
}

// judge finds a pool's node class, and gives the pool a verdict if both are valid.
func (s *Survey) judge(pool *Pool) {
	ref := pool.ClassRef()
	if ref.Kind != v1beta1.Kind || ref.Group != v1beta1.Group {
		return
	}
	pool.ClassSource = s.Unit.NodeClass(ref.Name)
	var class *v1beta1.AKSNodeClass
	switch {
	case pool.ClassSource != nil && pool.ClassSource.Valid():
		class = pool.ClassSource.Value
	case pool.ClassSource == nil && s.HasOwnClass(ref.Name):
		class = v1beta1.Default(ref.Name)
	}
	if class == nil || !pool.Valid() {
		return
	}
	pool.Verdict = fit.Judge(s.Site, pool.Value, class)
	pool.VCPUsInUse = s.vCPUsInUse(pool)
	if pool.isStatic() {
		s.launchStatic(pool)
	}
}

// Pool finds a pool by name, or is nil.
func (s *Survey) Pool(name string) *Pool {
	for _, pool := range s.Pools {
		if pool.Name() == name {
			return pool
		}
	}
	return nil
}

// Judged lists the pools that have a verdict.
func (s *Survey) Judged() []*Pool {
	return slices.DeleteFunc(slices.Clone(s.Pools), func(pool *Pool) bool { return pool.Verdict == nil })
}

// NotChecked lists the gates that had no data.
func (s *Survey) NotChecked() []string {
	var gates []string
	if s.Site.Reference {
		gates = append(gates, string(fit.GateSubscription))
	}
	if !s.policyChecked() {
		gates = append(gates, string(fit.GatePolicy))
	}
	if len(s.Site.Quota) == 0 {
		gates = append(gates, string(fit.GateQuota))
	}
	if !s.subnetsChecked() {
		gates = append(gates, string(fit.GateSubnet))
	}
	return gates
}

// policyChecked is false where there are only definitions, which nothing assigns.
func (s *Survey) policyChecked() bool {
	if s.Site.Policy == nil {
		return false
	}
	known := s.Unit.Estate
	return len(s.Site.Policy.Rules) > 0 || len(known.Policy.Assignments) > 0 || known.Fetched(estate.PartAssignments)
}

// subnetsChecked reports whether the subnet of every pool is among the inputs.
func (s *Survey) subnetsChecked() bool {
	for _, pool := range s.Judged() {
		if s.Site.SubnetOf(aks.ID(pool.Verdict.Class.Spec.VNETSubnetID)) == nil {
			return false
		}
	}
	return len(s.Site.Subnets) > 0
}
