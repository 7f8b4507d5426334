package agentpool

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/azjson"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/unit"
)

// gatesOfRules names the gate of each rule whose answer differs from one region to the next.
var gatesOfRules = map[string]fit.Gate{
	poolSize.Name:   fit.GateSubscription,
	poolZones.Name:  fit.GateSubscription,
	poolOSDisk.Name: fit.GateOSDisk,
	poolPolicy.Name: fit.GatePolicy,
}

// GateOf is the gate for which a finding of the preflight stands. What AKS refuses of the pool itself is its gate's.
func GateOf(f finding.Finding) fit.Gate { return cmp.Or(gatesOfRules[f.Rule], fit.GateAKS) }

// IsOnPolicy reports whether a finding of the preflight is on Azure Policy.
func IsOnPolicy(f finding.Finding) bool { return f.Rule == poolPolicy.Name }

// Portable is a unit's agent pools, ready to be tried in other regions.
type Portable struct {
	// Notes are the findings on what could not be read.
	Notes []finding.Finding

	clusters []*ClusterChanges
}

// NewPortable gathers the pools that a unit declares, and those that its cluster has.
func NewPortable(u *unit.Unit) (*Portable, error) {
	specs, err := specsOf(u)
	if err != nil {
		return nil, err
	}
	clusters, notes := gather(specs, u.Estate, exportedClusters(u, specs))
	return &Portable{Notes: slices.Concat(specs.Notes, notes), clusters: clusters}, nil
}

// Count is the number of pools, without those that are to be deleted.
func (p *Portable) Count() int {
	count := 0
	for _, cluster := range p.clusters {
		for _, change := range cluster.Changes {
			if change.Action != aks.Delete {
				count++
			}
		}
	}
	return count
}

// CheckIn runs the preflight on new clusters in a region, with all the pools yet to be made. It leaves their quota to
// the caller, who has other nodes to count with them.
func (p *Portable) CheckIn(region *estate.Region, options fit.Options) (*Result, error) {
	known := region.Estate()
	known.Quota = nil
	var clusters []*ClusterChanges
	for _, model := range p.clusters {
		if cluster := model.madeAnew(known, region.Location); len(cluster.Changes) > 0 {
			clusters = append(clusters, cluster)
		}
	}
	summary, err := Preflight(clusters, options)
	if err != nil {
		return nil, err
	}
	summary.Findings = slices.DeleteFunc(summary.Findings, p.isAccepted)
	return &Result{Summary: summary, Pools: rowsOf(clusters), clusters: clusters}, nil
}

func (cluster *ClusterChanges) madeAnew(known *estate.Estate, at estate.Location) *ClusterChanges {
	anew := &ClusterChanges{Cluster: known.Host(cluster.Cluster, at), Estate: known}
	for _, change := range cluster.Changes {
		if change.Action == aks.Delete {
			continue
		}
		spec := change.PoolSpec
		spec.ID = anew.Cluster.ID.Child("agentPools", change.want.Name)
		spec.Action = aks.Create
		spec.Body = azjson.Nested(spec.Body) // an export may be as az prints it
		spec.Before = nil
		anew.Changes = append(anew.Changes, &PoolChange{PoolSpec: spec, want: change.want})
	}
	return anew
}

// isAccepted reports whether a finding holds in any region, and is on pools that Azure has accepted as they are.
func (p *Portable) isAccepted(f finding.Finding) bool {
	if gatesOfRules[f.Rule] != "" || f.Rule == poolSpotPrice.Name {
		return false
	}
	for _, cluster := range p.clusters {
		for _, change := range cluster.Changes {
			if change.isSent() && (f.Object == change.Place.Object || !strings.HasPrefix(f.Object, exportedPoolKind)) {
				return false
			}
		}
	}
	return true
}

// Regions lists those that the pools' clusters are known to be in now.
func (p *Portable) Regions() []string {
	var regions []string
	for _, cluster := range p.clusters {
		if region := cluster.Cluster.Region; region != "" && !aks.IsUnknownName(region) {
			regions = append(regions, region)
		}
	}
	return regions
}
