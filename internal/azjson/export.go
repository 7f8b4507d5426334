// Package azjson decodes Azure's JSON, as the REST API returns it or as az prints it, into the typed values of an
// estate. The reader of files and the client for Azure share it.
package azjson

import (
	"cmp"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/policy"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// Export is the decoded content of one file, or of one of Azure's replies.
type Export struct {
	// Source names it in messages.
	Source string
	// Live is set for what was read from Azure just now. Any other export overrides it.
	Live bool
	// Location is where it is known to be from, which most listings do not say themselves.
	Location estate.Location
	// Skipped counts the documents that nodefit has no use for, by kind.
	Skipped map[string]int

	kinds       map[Kind]bool
	sizes       []fact[*vmsize.Size]
	usage       []fact[usage]
	prices      []fact[retailPrice]
	clusters    []fact[*aks.Cluster]
	pools       []fact[aks.AgentPool]
	subnets     []fact[*aks.Subnet]
	scopes      []fact[*doc.Node]
	definitions []fact[*policy.Definition]
	assignments []fact[*policy.Assignment]
	exemptions  []fact[*policy.Exemption]
	snapshots   []fact[*estate.Snapshot]
	aliases     []*doc.Node
	features    []*doc.Node
	azVersion   string
	pages       []page
}

// NewExport makes an empty export.
func NewExport(source string) *Export {
	return &Export{Source: source, Skipped: map[string]int{}, kinds: map[Kind]bool{}}
}

// Has reports whether the export holds any of some kinds.
func (x *Export) Has(kinds ...Kind) bool {
	for _, kind := range kinds {
		if x.kinds[kind] {
			return true
		}
	}
	return false
}

// Empty reports whether the export holds nothing that nodefit reads.
func (x *Export) Empty() bool { return len(x.kinds) == 0 }

// OnlyPolicy copies the export with what holds in every region: policy, and the scopes that it reads.
func (x *Export) OnlyPolicy() *Export {
	only := NewExport(x.Source)
	only.Live = x.Live
	only.scopes = x.scopes
	only.definitions = x.definitions
	only.assignments = x.assignments
	only.exemptions = x.exemptions
	only.aliases = x.aliases
	return only
}

func (x *Export) at(line int) finding.Place { return finding.Place{File: x.Source, Line: line} }

// Add decodes resources and entries of listings, each by its content.
func (x *Export) Add(resources ...*doc.Node) error {
	for _, n := range resources {
		if err := x.add(n); err != nil {
			return err
		}
	}
	return nil
}

func (x *Export) add(n *doc.Node) error {
	kind := kindOf(n)
	if kind == unknownKind {
		x.Skipped[cmp.Or(n.Get("type").Str(), "other")]++
		return nil
	}
	x.kinds[kind] = true
	switch kind {
	case virtualNetwork:
		return x.Add(n.Prop("subnets").Elements()...)
	case SizeEntry:
		return x.addSize(n)
	case UsageEntry:
		return x.addUsage(n)
	case PriceEntry:
		return x.addPrice(n)
	case Subnet:
		return x.addSubnet(n)
	case PolicyDefinition:
		return x.addDefinition(n)
	case PolicyExemption:
		return x.addExemption(n)
	case SnapshotRecord:
		return x.addSnapshot(n)
	case PolicyAssignment:
		x.addAssignment(n)
	case ClusterResource:
		x.addCluster(n)
	case AgentPool:
		x.addAgentPool(n)
	case ResourceGroup, Subscription:
		x.addScope(kind, n)
	case AliasListing:
		x.aliases = append(x.aliases, n)
	case Feature:
		x.features = append(x.features, n)
	case azVersion:
		x.azVersion = n.Get("azure-cli").Str()
	}
	return nil
}

func idOf(n *doc.Node) aks.ID { return aks.ID(n.Get("id").Str()) }

// LocationOf is the one location that some exports name: their cluster's or snapshot's, or else their size listing's region.
// Nothing is known where they name none, or several.
func LocationOf(exports []*Export) estate.Location {
	ofClusters := map[estate.Location]bool{}
	ofSizes := map[estate.Location]bool{}
	for _, x := range exports {
		for _, cluster := range x.clusters {
			ofClusters[estate.LocationOf(cluster.value)] = true
		}
		for _, record := range x.snapshots {
			if at := record.value.Location(); at.Region != "" {
				ofClusters[at] = true
			}
		}
		for _, size := range x.sizes {
			ofSizes[estate.Location{Region: size.value.Region}] = true
		}
	}
	named := ofClusters
	if len(named) == 0 {
		named = ofSizes
	}
	if len(named) == 1 {
		for location := range named {
			return location
		}
	}
	return estate.Location{}
}
